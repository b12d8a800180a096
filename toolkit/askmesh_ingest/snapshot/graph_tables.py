"""Writes what came as a graph into the stored database, so that SQL can run on that too."""

from askmesh.backends.elements import Kind
from askmesh.backends.local.relations import facts_of
from askmesh.backends.local.snapshot import Snapshot
from askmesh_ingest.meaning.facts import Facts


def write_graph_tables(
    facts: Facts, graph: Snapshot, relations: list[int], table_types: set[str]
) -> set[int]:
    """Write these relations, and the types that are no table's. Return the tables whose rows they mention."""
    facts.put("table_types", "type TEXT", [(key,) for key in table_types])
    with facts.lent("edges", **facts_of(graph, relations)._asdict()):
        # In this order, a query reads only the blocks of its own relations.
        facts.database.execute(f"""
            CREATE SCHEMA stored.graph;
            CREATE TABLE stored.graph.facts AS FROM edges;
            CREATE TABLE stored.graph.members AS
                SELECT number AS type, node::INTEGER AS node
                FROM members JOIN type_numbers USING (type) ANTI JOIN table_types USING (type) ORDER BY ALL;
            CREATE TABLE stored.graph.things AS
                SELECT node, nullif(nodes.name, '') AS name, magnitude,
                    CASE WHEN kind = {Kind.DATE} THEN moment_of(dated) END AS moment, moment_of(utc) AS utc,
                    currencies.name AS currency
                FROM (SELECT *, magnitude + if(floor(magnitude) = 0, 19700101, 0) AS dated FROM nodes) nodes
                    LEFT JOIN currencies ON number = nodes.currency
                WHERE node IN (SELECT subject FROM edges UNION ALL SELECT object FROM edges
                    UNION ALL SELECT node FROM stored.graph.members)
                ORDER BY node""")
    if not relations or not table_types:
        return set()
    mentioned = "SELECT id FROM nodes SEMI JOIN stored.graph.things USING (node)"
    return {
        table for (table,) in facts.run(f"SELECT DISTINCT tab FROM row_nodes WHERE node IN ({mentioned})")
    }
