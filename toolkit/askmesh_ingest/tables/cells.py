"""Loads every table into `cells(col, row, text)`, so that one query measures or compares all columns."""

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.lists import split_lists
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.pieces import Piece

_MISSING = r"|NULL|null|\(null\)|\\N|N/A|n/a|NaN|#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!)"
_SCHEMA = r"""
CREATE TABLE cells(col INTEGER, row BIGINT, text TEXT);
CREATE TABLE table_rows(tab INTEGER, row BIGINT, source INTEGER);
-- The form in which a reference meets a key, whatever a spreadsheet has done to either.
CREATE MACRO match_key(t) AS lower(regexp_replace(t, '^0*(\d+)([.,]0+)?$', '\1'));
"""


class Cells:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.tables: list[Table] = []
        self.columns: list[Column] = []
        self._rows = 0
        facts.database.execute(_SCHEMA)

    def load(self, title: str, pieces: list[Piece]) -> Table:
        """Make one table of these pieces, without empty rows or those that another file gave already."""
        name, source = title, pieces[0].source
        while any(table.name == name for table in self.tables):
            name = f"{self.facts.source_names[source]}/{name}"
        table = Table(len(self.tables), name, title, source, space=f"{name}/")
        for heading in dict.fromkeys(heading for piece in pieces for heading in piece.cells):
            table.columns.append(Column(len(self.columns), heading, table))
            self.columns.append(table.columns[-1])
        self.facts.run("CREATE OR REPLACE TABLE loading(texts TEXT[], source INTEGER, place BIGINT)")
        for piece in pieces:
            texts = ", ".join(piece.cells.get(column.heading, "''") for column in table.columns)
            self.facts.run(
                f"""INSERT INTO loading SELECT [{texts}], {piece.source}, file_row_number
                FROM read_parquet(?, file_row_number = true) WHERE {piece.condition}""",
                piece.file,
                *piece.parameters,
            )
        self.facts.database.execute(f"""
            CREATE OR REPLACE TABLE loading AS
                SELECT texts, min(source) AS source,
                    {self._rows} + row_number() OVER (ORDER BY min((source, place))) AS row
                FROM (SELECT *, row_number() OVER (PARTITION BY texts, source ORDER BY place) AS copy
                    FROM loading)
                WHERE list_max(texts) <> '' GROUP BY texts, copy;
            INSERT INTO table_rows SELECT {table.number}, row, source FROM loading""")
        self.facts.run(
            """INSERT INTO cells SELECT col, row, trim(text) FROM (
                SELECT col, row, unnest(string_split(cell, ?)) AS text FROM (
                    SELECT unnest(texts) AS cell, generate_subscripts(texts, 1) + ? AS col, row FROM loading))
            WHERE NOT regexp_full_match(trim(text), ?)""",
            ITEM_SEPARATOR,
            len(self.columns) - len(table.columns) - 1,
            _MISSING,
        )
        [(table.rows,)] = self.facts.run("SELECT count(*) FROM loading")
        self._rows += table.rows
        self.tables.append(table)
        return table

    def measure(self) -> None:
        self.facts.run("DROP TABLE IF EXISTS loading")
        split_lists(self.facts, self.columns)
        self.facts.run(
            "CREATE TABLE column_values AS SELECT col, text, count(*) AS uses FROM cells GROUP BY ALL"
        )
        filled = dict(self.facts.run("SELECT col, count(DISTINCT row) FROM cells GROUP BY col"))
        blobs = set()
        for number, *measures, binary in self.facts.run(r"""
            SELECT col, sum(uses), count(*),
                avg(is_measured::INTEGER),
                avg(regexp_full_match(text, '\d+([.,]0)?')::INTEGER),
                avg(regexp_full_match(text, '\S*\d\S*|[A-Z_-]{1,8}')::INTEGER),
                avg(len(string_split(text, ' '))), coalesce(min(point), 0),
                avg((strlen(text) > 100 AND regexp_full_match(text, '(data:\S+,|\\x)?[\w+/=]+'))::INTEGER)
            FROM readings_of('column_values') GROUP BY col"""):
            c = self.columns[number]
            c.values, c.distinct, c.measured, c.integers, c.coded, c.mean_words, c.lowest = measures
            c.filled = filled[number]
            if binary > 0.5:
                blobs.add(c)
        for column in self.columns:
            is_row_counter = column.words in ("column 1", "unnamed 0") and column.integers == 1
            ignore = column.table.corrections.ignore
            unwanted = column in blobs or is_row_counter if ignore is None else column.heading in ignore
            column.is_ignored = unwanted or not column.filled
