"""Fills the tables of a written file with invented rows, and imports them as a user would."""

import csv
import hashlib
import re
import shutil
import sqlite3
from contextlib import closing
from datetime import datetime, timedelta
from pathlib import Path

from askmesh.backends.quoting import sql_name
from askmesh.home import Home
from askmesh_ingest.sources import add_sources
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.invention import invent
from askmesh_teach.corpora.generated.wordlists import items
from askmesh_teach.corpora.tables.notation import Dropped, WrittenColumn, WrittenFile, WrittenTable

Cell = str | int | float | None
Rows = dict[str, dict[str, list[Cell]]]  # The cells of each table, by heading.

_RANGE = re.compile(r"(-?[\d.]*\d) *\.\. *(-?[\d.]*\d)")
_FLAGS: list[tuple[Cell, Cell]] = [("yes", "no"), ("true", "false"), ("Y", "N"), (1, 0), ("Yes", "No")]
_FLAGS += [("TRUE", "FALSE")]
_MINUTES = {"minute": 90, "hour": 600, "day": 40 * 1440, "week": 70 * 1440, "month": 500 * 1440}
_MINUTES["year"] = 12 * 365 * 1440
_FORMATS = {"year": "%Y", "date": "%Y-%m-%d", "datetime": "%Y-%m-%d %H:%M:00", "time": "%H:%M"}


def populate(written: WrittenFile) -> Rows:
    chooser = Chooser(written.name)
    keys = {name: _keys(table, chooser) for name, table in written.tables.items()}
    return {name: _Filler(table, keys, chooser).cells() for name, table in written.tables.items()}


def _keys(table: WrittenTable, chooser: Chooser) -> list[Cell]:
    if not table.key:
        return []
    if pattern := table.key.holds.removeprefix("key").strip():
        return _different(items(pattern), table.size, chooser)
    first = chooser.pick((1, 1, 101, 3001, 5001, 10001))
    prefix = table.name[: chooser.randint(1, 3)].upper() + chooser.pick(("", "-"))
    is_coded = first > 1 and chooser.chance(0.3)
    return [f"{prefix}{number}" if is_coded else number for number in range(first, first + table.size)]


def _different(patterns: tuple[str, ...], count: int, chooser: Chooser) -> list[Cell]:
    """Texts that repeat only once the patterns have run out."""
    found: dict[Cell, None] = {}
    for attempt in range(8 * count):
        if len(found) < count:
            found[invent(patterns[attempt % len(patterns)].replace("@", "\0"), chooser)] = None
    # `invent` takes @ for a capital letter, but before a domain it is part of an address.
    texts = [re.sub("\0(?=[\\w-]+\\.[a-z])", "@", str(text)) for text in found]
    texts = [text.lower() if "@" in text else invent(text.replace("\0", "@"), chooser) for text in texts]
    return [texts[place % len(texts)] for place in range(count)]


class _Filler:
    def __init__(self, table: WrittenTable, keys: dict[str, list[Cell]], chooser: Chooser) -> None:
        self._table, self._keys, self._chooser = table, keys, chooser
        self._moments: list[datetime] = []  # Of the last date column, which a `later` one follows.
        self._precision = ""

    def cells(self) -> dict[str, list[Cell]]:
        filled = {}
        for column in self._table.columns:
            try:
                cells = self._column(column)
            except (KeyError, ValueError) as error:
                raise Dropped("a column cannot be filled", f"{column.heading}: {column.holds}") from error
            filled[column.heading] = [
                None if column.is_sparse and self._chooser.chance(0.3) else cell for cell in cells
            ]
        return filled

    def _column(self, column: WrittenColumn) -> list[Cell]:
        chooser, size = self._chooser, self._table.size
        kind, _, rest = column.holds.partition(" ")
        if column.target:
            keys = self._keys[column.target]
            if not keys:
                raise Dropped("a reference leads to a table with no key", column.heading)
            return [chooser.favour(keys[: max(2, len(keys) * 9 // 10)]) for _ in range(size)]
        if column.holds.startswith("="):
            patterns = items(column.holds[1:])
            count = max(len(patterns), min(7, size // 3) if re.search("[<#]", column.holds) else 0)
            pool = _different(patterns, count, chooser)
            cells = [*pool, *(chooser.favour(pool) for _ in range(size))][:size]
            return chooser.sample(cells, size)
        match kind:
            case "key":
                return self._keys[self._table.name]
            case "name" | "text":
                return _different(items(rest or "<title>"), size, chooser)
            case "flag":
                yes, no = chooser.pick(_FLAGS)
                if isinstance(yes, int) and not re.match("(is|has)[_ A-Z]", column.heading):
                    yes, no = _FLAGS[0]  # Nothing would tell the importer that these are not numbers.
                return [yes if place % 3 == 0 or chooser.chance(0.15) else no for place in range(size)]
            case "later":
                longest = _MINUTES[(rest or "days").split()[-1].removesuffix("s")]
                if not self._moments:
                    raise Dropped("`later` has no date above it", column.heading)
                self._moments = [
                    moment + timedelta(minutes=chooser.randint(longest // 20, longest))
                    for moment in self._moments
                ]
                return self._written_moments()
            case "year" | "date" | "datetime" | "time":
                first, last = map(int, found.groups()) if (found := _RANGE.search(rest)) else (2023, 2025)
                first, last = (2024, 2024) if kind == "time" else (first, last)
                days = (last - first + 1) * 365
                self._precision = kind
                self._moments = [
                    datetime(first, 1, 1) + timedelta(chooser.randrange(days), chooser.randint(6, 1380) * 60)
                    for _ in range(size)
                ]
                return self._written_moments()
        low, high = _RANGE.findall(column.holds)[0] if _RANGE.search(column.holds) else ("", "")
        places = max(len(end.partition(".")[2]) for end in (low, high))
        numbers = (float(low) + (float(high) - float(low)) * chooser.random() ** 1.4 for _ in range(size))
        return [round(number, places or None) for number in numbers]

    def _written_moments(self) -> list[Cell]:
        texts = [moment.strftime(_FORMATS[self._precision]) for moment in self._moments]
        return [int(text) if self._precision == "year" else text for text in texts]


def make_home(written: WrittenFile, folder: Path) -> None:
    """A home that is there already is made again only if the rows have changed."""
    rows = populate(written)
    references = [column.target for table in written.tables.values() for column in table.columns]
    digest, stamp = hashlib.sha256(repr((rows, references)).encode()).hexdigest(), folder / "rows.sha256"
    if stamp.exists() and stamp.read_text() == digest:
        return
    shutil.rmtree(folder, ignore_errors=True)
    (sources := folder / "sources").mkdir(parents=True)
    is_csv = len(rows) == 1 and not any(references)
    with Home(folder).draft() as draft:
        add_sources(draft, [_csv(rows, sources) if is_csv else _sqlite(written, rows, sources)])
    stamp.write_text(digest)


def _csv(rows: Rows, folder: Path) -> Path:
    [(name, cells)] = rows.items()
    with (file := folder / f"{name}.csv").open("w", encoding="utf-8", newline="") as stream:
        csv.writer(stream).writerows([list(cells), *zip(*cells.values(), strict=True)])
    return file


def _sqlite(written: WrittenFile, rows: Rows, folder: Path) -> Path:
    with closing(sqlite3.connect(file := folder / f"{written.name}.sqlite")) as database, database:
        database.execute("PRAGMA synchronous = OFF")
        for name, table in written.tables.items():
            columns = []
            for column in table.columns:
                cell = next((cell for cell in rows[name][column.heading] if cell is not None), "")
                kind = {int: "INTEGER", float: "REAL"}.get(type(cell), "TEXT")
                columns.append(f"{sql_name(column.heading)} {kind}{' PRIMARY KEY' * (column is table.key)}")
                if column.target and (key := written.tables[column.target].key):
                    columns[-1] += f" REFERENCES {sql_name(column.target)} ({sql_name(key.heading)})"
            database.execute(f"CREATE TABLE {sql_name(name)} ({', '.join(columns)})")
            database.executemany(
                f"INSERT INTO {sql_name(name)} VALUES ({', '.join('?' * len(columns))})",
                zip(*rows[name].values(), strict=True),
            )
    return file
