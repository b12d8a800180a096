"""Compiles facts into the snapshot that `askmesh.backends.local.snapshot` reads."""
