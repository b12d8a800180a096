"""The query tree, and its forms as a message, as SQL and as English. It knows no storage."""
