"""The askmesh command."""
