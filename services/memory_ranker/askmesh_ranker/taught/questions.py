"""A taught question as the lessons store it, and when two questions count as the same."""

import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from google.protobuf import json_format
from pydantic import BaseModel, TypeAdapter

from askmesh.english.words import Word, split_words
from askmesh.query.nodes import Query
from askmesh.query.wire import from_message, to_message
from askmesh.v1 import query_pb2
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Choices
from askmesh_ranker.tables.schema import Field

Key = tuple[str, ...]
_FILE = "taught.json"
# The marks that change a question's meaning, as "< 5" differs from "> 5", and "-1.5" from "1 5".
_SIGN = re.compile(r"[<>=≤≥≠+*/%$€£]|!(?==)|(?<!\w)[-−.](?=\d)|(?<=\d)[.:](?=\d)")
_SURE_SPELLING = 0.9


class Blank(NamedTuple):
    """A stretch of a taught question in whose place another value may stand."""

    start: int
    end: int
    sorts: tuple[str, ...] = ()  # On tables: what its literal is, as `sorts_of` says.
    thing: str = ""  # In a tree: the id that it names.


class Taught(BaseModel):
    """With neither a program nor a tree, the question has no answer."""

    question: str
    program: str = ""  # On tables. It points at the question's words, so "last month" stays relative.
    tree: str = ""  # As JSON, which is parsed only when the question is asked.
    blanks: tuple[Blank, ...] = ()

    @classmethod
    def of_tree(cls, question: str, query: Query, blanks: Iterable[Blank] = ()) -> "Taught":
        tree = json_format.MessageToJson(to_message(query), indent=None)
        return cls(question=question, tree=tree, blanks=tuple(blanks))

    @property
    def query(self) -> Query:
        return from_message(json_format.Parse(self.tree, query_pb2.Node()))


_STORED = TypeAdapter(list[Taught])


def read_taught(lessons: Path) -> list[Taught]:
    """The oldest first."""
    file = lessons / _FILE
    return _STORED.validate_json(file.read_bytes()) if file.exists() else []


def write_taught(taught: Iterable[Taught], lessons: Path) -> None:
    (lessons / _FILE).write_bytes(_STORED.dump_json(list(taught), exclude_defaults=True))


def tokens_of(question: str) -> list[Word]:
    signs = (Word(found[0], *found.span()) for found in _SIGN.finditer(question))
    return sorted([*split_words(question), *signs], key=lambda each: each.start)


def question_key(question: str) -> Key:
    """Its words and signs, without case or punctuation."""
    return tuple(each.key for each in tokens_of(question))


def places_of(tokens: Sequence[Word], start: int, end: int) -> range:
    """Those of the tokens that a stretch of their question touches."""
    touched = [place for place, each in enumerate(tokens) if each.start < end and start < each.end]
    return range(touched[0], touched[-1] + 1) if touched else range(0)


def sorts_of(literal: Literal, choices: Choices) -> tuple[str, ...]:
    """What the literal is in a reading. A bare word is of no sort, since it could mean anything."""
    tested = [
        option.id for decision, option in choices if decision.literal is literal and isinstance(option, Field)
    ]
    sorts = {
        "stored": any(
            literal.stored[key].quality >= _SURE_SPELLING for key in literal.stored.keys() & tested
        ),
        "number": literal.number,
        "time": literal.dates or literal.parts,
        "quoted": literal.is_quoted,
    }
    return tuple(sort for sort, is_it in sorts.items() if is_it)
