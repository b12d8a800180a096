"""Reads questions to tables. It sees only the catalog, and runs only the best few readings."""
