"""How likely each sentence is to be asked about."""
