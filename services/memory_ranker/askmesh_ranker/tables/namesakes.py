"""What tells apart the things of one class that share a name."""

from collections.abc import Iterable, Sequence

from askmesh.backends.base import Backend, Sample, Sampled, Thing
from askmesh.catalog.schema import Catalog, Relation, ValueKind
from askmesh.query.nodes import Column, Members, Select, Step, Term

Mark = tuple[str, str]  # A heading, and a value that differs among the namesakes.
# A thing says most to a person, and a key least. Each kind has the most columns of it that are fetched.
_TELLING = {ValueKind.THING: 3, ValueKind.DATE: 3, ValueKind.TEXT: 6, ValueKind.NUMBER: 3}


class Namesakes:
    """Asks for samples, and then finds the marks in them."""

    def __init__(self, backend: Backend, things: Iterable[Thing]) -> None:
        by_name: dict[tuple[str, str], list[Thing]] = {}
        for thing in dict.fromkeys(things):
            by_name.setdefault((thing.of, thing.name.casefold()), []).append(thing)
        self._backend = backend
        self._by_class: dict[str, list[Thing]] = {}
        for (of, name), alike in by_name.items():
            if name and alike[1:]:
                self._by_class.setdefault(of, []).extend(alike)
        self._relations = {of: _telling(backend.catalog, of) for of in self._by_class}
        self.samples = [self._sample(of) for of in self._by_class]

    def _sample(self, of: str) -> Sample:
        columns = (Column(), *(Column((Step(Term(each.id)),)) for each in self._relations[of]))
        return Sample(Select(Members(Term(of)), columns), 1, 1, [[thing] for thing in self._by_class[of]])

    def marks(self, found: Sequence[Sequence[tuple[Sampled, ...]]]) -> dict[Thing, Mark]:
        """`found` has the rows of each sample."""
        marks: dict[Thing, Mark] = {}
        for (of, things), rows in zip(self._by_class.items(), found, strict=True):
            # By identity, since a thing that was found by its id may have a fuller name than its row.
            cells = {row[0].value.identity: row[1:] for row in rows if isinstance(row[0].value, Thing)}
            for place, relation in enumerate(self._relations[of]):
                values = [cells[t.identity][place].text if t.identity in cells else "" for t in things]
                pairs = {(t.name.casefold(), v.casefold()) for t, v in zip(things, values, strict=True)}
                if all(values) and len(pairs) == len(things):
                    heading = relation.label
                    break
            else:
                heading, values = "id", [term.id for term in self._backend.terms(things)]
            marks |= {thing: (heading, value) for thing, value in zip(things, values, strict=True)}
        return marks


def _telling(catalog: Catalog, of: str) -> list[Relation]:
    """The columns that may tell the class's things apart, the most telling first."""
    named = catalog.classes[of].names
    own = [
        each
        for each in catalog.relations.values()
        if each.owner == of and not each.is_many and not (each.value and each.value.column in named)
    ]
    keys = [each for each in own if each.is_total and not each.is_many_back and each.kind is ValueKind.TEXT]
    others = [each for each in own if each not in keys]
    by_kind = ([each for each in others if each.kind is kind][:most] for kind, most in _TELLING.items())
    return [each for alike in by_kind for each in alike] + keys[:1]
