"""The name table: every key by which a node can be found."""

from collections.abc import Iterator

import numpy as np

from askmesh.backends.elements import Form, Kind
from askmesh.english.words import name_key, without_suffix
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency

_MOST_WORDS_IN_A_VALUE = 8
_LONGEST_NAME = 300
_ARTICLES = ("the ", "a ", "an ")


def name_entries(facts: Facts, adjacency: Adjacency) -> Iterator[tuple[str, int, int]]:
    """Key, node and form, for the best-connected nodes first."""
    [steps] = facts.arrays("SELECT number * 2 + 1 FROM relations SEMI JOIN unlisted USING (id)")
    is_listed = np.ones(len(adjacency.group_offsets) - 1, np.bool_)
    is_listed[adjacency.owners(np.flatnonzero(np.isin(adjacency.group_steps, steps)))] = False
    # A value that several things share, such as a first name, is the only way to find them all.
    is_listed |= adjacency.degrees > 1
    with facts.lent("measures", degree=adjacency.degrees, is_listed=is_listed):
        facts.run(f"""
            CREATE TABLE named AS
            SELECT node, id, name, kind, degree FROM nodes POSITIONAL JOIN measures
            WHERE kind = {Kind.ENTITY} OR (kind = {Kind.TEXT} AND is_listed AND NOT contains(name, '://')
                AND len(string_split(name, ' ')) <= {_MOST_WORDS_IN_A_VALUE})""")
    rows = facts.stream(f"""
        WITH names AS (
            SELECT node, name, {Form.NAME} AS form, degree FROM named WHERE id NOT IN (FROM unfound)
            UNION ALL
            SELECT named.node, labels.name, greatest(form, {Form.ALIAS}), degree FROM labels
                JOIN named ON labels.node = id
            WHERE kind = {Kind.ENTITY} AND labels.name <> named.name)
        SELECT node, name, form FROM names
        WHERE length(name) <= {_LONGEST_NAME} ORDER BY degree DESC, node, form, name""")
    last, seen = -1, {""}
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
