"""Loads every table into `cells(col, row, text)`, so that one query measures or compares all columns."""

from collections.abc import Iterator

from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.staged import ITEM_SEPARATOR
from askmesh_ingest.tables.lists import split_lists
from askmesh_ingest.tables.model import Column, Table
from askmesh_ingest.tables.pieces import Piece

# A row's number is its place in its file, counted from its piece's start.
_ROWS_IN_A_PIECE = 2**36
_SCHEMA = r"""
CREATE TABLE cells(col INTEGER, row BIGINT, text TEXT);
CREATE TABLE table_rows(tab INTEGER, row BIGINT, source INTEGER);
CREATE MACRO is_missing(t) AS regexp_full_match(t, '|NULL|null|\(null\)|\\N|N/A|n/a|NaN'
    || '|#(N/A|DIV/0!|NAME\?|NULL!|NUM!|REF!|VALUE!|SPILL!|CALC!)');
-- The form in which a reference meets a key, whatever a spreadsheet has done to either.
CREATE MACRO match_key(t) AS lower(regexp_replace(t, '^0*(\d+)([.,]0+)?$', '\1'));
"""


class Cells:
    def __init__(self, facts: Facts) -> None:
        self.facts = facts
        self.tables: list[Table] = []
        self.columns: list[Column] = []
        self._starts: dict[int, int] = {}  # By the id of a piece.
        facts.database.execute(_SCHEMA)

    def start_of(self, piece: Piece) -> int:
        return self._starts.setdefault(id(piece), len(self._starts) * _ROWS_IN_A_PIECE)

    def selections(self, table: Table) -> Iterator[tuple[str, list[str]]]:
        """For each piece, SQL for its rows as `row, source, c0, c1, ...`, and that SQL's parameters."""
        for piece in table.pieces:
            texts = (piece.cells.get(column.heading, "''") for column in table.columns)
            named = ", ".join(f"{text} AS c{index}" for index, text in enumerate(texts))
            yield (
                f"""SELECT {self.start_of(piece)} + file_row_number AS row, {piece.source} AS source, {named}
                FROM (FROM read_parquet(?, file_row_number = true) WHERE {piece.condition})""",
                [piece.file, *piece.parameters],
            )

    def load(self, title: str, pieces: list[Piece]) -> Table:
        """Make one table of all the rows of these pieces."""
        name, source = title, pieces[0].source
        while any(table.name.lower() == name.lower() for table in self.tables):
            name = f"{self.facts.source_names[source]}/{name}"
        table = Table(len(self.tables), name, title, source, f"{name}/", pieces)
        first = len(self.columns)
        for heading in dict.fromkeys(heading for piece in pieces for heading in piece.cells):
            table.columns.append(Column(len(self.columns), heading, table))
            self.columns.append(table.columns[-1])
        texts = ", ".join(f"c{index}" for index in range(len(table.columns)))
        for select, parameters in self.selections(table):
            [(rows,)] = self.facts.run(
                f"INSERT INTO table_rows SELECT {table.number}, row, source FROM ({select})", *parameters
            )
            table.rows += rows
            self.facts.run(
                f"""INSERT INTO cells SELECT col, row, trim(text) FROM (
                    SELECT col, row, unnest(string_split(cell, chr({ord(ITEM_SEPARATOR)}))) AS text FROM (
                        SELECT unnest([{texts}]) AS cell, row,
                            unnest(range({first}, {len(self.columns)})) AS col
                        FROM ({select})))
                WHERE trim(text) <> ''""",
                *parameters,
            )
        self.tables.append(table)
        return table

    def measure(self) -> None:
        facts = self.facts
        marked = facts.run("SELECT col, count(*), min(text) FROM cells WHERE is_missing(text) GROUP BY col")
        facts.run("DELETE FROM cells WHERE is_missing(text)")
        split_lists(facts, self.columns)
        facts.run("CREATE TABLE column_values AS SELECT col, text, count(*) AS uses FROM cells GROUP BY ALL")
        filled = dict(facts.run("SELECT col, count(DISTINCT row) FROM cells GROUP BY col"))
        blobs = set()
        for number, *measures, binary in facts.run(r"""
            SELECT col, sum(uses), count(*),
                avg(is_measured::INTEGER),
                avg(regexp_full_match(text, '\d+([.,]0)?')::INTEGER),
                avg(regexp_full_match(text, '\S*\d\S*|[A-Z_-]{1,8}')::INTEGER),
                avg(len(string_split(text, ' '))), coalesce(min(point), 0), coalesce(max(point), 0),
                min(regexp_full_match(text, '0|-?[1-9]\d{0,17}')),
                min(regexp_full_match(text, currency_pattern())), max(ends_with(text, '%')),
                avg((strlen(text) > 100 AND regexp_full_match(text, '(data:\S+,|\\x)?[\w+/=]+'))::INTEGER)
            FROM readings_of('column_values') GROUP BY col"""):
            c = self.columns[number]
            c.values, c.distinct, c.measured, c.integers, c.coded, c.mean_words, *rest = measures
            c.lowest, c.highest, c.are_plain_integers, c.are_currencies, c.are_percentages = rest
            c.filled = filled[number]
            if binary > 0.5:
                blobs.add(c)
        for column in self.columns:
            is_row_counter = column.words in ("column 1", "unnamed 0") and column.integers == 1
            is_row_counter &= column.highest - column.lowest < column.distinct or column.words != "column 1"
            ignore = column.table.corrections.ignore
            column.is_left_out |= (
                column in blobs or is_row_counter if ignore is None else column.heading in ignore
            )
        self._compare_files()
        self._note_missing([(self.columns[number], *rest) for number, *rest in sorted(marked)])

    def _compare_files(self) -> None:
        """Find the ids that start again in each file of a table, and tell of rows that two files share."""
        for table in self.tables:
            if len({piece.source for piece in table.pieces}) < 2 or table.is_exported_graph:
                continue
            own = f"FROM cells JOIN table_rows USING (row) WHERE tab = {table.number}"
            for column in table.used:
                if column.has_code_heading and not column.is_unique and column.values == table.rows:
                    [(count,)] = self.facts.run(
                        f"SELECT count(DISTINCT (source, text)) {own} AND col = {column.number}"
                    )
                    column.is_unique_in_each_file = count == table.rows
            [(shared,)] = self.facts.run(f"""
                WITH marks AS (SELECT source, sum(hash(col, text)) AS mark {own} GROUP BY row, source)
                SELECT count(*) FROM (SELECT 1 FROM marks GROUP BY mark HAVING min(source) < max(source))""")
            if shared:
                self.facts.notes.append(
                    f"Rows of {table.name} that are in two or more of its files: {shared:,}. All count."
                )

    def _note_missing(self, marked: list[tuple[Column, int, str]]) -> None:
        for table in self.tables:
            found = [
                f"{column.heading} ({count:,}, such as {example})"
                for column, count, example in marked
                if column.table is table and not column.is_left_out
            ]
            if found:
                self.facts.notes.append(
                    f"Cells of {table.name} that are marked as missing: {', '.join(found)}."
                )
