"""Numbers the nodes and relations, in the order of their ids, so that equal input gives equal output."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.elements import Form, Kind
from askmesh.backends.ids import Ids
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency, Links, adjacency_of
from askmesh_ingest.snapshot.interning import intern
from askmesh_ingest.snapshot.value_nodes import add_value_nodes

_UNNAMED = r"[mg]\.[01][0-9a-z_]+|_:.+"  # Freebase's mediators, and blank nodes.


def number_graph(facts: Facts) -> Adjacency:
    """Create `nodes(node, id, name, kind, magnitude, utc, currency)`, `relations(number, id)` and
    `typed(node, type)`. The rows of `nodes` are in order.
    """
    add_value_nodes(facts)
    ids, codes = intern(facts, [("links", "subject"), ("links", "object"), ("typings", "node")])
    pa.default_memory_pool().release_unused()
    relations, sources = _number_relations(facts)
    facts.run("DROP TABLE links")
    numbers = _number_nodes(facts, ids)
    subjects, objects, typed = (numbers[each] for each in codes)
    with facts.lent("numbers", node=typed):
        facts.run("CREATE TABLE typed AS SELECT numbers.node, type FROM typings POSITIONAL JOIN numbers")
    facts.run("DROP TABLE typings")
    return adjacency_of(Links(subjects, relations, objects, sources), len(ids))


def _number_relations(facts: Facts) -> tuple[Ids, Ids]:
    """Each link's relation, and its source."""
    facts.run("""
        CREATE TABLE relations AS SELECT (row_number() OVER (ORDER BY id) - 1)::INTEGER AS number, id
            FROM (SELECT DISTINCT relation AS id FROM links)""")
    [ids] = facts.database.sql("SELECT id FROM relations ORDER BY number").to_arrow_table().columns
    batches = facts.database.sql("SELECT relation FROM links").to_arrow_reader()
    relations = pa.chunked_array([pc.index_in(batch[0], ids) for batch in batches], pa.int32())
    [sources] = facts.arrays("SELECT source FROM links")
    return relations.to_numpy(), sources


def _number_nodes(facts: Facts, ids: pa.ChunkedArray) -> Ids:
    """The number of each id."""
    with facts.lent("ids", id=ids, code=np.arange(len(ids), dtype=np.int32)):
        facts.run(f"""
            CREATE TABLE ordered_nodes AS
            WITH shown AS (
                SELECT node AS id, arg_min(name, (rank, name)) AS name FROM labels WHERE form = {Form.NAME}
                GROUP BY node
            ), described AS (
                SELECT id, code, coalesce(value_nodes.name, shown.name) AS label, magnitude, utc, currency,
                    coalesce(kind,
                    if(label IS NULL AND (id IN (FROM mediators) OR regexp_full_match(id, '{_UNNAMED}')),
                        {Kind.MEDIATOR}, {Kind.ENTITY})) AS kind
                FROM ids LEFT JOIN value_nodes USING (id) LEFT JOIN shown USING (id))
            SELECT code, id, if(kind = {Kind.MEDIATOR}, '', coalesce(label, id)) AS name,
                kind::UTINYINT AS kind, magnitude, utc, currency
            FROM described ORDER BY id""")
    facts.run("CREATE VIEW nodes AS SELECT rowid::INTEGER AS node, * EXCLUDE code FROM ordered_nodes")
    [codes] = facts.arrays("SELECT code FROM ordered_nodes")
    numbers = np.empty_like(codes)
    numbers[codes] = np.arange(len(codes))
    return numbers
