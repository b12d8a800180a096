"""How a query starts and grows."""
