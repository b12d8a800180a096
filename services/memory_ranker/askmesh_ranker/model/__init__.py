"""The ranking network, and what it reads."""
