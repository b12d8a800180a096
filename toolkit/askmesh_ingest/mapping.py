"""The user's corrections: a TOML file, kept in the data folder and applied whenever the graph is compiled."""

import tomllib
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from askmesh.errors import BadInputError
from askmesh.home import Manifest

_PART = "mapping"
_FILE = "mapping.toml"


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TableMapping(_Section):
    key: str | None = None
    name: list[str] | None = None
    aliases: list[str] | None = None
    ignore: list[str] | None = None
    references: dict[str, str] = {}


class TypeMapping(_Section):
    label: str | None = None
    synonyms: list[str] | None = None


class RelationMapping(TypeMapping):
    kind: Literal["text", "number", "date", "boolean"] | None = None


class Mapping(_Section):
    tables: dict[str, TableMapping] = {}
    types: dict[str, TypeMapping] = {}
    relations: dict[str, RelationMapping] = {}
    aliases: dict[str, list[str]] = {}


def read_mapping(path: Path) -> Mapping:
    try:
        return Mapping.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise BadInputError(f"{path}, {place}: {first['msg']}. Correct that entry.") from error
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path} is not TOML in UTF-8 ({error}). Correct it.") from error


def stored_mapping(manifest: Manifest) -> Mapping:
    folder = manifest.folder(_PART)
    return read_mapping(folder / _FILE) if folder else Mapping()


def store_mapping(draft: Manifest, path: Path) -> Mapping:
    mapping = read_mapping(path)
    (draft.create(_PART) / _FILE).write_bytes(path.read_bytes())
    return mapping
