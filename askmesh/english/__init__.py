"""English: words, sentences, inflection, stems and numbers."""
