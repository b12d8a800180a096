"""Undoes what people do to a table for the eye: a row of units, a row of totals."""

from dataclasses import replace

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import StagedTable
from askmesh_ingest.tables.pieces import Piece


def records_only(facts: Facts, source: int, staged: StagedTable, piece: Piece) -> Piece:
    """The piece without the rows that are not records, which the account names."""
    if not staged.is_grid or staged.rows < 3:
        return piece
    facts.run(
        f"""CREATE OR REPLACE TABLE margins AS SELECT * FROM (
            SELECT file_row_number AS row, unnest([{", ".join(piece.cells.values())}]) AS text,
                unnest(range({len(piece.cells)})) AS col
            FROM read_parquet(?, file_row_number = true)) WHERE text <> ''""",
        piece.file,
    )
    last = staged.rows - 1
    [(has_no_digit, says_total)] = facts.run(
        r"""SELECT NOT max(regexp_matches(text, '\d')) FILTER (row = 0),
            max(regexp_full_match(text, '(?i)(grand )?(totals?|sum):?')) FILTER (row = $1)
        FROM margins WHERE row IN (0, $1)""",
        last,
    )
    condition = piece.condition
    if has_no_digit and _are_units(facts, last):
        facts.notes.append(f"The row under the header of {staged.name} was left out, as units.")
        condition += " AND file_row_number > 0"
    if says_total and _adds_up(facts, last):
        facts.notes.append(f"The last row of {staged.name} was left out, as totals.")
        condition += f" AND file_row_number < {last}"
    facts.run("DROP TABLE margins")
    return replace(piece, condition=condition)


def _are_units(facts: Facts, last: int) -> bool:
    """Whether the first row has only short words, and those only above numbers."""
    [(are_units,)] = facts.run(
        """WITH read AS (FROM readings_of('margins') WHERE row < least(?, 50)),
        numeric AS (SELECT col FROM read WHERE row > 0 GROUP BY col HAVING min(is_measured))
        SELECT min(col IN (FROM numeric) AND strlen(text) < 12) AND max(NOT is_gap) FROM read
        WHERE row = 0""",
        last,
    )
    return bool(are_units)


def _adds_up(facts: Facts, last: int) -> bool:
    """Whether the last row is the sum of the rest, and so not a company called Total."""
    [(adds_up,)] = facts.run(
        """SELECT max(abs(2 * total - whole) <= 0.001 * abs(total)) FROM (
            SELECT max(coalesce(point, comma)) FILTER (row = ?) AS total, sum(coalesce(point, comma)) AS whole
            FROM readings_of('margins') GROUP BY col)""",
        last,
    )
    return adds_up is not False  # A formula that was never computed leaves no number at all.
