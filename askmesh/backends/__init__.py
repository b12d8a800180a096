"""What runs a query tree."""
