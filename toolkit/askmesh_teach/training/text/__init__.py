"""Fits the weights that the web QA service ships with."""
