"""The name table: every key by which a node can be found."""

from collections.abc import Iterator

from askmesh.graph.snapshot import Form, Kind
from askmesh.words import name_key, without_suffix
from askmesh_ingest.meaning.facts import Facts

_MOST_WORDS_IN_A_VALUE = 8
_LONGEST_NAME = 300
_ARTICLES = ("the ", "a ", "an ")


def name_entries(facts: Facts) -> Iterator[tuple[str, int, int]]:
    """Key, node and form, for the best-connected nodes first."""
    cursor = facts.database.execute(rf"""
        WITH spellings AS (
            SELECT node, name, {Form.NAME} AS form FROM nodes
            WHERE kind = {Kind.ENTITY} OR (kind = {Kind.TEXT} AND NOT contains(name, '://')
                AND len(string_split(name, ' ')) <= {_MOST_WORDS_IN_A_VALUE} AND node NOT IN (
                    SELECT target FROM edges JOIN relations ON step = number * 2
                        SEMI JOIN unlisted USING (id)))
            UNION ALL
            SELECT nodes.node, labels.name, greatest(form, {Form.ALIAS}) FROM labels
                JOIN nodes ON labels.node = id
            WHERE kind = {Kind.ENTITY} AND labels.name <> nodes.name)
        SELECT node, name, form
        FROM spellings LEFT JOIN (SELECT node, count(*) AS degree FROM edges GROUP BY node) USING (node)
        WHERE length(name) <= {_LONGEST_NAME} ORDER BY degree DESC NULLS LAST, node, form, name""")
    last, seen = -1, {""}
    while rows := cursor.fetchmany(10_000):
        for node, name, form in rows:
            if node != last:
                last, seen = node, {""}
            key = name_key(name)
            if key not in seen:
                seen.add(key)
                yield key, node, form
            if form != Form.CODE and (name.endswith(")") or key.startswith(_ARTICLES)):
                for short in _shortened(name):
                    if short not in seen:
                        seen.add(short)
                        yield short, node, Form.SHORTENED.value


def _shortened(name: str) -> Iterator[str]:
    key = name_key(without_suffix(name))
    yield key
    if key.startswith(_ARTICLES):
        yield key.partition(" ")[2]
