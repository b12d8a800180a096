"""Questions that the user has given the answer to. They get their own query, and no search."""
