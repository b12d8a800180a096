"""Turns tables, once they are understood, into nodes, names and facts."""

from askmesh.graph.snapshot import Form, Kind, NodeType, Relation
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.identity import is_alias
from askmesh_ingest.tables.model import Column, Shape, Table
from askmesh_ingest.tables.wording import column_relation, row_noun

# `node` is the subject of a row's facts. In a series, `record` is the subject of those that vary.
_SCHEMA = """
CREATE TABLE row_nodes(tab INTEGER, row BIGINT, node TEXT, record TEXT, source INTEGER);
CREATE MACRO cells_of(wanted) AS TABLE FROM cells JOIN row_nodes USING (row) WHERE col = wanted;
"""


def add_statements(facts: Facts, tables: list[Table]) -> None:
    facts.database.execute(_SCHEMA)
    for table in sorted(tables, key=_depth):
        if table.owner and table.owner.target:
            _resolve(facts, table.owner, table.owner.target)
            facts.run(
                """INSERT INTO row_nodes SELECT tab, row, node, NULL, source
                FROM resolved JOIN table_rows USING (row)"""
            )
        else:
            _identify(facts, table)
            _name_rows(facts, table)
    for table in tables:
        for column in table.aliases:
            form = Form.ALIAS if is_alias(column) or column.mean_words > 1.5 else Form.CODE
            facts.run(f"INSERT INTO labels SELECT node, text, {form}, 0 FROM cells_of({column.number})")
        for column in filter(_is_askable, table.used):
            _add_column(facts, column)


def _depth(table: Table) -> int:
    """Details come after the rows that they belong to, which may be details themselves."""
    return 1 + _depth(table.owner.target.table) if table.owner and table.owner.target else 0


def _identify(facts: Facts, table: Table) -> None:
    """Give each row an id: its key, or else its name, or else its place in the table."""
    facts.run(
        """CREATE OR REPLACE TABLE identified AS
        WITH keys AS (SELECT row, min(text) AS key FROM cells WHERE col = $1 GROUP BY row),
        names AS (
            SELECT row, string_agg(text, ' ' ORDER BY list_position($2, col), text) AS name
            FROM cells WHERE list_contains($2, col) GROUP BY row
        ), described AS (
            SELECT *, row_number() OVER (ORDER BY row) AS place,
                row_number() OVER (PARTITION BY name ORDER BY row) AS copy
            FROM table_rows LEFT JOIN keys USING (row) LEFT JOIN names USING (row) WHERE tab = $3)
        SELECT *, $4 || coalesce(key, name || if($5 OR copy = 1, '', '#' || copy), '#' || place) AS node,
            $4 || '#' || place AS record
        FROM described""",
        table.key.number if table.key else -1,
        [column.number for column in table.names] or [-1],
        table.number,
        table.space,
        table.merges_namesakes,
    )
    facts.run("INSERT INTO row_nodes SELECT tab, row, node, record, source FROM identified")
    facts.run("INSERT INTO row_keys SELECT tab, key, node FROM identified WHERE key IS NOT NULL")


def _name_rows(facts: Facts, table: Table) -> None:
    noun = row_noun(table.names[0]) if table.names else table.noun
    _add_type(facts, table.name, noun, "SELECT node FROM identified")
    if table.shape == Shape.LINKS:
        facts.run("INSERT INTO mediators SELECT node FROM identified")
        return
    # A small number is the key of a row in every table, and more often meant as a number.
    facts.run(
        rf"""INSERT INTO labels
        SELECT node, coalesce(name, $1 || ' ' || coalesce(key, place::TEXT)), {Form.NAME}, 0 FROM identified
        UNION SELECT node, $1 || ' ' || key, {Form.CODE}, 0 FROM identified WHERE name <> key
        UNION SELECT node, key, {Form.CODE}, 0 FROM identified
            WHERE key IS NOT NULL AND (name IS NULL OR NOT regexp_full_match(key, '\d{{1,3}}'))""",
        noun,
    )
    if table.shape == Shape.SERIES:
        record = row_noun(next(column for column in table.used if column.varies))
        relation = table.names[0].relation
        facts.relations[relation] = Relation(relation, noun, record, ())
        _add_type(facts, f"{table.name} row", record, "SELECT record FROM identified")
        facts.run("INSERT INTO mediators SELECT record FROM identified")
        facts.run("INSERT INTO links SELECT record, ?, node, source FROM identified", relation)


def _add_type(facts: Facts, key: str, noun: str, nodes: str) -> None:
    facts.types[key] = NodeType(key, noun, ())
    facts.run(f"INSERT INTO typings SELECT *, ? FROM ({nodes})", key)


def _resolve(facts: Facts, column: Column, target: Column) -> None:
    """Fill `resolved(row, node)`. Of namesakes, a row means the one that has most in common with it."""
    facts.run(
        f"""CREATE OR REPLACE TABLE resolved AS
        WITH options AS (
            SELECT own.row, own.text, other.row AS other_row, node, own.text = other.text AS is_exact
            FROM (FROM cells WHERE col = {column.number}) own
                LEFT JOIN cells_of({target.number}) other ON match_key(own.text) = match_key(other.text)
        ), unclear AS (
            FROM options WINDOW same AS (PARTITION BY row, text)
            QUALIFY min(node) OVER same <> max(node) OVER same
        ), agreement AS (
            SELECT unclear.row, other_row, count(*) AS shared
            FROM unclear JOIN cells a ON a.row = unclear.row
                JOIN cells b ON b.row = other_row AND a.text = b.text
            GROUP BY ALL)
        SELECT row, text, arg_max(node, (is_exact, coalesce(shared, 0), -other_row)) AS found,
            coalesce(found, ? || text) AS node
        FROM options LEFT JOIN agreement USING (row, other_row) GROUP BY row, text""",
        target.table.space,
    )
    lost = "FROM resolved WHERE found IS NULL"
    [(count, example)] = facts.run(f"SELECT count(DISTINCT node), min(text) {lost}")
    if count:
        # These get nodes too, but of a type apart, so that counting a table's things still counts its rows.
        prefix = "" if target in target.table.names else f"{row_noun(target)} "
        facts.run(f"INSERT INTO labels SELECT node, ? || text, {Form.NAME}, 9 {lost}", prefix)
        _add_type(facts, f"not in {target.table.name}", "", f"SELECT node {lost}")
        facts.notes.append(
            f"{column.relation} has values that {target.table.name} lacks: "
            f'{count:,}, such as "{example[:40]}".'
        )


def _is_askable(column: Column) -> bool:
    table = column.table
    if column is table.owner or table.names == [column]:
        return False
    if column is table.key and not column.target:
        return bool(table.names) and not column.heading.startswith(":")
    return True


def _add_column(facts: Facts, column: Column) -> None:
    table = column.table
    facts.relations[column.relation] = column_relation(column)
    subject = "record" if table.shape == Shape.SERIES and column.varies else "node"
    if column.target:
        _resolve(facts, column, column.target)
        facts.run(
            f"""INSERT INTO links SELECT own.{subject}, ?, resolved.node, source
            FROM resolved JOIN row_nodes own USING (row)""",
            column.relation,
        )
        return
    if column is table.key or column in table.names or column in table.aliases:
        facts.unlisted.add(column.relation)
        facts.kinds.setdefault(column.relation, Kind.TEXT)
    facts.run(
        f"INSERT INTO literals SELECT {subject}, ?, text, source FROM cells_of({column.number})",
        column.relation,
    )
