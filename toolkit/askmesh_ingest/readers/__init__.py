"""Readers: each copies one kind of file into plain tables of text, and interprets nothing."""
