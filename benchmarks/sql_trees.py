"""How much of people's SQL becomes a tree that gives the same rows, and why the rest does not.

    python benchmarks/sql_trees.py DATA WORK [--sets spider/dev analyst] [--every 10]

Each database is imported once, with no option, and kept in WORK. Rows are compared by DATA's score.py.
A line that has no rows is compared with what its SQL gives on SQLite. WORK/failures.jsonl lists the rest.
"""

import argparse
import json
import runpy
import sqlite3
import tarfile
from collections import Counter
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from typing import Any, TextIO

from askmesh.backends.from_sql import SqlNotConvertedError, from_sql
from askmesh.backends.local.backend import LocalBackend
from askmesh.errors import BadInputError, NoDataError
from askmesh.home import Home
from askmesh.query.nodes import Query
from askmesh_ingest.account import graph_folder
from askmesh_ingest.sources import add_sources

_SAME = "same rows"
_HANDED_BACK = ("spider/dev", "analyst")  # These also go from their tree to SQL and back.
Line = dict[str, Any]


def databases(data: Path, work: Path, name: str) -> Iterator[tuple[Path, Path]]:
    """Each database of a set, and its questions."""
    if name == "analyst":
        for questions in sorted((data / name).glob("*/questions.jsonl")):
            yield next(file for file in questions.parent.iterdir() if file != questions), questions
        return
    with tarfile.open(data / f"{name}.tar.xz") as archive:
        archive.extractall(work / name, filter="data")
    for file in sorted((work / name).glob("*/*.sqlite")):
        yield file, file.with_suffix(".jsonl")


def imported(file: Path, work: Path) -> LocalBackend:
    home = Home(work / "homes" / file.name)
    try:
        return LocalBackend(graph_folder(home.current()))
    except NoDataError:
        with home.draft() as draft:
            add_sources(draft, [file])
        return LocalBackend(graph_folder(home.current()))


def outcome(line: Line, file: Path, backend: LocalBackend, score: dict[str, Any]) -> tuple[str, object]:
    """Whether the rows are the same, or else the cause and what shows it."""
    try:
        tree = from_sql(line["sql"], backend.catalog, "sqlite")
    except SqlNotConvertedError as error:
        return f"not converted: {error.cause}", str(error)
    try:
        rows = [row.cells for row in backend.run(tree).rows]
    except BadInputError as error:
        return "the tree is refused", str(error)
    if "rows" in line:
        wanted = line["rows"]
        is_same = score["judge_table"](line, [{"cells": row, "selected": True} for row in rows], 1.0)["hit"]
    else:
        with closing(sqlite3.connect(f"{file.resolve().as_uri()}?mode=ro", uri=True)) as database:
            wanted = database.execute(line["sql"]).fetchall()
        is_same = set(map(score["bag"], rows)) - {()} == set(map(score["bag"], wanted)) - {()}
    return _SAME if is_same else difference(rows, wanted, score), {"got": rows[:8], "wanted": wanted[:8]}


def round_trip(sql: str, backend: LocalBackend) -> tuple[str, object]:
    """Whether the SQL that a reply shows for this query's tree gives a tree with exactly the same rows."""
    tree = from_sql(sql, backend.catalog, "sqlite")
    shown = backend.sql(tree)
    try:
        again = from_sql(shown, backend.catalog, "duckdb")
        is_same = backend.sql(again) == shown or rows_of(again, backend) == rows_of(tree, backend)
    except BadInputError as error:
        return f"not converted: {getattr(error, 'cause', 'the tree is refused')}", [shown, str(error)]
    return _SAME if is_same else "differs", [shown, backend.sql(again)]


def rows_of(tree: Query, backend: LocalBackend) -> list[tuple[str, ...]]:
    return sorted(row.cells for row in backend.run(tree).rows)


def difference(rows: list[Any], wanted: list[Any], score: dict[str, Any]) -> str:
    got, gold = (set(map(score["bag"], each)) - {()} for each in (rows, wanted))
    if got == gold:
        return "differs: in order"
    return (
        "differs: more rows" if got > gold else "differs: fewer rows" if got < gold else "differs: other rows"
    )


def note(failures: TextIO, line: Line, cause: str, detail: object) -> None:
    if cause != _SAME:
        failure = {"id": line["id"], "sql": line["sql"], "cause": cause, "detail": detail}
        print(json.dumps(failure), file=failures, flush=True)


def report(title: str, counts: Counter[str]) -> None:
    if total := counts.total():
        print(f"{title}: {counts[_SAME]:,} of {total:,} give the same rows ({counts[_SAME] / total:.1%})")
        for cause, count in counts.most_common():
            if cause != _SAME:
                print(f"  {count:5,}  {cause}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--sets", nargs="+", default=["spider/dev", "spider/train", "analyst"])
    parser.add_argument("--every", type=int, default=1, help="take only every n-th database of a set")
    options = parser.parse_args()
    score = runpy.run_path(str(options.data.parent / "tools" / "score.py"))
    options.work.mkdir(parents=True, exist_ok=True)
    counts: dict[str, Counter[str]] = {}
    with (options.work / "failures.jsonl").open("w", encoding="utf-8") as failures:
        for name in options.sets:
            for file, questions in list(databases(options.data, options.work, name))[:: options.every]:
                backend, seen, back = imported(file, options.work), {}, {}
                for line in (line for line in score["read"](questions) if "sql" in line):
                    # Most queries come twice, with two wordings of their question.
                    key = json.dumps([line["sql"], line.get("rows"), line.get("places")])
                    if key not in seen:
                        seen[key] = cause, detail = outcome(line, file, backend, score)
                        note(failures, line, cause, detail)
                        if cause == _SAME and name in _HANDED_BACK:
                            back[key] = round_trip(line["sql"], backend)
                            note(failures, line, *back[key])
                    if key in back:
                        counts.setdefault(f"{name}, handed back", Counter())[back[key][0]] += 1
                    family = name.partition("/")[0]
                    gold = "with rows" if "rows" in line else "with only SQL"
                    for title in {name, family} | ({f"{family}, {gold}"} if family != name else set()):
                        counts.setdefault(title, Counter())[seen[key][0]] += 1
    for title in sorted(counts):
        report(title, counts[title])


if __name__ == "__main__":
    main()
