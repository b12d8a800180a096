"""Loading and running networks."""
