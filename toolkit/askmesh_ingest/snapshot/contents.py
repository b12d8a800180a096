"""What each column holds: its statistics, and its part of the index in `askmesh.backends.local.values`."""

from collections.abc import Iterator
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from askmesh.catalog.schema import Statistics
from askmesh.catalog.tables import VALUES_FILE, StoredColumn
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh_ingest.snapshot.sqlite_files import fill, index_words, new_database

_FEW_VALUES = 12
_EXAMPLES = 3
_LONGEST_TEXT = 300
# A column with more values than this has only its short texts in the index, and no short forms.
_MANY_VALUES = 10_000
_MOST_WORDS_AMONG_MANY = 8
_MOST_INITIALS = 6


class Contents:
    """Columns are added in the catalog's order."""

    def __init__(self) -> None:
        self._sizes: list[int] = []  # How many values each column has.
        self._indexed: list[pa.Table] = []

    def add(
        self, column: StoredColumn, texts: pa.ChunkedArray, magnitudes: pa.ChunkedArray | None, is_asked: bool
    ) -> Statistics:
        """`is_asked` is false for a table that questions do not reach."""
        counted = pc.value_counts(texts.drop_null())
        values, counts = counted.field("values"), counted.field("counts")
        if is_asked and column.kind == "text":
            self._index(values)
        self._sizes.append(len(values))
        order = pc.array_sort_indices(counts, order="descending")
        shown = values.take(order if len(values) <= _FEW_VALUES else order[:_EXAMPLES]).to_pylist()
        ends = [None, None]
        if magnitudes is not None and column.kind in ("number", "date"):
            ends = list(pc.min_max(magnitudes).as_py().values())
        least, greatest = (end // 10_000 if end and column.kind == "date" else end for end in ends)
        return Statistics(len(values), least, greatest, tuple(text[:_LONGEST_TEXT] for text in shown))

    def _index(self, values: pa.Array) -> None:
        spaces = pc.count_substring(values, " ").cast(pa.int32())
        is_kept = pc.less_equal(pc.utf8_length(values), _LONGEST_TEXT)
        if len(values) > _MANY_VALUES:
            is_kept = pc.and_(is_kept, pc.less(spaces, _MOST_WORDS_AMONG_MANY))
        places = pa.repeat(len(self._sizes), len(values))
        table = pa.table({"spaces": spaces, "place": places, "text": values.cast(pa.large_string())})
        self._indexed.append(table.filter(is_kept))

    def write(self, folder: Path) -> None:
        short_forms: list[tuple[str, int]] = []
        with new_database(folder / VALUES_FILE) as database:
            columns = {"rank": int, "key": str, "place": int, "text": str}
            fill(database, "texts", columns, self._entries(short_forms))
            database.table("texts").create_index(["key"])
            index_words(database, "text_words", "texts WHERE key GLOB '*[^0-9]*'")
            database.execute("CREATE TABLE short_forms(word, rank, PRIMARY KEY (word, rank)) WITHOUT ROWID")
            with database.atomic():
                database.conn.executemany("INSERT OR IGNORE INTO short_forms VALUES (?, ?)", short_forms)

    def _entries(self, short_forms: list[tuple[str, int]]) -> Iterator[tuple[int, str, int, str | None]]:
        """The rows of `texts`. Their short forms are added to the list on the way."""
        if not self._indexed:
            return
        rank = 0
        for batch in pa.concat_tables(self._indexed).sort_by("spaces").to_batches(10_000):
            for place, text in zip(batch["place"].to_pylist(), batch["text"].to_pylist(), strict=True):
                if key := name_key(text):
                    rank += 1
                    yield rank, key, place, None if text == key else text
                    if " " in key and self._sizes[place] <= _MANY_VALUES:
                        short_forms += ((form, rank) for form in _short_forms(key.split()))


def _short_forms(words: list[str]) -> Iterator[str]:
    if len(words) == 2:
        yield "".join(words)
    initials = "".join(word[0] for word in words if word not in FUNCTION_WORDS)
    if 1 < len(initials) <= _MOST_INITIALS and initials.isalpha():
        yield initials
