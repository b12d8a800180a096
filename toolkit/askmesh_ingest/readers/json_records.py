"""JSON and JSON Lines."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator
from sys import intern
from typing import IO, Any

from askmesh.errors import BadInputError
from askmesh_ingest import limits
from askmesh_ingest.readers.grid import stage_grid
from askmesh_ingest.readers.json_layouts import is_grid, with_lists_of_records
from askmesh_ingest.readers.nested import WRAPPER, FlatTable, Flattener, Record, tell_namesakes_apart
from askmesh_ingest.readers.rdf import read_rdf
from askmesh_ingest.readers.records import cell_text, note_names
from askmesh_ingest.readers.staging import Staging, lines_of

_SUMMARY = "file summary"
_IDENTITY = re.compile(r"(?i)([_@]|.*_)?(id|name|title|number)|.*(?-i:[a-z](Id|ID|Name|Number))")
# A first line that is not joined to the next by a comma, a colon or a bracket.
_LINE_OF_ITS_OWN = re.compile(r"\s*\{[^\r\n]*[^\[{,:\s][ \t]*[\r\n]\s*[^\s,:}\]]")
_OPENS_A_DOCUMENT = re.compile(r"\s*(\[\s*\{|\{[ \t]*[\r\n])")
_SPACE = re.compile(r"\s*")


class _Decoder(json.JSONDecoder):
    """Keeps numbers as they were written, and notices a key that is repeated within an object."""

    def __init__(self) -> None:
        super().__init__(
            parse_float=str, parse_int=str, parse_constant=str, object_pairs_hook=self._record, strict=False
        )
        self.overwritten: set[str] = set()

    def _record(self, pairs: list[tuple[str, Any]]) -> Record:
        record = {intern(key): value for key, value in pairs}  # Every line would hold its own copy.
        if len(record) < len(pairs):
            given = defaultdict(list)
            for key, value in pairs:
                given[key].append(value)
            for key, values in given.items():
                if len(values) > 1 and all(isinstance(value, dict | list) for value in values):
                    record[key] = [
                        item for each in values for item in (each if type(each) is list else [each])
                    ]
                elif any(value != record[key] for value in values):
                    self.overwritten.add(key)
        return record

    def note_repeats(self, staging: Staging) -> None:
        remark = "an object repeats a key, and only its last value was read"
        note_names(staging, remark, sorted(self.overwritten))


def read_json(staging: Staging) -> None:
    """Tools write JSON Lines under `.json`, and one list under `.jsonl`, so the content tells which it is."""
    decoder = _Decoder()
    with staging.open_text() as text:
        start = text.read(limits.LINE_CHARACTERS)
        text.seek(0)
        is_named_lines = staging.suffix != ".json" and not _OPENS_A_DOCUMENT.match(start)
        if has_lines := is_named_lines or bool(_LINE_OF_ITS_OWN.match(start)):
            values = [list(_lines(staging, decoder, text))]
        else:
            values = list(_values(staging, decoder, text.read()))
    if len(values) != 1:
        _stage(staging, [item for value in values for item in (value if type(value) is list else [value])])
    elif staging.suffix == ".json" and not has_lines and _is_linked_data(values[0]):
        values.clear()
        read_rdf(staging)
        return
    else:
        _stage(staging, with_lists_of_records(values[0]))
    decoder.note_repeats(staging)


def _lines(staging: Staging, decoder: _Decoder, text: IO[str]) -> Iterator[Record]:
    for number, line in enumerate(lines_of(text), 1):
        try:
            if line.strip() and isinstance(record := decoder.decode(line), dict):
                yield record
            elif line.strip():
                staging.broken(number, "expected a JSON object")
        except json.JSONDecodeError as error:
            staging.broken(number, f"not valid JSON ({error.msg})")


def _values(staging: Staging, decoder: _Decoder, content: str) -> Iterator[Any]:
    """A file may hold several values in a row, as `jq` writes them."""
    end = 0
    while (space := _SPACE.match(content, end)) and space.end() < len(content):
        try:
            value, end = decoder.raw_decode(content, space.end())
        except json.JSONDecodeError as error:
            raise BadInputError(
                f"{staging.path}, line {error.lineno}: not valid JSON ({error.msg}). Fix it."
            ) from error
        yield value


def _is_linked_data(document: Any) -> bool:
    """JSON-LD has a context or a graph, or else its keys are all IRIs. An `@id` alone is just a key."""
    items = document if isinstance(document, list) else [document]
    keys = {key for item in items if isinstance(item, dict) for key in item}
    are_iris = all(key.startswith("@") or ":" in key for key in keys)
    return bool(keys & {"@context", "@graph"}) or (are_iris and bool(keys & {"@id", "@type"}))


def _stage(staging: Staging, document: Any) -> None:
    flattener = Flattener(staging)
    if is_grid(document):  # Read as the same rows would be in a CSV file, so it may hold triples.
        rows = ([*map(cell_text, row), *[""] * (len(document[0]) - len(row))] for row in document)
        stage_grid(staging, staging.stem, enumerate(rows, 1))
    elif isinstance(document, dict):
        for table in _unwrapped(flattener.table(staging.stem, [document])):
            flattener.stage(table)
    elif isinstance(document, list) and (items := [item for item in document if item is not None]):
        table = flattener.table(staging.stem, items)
        tell_namesakes_apart(table)
        flattener.stage(table)
    flattener.note_empty_members()


def _unwrapped(root: FlatTable) -> list[FlatTable]:
    """The tables of a document that is one object.

    In `people.json`, the people of `{"count": 2, "results": [...]}` are the results, and not the object
    around them. An object with no lists of objects, or with a name or an id of its own, is a record.
    """
    stem = root.name
    is_record = any(_IDENTITY.fullmatch(heading) for heading, _ in root.columns)
    if root.children and (not is_record or any(child.name == stem for child in root.children)):
        root.name = _SUMMARY
        unnamed = [child for child in root.children if WRAPPER.fullmatch(child.name)]
        if len(unnamed) == 1 and all(child.name != stem for child in root.children):
            unnamed[0].name = stem
    tell_namesakes_apart(root)
    return [root] if root.columns else root.children
