"""Trains the network for tables, and its confidence."""
