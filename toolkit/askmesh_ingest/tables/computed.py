"""Columns that the user's definitions compute. They come after inference, so they change no key or name."""

from typing import NamedTuple

import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.elements import Kind, Relation
from askmesh_ingest.tables.cells import Cells
from askmesh_ingest.tables.model import Column
from askmesh_ingest.tables.wording import column_relation


class Computed(NamedTuple):
    table: str
    heading: str
    label: str
    synonyms: tuple[str, ...]
    kind: Kind
    texts: pa.Array  # One for each row, in their order; null where the value is missing.


def add_computed(cells: Cells, computed: list[Computed]) -> None:
    facts, tables = cells.facts, {table.name: table for table in cells.tables}
    for each in computed:
        table, filled = tables[each.table], len(each.texts) - each.texts.null_count
        distinct = pc.count_distinct(each.texts).as_py()
        column = Column(len(cells.columns), each.heading, table, filled, filled, distinct)
        column.computed = each.texts
        cells.columns.append(column)
        table.columns.append(column)
        key, _, owner, _ = column_relation(column)
        facts.relations[key] = Relation(key, each.label, owner, each.synonyms)
        facts.kinds[key] = each.kind
        facts.of_columns.add(key)
        with facts.lent("computed", place=pa.arange(1, table.rows + 1), text=each.texts):
            facts.run(
                """INSERT INTO literals SELECT node, ?, text, row_nodes.source
                FROM (SELECT row, row_number() OVER (ORDER BY row) AS place FROM table_rows WHERE tab = ?)
                    JOIN row_nodes USING (row) JOIN computed USING (place)
                WHERE text IS NOT NULL""",
                key,
                table.number,
            )
