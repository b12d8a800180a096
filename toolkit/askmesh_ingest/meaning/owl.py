"""Turns the scaffolding of RDF lists and OWL into the plain statements that it stands for."""

from askmesh_ingest.meaning.facts import Facts

RDF = "http://www.w3.org/1999/02/22-rdf-syntax-ns#"
RDFS = "http://www.w3.org/2000/01/rdf-schema#"
OWL = "http://www.w3.org/2002/07/owl#"
_IS_A = f"('{RDFS}subClassOf', '{OWL}equivalentClass', '{OWL}intersectionOf', '{RDF}type')"
_TERM_TYPE = f"(starts_with(type, '{OWL}') OR type IN ('{RDFS}Class', '{RDF}Property', '{RDFS}Datatype'))"


def simplify_owl(facts: Facts) -> None:
    """Give each item of a list to the list's owner, and read "has some B" as a fact about the class."""
    facts.database.execute(f"""
        INSERT INTO statements
            WITH RECURSIVE rests AS (FROM statements WHERE relation = '{RDF}rest'),
            items AS (FROM statements WHERE relation = '{RDF}first'),
            places AS (
                SELECT subject, relation, object FROM statements
                WHERE relation <> '{RDF}rest' AND object IN (SELECT subject FROM items)
                UNION SELECT places.subject, places.relation, rests.object FROM places
                    JOIN rests ON places.object = rests.subject)
            SELECT places.subject, places.relation, items.* EXCLUDE (subject, relation)
            FROM places JOIN items ON places.object = items.subject;
        CREATE TABLE scaffolding AS SELECT DISTINCT subject AS node FROM statements
            WHERE starts_with(subject, '_:') AND (relation = '{RDF}first'
                OR (starts_with(relation, '{OWL}') AND relation <> '{OWL}sameAs'));
        CREATE TABLE descriptions AS
            WITH RECURSIVE steps AS (FROM statements WHERE relation IN {_IS_A}),
            reached AS (
                SELECT subject, object, source FROM steps
                WHERE object IN (FROM scaffolding) AND subject NOT IN (FROM scaffolding)
                UNION SELECT reached.subject, steps.object, steps.source FROM reached
                    JOIN steps ON reached.object = steps.subject
                WHERE reached.object IN (FROM scaffolding))
            FROM reached;
        INSERT INTO statements
            SELECT described.subject, property.object, filler.* EXCLUDE (subject, relation)
            FROM descriptions described JOIN statements property ON property.subject = described.object
                JOIN statements filler ON filler.subject = described.object
            WHERE property.relation = '{OWL}onProperty' AND NOT starts_with(property.object, '_:')
                AND filler.relation IN ('{OWL}someValuesFrom', '{OWL}hasValue')
            UNION ALL SELECT subject, '{RDFS}subClassOf', object, NULL, false, source FROM descriptions
            WHERE NOT starts_with(object, '{OWL}');
        DELETE FROM statements WHERE subject IN (FROM scaffolding)
            OR (datatype IS NULL AND (object IN (FROM scaffolding) OR object = '{RDF}nil'))""")


def set_vocabulary_aside(facts: Facts) -> None:
    """Classes and properties describe the data and are not part of it, unless they are most of it."""
    facts.run(f"""
        CREATE TABLE terms AS
        SELECT node FROM rdf_types WHERE {_TERM_TYPE} UNION SELECT type FROM rdf_types
        UNION SELECT relation FROM statements
        UNION SELECT subject FROM statements
        WHERE relation IN ('{RDFS}subClassOf', '{RDFS}domain', '{RDFS}range')""")
    [(share,)] = facts.run("""
        SELECT avg((node IN (FROM terms))::INTEGER)
        FROM (SELECT subject AS node FROM statements UNION SELECT node FROM rdf_types)""")
    if share and share < 0.75:
        facts.database.execute("""
            DELETE FROM statements WHERE subject IN (FROM terms);
            DELETE FROM rdf_types WHERE node IN (FROM terms)""")
