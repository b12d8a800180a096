"""The SQL type of each stored column, and its values as they were read for the graph."""

import pyarrow as pa
import pyarrow.compute as pc

from askmesh.backends.elements import Kind
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Column


class ColumnTypes:
    def __init__(self, facts: Facts) -> None:
        rows = facts.run(f"""
            SELECT relation, min(kind), count(*), CASE min(kind)
                WHEN {Kind.BOOLEAN} THEN 'BOOLEAN'
                WHEN {Kind.NUMBER} THEN
                    if(min(magnitude % 1 = 0 AND abs(magnitude) < 2 ** 53), 'BIGINT', 'DOUBLE')
                ELSE CASE WHEN min(magnitude >= 0 AND magnitude < 1) THEN 'TIME'
                    WHEN min(magnitude % 10000 = 0) THEN 'BIGINT'  -- Years alone.
                    WHEN min(magnitude % 1 = 0 AND utc IS NULL) THEN 'DATE' ELSE 'TIMESTAMP' END END
            FROM values_read WHERE magnitude IS NOT NULL GROUP BY relation ORDER BY relation""")
        values = facts.table("""
            SELECT lower(text) AS text, source, magnitude, utc, currency FROM values_read
            WHERE magnitude IS NOT NULL ORDER BY relation""")
        self._read: dict[str, tuple[Kind, str, pa.Table]] = {}
        for relation, kind, count, sql_type in rows:
            self._read[relation], values = (Kind(kind), sql_type, values[:count]), values[count:]
        self.mixing = {relation for (relation,) in facts.run("FROM mixing")}

    def of(self, relation: str, column: Column) -> tuple[Kind, str]:
        """A key or a code is text to whoever asks, but whole numbers among them sort as numbers."""
        if relation in self._read:
            return self._read[relation][:2]
        return Kind.TEXT, "BIGINT" if column.are_plain_integers else "VARCHAR"

    def read(self, relation: str, texts: pa.ChunkedArray, sources: pa.ChunkedArray) -> pa.Table:
        """The `magnitude`, `utc` and `currency` of each text. Two files may mean it differently."""
        values = self._read[relation][2]
        own, known = pc.utf8_lower(texts), values["text"]
        if pc.min(sources) != pc.max(sources):
            own, known = _with_sources(own, sources), _with_sources(known, values["source"])
        return values.take(pc.index_in(own, known))

    @staticmethod
    def cast(magnitude: str, kind: Kind, sql_type: str) -> str:
        """SQL for the stored value, from SQL for its magnitude."""
        if kind is not Kind.DATE:
            return f"{magnitude}::{sql_type}"
        if sql_type == "BIGINT":
            return f"({magnitude} / 10000)::BIGINT"
        return f"moment_of({magnitude}{' + 19700101' * (sql_type == 'TIME')})::{sql_type}"


def _with_sources(texts: pa.ChunkedArray, sources: pa.ChunkedArray) -> pa.ChunkedArray:
    return pc.binary_join_element_wise(sources.cast(texts.type), texts, pa.scalar(" ", texts.type))
