"""The memory ranker: a question's readings, ranked by BAMnet."""
