"""RDF: labels become names, `rdf:type` becomes types, and the rest becomes facts."""

import re

from askmesh.backends.elements import Form, Kind, NodeType, Relation
from askmesh.english.words import identifier_words
from askmesh_ingest.english import CODE_WORDS, heading_words, holds_codes, local_name, relation_words
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.owl import OWL, RDF, RDFS, set_vocabulary_aside, simplify_owl
from askmesh_ingest.meaning.relative_iris import resolve_relative_iris
from askmesh_ingest.staged import Layout

_WIKIDATA = "http://www.wikidata.org/prop/direct/"
# By a property's words: the rank of the name that it gives. From `_IF_UNNAMED` on, only to a node with none.
_NAME_RANKS = {"pref label": 0, "label": 1, "name": 2, "full name": 3, "title": 5, "headline": 6}
_IF_UNNAMED = 5
_ALIASES = {"alt label", "hidden label", "alternate name", "alternative name", "alias", "also known as"}
_ASKABLE_ALIASES = {"nick", "nickname", "short name", "official name"}
_ADDRESS = re.compile(r"\b(homepage|page|url|website|mbox|email|image|depiction|thumbnail|logo|see also)$")
_CAMEL_CASE = r"\pL*\p{Ll}\p{Lu}\pL*"
_FOREIGN = 20  # Added to the rank of a name in another language than English.


def add_rdf(facts: Facts) -> None:
    staged = list(facts.staged(Layout.RDF))
    if not staged:
        return
    facts.database.execute("""
        CREATE TABLE statements(
            subject TEXT, relation TEXT, object TEXT, datatype TEXT, is_foreign BOOLEAN, source INTEGER);
        CREATE MACRO scoped(node, file) AS
            if(starts_with(node, '_:'), '_:' || file || '/' || node[3:], node)""")
    for source, _, file in staged:
        facts.run(
            """INSERT INTO statements
            SELECT scoped(subject, $1), relation, if(datatype = '', scoped(object, $1), object),
                nullif(datatype, ''), NOT regexp_matches(language, '^((en|mul)(-|$)|$)'), $2
            FROM read_parquet($3) WHERE object <> ''""",
            facts.source_names[source],
            source,
            file,
        )
    resolve_relative_iris(facts)
    simplify_owl(facts)
    _take_types(facts)
    _take_names(facts)
    _describe_terms(facts)
    set_vocabulary_aside(facts)
    _take_facts(facts)
    _name_the_rest(facts)
    facts.run("DROP TABLE statements")


def _relation_ids(facts: Facts) -> list[str]:
    return [key for (key,) in facts.run("SELECT DISTINCT relation FROM statements")]


def _take_types(facts: Facts) -> None:
    typing = f"relation IN ('{RDF}type', '{_WIKIDATA}P31') AND datatype IS NULL"
    facts.database.execute(f"""
        CREATE TABLE rdf_types AS SELECT DISTINCT subject AS node, object AS type FROM statements
            WHERE {typing} AND NOT starts_with(object, '_:')
                AND object NOT IN ('{OWL}NamedIndividual', '{OWL}Thing', '{RDFS}Resource');
        DELETE FROM statements WHERE {typing};
        INSERT INTO rdf_types
            SELECT DISTINCT if(rule.relation = '{RDFS}domain', fact.subject, fact.object) AS node, rule.object
            FROM statements rule JOIN statements fact ON fact.relation = rule.subject
            WHERE (rule.relation = '{RDFS}domain' OR (rule.relation = '{RDFS}range'
                AND fact.datatype IS NULL))
                AND node NOT IN (SELECT node FROM rdf_types) AND rule.object <> '{OWL}Thing';
        INSERT INTO subclasses SELECT subject, object FROM statements
            WHERE relation IN ('{RDFS}subClassOf', '{_WIKIDATA}P279') AND object <> '{OWL}Thing'""")


def _take_names(facts: Facts) -> None:
    """Fill `rdf_names`, and drop the statements that say no more than a name."""
    naming = []
    for key in _relation_ids(facts):
        words = relation_words(key)[0].removeprefix("has ")
        if words in _NAME_RANKS:
            naming.append((key, Form.NAME, _NAME_RANKS[words], _NAME_RANKS[words] < _IF_UNNAMED))
        elif words in _ALIASES | _ASKABLE_ALIASES:
            naming.append((key, Form.ALIAS, 0, words in _ALIASES))
        elif words in CODE_WORDS - {"number"} | {"notation", "identifier"}:
            naming.append((key, Form.CODE, 0, False))
            facts.unlisted.add(key)
    facts.put("naming", "relation TEXT, form UTINYINT, rank INTEGER, is_only_name BOOLEAN", naming)
    facts.database.execute(rf"""
        CREATE TABLE offered AS
            SELECT subject AS node, object AS name, form, rank, is_foreign, relation, is_only_name
            FROM statements JOIN naming USING (relation) WHERE datatype IS NOT NULL
            UNION ALL
            SELECT subject, given.object || ' ' || family.object, {Form.NAME}, {_IF_UNNAMED - 1}, false, NULL,
                false
            FROM statements given JOIN statements family USING (subject)
            WHERE regexp_matches(given.relation, '(?i)[/#](given|first)_?name$')
                AND regexp_matches(family.relation, '(?i)[/#](family_?|last_?|sur)name$')
            UNION ALL  -- The `productName` of a `Product`.
            SELECT subject, object, {Form.NAME}, {_IF_UNNAMED - 1}, is_foreign, relation, true
            FROM statements JOIN rdf_types ON subject = node WHERE datatype IS NOT NULL
                AND relation ILIKE '%name'
                AND lower(regexp_extract(relation, '(?i)([^/#]*?)_?name$', 1))
                    = lower(regexp_extract(type, '[^/#]*$'));
        CREATE TABLE taken AS FROM offered QUALIFY rank < {_IF_UNNAMED}
            OR rank = min(rank) FILTER (form = {Form.NAME}) OVER (PARTITION BY node);
        DELETE FROM statements USING taken
            WHERE subject = node AND statements.relation = taken.relation
                AND (is_only_name OR form = {Form.NAME});
        CREATE TABLE rdf_names AS
            SELECT node, name, form, rank + is_foreign::INTEGER * {_FOREIGN} AS rank FROM taken;
        DROP TABLE offered; DROP TABLE taken""")


def _describe_terms(facts: Facts) -> None:
    """Word each property and class by its English label, or else by its IRI."""
    relations = _relation_ids(facts)
    types = [key for (key,) in facts.run("SELECT type FROM rdf_types UNION SELECT parent FROM subclasses")]
    # Wikidata labels a property under another IRI than the one its facts use.
    holders = [(key, key.replace(_WIKIDATA, "http://www.wikidata.org/entity/")) for key in relations + types]
    facts.put("holders", "term TEXT, node TEXT", holders)
    names = dict(
        facts.run(f"""
            SELECT term, list(name ORDER BY form, rank, name) FROM holders JOIN rdf_names USING (node)
            WHERE rank < {_FOREIGN} AND form <> {Form.CODE} GROUP BY term""")
    )

    def worded(key: str) -> tuple[str, tuple[str, ...]]:
        label, *others = [identifier_words(name) for name in names.get(key, [])] or [relation_words(key)[0]]
        if (own := heading_words(local_name(key))).replace(" ", "").isalpha():
            others.append(own)
        return label, tuple(dict.fromkeys(other for other in others if other != label))

    for key in relations:
        label, synonyms = worded(key)
        facts.relations[key] = Relation(key, label, "", synonyms)
    facts.types |= {key: NodeType(key, *worded(key)) for key in types}


def _take_facts(facts: Facts) -> None:
    addresses = [(key,) for key in _relation_ids(facts) if _ADDRESS.search(facts.relation(key).label)]
    facts.put("addresses", "relation TEXT", addresses)
    facts.database.execute("""
        UPDATE statements SET datatype = '' WHERE datatype IS NULL AND relation IN (FROM addresses)
            AND object NOT IN (SELECT subject FROM statements UNION SELECT node FROM rdf_names);
        INSERT INTO links SELECT subject, relation, object, source FROM statements WHERE datatype IS NULL;
        -- A translation is left out where the English is there too.
        INSERT INTO literals
            SELECT subject, relation, object, source FROM statements WHERE datatype IS NOT NULL
            QUALIFY is_foreign = min(is_foreign) OVER (PARTITION BY subject, relation);
        INSERT INTO typings FROM rdf_types;
        INSERT INTO labels FROM rdf_names""")
    for (key,) in facts.run("SELECT DISTINCT relation FROM statements WHERE datatype LIKE '%#gYear'"):
        if not holds_codes(facts.relation(key).label):
            facts.kinds.setdefault(key, Kind.DATE)


def _name_the_rest(facts: Facts) -> None:
    """Name a node with no English label after its IRI, unless that is a hash; part camel-case names."""
    rows = facts.run(f"""
        SELECT node, min(name), min(type) FROM (
            SELECT subject AS node FROM statements UNION SELECT object FROM statements WHERE datatype IS NULL
            UNION SELECT node FROM rdf_types
        ) LEFT JOIN (FROM rdf_names WHERE form = {Form.NAME} AND rank < {_FOREIGN}) USING (node)
            LEFT JOIN rdf_types USING (node)
        GROUP BY node HAVING min(name) IS NULL OR regexp_full_match(min(name), '{_CAMEL_CASE}')""")
    names, unnamed = [], []
    for node, label, node_type in rows:
        name = label or local_name(node).replace("_", " ").strip() or node
        if not label and (node.startswith("_:") or re.search(r"(?i)[0-9a-f-]{24}", name)):
            unnamed.append((node,))
            continue
        if name.isdigit() and node_type:
            names.append((node, name, Form.CODE, 0))
            name = f"{facts.types[node_type].label} {name}"
        if not label:
            is_opaque = re.search(r"\d", name) and " " not in name
            names.append((node, name, Form.NAME, _FOREIGN * 2 if is_opaque else _FOREIGN - 1))
        if " " not in name:
            names.append((node, re.sub(r"(?<=[a-z])(?=\d)", " ", identifier_words(name)), Form.ALIAS, 0))
    facts.add("labels", names)
    facts.add("mediators", unnamed)
