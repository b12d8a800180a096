"""A question whose program is being looked for: what it spells, and what its literals may be."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from datetime import date
from functools import cached_property, lru_cache

from askmesh.backends.base import Backend
from askmesh.english.stems import root
from askmesh.english.words import FUNCTION_WORDS, Word, split_words
from askmesh.errors import BadInputError
from askmesh.query.nodes import Query
from askmesh_ranker.tables.grammar.choices import Context
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Program, follow_in
from askmesh_ranker.tables.schema import Field, Schema

Cells = Sequence[Sequence[str]]
Runner = Callable[[Query], Cells | None]  # It gives None for a query that is refused.


@lru_cache(maxsize=10_000)
def roots_of(text: str) -> frozenset[str]:
    return frozenset(root(word.key) for word in split_words(text) if word.key not in FUNCTION_WORDS)


def label_roots(fields: Iterable[Field]) -> set[str]:
    return {word for each in fields for label in each.labels for word in roots_of(label)}


@dataclass
class Asked:
    text: str
    schema: Schema
    literals: list[Literal]
    today: date

    @cached_property
    def words(self) -> list[Word]:
        return split_words(self.text)

    def spelling(self, field: Field) -> list[Word]:
        """The words that are in the field's labels."""
        own = label_roots([field])
        return [word for word in self.words if root(word.key) in own]

    @cached_property
    def _context(self) -> Context:
        return Context(self.schema, list(self.schema.fields.values()), self.literals, self.today)

    def tree(self, program: Program) -> Query:
        """Raises DeadEndError if the grammar does not allow the program."""
        return follow_in(program, self._context)[0].query


def runner(backend: Backend, limit: int | None = None) -> Runner:
    """Many proposals have the same tree, so its rows are kept."""

    @lru_cache(maxsize=256)
    def run(query: Query) -> Cells | None:
        try:
            return [row.cells for row in backend.run(query, limit=limit).rows]
        except BadInputError:
            return None

    return run
