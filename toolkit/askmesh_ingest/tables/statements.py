"""Turns tables, once they are understood, into nodes, names and facts."""

from askmesh.backends.elements import Form, Kind, NodeType, Relation
from askmesh.backends.quoting import sql_text
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.identity import is_alias
from askmesh_ingest.tables.model import Column, Shape, Table
from askmesh_ingest.tables.money import state_currencies
from askmesh_ingest.tables.wording import (
    column_relation,
    is_about_name,
    pair_relation,
    row_noun,
    subject_noun,
)

# `node` stands for a row. In a series, `named` is the thing that it shares with the rows of the same name.
_SCHEMA = """
CREATE TABLE row_nodes(tab INTEGER, row BIGINT, node TEXT, named TEXT, source INTEGER);
CREATE MACRO cells_of(wanted) AS TABLE FROM cells JOIN row_nodes USING (row) WHERE col = wanted;
"""


def add_statements(facts: Facts, tables: list[Table]) -> None:
    facts.database.execute(_SCHEMA)
    facts.put("attached", "tab INTEGER", [(table.number,) for table in tables if table.owner])
    for table in sorted(tables, key=_depth):
        if table.owner:
            _attach(facts, table, table.owner)
        else:
            _identify(facts, table)
    _note_lost_references(facts, tables)
    for table in tables:
        for column in table.aliases:
            form = Form.ALIAS if is_alias(column) or column.mean_words > 1.5 else Form.CODE
            subject = _subject(column)
            facts.run(f"INSERT INTO labels SELECT {subject}, text, {form}, 0 FROM cells_of({column.number})")
        for column in filter(_needs_relation, table.used):
            _add_facts(facts, column_relation(column), _subjects(column), column)
            state_currencies(facts, column)
        if table.pair:
            first, second = table.pair
            ends = (
                f"SELECT row, node, source FROM ({_ends(first)}) JOIN table_rows USING (row)"
                if first.target
                else ""
            )
            subjects = ends or _subjects(first)
            _add_facts(
                facts,
                pair_relation(first, second),
                subjects,
                second,
            )
        for join in table.joins:
            facts.relations[join.relation] = Relation(
                join.relation, row_noun(join.target), row_noun(table), ()
            )
            facts.run(
                """INSERT INTO links SELECT own.node, relation, other.node, own.source
                FROM resolved JOIN row_nodes own USING (row) JOIN row_nodes other ON other.row = target_row
                WHERE relation = ?""",
                join.relation,
            )


def type_id(table: Table) -> str:
    """The type of a table's rows. In a series, the table's own name is the type of what they name."""
    return f"{table.name} row" if table.shape == Shape.SERIES else table.name


def series_relation(table: Table) -> str:
    """From a row of a series to what it names. Each part of a name of several has a relation of its own."""
    return table.names[0].relation if len(table.names) == 1 else f"{table.name} row.name"


def _depth(table: Table) -> int:
    """Details come after the rows that they belong to, which may be details themselves."""
    return 1 + _depth(table.owner.target.table) if table.owner and table.owner.target else 0


def _subject(column: Column) -> str:
    return "coalesce(named, node)" if is_about_name(column) else "node"


def _subjects(column: Column) -> str:
    """SQL for the `row, node, source` that each of a column's cells is about."""
    return f"SELECT row, {_subject(column)} AS node, source FROM row_nodes WHERE tab = {column.table.number}"


def _ends(column: Column) -> str:
    """SQL for the `row, node` that each of a reference's cells leads to, also where no row has its text."""
    assert column.target
    lost = f"{sql_text(column.target.table.space)} || text"
    return f"""SELECT own.row, coalesce(other.node, {lost}) AS node, text, target_row IS NULL AS is_lost
        FROM resolved own LEFT JOIN ({_subjects(column.target)}) other ON other.row = target_row
        WHERE relation = {sql_text(column.relation)}"""


def _attach(facts: Facts, table: Table, owner: Column) -> None:
    facts.run(
        f"""INSERT INTO row_nodes SELECT tab, row, node, NULL, source
        FROM ({_ends(owner)}) JOIN table_rows USING (row)"""
    )
    if owner.target and table.noun != subject_noun(owner.target):
        facts.types[table.name] = NodeType(table.name, table.noun, ())
        facts.run(
            "INSERT INTO further_typings SELECT node, ? FROM row_nodes WHERE tab = ?",
            table.name,
            table.number,
        )


def _identify(facts: Facts, table: Table) -> None:
    """Give each row an id of its own: its key, or else its name, or else its place in the table."""
    is_thing = table.shape == Shape.THINGS
    keys = [table.key] if table.key else table.compound_key if is_thing and not table.names else []
    facts.run(
        r"""CREATE OR REPLACE TABLE identified AS
        WITH keys AS (
            -- A table that has been through floats has 7001.0 for 7001.
            SELECT row, string_agg(regexp_replace(text, '^(\d+)\.0$', '\1'), ' '
                ORDER BY list_position($1, col), text) AS key
            FROM cells WHERE list_contains($1, col) GROUP BY row
        ), names AS (
            SELECT row, string_agg(text, ' ' ORDER BY list_position($2, col), text) AS name
            FROM cells WHERE list_contains($2, col) GROUP BY row
        ), placed AS (
            SELECT *, row_number() OVER (ORDER BY row) AS place
            FROM table_rows LEFT JOIN keys USING (row) LEFT JOIN names USING (row) WHERE tab = $3
        ), known AS (SELECT *, coalesce(key, CASE WHEN NOT $5 THEN name END, '#' || place) AS id FROM placed)
        SELECT *, $4 || id || if($6 OR row_number() OVER same = 1, '', '#' || row_number() OVER same) AS node,
            CASE WHEN $5 THEN $4 || name END AS named
        FROM known WINDOW same AS (PARTITION BY id ORDER BY row)""",
        [column.number for column in keys] or [-1],
        [column.number for column in table.names] or [-1],
        table.number,
        table.space,
        table.shape == Shape.SERIES,
        table.is_exported_graph,  # There, an id is one node however often it is listed.
    )
    facts.run("INSERT INTO row_nodes SELECT tab, row, node, named, source FROM identified")
    facts.run("INSERT INTO row_keys SELECT tab, key, node FROM identified WHERE key IS NOT NULL")
    if is_thing:
        _add_type(facts, table.name, table.noun, "SELECT node FROM identified")
        _name_rows(facts, table.noun)
        return
    if table.series_noun == "name":
        # Nothing else can answer "which expense?", so a row goes by its name, which finds them all.
        facts.run(
            f"""INSERT INTO labels
            SELECT node, coalesce(name, ? || ' ' || place), {Form.NAME}, 0 FROM identified""",
            table.noun,
        )
        facts.run("INSERT INTO unfound SELECT node FROM identified")
    else:
        facts.run("INSERT INTO mediators SELECT node FROM identified")
    _add_type(facts, type_id(table), row_noun(table), "SELECT node FROM identified")
    if table.shape == Shape.SERIES:
        named, relation = "FROM identified WHERE named IS NOT NULL", series_relation(table)
        facts.relations[relation] = Relation(relation, table.series_noun, row_noun(table), ())
        _add_type(facts, table.name, table.series_noun, f"SELECT named {named}")
        facts.run(f"INSERT INTO labels SELECT DISTINCT named, name, {Form.NAME}, 0 {named}")
        facts.run(f"INSERT INTO links SELECT node, ?, named, source {named}", relation)


def _name_rows(facts: Facts, noun: str) -> None:
    # A small number is the key of a row in every table, and more often meant as a number.
    facts.run(
        rf"""INSERT INTO labels
        SELECT node, coalesce(name, $1 || ' ' || coalesce(key, place::TEXT)), {Form.NAME}, 0 FROM identified
        UNION SELECT node, $1 || ' ' || key, {Form.CODE}, 0 FROM identified WHERE name <> key
        UNION SELECT node, key, {Form.CODE}, 0 FROM identified
            WHERE key IS NOT NULL AND (name IS NULL OR NOT regexp_full_match(key, '\d{{1,3}}'))""",
        noun,
    )
    # Whoever asks for "flight 1545" does not mean the 1,545th row.
    facts.run("INSERT INTO unfound SELECT node FROM identified WHERE name IS NULL AND key IS NULL")


def _add_type(facts: Facts, key: str, noun: str, nodes: str) -> None:
    facts.types[key] = NodeType(key, noun, ())
    facts.run(f"INSERT INTO typings SELECT *, ? FROM ({nodes})", key)


def _note_lost_references(facts: Facts, tables: list[Table]) -> None:
    columns = {column.relation: column for table in tables for column in table.references}
    targets = {join.relation: join.target for table in tables for join in table.joins}
    for relation, count, example in facts.run("""
        SELECT relation, count(DISTINCT text), min(text) FROM resolved WHERE target_row IS NULL
        GROUP BY ALL ORDER BY ALL"""):
        if (column := columns.get(relation)) and (target := column.target):
            # These get nodes too, but of a type apart, so that the table's type still counts its rows.
            prefix = "" if target in target.table.names else f"{subject_noun(target)} "
            lost = f"FROM ({_ends(column)}) WHERE is_lost"
            facts.run(f"INSERT INTO labels SELECT node, ? || text, {Form.NAME}, 9 {lost}", prefix)
            _add_type(facts, f"not in {target.table.name}", "", f"SELECT node {lost}")
            targets[relation] = target.table
        facts.notes.append(
            f'{relation} has values that {targets[relation].name} lacks: {count:,}, such as "{example[:40]}".'
        )


def _needs_relation(column: Column) -> bool:
    """The others are answered by the node itself: its name, or the key that it has for a name."""
    table = column.table
    if column is table.owner or table.names == [column]:
        return False
    if column is table.key and not column.target:
        is_answer = table.shape == Shape.THINGS and not table.names and _is_label(column)
        return not is_answer and not column.heading.startswith(":")
    return True


def _is_label(column: Column) -> bool:
    """Whether it only names or identifies its row. Distinct numbers under another heading may be figures."""
    table = column.table
    if column is table.key:
        return column.is_text or column.has_code_heading
    return column in table.names or column in table.aliases


def _add_facts(facts: Facts, relation: Relation, subjects: str, column: Column) -> None:
    facts.relations[relation.id] = relation
    own = f"({subjects}) own"
    if column.target:
        select = f"SELECT own.node, ?, ends.node, source FROM {own} JOIN ({_ends(column)}) ends USING (row)"
        facts.run(f"INSERT INTO links {select}", relation.id)
        return
    if _is_label(column):
        facts.kinds.setdefault(relation.id, Kind.TEXT)
        facts.unlisted.add(relation.id)
    if column.values > column.filled:
        facts.lists.add(relation.id)
    select = (
        f"SELECT node, ?, cells.text, source FROM {own} JOIN cells USING (row) WHERE col = {column.number}"
    )
    facts.run(f"INSERT INTO literals {select}", relation.id)
