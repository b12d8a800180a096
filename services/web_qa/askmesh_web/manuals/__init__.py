"""Answers that use a document's structure: a section, a list, a cell, or a yes or no."""
