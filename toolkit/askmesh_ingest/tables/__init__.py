"""Works out what a user would say about ordinary tables: keys, names, links and types."""
