"""How people lay out a table for the eye: titles, headers, sections, totals and notes."""
