"""Training the linker and the ranker."""
