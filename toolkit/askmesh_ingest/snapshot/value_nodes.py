"""Makes a node of each value, and a link of each literal."""

from askmesh_ingest.meaning.facts import Facts


def add_value_nodes(facts: Facts) -> None:
    """Create `value_nodes(id, name, kind, magnitude, utc, currency)` and `currencies(number, name)`.

    Equal texts of a relation share a node, whose id is `relation=text`. Where that would change a figure,
    the id has an ending: texts that two files mean differently, amounts whose currencies differ, and the
    repeats in a list such as [5, 5].
    """
    facts.put("listing", "relation TEXT", [(key,) for key in facts.lists])
    facts.database.execute("""
        CREATE TABLE mixing AS SELECT relation
            FROM (SELECT relation, currency FROM values_read
                UNION ALL SELECT relation, currency FROM stated_currencies)
            GROUP BY relation HAVING count(DISTINCT currency) > 1;
        CREATE TABLE unequal AS SELECT relation, text, true AS is_unequal FROM values_read
            WHERE magnitude IS NOT NULL GROUP BY ALL HAVING min(magnitude) <> max(magnitude);
        CREATE TABLE with_endings AS FROM mixing UNION SELECT relation FROM unequal
            UNION SELECT relation FROM values_read SEMI JOIN listing USING (relation)
                WHERE magnitude IS NOT NULL;
        CREATE TABLE told_apart AS
            WITH measured AS (
                SELECT subject, relation, source, text, kind, magnitude, utc, is_unequal,
                    CASE WHEN relation IN (FROM mixing) AND magnitude IS NOT NULL
                        THEN coalesce(stated.currency, read.currency) END AS unit,
                    read.currency AS written_unit,
                    relation IN (FROM listing) AS is_list,
                    row_number() OVER (PARTITION BY subject, relation, text) AS copy
                FROM literals SEMI JOIN with_endings USING (relation)
                    JOIN values_read read USING (relation, text, source)
                    LEFT JOIN stated_currencies stated USING (subject, relation)
                    LEFT JOIN unequal USING (relation, text))
            SELECT *, concat(relation, '=', text,
                CASE WHEN unit IS DISTINCT FROM written_unit THEN ' ' || unit END,
                CASE WHEN is_unequal THEN ' as ' || magnitude END,
                CASE WHEN is_list AND copy > 1 THEN ' #' || copy END) AS id
            FROM measured;
        CREATE TABLE currencies AS SELECT (row_number() OVER (ORDER BY name))::INTEGER AS number, name
            FROM (SELECT DISTINCT unit AS name FROM told_apart WHERE unit IS NOT NULL);
        CREATE TABLE value_nodes AS
            SELECT id, min(text) AS name, min(kind) AS kind, min(magnitude) AS magnitude, min(utc) AS utc,
                min(number) AS currency
            FROM (SELECT id, text, kind, magnitude, utc, number
                    FROM told_apart LEFT JOIN currencies ON name = unit
                UNION ALL SELECT relation || '=' || text, text, kind, magnitude, utc, NULL
                    FROM values_read ANTI JOIN with_endings USING (relation))
            GROUP BY id;
        INSERT INTO links SELECT subject, relation, id, source FROM told_apart;
        INSERT INTO links SELECT subject, relation, relation || '=' || text, source
            FROM literals ANTI JOIN with_endings USING (relation)
                SEMI JOIN values_read USING (relation, text, source);
        DROP TABLE literals; DROP TABLE told_apart""")
    for (relation,) in facts.run("FROM mixing ORDER BY 1"):
        facts.notes.append(
            f"{relation} has amounts in different currencies. They are never added or compared."
        )
