"""The SQL that a reply shows can be handed back: it gives a tree of the same meaning, or a refusal."""

import pytest

from askmesh.backends.from_sql import SqlNotConvertedError, from_sql
from askmesh.backends.sql import readable_sql
from askmesh.errors import BadInputError
from askmesh.query import nodes as n

TREES = 120
# These come back as what they stand for, such as a product for Convert.
NEVER_WRITTEN = {n.Stored, n.Follow, n.Convert, n.Defined, n.Only}


def meaning(worlds, sql):
    """Its rows on each of the databases, with their repeats. Of two spellings, either may be shown."""

    def plain(cell):
        return f"{cell + 0.0:.9g}" if isinstance(cell, int | float) else str(cell).lower()

    return [sorted(tuple(map(plain, row)) for row in world.execute(sql)) for world in worlds]


def test_random_trees_keep_their_meaning_through_sql(world, worlds):
    came_back, written = 0, set()
    for seed in range(TREES):
        sql = readable_sql(world.query(seed), world.catalog, world.things)
        try:
            tree = from_sql(sql, world.catalog, "duckdb", world.things)
            again = readable_sql(tree, world.catalog, world.things)
        except BadInputError:
            continue
        assert again == sql or meaning(worlds, again) == meaning(worlds, sql), seed
        came_back += 1
        written |= set(map(type, tree.walk()))
    kinds = {kind for base in (n.Query, n.Source, n.Value, n.Condition) for kind in base.__subclasses__()}
    assert {kind for kind in kinds if kind.__module__ == n.__name__} - written <= NEVER_WRITTEN
    assert came_back >= 0.95 * TREES


def test_a_row_number_is_refused_unless_its_thing_is_known(world):
    with pytest.raises(SqlNotConvertedError, match="by its key or its name"):
        from_sql("SELECT name FROM teams WHERE _row = 2", world.catalog)
