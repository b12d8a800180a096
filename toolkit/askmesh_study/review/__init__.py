"""Sets a review of warrants up, and takes its results out."""
