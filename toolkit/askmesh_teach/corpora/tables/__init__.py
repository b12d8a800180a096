"""Questions to tables, each with the program that answers it."""
