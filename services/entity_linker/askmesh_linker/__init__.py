"""The entity linker: a question's mentions, with ranked candidates."""
