"""Turns users' files into graph snapshots and document indexes."""
