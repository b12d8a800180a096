"""Cells that hold several values."""

import re

from askmesh.english.nouns import singular_ending
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Column

_PROSE = re.compile(r"\b(notes|comments|details|remarks|instructions|directions|lyrics|contents)$")
SEPARATOR = r"\s*[,;|]\s*"


def split_lists(facts: Facts, columns: list[Column]) -> None:
    """Give each item of "Drama|Comedy" a cell of its own."""
    rows = facts.run(
        r"""WITH lists AS (
            SELECT DISTINCT col, text FROM cells WHERE col IN (
                SELECT col FROM cells GROUP BY col HAVING avg(regexp_matches(text, '[,;|] ?\pL')::INT) >= 0.1)
        ), items AS (SELECT col, text, unnest(regexp_split_to_array(text, ?)) AS item FROM lists)
        SELECT col, count(DISTINCT item) / count(DISTINCT text) FROM items
        GROUP BY col HAVING avg(len(string_split(item, ' '))) <= 3 AND max(strlen(item)) <= 60""",
        SEPARATOR,
    )
    # Where the source has lists of its own, a comma is part of an item.
    listing = facts.run(
        """SELECT col FROM cells WHERE list_contains(?, col)
        GROUP BY col HAVING count(*) > count(DISTINCT row)""",
        [-1, *(number for number, _ in rows)],
    )
    variety = {number: share for number, share in rows if (number,) not in listing}
    for column in columns:
        if column.table.corrections.lists is not None:
            column.is_list = column.heading in column.table.corrections.lists
        elif column.number in variety:
            is_plural = singular_ending(column.words) != column.words and not _PROSE.search(column.words)
            # The items of lists recur in many combinations; the parts of "Leeds, England" do not.
            column.is_list = is_plural or variety[column.number] < 0.5
    if lists := [column.number for column in columns if column.is_list]:
        facts.run(
            """CREATE TABLE items AS SELECT DISTINCT col, row, unnest(regexp_split_to_array(text, ?)) AS text
            FROM cells WHERE list_contains(?, col)""",
            SEPARATOR,
            lists,
        )
        facts.run("DELETE FROM cells WHERE list_contains(?, col)", lists)
        facts.run("INSERT INTO cells FROM items WHERE text <> ''")
