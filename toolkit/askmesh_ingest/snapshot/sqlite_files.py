"""Writes SQLite files in bulk."""

from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager
from itertools import chain, islice
from pathlib import Path
from typing import Any

from sqlite_utils import Database

_BATCH_ROWS = 150


@contextmanager
def new_database(file: Path) -> Iterator[Database]:
    with closing(Database(file)) as database:
        # The draft is flushed, or thrown away, as a whole.
        database.executescript(
            "PRAGMA journal_mode = OFF; PRAGMA synchronous = OFF; PRAGMA cache_size = -16000"
        )
        yield database


def fill(database: Database, name: str, columns: dict[str, Any], rows: Iterable[Sequence[object]]) -> None:
    """Make a table whose key is its first column."""
    database.create_table(name, columns, pk=next(iter(columns)))
    # `insert_all` inspects every value, and `executemany` runs a statement for each row. Both are slower.
    marks, remaining = f"({', '.join('?' * len(columns))})", iter(rows)
    with database.atomic():
        while batch := list(islice(remaining, _BATCH_ROWS)):
            values = ", ".join([marks] * len(batch))
            database.conn.execute(f"INSERT INTO {name} VALUES {values}", [*chain.from_iterable(batch)])


def index_words(database: Database, index: str, source: str) -> None:
    """Make an FTS5 index of the `rank` and `key` of the source's rows, and the table of all their words."""
    # The ascii tokenizer keeps every other character inside a word, so only spaces split a key.
    database.executescript(f"""
        CREATE VIRTUAL TABLE {index} USING fts5(
            key, content = '', columnsize = 0, tokenize = "ascii tokenchars '+#'");
        -- One merge at the end, since merging on the way copies each entry again and again.
        INSERT INTO {index}({index}, rank) VALUES ('automerge', 0), ('crisismerge', 500);
        INSERT INTO {index}(rowid, key) SELECT rank, key FROM {source} ORDER BY rank;
        INSERT INTO {index}({index}) VALUES ('optimize');
        CREATE VIRTUAL TABLE temp.vocabulary USING fts5vocab(main, {index}, row);
        CREATE TABLE words(length INTEGER, word TEXT, PRIMARY KEY (length, word)) WITHOUT ROWID;
        INSERT INTO words SELECT length(term), term FROM vocabulary ORDER BY 1, 2""")
