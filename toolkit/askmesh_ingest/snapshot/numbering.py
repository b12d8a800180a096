"""Numbers the nodes and relations, in the order of their ids, so that equal input gives equal output."""

from askmesh.graph.snapshot import Form, Kind
from askmesh_ingest.meaning.facts import Facts

_UNNAMED = r"[mg]\.[01][0-9a-z_]+|_:.+"  # Freebase's mediators, and blank nodes.


def number_graph(facts: Facts) -> None:
    """Create `nodes(node, id, name, kind, magnitude)`, `relations(number, id)` and `edges`.

    `edges(node, step, target, source)` holds each fact once in each direction.
    """
    facts.database.execute(f"""
        CREATE TABLE value_nodes AS
            SELECT relation || '=' || text AS id, min(text) AS name, min(kind) AS kind,
                min(magnitude) AS magnitude
            FROM values_read GROUP BY ALL;
        INSERT INTO links SELECT subject, relation, relation || '=' || text, source
            FROM literals SEMI JOIN values_read USING (relation, text, source);
        DROP TABLE literals;

        CREATE TABLE nodes AS
        WITH ids AS (
            SELECT subject AS id FROM links UNION SELECT object FROM links UNION SELECT node FROM typings
        ), shown AS (
            SELECT node AS id, arg_min(name, (rank, name)) AS name FROM labels WHERE form = {Form.NAME}
            GROUP BY node
        ), described AS (
            SELECT id, coalesce(value_nodes.name, shown.name) AS label, magnitude, coalesce(kind, if(
                label IS NULL AND (id IN (FROM mediators) OR regexp_full_match(id, '{_UNNAMED}')),
                {Kind.MEDIATOR}, {Kind.ENTITY})) AS kind
            FROM ids LEFT JOIN value_nodes USING (id) LEFT JOIN shown USING (id))
        SELECT (row_number() OVER (ORDER BY id) - 1)::INTEGER AS node, id,
            if(kind = {Kind.MEDIATOR}, '', coalesce(label, id)) AS name, kind::UTINYINT AS kind, magnitude
        FROM described ORDER BY node;

        CREATE TABLE relations AS SELECT (row_number() OVER (ORDER BY id) - 1)::INTEGER AS number, id
            FROM (SELECT DISTINCT relation AS id FROM links);

        CREATE TABLE edges AS
            SELECT subjects.node, number * 2 AS step, objects.node AS target, min(source) AS source
            FROM links JOIN nodes subjects ON subject = subjects.id JOIN nodes objects ON object = objects.id
                JOIN relations ON relation = relations.id
            GROUP BY ALL;
        DROP TABLE links;
        INSERT INTO edges SELECT target, step + 1, node, source FROM edges""")
