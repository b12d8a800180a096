"""Triple tables: every string is a node whose id is that string, except numbers, dates and flags."""

from askmesh.backends.elements import Form, NodeType
from askmesh_ingest.english import holds_codes, local_name
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.kinds import NEARLY_ALL
from askmesh_ingest.staged import Layout

# By owner and label.
_TYPING = {("", "type"), ("", "is a"), ("", "isa"), ("", "instance of"), ("topic", "notable types")}
_NAMING = {
    ("", "name"): Form.NAME,
    ("", "label"): Form.NAME,
    ("object", "name"): Form.NAME,
    ("", "alias"): Form.ALIAS,
    ("", "alt label"): Form.ALIAS,
    ("", "also known as"): Form.ALIAS,
    ("topic", "alias"): Form.ALIAS,
}
_MAY_BE_VALUE = r"(?i)(^|[^.\w])\d|^(true|false|yes|no|n/?a)$"


def add_triples(facts: Facts) -> None:
    staged = list(facts.staged(Layout.TRIPLES))
    if not staged:
        return
    facts.run("CREATE TABLE triples AS FROM links LIMIT 0")
    for source, _, file in staged:
        facts.run("INSERT INTO triples SELECT *, ? FROM read_parquet(?)", source, file)
    _join_to_tables(facts)
    relations = [facts.relation(key) for (key,) in facts.run("SELECT DISTINCT relation FROM triples")]
    naming = [(r.id, _NAMING[r.owner, r.label]) for r in relations if (r.owner, r.label) in _NAMING]
    typing = [(r.id,) for r in relations if (r.owner, r.label) in _TYPING]
    facts.put("naming", "relation TEXT, form UTINYINT", naming)
    facts.put("typing", "relation TEXT", typing)
    facts.put("valued", "relation TEXT", [(key,) for key in {*_valued_relations(facts), *facts.kinds}])
    facts.database.execute("""
        INSERT INTO labels SELECT subject, object, form, form FROM triples JOIN naming USING (relation);
        INSERT INTO typings SELECT subject, object FROM triples SEMI JOIN typing USING (relation);
        INSERT INTO literals FROM triples SEMI JOIN valued USING (relation) ANTI JOIN naming USING (relation);
        -- The rest are links, and too many to copy.
        DELETE FROM triples WHERE relation IN (FROM valued UNION SELECT relation FROM naming);
        INSERT INTO triples FROM links;
        DROP TABLE links;
        ALTER TABLE triples RENAME TO links""")
    for key, name in facts.run("""
        SELECT type, min(name) FROM typings LEFT JOIN (FROM labels WHERE rank = 0) named ON named.node = type
        GROUP BY type"""):
        facts.types.setdefault(key, NodeType(key, (name or local_name(key)).replace("_", " ").lower(), ()))


def _join_to_tables(facts: Facts) -> None:
    """Where a list of edges goes by the keys of a table of nodes, its ends are that table's rows."""
    if not facts.run("FROM row_keys LIMIT 1"):
        return
    for source, table in facts.run(f"""
        WITH subjects AS (SELECT DISTINCT source, subject AS key FROM triples),
        sized AS (SELECT *, count(*) OVER (PARTITION BY source) AS size FROM subjects),
        fitting AS (
            SELECT source, tab FROM sized JOIN row_keys USING (key)
            GROUP BY source, tab, size HAVING count(*) >= {NEARLY_ALL} * size)
        SELECT source, min(tab) FROM fitting GROUP BY source HAVING count(*) = 1"""):
        matching = f"FROM row_keys WHERE source = {source} AND tab = {table}"
        facts.run(f"UPDATE triples SET subject = node {matching} AND subject = key")
        facts.run(f"""
            UPDATE triples SET object = node {matching} AND object = key AND relation IN (
                SELECT relation FROM triples WHERE source = {source} GROUP BY relation
                HAVING avg((object IN (SELECT key FROM row_keys WHERE tab = {table}))::INTEGER)
                    >= {NEARLY_ALL})""")


def _valued_relations(facts: Facts) -> list[str]:
    """Relations whose objects are nearly all numbers, dates or flags, and have few facts of their own."""
    facts.run(f"""
        CREATE TABLE objects AS
        SELECT DISTINCT relation, object AS text FROM triples SEMI JOIN (
            SELECT relation FROM triples GROUP BY relation
            HAVING avg(regexp_matches(object, '{_MAY_BE_VALUE}')::INTEGER) >= {NEARLY_ALL}
        ) USING (relation)""")
    rows = facts.run(f"""
        WITH described AS (SELECT DISTINCT subject FROM triples SEMI JOIN objects ON subject = text)
        SELECT relation FROM readings_of('objects') WHERE NOT is_gap GROUP BY relation
        HAVING avg((is_measured OR truth IS NOT NULL)::INTEGER) >= {NEARLY_ALL}
            AND avg((text IN (FROM described))::INTEGER) <= 0.5""")
    return [key for (key,) in rows if not holds_codes(facts.relation(key).label)]
