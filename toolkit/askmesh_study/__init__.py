"""Studies of warrants and of question-worthy sentences."""
