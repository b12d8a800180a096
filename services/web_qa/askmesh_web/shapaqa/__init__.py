"""Answering by grammatical role, after Buchholz's Shapaqa."""
