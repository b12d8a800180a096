"""The one runtime that serves all four processes."""
