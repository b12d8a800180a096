"""The local back end: an imported snapshot, and the queries that run on it."""
