"""The user's definitions, as a graph part keeps them."""

import json
from collections.abc import Iterable
from pathlib import Path

from google.protobuf.json_format import MessageToDict, ParseDict

from askmesh.catalog.schema import Definition
from askmesh.query.nodes import Condition, Value
from askmesh.query.wire import node_from_message, to_message
from askmesh.v1 import query_pb2

_FILE = "definitions.json"


def save_definitions(folder: Path, definitions: Iterable[Definition]) -> None:
    entries = [vars(each) | {"body": MessageToDict(to_message(each.body))} for each in definitions]
    (folder / _FILE).write_text(json.dumps(entries), encoding="utf-8")


def load_definitions(folder: Path) -> dict[str, Definition]:
    definitions = {}
    for entry in json.loads((folder / _FILE).read_bytes()) if (folder / _FILE).exists() else ():
        body = node_from_message(ParseDict(entry["body"], query_pb2.Node()), (Value, Condition))
        definitions[entry["id"]] = Definition(**entry | {"body": body, "synonyms": tuple(entry["synonyms"])})
    return definitions
