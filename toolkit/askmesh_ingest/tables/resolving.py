"""Finds the row that each reference leads to."""

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import PARENT_ROW
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.model import Column, Join, Table
from askmesh_ingest.tables.wording import is_about_name

_MOST_NAMESAKES = 8


def resolve_references(cells: Cells, tables: list[Table]) -> None:
    """Create `resolved(relation, row, text, target_row)`. The target is NULL if no row has that text."""
    facts = cells.facts
    facts.run("CREATE TABLE resolved(relation TEXT, row BIGINT, text TEXT, target_row BIGINT)")
    for table in tables:
        for column in table.references:
            assert column.target
            _match(facts, column.relation, [column], [column.target])
        for join in table.joins:
            if join.columns:
                _match(facts, join.relation, join.columns, join.targets)
            else:
                _find_parents(cells, join)


def _texts(columns: list[Column]) -> str:
    """SQL for the `row, text, key` of the rows that have a value in all these columns."""
    if len(columns) == 1:
        return f"SELECT row, text, match_key(text) AS key FROM cells WHERE col = {columns[0].number}"
    numbers = [column.number for column in columns]
    order = f"ORDER BY list_position({numbers}, col)"
    return f"""SELECT row, string_agg(text, ' ' {order}) AS text, list(match_key(text) {order}) AS key
        FROM cells WHERE list_contains({numbers}, col) GROUP BY row HAVING count(*) = {len(numbers)}"""


def _match(facts: Facts, relation: str, columns: list[Column], targets: list[Column]) -> None:
    """Of a few namesakes, a row means the one that has most in common with it."""
    own, other, most = _texts(columns), _texts(targets), 1 if is_about_name(targets[0]) else _MOST_NAMESAKES
    facts.run(
        f"""INSERT INTO resolved
        WITH others AS (
            FROM ({other}) QUALIFY row_number() OVER (PARTITION BY text ORDER BY row) <= {most}
        ), options AS (
            SELECT own.row, own.text, others.row AS other_row, own.text = others.text AS is_exact
            FROM ({own}) own LEFT JOIN others USING (key)
        ), unclear AS (
            FROM options QUALIFY count(*) OVER (PARTITION BY row, text) > 1
        ), agreement AS (
            SELECT unclear.row, other_row, count(*) AS shared
            FROM unclear JOIN cells a ON a.row = unclear.row
                JOIN cells b ON b.row = other_row AND a.text = b.text
            GROUP BY ALL)
        SELECT ?, row, text, arg_max(other_row, (is_exact, coalesce(shared, 0), -other_row))
        FROM options LEFT JOIN agreement USING (row, other_row) GROUP BY row, text""",
        relation,
    )


def _find_parents(cells: Cells, join: Join) -> None:
    starts = {piece.file: cells.start_of(piece) for piece in join.target.pieces}
    for piece in join.table.pieces:
        source = cells.facts.sources[piece.source]
        parent = next(each.parent for each in source.tables if str(source.folder / each.file) == piece.file)
        cells.facts.run(
            f"""INSERT INTO resolved SELECT ?, {cells.start_of(piece)} + file_row_number, '', ? + {PARENT_ROW}
            FROM read_parquet(?, file_row_number = true)""",
            join.relation,
            starts[str(source.folder / parent)],
            piece.file,
        )
