"""Keeps a file that has moved, or that is there twice, from counting twice."""

import hashlib
import re
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import product, takewhile
from pathlib import Path
from typing import Literal, NamedTuple

import duckdb

from askmesh_ingest.english import KEY_WORDS, heading_key, heading_words
from askmesh_ingest.staged import Layout, Source, StagedTable
from askmesh_ingest.tables.grouping import periods, shared_name

# What people, browsers and file managers add to the name of a copy, or call a folder of copies.
_COPY = r"copy|copies|backups?|bak|old|new|final|archived?|v\d\d?"
_COPY_MARK = re.compile(rf"(?i)^copy of |( ?\(\d\d?\)|[ _-]+\(?({_COPY})( ?\d\d?)?\)?)+(?=\.|$)")
_COPY_FOLDER = re.compile(rf"(?i)(.*[ _.-])?({_COPY})([ _-].*)?")
_MOST_COMPARED = 5


@dataclass
class Copies:
    replaced: dict[str, Source] = field(default_factory=dict)  # By the path of a source that should go.
    # Pairs of an earlier and a later source, which may be one file twice, or two files of records.
    doubtful: list[tuple[Source, Source]] = field(default_factory=list)


class _Overlap(NamedTuple):
    """The shares of the smaller source's rows, and of its ids, that the other has too."""

    rows: float
    ids: float


def find_copies(new: list[Source], earlier: list[Source], named: list[Path]) -> Copies:
    """`named` has the paths that the user gave."""
    gone = [source for source in earlier if _is_gone(source)]
    by_name = defaultdict(list)
    for source in earlier:
        by_name[_plain_name(source)].append(source)
    copies, new_paths = Copies(), {source.path for source in new}
    # An original's name is shorter than its copy's, so it comes first and stays.
    with_rows = (source for source in new if any(table.rows for table in source.tables))
    for source in sorted(with_rows, key=lambda each: (_is_gone(each), len(each.path))):
        rivals = by_name[_plain_name(source)] or [each for each in gone if _may_be_renamed(each, source)]
        rivals = sorted(rivals, key=lambda each: -_common_ending(each, source))[:_MOST_COMPARED]
        for rival in (each for each in rivals if each.path not in copies.replaced):
            verdict = _judge(rival, source, rival.path in new_paths)
            if verdict == "same":
                loser, winner = (source, rival) if rival.path in new_paths else (rival, source)
                copies.replaced[loser.path] = winner
                break
            if verdict == "doubtful":
                copies.doubtful.append((rival, source))
        if source.path not in copies.replaced:
            by_name[_plain_name(source)].append(source)
    # When a folder has moved, so have those of its files that have changed or left it since.
    pairs = [(old, copies.replaced[old.path]) for old in gone if old.path in copies.replaced]
    moved = {_left_folder(old, source, named): source for old, source in pairs}
    for old, (folder, source) in product(gone, moved.items()):
        if folder and Path(old.path).is_relative_to(folder):
            copies.replaced.setdefault(old.path, source)
    copies.doubtful = [
        pair for pair in copies.doubtful if not any(one.path in copies.replaced for one in pair)
    ]
    return copies


def _judge(old: Source, new: Source, are_both_new: bool) -> Literal["same", "doubtful"] | None:
    has_same_name, is_marked = (
        _plain_name(old) == _plain_name(new),
        _is_marked(old, new) or _is_marked(new, old),
    )
    is_gone = _is_gone(old) or _is_gone(new)
    # The equal rows of 2023/rent.csv and 2024/rent.csv are different records.
    are_periods = _periods(old) != _periods(new) and not is_marked
    if are_periods and are_both_new and not is_gone:
        return None
    if _digest(old) == _digest(new):
        is_next_file = not has_same_name and _family(old) == _family(new)
        if is_gone or is_marked:
            return "doubtful" if is_next_file else "same"
        has_ids = any(table.layout != Layout.TABLE or _id_field(table) for table in new.tables)
        return ("doubtful" if has_ids else None) if are_periods else "same" if has_ids else "doubtful"
    if are_both_new and not is_marked and not is_gone:
        return None
    if is_gone and has_same_name and not are_periods:
        return "doubtful"
    overlap = _overlap(old, new)
    # Each period's ids may start again, and its rows may recur, but hardly both at once.
    return "doubtful" if (min if are_periods and not is_gone else max)(overlap) >= 0.5 else None


def _is_gone(source: Source) -> bool:
    return not Path(source.path).exists()


def _plain_name(source: Source) -> str:
    return _COPY_MARK.sub("", Path(source.path).name).lower()


def _family(source: Source) -> str:
    return shared_name(_plain_name(source))


def _is_marked(source: Source, other: Source) -> bool:
    """Whether its name, or that of a folder which the other is not in, calls it a copy."""
    folders = set(Path(source.path).parent.parts) - set(Path(other.path).parent.parts)
    return bool(_COPY_MARK.search(Path(source.path).name)) or any(map(_COPY_FOLDER.fullmatch, folders))


def _periods(source: Source) -> list[str]:
    """A partition's folder, such as `country=Spain`, counts as one."""
    parts = (*Path(source.path).parent.parts, *_plain_name(source).split("."))
    return [period for part in parts for period in ([part] if "=" in part else periods(part))]


def _may_be_renamed(old: Source, new: Source) -> bool:
    one, other = (
        {
            heading_key(heading)
            for table in each.tables
            if table.layout == Layout.TABLE
            for heading in table.columns
        }
        for each in (old, new)
    )
    return _family(old) == _family(new) or 2 * len(one & other) > max(len(one), len(other))


def _common_ending(one: Source, other: Source) -> int:
    pairs = zip(reversed(Path(one.path).parts), reversed(Path(other.path).parts), strict=False)
    return len(list(takewhile(lambda pair: pair[0] == pair[1], pairs)))


def _left_folder(old: Source, new: Source, named: list[Path]) -> Path | None:
    """The outermost folder that is no more, of those that the new file has come along with."""
    depth = max(
        (len(Path(new.path).relative_to(f).parts) for f in named if Path(new.path).is_relative_to(f)),
        default=0,
    )
    folders = Path(old.path).parents[: min(depth, _common_ending(old, new))]
    return next((folder for folder in reversed(folders) if not folder.exists()), None)


def _digest(source: Source) -> bytes:
    digest = hashlib.sha256(repr([list(_fields(table)) for table in source.tables]).encode())
    for table in source.tables:
        with (source.folder / table.file).open("rb") as file:
            digest.update(hashlib.file_digest(file, "sha256").digest())
    return digest.digest()


def _overlap(old: Source, new: Source) -> _Overlap:
    rows = ids = 0
    are_single = len(old.tables) == len(new.tables) == 1
    with duckdb.connect(config={"autoinstall_known_extensions": False}) as database:
        for pair in product(old.tables, new.tables):
            one, other = map(_fields, pair)
            shared = [key for key in one if key in other]
            if (are_single or pair[0].name == pair[1].name) and 2 * len(shared) > max(len(one), len(other)):
                files = [str(old.folder / pair[0].file), str(new.folder / pair[1].file)]
                rows += _in_both(database, files, [(one[key], other[key]) for key in shared])
                if (key := _id_field(pair[0])) in shared:
                    ids += _in_both(database, files, [(one[key], other[key])])
    smaller = max(min(sum(table.rows for table in source.tables) for source in (old, new)), 1)
    return _Overlap(rows / smaller, ids / smaller)


def _fields(table: StagedTable) -> dict[str, str]:
    is_table = table.layout == Layout.TABLE
    return {heading_key(name): f"c{index}" if is_table else name for index, name in enumerate(table.columns)}


def _id_field(table: StagedTable) -> str:
    """The key of the first heading, if that is the id of the table's own rows."""
    words = heading_words(table.columns[0]).split()
    is_own = len(words) == 1 or heading_words(table.name).startswith(words[0][:4])
    return (
        heading_key(table.columns[0])
        if table.key or (is_own and words[-1] in {*KEY_WORDS, "no", "number"})
        else ""
    )


def _in_both(database: duckdb.DuckDBPyConnection, files: list[str], fields: list[tuple[str, str]]) -> int:
    # A file that is saved again may have 100.00 for 100.
    cells = (
        [f"coalesce(try_cast({name} AS DOUBLE)::TEXT, lower({name}))" for name in side]
        for side in zip(*fields, strict=True)
    )
    one, other = (f"SELECT {', '.join(side)} FROM read_parquet(?)" for side in cells)
    [(count,)] = database.execute(f"SELECT count(*) FROM ({one} INTERSECT ALL {other})", files).fetchall()
    return int(count)
