"""How many of the literals in people's SQL the linker finds in their questions, and how fast.

    python benchmarks/table_links.py FOLDER WORK [--every 5] [--misses]

FOLDER has NAME.sqlite and NAME.jsonl for each database, which is imported once and kept in WORK. A text that
is compared for equality must be a candidate in a column of that name, or a part of a named row's name.
"Other text" is what its column does not store as text: a flag, a date, or a value that no row has.
"""

import argparse
import json
import re
import time
from collections import Counter
from collections.abc import Iterator
from datetime import date
from pathlib import Path

import sqlglot
from sql_trees import imported
from sqlglot import exp

from askmesh.backends.local.graph import LocalGraph
from askmesh.catalog.schema import Catalog
from askmesh.english.words import name_key
from askmesh.home import Home
from askmesh.v1.common_pb2 import Mention
from askmesh_ingest.account import graph_folder
from askmesh_linker.tables import TableLinker

_COMPARISONS = (exp.EQ, exp.NEQ, exp.GT, exp.GTE, exp.LT, exp.LTE, exp.Like, exp.In, exp.Between)


def literals(sql: str) -> Iterator[tuple[str, str, str]]:
    """The kind, column and text of each literal that the SQL compares with, or cuts its rows at."""
    for literal in sqlglot.parse_one(sql, "sqlite").find_all(exp.Literal):
        text, parent = literal.name, literal.parent
        if isinstance(parent, exp.Neg):
            text, parent = f"-{text}", parent.parent
        if isinstance(parent, exp.Limit) and text != "1":
            yield "number", "", text
        elif isinstance(parent, _COMPARISONS):
            column = parent.find(exp.Column)
            if isinstance(parent, exp.Like):
                kind = "piece"
            elif re.match(r"\d{4}-\d\d-\d\d", text):
                kind = "date"
            else:
                kind = "number" if re.fullmatch(r"-?\d*\.?\d+", text) else "text"
            yield kind, column.name.lower() if column else "", text


def is_found(kind: str, column: str, text: str, mentions: list[Mention], catalog: Catalog) -> bool:
    key = name_key(text)
    for mention in mentions:
        for each in mention.candidates:
            if each.relation and name_key(each.name) == key:
                if kind == "piece" or catalog.relations[each.relation].heading.lower() == column:
                    return True
            elif mention.kind == Mention.KIND_ENTITY and key in name_key(each.name).split():
                return True
        if kind == "piece" and name_key(mention.text) == key:
            return True
        if kind == "number" and mention.HasField("number") and mention.number.low == float(text):
            return True
        if kind == "date" and int(text[:10].replace("-", "")) in (
            int(mention.date.low),
            int(mention.date.high),
        ):
            return True
    return False


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("work", type=Path)
    parser.add_argument("--every", type=int, default=1, help="Use every n-th question.")
    parser.add_argument("--misses", action="store_true", help="Print each literal that is not found.")
    options = parser.parse_args()
    counts: Counter[str] = Counter()
    seconds = 0.0
    for file in sorted(options.folder.glob("*.sqlite")):
        backend = imported(file, options.work)
        catalog = backend.catalog
        linker = TableLinker(LocalGraph(graph_folder(Home(options.work / "homes" / file.name).current())))
        linker.link("Is everything loaded?", date.today())
        for line in map(json.loads, file.with_suffix(".jsonl").read_text().splitlines()[:: options.every]):
            started = time.process_time()
            mentions = linker.link(line["question"], date.today())
            seconds += time.process_time() - started
            counts.update(questions=1, values=sum(each.kind == Mention.KIND_VALUE for each in mentions))
            for kind, column, text in literals(line["sql"]):
                holders = (
                    catalog.relations[each.relation] for each in backend.values.exact([name_key(text)])
                )
                if kind == "text" and all(each.heading.lower() != column for each in holders):
                    kind = "other text"
                found = is_found(kind, column, text, mentions, catalog)
                counts.update({kind: 1, f"found {kind}": found})
                if options.misses and not found:
                    print(f"{file.stem} | {kind} {column} = {text!r} | {line['question']}")
    for kind in ("text", "other text", "number", "piece", "date"):
        print(f"{kind}: {counts[f'found {kind}']} of {counts[kind]}")
    questions = counts["questions"]
    print(f"{questions} questions, each {1000 * seconds / questions:.2f} CPU ms")
    print(f"and {counts['values'] / questions:.2f} value mentions")


if __name__ == "__main__":
    main()
