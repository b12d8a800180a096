"""Fits the weights that ship, and adapts them to a user's data."""
