"""Undoes what people do to a table for the eye: a row of units, a row of totals, lists in one cell."""

import re

from askmesh_ingest.english import singular
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Column, Table

_PROSE = re.compile(r"\b(notes|comments|details|remarks|instructions|directions|lyrics|contents)$")
_SEPARATOR = r"\s*[,;|]\s*"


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


def split_lists(facts: Facts, columns: list[Column]) -> None:
    """Give each item of "Drama|Comedy" a cell of its own."""
    rows = facts.run(
        r"""WITH lists AS (
            SELECT DISTINCT col, text FROM cells WHERE col IN (
                SELECT col FROM cells GROUP BY col HAVING avg(regexp_matches(text, '[,;|] ?\pL')::INT) >= 0.1)
        ), items AS (SELECT col, text, unnest(regexp_split_to_array(text, ?)) AS item FROM lists)
        SELECT col, count(DISTINCT item) / count(DISTINCT text) FROM items
        GROUP BY col HAVING avg(len(string_split(item, ' '))) <= 3 AND max(strlen(item)) <= 60""",
        _SEPARATOR,
    )
    variety = dict(rows)
    for column in columns:
        if column.table.corrections.lists is not None:
            column.is_list = column.heading in column.table.corrections.lists
        elif column.number in variety:
            is_plural = singular(column.words) != column.words and not _PROSE.search(column.words)
            # The items of lists recur in many combinations; the parts of "Leeds, England" do not.
            column.is_list = is_plural or variety[column.number] < 0.5
    if lists := [column.number for column in columns if column.is_list]:
        facts.run(
            """CREATE TABLE items AS SELECT DISTINCT col, row, unnest(regexp_split_to_array(text, ?)) AS text
            FROM cells WHERE list_contains(?, col)""",
            _SEPARATOR,
            lists,
        )
        facts.run("DELETE FROM cells WHERE list_contains(?, col)", lists)
        facts.run("INSERT INTO cells FROM items WHERE text <> ''")
