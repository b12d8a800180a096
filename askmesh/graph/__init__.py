"""Snapshots of a graph, queries over them, and their facts in words."""
