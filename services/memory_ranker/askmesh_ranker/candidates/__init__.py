"""How a query starts and grows, with a file for each operator. `space` puts them together."""
