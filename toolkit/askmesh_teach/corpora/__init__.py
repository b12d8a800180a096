"""The sources of training examples."""
