"""Scores questions to tables: table_accuracy.py DATA WORK SET...

A set is spider/dev, spider/test, sheets/dev, sheets/test, analyst or cases/sales. Each database gets a
plain `askmesh import`, which is kept in WORK, and `askmesh ask` with the default settings. The commands
run in this process, to save starting it a few hundred times. DATA's score.py gives every figure.
"""

import io
import json
import runpy
import sys
import tarfile
from collections.abc import Iterator
from contextlib import redirect_stdout
from pathlib import Path
from typing import Any

from google.protobuf.json_format import ParseDict

from askmesh.backends.served import backend_of
from askmesh.errors import BadInputError
from askmesh.home import Home
from askmesh.query.wire import from_message
from askmesh.rows import row_text
from askmesh.v1.query_pb2 import Node
from askmesh_cli.main import app

Line = dict[str, Any]


def askmesh(*arguments: object) -> str:
    with redirect_stdout(io.StringIO()) as printed:
        app(list(map(str, arguments)), standalone_mode=False)
    return printed.getvalue()


def databases(data: Path, work: Path, name: str) -> Iterator[tuple[str, Path, Path]]:
    """Each database's name, its file and its questions."""
    family, _, split = name.partition("/")
    if family in ("spider", "sheets"):
        with tarfile.open(data / family / f"{split if family == 'spider' else family}.tar.xz") as archive:
            members = (each for each in archive if Path(each.name).is_relative_to(split))
            archive.extractall(work / family, members, filter="data")
    if family == "spider":
        yield from ((f.stem, f, f.with_suffix(".jsonl")) for f in sorted((work / name).glob("*.sqlite")))
        return
    folder = {"sheets": work / name, "cases": data.parent / name}.get(family, data / name)
    for questions in sorted(folder.rglob("questions.jsonl")):
        source = next(each for each in questions.parent.iterdir() if each != questions)
        yield questions.parent.name, source, questions


def replies_to(asked: list[Line], source: Path, home: Path) -> list[Line]:
    """If the import stops to ask for an option, every question counts as refused."""
    try:
        if not Home(home).current().parts:
            askmesh("import", source, "--home", home)
    except BadInputError as error:
        print(f"Not imported: {error}")
        return [{"id": line["id"], "answers": []} for line in asked]
    (file := home.with_name("asked.jsonl")).write_text("".join(json.dumps(line) + "\n" for line in asked))
    return list(map(json.loads, askmesh("ask", "--json", "--questions", file, "--home", home).splitlines()))


def without_refusal(reply: Line, home: Path) -> Line:
    """As if the best reading had been given."""
    if "refusal" not in reply or not reply.get("readings"):
        return reply
    query = from_message(ParseDict(reply["readings"][0]["query"], Node()))
    rows = backend_of(Home(home).current())().run(query, limit=1000).rows
    return {
        "id": reply["id"],
        "answers": [{"text": row_text(r.cells), "cells": r.cells, "selected": True} for r in rows],
    }


def main(data: Path, work: Path, sets: list[str]) -> None:
    score = runpy.run_path(str(data.parent / "tools" / "score.py"))
    for name in sets:
        # For each wording: the questions, their replies, and those without refusals.
        runs: dict[str, tuple[list[Line], list[Line], list[Line]]] = {}
        for key, source, file in databases(data, work, name):
            home = work / "homes" / name / key
            asked = [
                line | {"id": f"{wording} {key} {line['id']}", "question": line[wording]}
                for line in score["read"](file)
                for wording in ("question", "reworded")
                if line.get(wording)
            ]
            for line, reply in zip(asked, replies_to(asked, source, home), strict=True):
                run = runs.setdefault(line["id"].split()[0], ([], [], []))
                for kept, one in zip(run, (line, reply, without_refusal(reply, home)), strict=True):
                    kept.append(one)
        for wording, (questions, replies, best) in runs.items():
            figures = score["score"](questions, replies)
            kinds = {kind: one.get("exact", one.get("refused")) for kind, one in figures.pop("kinds").items()}
            figures["exact with no refusals"] = score["score"](questions, best)["exact"]
            print(f"== {name}, {wording}\n{json.dumps(figures)}\n{json.dumps(kinds)}", flush=True)


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]), sys.argv[3:])
