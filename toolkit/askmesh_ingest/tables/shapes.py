"""Decides what a table's rows stand for."""

import re

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.identity import records_events
from askmesh_ingest.tables.model import Shape, Table

_BOOKKEEPING = re.compile(r"(last )?(updated?|modified|created|inserted)( at| on| date)?")


def choose_shape(facts: Facts, table: Table, is_referred: bool) -> None:
    if table.is_exported_graph:
        return
    # What is borrowed from another table does not identify or name the rows of this one.
    borrowed = [column for column in (table.key, *table.names) if column and column.target]
    table.names = [column for column in table.names if not column.target]
    table.aliases = [column for column in table.aliases if not column.target]
    references = table.references
    plain = [column for column in table.used if not column.target and column is not table.key]
    # A key that only counts the rows does not make things of them, unless people go by it, as with orders.
    is_link = not table.names and not (
        table.key and (is_referred or records_events(table) or table.key.is_text)
    )
    if is_link and len(references) == 2 and all(_BOOKKEEPING.fullmatch(column.words) for column in plain):
        for column in plain:
            column.is_ignored = True
        table.shape, table.key = Shape.DETAILS, table.key if table.key not in borrowed else None
        # In (manager, employee), the row is about the one that is named after its table.
        table.owner = max(references, key=lambda c: bool(c.target and c.target.table.is_called(c.stem)))
    elif table.key and table.key.target and (not table.names or _is_same_kind(table)):
        table.shape, table.owner, table.key, table.names = Shape.DETAILS, table.key, None, []
    elif is_link and len(references) == 1 and not table.key:
        [only] = references
        if len(plain) == 1 or (only.is_unique and only is table.used[0]):
            table.shape, table.owner = Shape.DETAILS, only
        else:
            table.shape = Shape.LINKS
    elif is_link and len(references) > 1:
        table.shape = Shape.LINKS
    elif not table.key and table.names:
        _judge_namesakes(facts, table)
    if _belongs_to(table, table):
        table.shape, table.owner = Shape.THINGS, None


def _belongs_to(details: Table, table: Table) -> bool:
    owner = details.owner.target.table if details.owner and details.owner.target else None
    return owner is not None and (owner is table or _belongs_to(owner, table))


def _is_same_kind(table: Table) -> bool:
    return bool(table.key and table.key.target and table.key.target.table.noun in table.noun)


def _judge_namesakes(facts: Facts, table: Table) -> None:
    """Rows with one name are one thing if their numbers agree; if not, a series, or mere namesakes."""
    rows = facts.run(
        """WITH named AS (
            SELECT row, string_agg(text, ' ' ORDER BY col) AS name FROM cells WHERE list_contains(?, col)
            GROUP BY row
        ), repeated AS (FROM named QUALIFY count(*) OVER (PARTITION BY name) > 1),
        spread AS (
            SELECT col, count(DISTINCT text) > 1 AS varies, count(DISTINCT row) AS size
            FROM repeated JOIN cells USING (row) GROUP BY col, name)
        SELECT col, avg(varies::INTEGER), sum(size) FROM spread GROUP BY col""",
        [column.number for column in table.names],
    )
    varying = {number for number, share, _ in rows if share > 0.2}
    for column in table.used:
        column.varies = column.number in varying
    repeated_rows = max((size for _, _, size in rows), default=0)
    varied = [column for column in table.used if column.varies]
    if len(varied) <= 1 and (repeated_rows > table.rows / 2 or all(column.is_text for column in varied)):
        table.merges_namesakes = True
    elif repeated_rows > table.rows / 2:
        table.shape, table.merges_namesakes = Shape.SERIES, True
