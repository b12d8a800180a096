"""Writes the SQL of each shape of reading once.

That takes a millisecond, and many readings differ from an earlier one only in the things that they name.
"""

import re
import secrets
from functools import lru_cache
from typing import Any

from askmesh.backends.base import Backend, Thing
from askmesh.backends.sql import readable_sql
from askmesh.query.nodes import Column, Query, Term, Things

_SHAPES = 4096
# Words that SQL holds as they are. A thing with any others is part of the shape, so that sqlglot escapes it.
_PLAIN = re.compile(r"\w+(?:[ .,-]+\w+)*\.?")
# Random, so that no value in a question or in the data is mistaken for a stand-in.
_MARK = 10**14 + secrets.randbelow(10**14)
_STAND_IN = re.compile(rf"(name)?{_MARK}(\d{{3}})")


class SqlCache:
    def __init__(self, backend: Backend) -> None:
        self._backend = backend
        self._shape_sql = lru_cache(_SHAPES)(self._write)

    def sql(self, query: Query) -> str:
        """The same as the back end's, for a query that compares things only with things."""
        places: dict[str, int] = {}

        def numbered(node: Any) -> Any:
            if isinstance(node, Things):
                return Things(tuple(Term(str(places.setdefault(t.id, len(places)))) for t in node.things))
            return node if isinstance(node, Column) else node.map_children(numbered)

        shape = numbered(query)
        found = self._backend.things(list(places)) if places else {}
        things = [found[key] for key in places]

        def filled(stand_in: re.Match[str]) -> str:
            thing = things[int(stand_in[2])]
            return thing.name if stand_in[1] else str(thing.identity)

        stand_ins = tuple(_stand_in(thing, place) for place, thing in enumerate(things))
        return _STAND_IN.sub(filled, self._shape_sql(shape, stand_ins))

    def _write(self, shape: Query, things: tuple[Thing, ...]) -> str:
        return readable_sql(shape, self._backend.catalog, {str(n): thing for n, thing in enumerate(things)})


def _stand_in(thing: Thing, place: int) -> Thing:
    if len(thing.name) > 60 or not (_PLAIN.fullmatch(thing.name) and _PLAIN.fullmatch(str(thing.identity))):
        return thing
    mark = f"{_MARK}{place:03}"
    return Thing(f"name{mark}", thing.of, mark if isinstance(thing.identity, str) else int(mark))
