"""The network that makes the grammar's choices, and what it is shown."""
