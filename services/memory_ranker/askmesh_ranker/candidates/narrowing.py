"""Keeping the nodes of one type: "which goalkeepers play for X"."""

from collections.abc import Iterable, Iterator

from askmesh.backends.local.moves import Follow, Members, Start
from askmesh.backends.routes import Neighbourhood
from askmesh.english.stems import stem
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh_ranker.candidates.context import Context, Growth
from askmesh_ranker.model.slots import Part, Role, Slot


def narrowings(context: Context, slot: Slot, around: Neighbourhood) -> Iterator[Growth]:
    if not isinstance(last := slot.query[-1], Follow | Start):
        return
    graph, types = context.graph, around.narrower_types
    if graph.profile.narrows_to_named_types_only:
        # Among thousands of types, one always fits by accident.
        asked = _stems(context.question.keys) if types else set()
        types = [each for each in types if asked & _stems(name_key(graph.types[each].label).split())]
    elif isinstance(last, Start):
        types = list(dict.fromkeys(types + context.question.classes))
    for node_type in types:
        row = context.labels.type_row(node_type)
        yield Growth((Members(node_type),), (Part(Role.NARROW, type=row),), slot.answer._replace(type=row))


def _stems(words: Iterable[str]) -> set[str]:
    return {stem(word) for word in words if word not in FUNCTION_WORDS}
