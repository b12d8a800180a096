"""Holds RDF files to the limits before they are parsed. Past them, the parser would end the process."""

import json
import re
from pathlib import Path
from typing import IO
from xml.parsers import expat

from askmesh.errors import BadInputError
from askmesh_ingest import limits
from askmesh_ingest.readers.staging import lines_of


def check_xml(path: Path, text: IO[str]) -> None:
    depth = 0
    lengths: dict[str, int] = {}

    def enter(*_: object) -> None:
        nonlocal depth
        depth += 1
        limits.check_limit(path, depth, limits.NESTING, "or more levels of nesting")

    def leave(*_: object) -> None:
        nonlocal depth
        depth -= 1

    def declare(name: str, is_parameter: bool, value: str | None, *_: object) -> None:
        if value is None:
            raise BadInputError(
                f"{path} has an external entity, which is never fetched. Put its text in the file."
            )
        lengths[name] = len(value) + sum(lengths.get(inner, 0) for inner in re.findall(r"&([^;&]+);", value))
        limits.check_limit(path, lengths[name], limits.ENTITY_CHARACTERS, "characters in an XML entity")

    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler, parser.EntityDeclHandler = enter, leave, declare
    try:
        while chunk := text.read(1 << 20):
            parser.Parse(chunk)
        parser.Parse("", True)
    except expat.ExpatError as error:
        problem = expat.ErrorString(error.code)
        raise BadInputError(f"{path}, line {error.lineno}: {problem}. Fix it as XML.") from error


def check_json(path: Path, text: IO[str]) -> None:
    def depth_of(value: object) -> int:
        if isinstance(value, list):
            return max(map(depth_of, value), default=0)
        return value if isinstance(value, int) else 0

    # Each object is replaced by its depth as soon as it is read.
    document = json.load(
        text, parse_int=str, object_pairs_hook=lambda pairs: 1 + depth_of([value for _, value in pairs])
    )
    limits.check_limit(path, depth_of(document), limits.NESTING, "levels of nesting")


def check_turtle(path: Path, text: IO[str]) -> None:
    """Only quoted triples nest at a cost."""
    opened = 0
    for line in lines_of(text):
        if opened or "<<" in line:
            for token in re.findall(r"<<|>>|\s\.\s", line):
                opened = opened + 1 if token == "<<" else max(opened - 1, 0) if token == ">>" else 0
                limits.check_limit(path, opened, limits.NESTING, "or more levels of nesting")
