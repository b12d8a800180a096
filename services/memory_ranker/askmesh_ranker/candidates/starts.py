"""Where a query begins: at one named thing, at either of two, or at a whole class."""

from collections.abc import Iterator
from itertools import combinations

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Members, Start
from askmesh_ranker.candidates.context import Context
from askmesh_ranker.model.slots import Need, Part, Role, Slot
from askmesh_ranker.question import Anchor


def named_starts(context: Context) -> Iterator[Slot]:
    names = context.question.names
    best = names[0].probability if names else 0
    # Only a given topic has probability 1, and then no other name is a start.
    starts = [name for name in names if name.probability >= (1 if best == 1 else best / 20)]
    for name in starts[: context.graph.profile.most_starts]:
        yield _start(context, name)
    if Need.EITHER in context.needs:
        likely = sorted(
            (name for name in names if name.probability >= best / 20), key=lambda name: name.words
        )
        for first, second in combinations(likely, 2):
            if not first.words & second.words and _are_alike(context, first.node, second.node):
                yield _start(context, first, second)


def code_meanings(context: Context, start: Slot) -> Iterator[Slot]:
    """The start itself as the answer, as in "what does LHR stand for"."""
    anchor = start.parts[0].anchor
    if context.graph.profile.explains_codes and len(start.parts) == 1 and anchor and anchor.is_code:
        named = (*start.parts, Part(Role.NAME, type=start.answer.type))
        yield Slot(start.query, named, start.answer, 1, depth=1, used=start.used)


def class_starts(context: Context) -> Iterator[Slot]:
    graph = context.graph
    few = len(graph.types) <= graph.profile.all_types_up_to
    for node_type in range(len(graph.types)) if few else dict.fromkeys(context.question.classes):
        if len(members := graph.members(node_type)):
            row = context.labels.type_row(node_type)
            answer = Part(Role.ANSWER + graph.kind(members[0]), type=row)
            yield Slot((Members(node_type),), (Part(Role.MEMBERS, type=row),), answer, len(members), depth=1)


def _are_alike(context: Context, one: int, other: int) -> bool:
    """Values of one relation, or things that have some step in common."""
    graph = context.graph
    if Kind.TEXT in (graph.kind(one), graph.kind(other)):
        return context.label_rows(one) == context.label_rows(other)
    around = graph.explorer.around_node
    return not around(one).steps.keys().isdisjoint(around(other).steps)


def _start(context: Context, *names: Anchor) -> Slot:
    graph, node = context.graph, names[0].node
    kind, by_type = graph.kind(node), graph.profile.explores_by_type
    relation, node_type = context.label_rows(node)
    roles = (Role.START if kind == Kind.ENTITY else Role.START_AT_VALUE, Role.OR_START)
    return Slot(
        (Start(tuple(name.node for name in names)),),
        tuple(Part(role, relation, node_type, name) for role, name in zip(roles, names, strict=False)),
        Part(Role.ANSWER + kind, relation, node_type),
        len(names),
        used=sum(name.words for name in names),
        single=by_type and len(names) == 1,
        neighbourhood=graph.explorer.around_node(node) if by_type else None,
    )
