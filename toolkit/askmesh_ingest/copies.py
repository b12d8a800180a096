"""Keeps a file that has moved, or that is there twice, from counting twice."""

import hashlib
import re
from collections import defaultdict
from itertools import product, takewhile
from pathlib import Path
from typing import Literal

import duckdb

from askmesh.errors import BadInputError
from askmesh_ingest.english import heading_key
from askmesh_ingest.staged import Layout, Source, StagedTable
from askmesh_ingest.tables.grouping import shared_name

# What browsers and file managers add to the name of a copy.
_COPY_MARK = re.compile(r"(?i)^copy of |( ?\(\d\d?\)|[ _-]+\(?(copy|backup|bak|old)( ?\d\d?)?\)?)+(?=\.)")
_MOST_COMPARED = 5


def superseded(
    new: list[Source], earlier: list[Source], named: list[Path], choice: Literal["replace", "keep"] | None
) -> list[str]:
    """The paths of the sources whose place another takes. `named` has the user's paths.

    An exact copy goes unasked. Where only some rows agree, either guess could be wrong, so this raises
    BadInputError unless the user has made a `choice`.
    """
    if choice == "keep":
        return []
    gone = [source for source in earlier if not Path(source.path).exists()]
    by_name = defaultdict(list)
    for source in earlier:
        by_name[_plain_name(source)].append(source)
    found: dict[str, tuple[Source, Source]] = {}
    doubtful, new_paths = [], {source.path for source in new}
    # An original's name is shorter than its copy's, so it comes first and stays.
    with_rows = (source for source in new if any(table.rows for table in source.tables))
    for source in sorted(with_rows, key=lambda each: len(each.path)):
        rivals = by_name[_plain_name(source)] or [
            each for each in gone if _headings(each) == _headings(source)
        ]
        rivals = sorted(rivals, key=lambda each: -_common_ending(each, source))[:_MOST_COMPARED]
        for rival in (each for each in rivals if each.path not in found):
            is_new = rival.path in new_paths
            verdict = _judge(rival, source, is_new)
            if verdict == "same" or (verdict == "alike" and choice):
                loser, winner = (source, rival) if is_new and verdict == "same" else (rival, source)
                found[loser.path] = loser, winner
                break
            if verdict == "alike":
                doubtful.append((rival, source))
        if source.path not in found:
            by_name[_plain_name(source)].append(source)
    # When a folder has moved, so have those of its files that have changed or left it since.
    moved = {_left_folder(old, source, named): source for old, source in found.values()}
    for old, (folder, source) in product(gone, moved.items()):
        if folder and Path(old.path).is_relative_to(folder):
            found.setdefault(old.path, (old, source))
    for old, source in doubtful:
        if old.path not in found:
            raise BadInputError(
                f"{source.path} has many of the rows of {old.path}, and both would count. If it takes that "
                "file's place, import it with --copies replace. If both are records, use --copies keep."
            )
    return list(found)


def _judge(old: Source, new: Source, are_both_new: bool) -> Literal["same", "alike"] | None:
    is_gone, has_same_name = not Path(old.path).exists(), _plain_name(old) == _plain_name(new)
    # As with 2023/rent.csv and 2024/rent.csv, whose equal rows are different records.
    are_numbered = _numbers(old) != _numbers(new)
    if are_both_new and are_numbered:
        return None
    if _digest(old) == _digest(new):
        is_next_period = not has_same_name and shared_name(_plain_name(old)) == shared_name(_plain_name(new))
        return "same" if not are_numbered or (is_gone and not is_next_period) else "alike"
    if are_both_new and Path(old.path).name == Path(new.path).name:
        return None
    rows, keys = _overlap(old, new)
    return "alike" if rows >= 0.5 or (keys >= 0.5 and is_gone and has_same_name) else None


def _plain_name(source: Source) -> str:
    return _COPY_MARK.sub("", Path(source.path).name).lower()


def _numbers(source: Source) -> list[str]:
    return re.findall(r"\d+|(?<=/)[^/]+=[^/]*", str(Path(source.path).with_name(_plain_name(source))))


def _headings(source: Source) -> list[list[str]]:
    return [table.columns for table in source.tables if table.layout == Layout.TABLE] or [[source.path]]


def _common_ending(one: Source, other: Source) -> int:
    pairs = zip(reversed(Path(one.path).parts), reversed(Path(other.path).parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _left_folder(old: Source, new: Source, named: list[Path]) -> Path | None:
    """Where the named folder that holds the new file used to be, if nothing is there now."""
    for folder in named:
        if Path(new.path).is_relative_to(folder):
            depth = len(Path(new.path).relative_to(folder).parts)
            if depth <= _common_ending(old, new) and not (was := Path(old.path).parents[depth - 1]).exists():
                return was
    return None


def _digest(source: Source) -> bytes:
    digest = hashlib.sha256(repr([table.columns for table in source.tables]).encode())
    for table in source.tables:
        with (source.folder / table.file).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def _overlap(old: Source, new: Source) -> tuple[float, float]:
    """The share of the smaller source's rows that the other has too, and of its first columns' cells."""
    rows = keys = 0
    are_single = len(old.tables) == len(new.tables) == 1
    with duckdb.connect() as database:
        for pair in product(old.tables, new.tables):
            one, other = map(_fields, pair)
            shared = [key for key in one if key in other]
            if (are_single or pair[0].name == pair[1].name) and 2 * len(shared) > max(len(one), len(other)):
                files = [
                    str(source.folder / table.file) for source, table in zip((old, new), pair, strict=True)
                ]
                rows += _in_both(database, files, [(one[key], other[key]) for key in shared])
                if pair[0].layout == Layout.TABLE:
                    keys += _in_both(database, files, [(one[shared[0]], other[shared[0]])])
    smaller = max(min(sum(table.rows for table in source.tables) for source in (old, new)), 1)
    return rows / smaller, keys / smaller


def _fields(table: StagedTable) -> dict[str, str]:
    is_table = table.layout == Layout.TABLE
    return {heading_key(name): f"c{index}" if is_table else name for index, name in enumerate(table.columns)}


def _in_both(database: duckdb.DuckDBPyConnection, files: list[str], fields: list[tuple[str, str]]) -> int:
    one, other = (f"SELECT {', '.join(side)} FROM read_parquet(?)" for side in zip(*fields, strict=True))
    [(count,)] = database.execute(f"SELECT count(*) FROM ({one} INTERSECT ALL {other})", files).fetchall()
    return int(count)
