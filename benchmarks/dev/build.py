"""Write the development graphs and their questions: python benchmarks/dev/build.py OUT"""

import argparse
import json
import sqlite3
from collections.abc import Iterator
from contextlib import closing
from pathlib import Path
from random import Random
from types import ModuleType

import airline
import football
import hospital
import university
from bare import build_bare

GRAPHS = [airline, university, football, hospital]


def answer_values(db: sqlite3.Connection, kind: str, query: str) -> list[object]:
    """Run a question's query, refusing a result that would make the question unfair."""
    rows = db.execute(query).fetchall() if query else []
    if kind == "unanswerable":
        if rows:
            raise ValueError("the data holds what should be absent")
        return []
    if not rows or any(row[0] is None for row in rows):
        raise ValueError("no answer")
    if kind == "yesno":
        if len(rows) > 1:
            raise ValueError("more than one verdict")
        return ["yes" if rows[0][0] else "no"]
    if kind == "superlative":
        best, measure = rows[0]
        if any(row[1] == measure and row[0] != best for row in rows):
            raise ValueError("a tie")
        return [best]
    return list(dict.fromkeys(row[0] for row in rows))


def spellings(db: sqlite3.Connection, kind: str, question: str, value: object) -> str | list[str]:
    others = db.execute("SELECT other FROM spelling WHERE name = ?", [value])
    # "YYZ" is a fair name for an airport, but no answer to "Which airport is YYZ?"
    accepted = [value, *(other for (other,) in others if str(other) not in question)]
    if kind == "total" and isinstance(value, float):
        accepted += [round(value, 4), round(value, 2)]
    texts = list(dict.fromkeys(map(str, accepted)))
    return texts if len(texts) > 1 else texts[0]


def questions(db: sqlite3.Connection, name: str) -> Iterator[dict[str, object]]:
    path = Path(__file__).with_name(f"{name}.txt")
    for number, line in enumerate(path.read_text(encoding="utf-8").splitlines(), 1):
        kind, question, query = (field.strip() for field in line.split("|", 2))
        try:
            answers = [spellings(db, kind, question, value) for value in answer_values(db, kind, query)]
        except (ValueError, sqlite3.Error) as error:
            raise SystemExit(f"{path}:{number}: {error}") from error
        yield {"id": f"{name}-{number}", "question": question, "answers": answers, "kind": kind}


def load(graph: ModuleType) -> sqlite3.Connection:
    db = sqlite3.connect(":memory:")
    graph.fill(db, Random(graph.__name__))
    db.executescript(graph.VIEWS)
    return db


def build(graph: ModuleType, out: Path) -> None:
    folder = out / graph.__name__
    (folder / "data").mkdir(parents=True, exist_ok=True)
    with closing(load(graph)) as db:
        graph.export(db, folder / "data")
        lines = [json.dumps(row, ensure_ascii=False) + "\n" for row in questions(db, graph.__name__)]
    (folder / "questions.jsonl").write_text("".join(lines), encoding="utf-8")
    print(f"{folder}: {len(lines)} questions")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    out = parser.parse_args().out
    for graph in GRAPHS:
        build(graph, out)
    build_bare(out)
