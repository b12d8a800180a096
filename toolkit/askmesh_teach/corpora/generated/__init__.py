"""Puts any graph's relations into words, and writes questions about it with their queries."""
