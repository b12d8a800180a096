"""Undoes what people do to a table for the eye: a row of units, a row of totals."""

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Table


def drop_rows_that_are_not_records(facts: Facts, table: Table, first: int, last: int) -> None:
    if table.rows < 3:
        return
    [(has_no_digit, says_total)] = facts.run(
        r"""SELECT NOT max(regexp_matches(text, '\d')) FILTER (row = $1),
            max(regexp_full_match(text, '(?i)(grand )?(totals?|sum):?')) FILTER (row = $2)
        FROM cells WHERE row IN ($1, $2)""",
        first,
        last,
    )
    if has_no_digit and _are_units(facts, first, min(last - 1, first + 50)):
        _drop(facts, table, first, "The row under the header of {} was left out, as units.")
    if says_total and _adds_up(facts, first, last):
        _drop(facts, table, last, "The last row of {} was left out, as totals.")


def _are_units(facts: Facts, first: int, last: int) -> bool:
    """Whether the first row has only short words, and those only above numbers."""
    facts.run("CREATE OR REPLACE TABLE margins AS FROM cells WHERE row BETWEEN ? AND ?", first, last)
    [(are_units,)] = facts.run(
        """WITH read AS (FROM readings_of('margins')),
        numeric AS (SELECT col FROM read WHERE row > $1 GROUP BY col HAVING min(is_measured))
        SELECT min(col IN (FROM numeric) AND strlen(text) < 12) AND max(NOT is_gap) FROM read
        WHERE row = $1""",
        first,
    )
    return bool(are_units)


def _adds_up(facts: Facts, first: int, last: int) -> bool:
    """Whether the last row is the sum of the rest, and so not a company called Total."""
    facts.run("CREATE OR REPLACE TABLE margins AS FROM cells WHERE row BETWEEN ? AND ?", first, last)
    [(adds_up,)] = facts.run(
        """SELECT max(abs(2 * total - whole) <= 0.001 * abs(total)) FROM (
            SELECT max(coalesce(point, comma)) FILTER (row = ?) AS total, sum(coalesce(point, comma)) AS whole
            FROM readings_of('margins') GROUP BY col)""",
        last,
    )
    return adds_up is not False  # A formula that was never computed leaves no number at all.


def _drop(facts: Facts, table: Table, row: int, note: str) -> None:
    facts.run("DELETE FROM cells WHERE row = ?", row)
    facts.run("DELETE FROM table_rows WHERE row = ?", row)
    facts.notes.append(note.format(table.name))
    table.rows -= 1
