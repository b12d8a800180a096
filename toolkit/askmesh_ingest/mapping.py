"""The mapping file, in which the user corrects what was inferred.

Only the corrections are kept, so that everything else is inferred afresh when the data changes.
"""

import tomllib
from pathlib import Path
from typing import Any, Literal

import tomli_w
from pydantic import BaseModel, ConfigDict, Field, ValidationError

from askmesh.errors import BadInputError
from askmesh.home import Manifest

_PART = "mapping"
_FILE = "corrections.json"
_PREAMBLE = """\
# What askmesh understood. Correct any entry, then run: askmesh schema --apply FILE
# Remove an entry to have it inferred again.
#
# [tables.*]     key: the column that identifies a row, or ""      name: the columns that name it
#                aliases: columns of other names and codes         ignore: columns to leave out
#                lists: columns with several values in a cell, parted by , ; or |
#                references: column = "table", or "" if it holds plain values;
#                "column, column" = "table" for a key of several columns
# [types.*]      label, synonyms: what people call such a thing
# [relations.*]  label, synonyms; kind: text, number, date or boolean
# [aliases]      "an id or a name" = ["other", "names"]
# [definitions.*]  a value, figure or condition of your own, by its name
#                of: its table      is: SQL, such as "sum(quantity * price)"      label, synonyms

"""


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid")


class TableMapping(_Section):
    key: str | None = None
    name: list[str] | None = None
    aliases: list[str] | None = None
    ignore: list[str] | None = None
    lists: list[str] | None = None
    references: dict[str, str] = {}


class TypeMapping(_Section):
    label: str | None = None
    synonyms: list[str] | None = None


class RelationMapping(TypeMapping):
    kind: Literal["text", "number", "date", "boolean"] | None = None


class DefinitionMapping(TypeMapping):
    of: str
    sql: str = Field(alias="is")


class Mapping(_Section):
    tables: dict[str, TableMapping] = {}
    types: dict[str, TypeMapping] = {}
    relations: dict[str, RelationMapping] = {}
    aliases: dict[str, list[str]] = {}
    definitions: dict[str, DefinitionMapping] = {}

    def entries(self) -> dict[str, Any]:
        return self.model_dump(exclude_none=True, by_alias=True)


def write_mapping(mapping: Mapping, path: Path) -> None:
    if path.exists():
        raise BadInputError(f"{path} is there already. Remove it, or choose another name.")
    path.write_text(_PREAMBLE + tomli_w.dumps(mapping.entries()), encoding="utf-8")


def read_mapping(path: Path) -> Mapping:
    try:
        return Mapping.model_validate(tomllib.loads(path.read_text("utf-8-sig")))
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise BadInputError(f"{path}, {place}: {first['msg']}. Correct that entry.") from error
    except (ValueError, RecursionError) as error:
        raise BadInputError(f"{path} is not TOML in UTF-8: {error}. Correct it.") from error


def stored_corrections(manifest: Manifest) -> Mapping:
    folder = manifest.folder(_PART)
    return Mapping.model_validate_json((folder / _FILE).read_bytes()) if folder else Mapping()


def store_corrections(draft: Manifest, edited: Mapping, current: Mapping) -> None:
    """Keep the entries that differ from the current state, or that were corrections already."""
    kept = _corrections(edited.entries(), current.entries(), stored_corrections(draft).entries())
    kept["definitions"] = edited.definitions  # None of them is inferred.
    (draft.create(_PART) / _FILE).write_text(
        Mapping(**kept).model_dump_json(exclude_none=True, by_alias=True), encoding="utf-8"
    )


def _corrections(edited: dict[str, Any], current: dict[str, Any], earlier: dict[str, Any]) -> dict[str, Any]:
    kept = {}
    for key, value in edited.items():
        if isinstance(value, dict):
            if inner := _corrections(value, current.get(key, {}), earlier.get(key, {})):
                kept[key] = inner
        # What is ignored now may be so only because of a correction under the table's old name.
        elif key in earlier or value != current.get(key) or (key == "ignore" and value):
            kept[key] = value
    return kept
