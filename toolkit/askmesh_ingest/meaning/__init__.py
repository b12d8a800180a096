"""What staged tables mean: their nodes, names, types and facts."""
