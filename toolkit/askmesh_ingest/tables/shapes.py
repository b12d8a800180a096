"""Decides what a table's rows stand for in the graph. No choice here loses a row or changes a sum."""

import re

from askmesh_ingest.english import is_person
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.identity import records_events
from askmesh_ingest.tables.model import Column, Shape, Table

_BOOKKEEPING = re.compile(r"(last )?(updated?|modified|created|inserted)( at| on| date)?")
# A thing has one of these, however many rows mention it.
_OWN_MEASURE = re.compile(r"\b(length|area|height|elevation|altitude|depth|latitude|longitude)\b")
_ENOUGH_NAMES = 10  # Among fewer, its rows may agree on it by chance.


def choose_shape(facts: Facts, table: Table, is_referred: bool) -> None:
    if table.is_exported_graph:
        return
    # What is borrowed from another table does not identify or name the rows of this one.
    table.names = [column for column in table.names if not column.target]
    if is_referred and table.names and set(table.names) < set(table.compound_key):
        table.names = []  # Part of a key does not tell the rows apart.
    table.aliases = [column for column in table.aliases if not column.target]
    key, references = table.key, table.references
    plain = [column for column in table.used if not column.target and column is not key]
    # A key that only counts the rows does not make things of them, unless people go by it, as with orders.
    is_thing = table.names or (is_referred and table.compound_key)
    is_link = not is_thing and not (key and (is_referred or records_events(table) or key.is_text))
    if is_link and len(references) == 2 and all(_BOOKKEEPING.fullmatch(column.words) for column in plain):
        # In (manager, employee), the row is about the one that is named after its table.
        first = max(references, key=lambda c: bool(c.target and c.target.table.is_called(c.stem)))
        table.shape = Shape.LINKS
        _pair(facts, first, next(column for column in references if column is not first))
    elif key and key.target and key.is_unique and (not table.names or _is_same_kind(table)):
        table.shape, table.owner, table.key, table.names = Shape.DETAILS, key, None, []
    elif is_link and len(references) == 1 and not key and not table.joins:
        [only] = references
        if only.is_unique and (len(plain) == 1 or only is table.used[0]) and not records_events(table):
            table.shape, table.owner = Shape.DETAILS, only
        else:
            table.shape = Shape.LINKS
            if len(plain) == 1:
                _pair(facts, only, plain[0])
    elif is_link and len(references) + len(table.joins) > (1 if key else 0):
        table.shape = Shape.LINKS
    elif not key and table.names and not (is_referred and table.compound_key):
        _judge_namesakes(facts, table)
    if _belongs_to(table, table):
        table.shape, table.owner = Shape.THINGS, None


def _belongs_to(details: Table, table: Table) -> bool:
    owner = details.owner.target.table if details.owner and details.owner.target else None
    return owner is not None and (owner is table or _belongs_to(owner, table))


def _is_same_kind(table: Table) -> bool:
    return bool(table.key and table.key.target and table.key.target.table.noun in table.noun)


def _pair(facts: Facts, first: Column, second: Column) -> None:
    """A straight link cannot be there twice, so numbers get none, nor do pairs that often repeat."""
    if not second.target and not second.is_text:
        return
    [(pairs, rows)] = facts.run(
        """SELECT count(DISTINCT (a.text, b.text)), count(*) FROM cells a JOIN cells b USING (row)
        WHERE a.col = ? AND b.col = ?""",
        first.number,
        second.number,
    )
    if pairs >= 0.9 * rows and not records_events(first.table):
        first.table.pair = first, second


def _judge_namesakes(facts: Facts, table: Table) -> None:
    """If most rows share their name with another, each name is one thing. If few do, they are namesakes."""
    facts.run(
        """CREATE OR REPLACE TABLE repeated AS
        SELECT *, count(*) OVER (PARTITION BY name) AS size FROM (
            SELECT row, string_agg(text, ' ' ORDER BY col) AS name FROM cells WHERE list_contains(?, col)
            GROUP BY row)
        QUALIFY size > 1""",
        [column.number for column in table.names],
    )
    [(sharing, names)] = facts.run("SELECT count(*), count(DISTINCT name) FROM repeated")
    if 2 * sharing <= table.rows:
        return
    if any(not join.columns for join in table.joins):  # The items of a list, which name what they hold.
        table.shape, table.names = Shape.LINKS, []
        return
    varying = facts.run("""
        SELECT DISTINCT col FROM repeated JOIN cells USING (row)
        GROUP BY col, name, size HAVING min(text) <> max(text) OR count(*) < size""")
    steady = [column for column in table.used if (column.number,) not in varying]
    is_sure = names >= _ENOUGH_NAMES and len(steady) < len(table.used) and not records_events(table)
    measures = [column for column in steady if is_sure and _OWN_MEASURE.search(column.words)]
    table.shape, table.series_noun = Shape.SERIES, _series_noun(table)
    if table.series_noun == "name" or table.names[0].filled < table.rows:
        return
    for column in steady:
        column.is_of_name = column.is_text or bool(column.target) or column in measures
    if len(of_rows := [column for column in table.used if not column.is_of_name]) == 1:
        _pair(facts, table.names[0], of_rows[0])


def _series_noun(table: Table) -> str:
    """The table's own noun counts its rows, unless that noun is clearly what the names are names of."""
    stem = table.names[0].stem if len(table.names) == 1 else ""
    if stem in ("", "full") and is_person(table.noun):
        return table.noun
    if table.is_called(stem):
        return "name" if records_events(table) else table.noun
    return "person" if len(table.names) > 1 else "name" if stem in ("", "full") else stem
