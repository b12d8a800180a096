"""Compiles facts into the snapshot that `askmesh.graph.snapshot` reads."""
