"""Walks the graph from real nodes, keeping each set's query and its description in step."""

from collections.abc import Container, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids, spaced
from askmesh.backends.local.moves import Follow, Members, Move, Path, Query, Result, Start
from askmesh.backends.survey import LARGE_SCHEMA
from askmesh_teach.corpora.generated.asking import Asking
from askmesh_teach.corpora.generated.choosing import Chooser, DeadEnd
from askmesh_teach.corpora.generated.description import Description, Link, Phrase, placeholder
from askmesh_teach.corpora.generated.naming import Namer
from askmesh_teach.corpora.generated.paths import PathWords
from askmesh_teach.corpora.generated.wordlists import word_class

NAMED = (Kind.ENTITY, Kind.TEXT)
MEASURES = (Kind.NUMBER, Kind.DATE)
ENTITIES = (Kind.ENTITY,)
ANYTHING = (*NAMED, *MEASURES)
# Larger sets are slow to walk from, and teach nothing that smaller ones do not.
LARGEST_SET = 20_000


class Found(NamedTuple):
    query: Query
    result: Result
    things: Description

    @property
    def nodes(self) -> Ids:
        return self.result.nodes

    @property
    def way_back(self) -> int:
        """The step that would undo the last one, or -1."""
        return next((move.step ^ 1 for move in reversed(self.query) if isinstance(move, Follow)), -1)

    def described(self, **changes: Any) -> "Found":
        return self._replace(things=replace(self.things, **changes))


class Hop(NamedTuple):
    path: Path
    end: int


class Walker:
    def __init__(self, words: PathWords, chooser: Chooser, style: Chooser) -> None:
        """`chooser` chooses what to ask, and `style` how to word it."""
        self.book, self.graph, self.survey = words.book, words.book.graph, words.book.survey
        self.chooser, self.style = chooser, style
        self.grammar = Asking(style)
        self.namer = Namer(self.graph, style)
        self.named: list[tuple[int, str]] = []  # The node and sort behind each placeholder of this question.
        self.wording, self.vocabulary = words.wording, words.vocabulary
        # Nearly even, so that rare relations are learnt, without dwelling on those used once or twice.
        sizes = np.minimum(self.survey.step_sizes, 200) ** 0.4
        self._step_weights = list(accumulate(sizes.tolist()))
        self._type_weights = list(accumulate((self.survey.type_sizes.clip(0, 200) ** 0.4).tolist()))

    def any_step(self) -> int:
        return self.chooser.choices(range(len(self._step_weights)), cum_weights=self._step_weights)[0]

    def any_holder(self, step: int) -> int:
        """A node that a step leaves from."""
        return self.survey.holder(step, self.chooser.pick(range(self.survey.step_sizes[step])))

    def any_source(self, kinds: Container[Kind] = NAMED) -> tuple[int, int]:
        """A node that can be named, and a step that leaves it."""
        for _ in range(20):
            step = self.any_step()
            node = self.any_holder(step)
            if self.graph.kind(node) in kinds and self.is_askable(node, step):
                return node, step
        raise DeadEnd

    def peer(self, node: int) -> int:
        """Any node of the same type."""
        node_type = self.graph.type_of(node)
        return node if node_type == NO_TYPE else self.chooser.node(self.graph.members(node_type))

    def is_askable(self, node: int, step: int) -> bool:
        """People ask by values that many things share far more than by one thing's phone number."""
        is_unique = self.graph.kind(node) is Kind.TEXT and not self.survey.far_end(step).many
        return (not is_unique or self.chooser.chance(0.15)) and self.namer.is_sayable(node)

    def is_dull(self, step: int) -> bool:
        """Whether a step only leads to a key, or to a part of the name just said."""
        return self.graph.relations[step >> 1].label in word_class("dull labels")

    def hop(self, node: int, kinds: Container[Kind], first: int | None = None, avoid: int = -1) -> Hop:
        """Take one step, or two through a mediator, to a node of one of these kinds."""
        chooser, kind = self.chooser, self.book.kind
        steps = [step for step in self.graph.steps(node) if step != avoid] if first is None else [first]
        for step in chooser.sample(steps, min(len(steps), 12)):
            if self.is_dull(step) and chooser.chance(0.8):
                continue
            if kind(step) in kinds:
                return Hop((step,), self.across(node, step))
            if kind(step) is not Kind.MEDIATOR:
                continue
            middle = self.across(node, step)
            came_by = step ^ 1 if len(self.graph.ends(middle, step ^ 1)) == 1 else -1
            exits = [other for other in self.graph.steps(middle) if kind(other) in kinds and other != came_by]
            if exits:
                entities = [other for other in exits if kind(other) is Kind.ENTITY]
                second = chooser.pick(entities if entities and chooser.chance(0.7) else exits)
                return Hop((step, second), self.across(middle, second))
        raise DeadEnd

    def across(self, node: int, step: int) -> int:
        """A node at the step's far end, unless it is of another kind than the step's words are for."""
        end = self.chooser.node(self.graph.ends(node, step))
        if self.graph.kind(end) is not self.survey.far_end(step).kind:
            raise DeadEnd
        return end

    def goes_unsaid(self, start: int, path: Path) -> bool:
        """Whether people would say a path of several hops as one, naming only its ends."""
        if len(path) > 4 or not self.is_inherited(path[-1]) or not self.survey.is_obvious(start, path):
            return False
        is_from_value = self.book.kind(path[0] ^ 1) is Kind.TEXT
        return any(self.wording(path)) or (
            not is_from_value and self.chooser.chance(0.4 if len(path) == 2 else 0.12)
        )

    def is_inherited(self, step: int) -> bool:
        """Whether people ask this of a neighbour too: a product has its maker's country, not its phone."""
        kind = self.book.kind(step)
        is_shared = self.survey.far_end(step ^ 1).many and self.book.step_sort(step) == "place"
        return kind <= Kind.MEDIATOR or (kind is Kind.TEXT and is_shared)

    def name(self, node: int, step: int | None = None) -> Phrase:
        """Name a node. `step` leaves it, and tells what a stored value is a value of."""
        if not self.namer.is_sayable(node):
            raise DeadEnd
        node_type = self.graph.type_of(node)
        sort = self.book.type_sort(node_type) or ("" if step is None else self.book.step_sort(step ^ 1))
        if self.graph.kind(node) is Kind.TEXT and sort not in ("person", "group", "place"):
            sort = "value"
        name = placeholder(len(self.named))
        self.named.append((node, sort))
        nouns = self.book.type_nouns(node_type)
        if nouns and self.style.chance({"person": 0.04, "place": 0.06}.get(sort, 0.16)):
            words = set(self.namer.stored(node).lower().split())
            if words.isdisjoint(nouns):
                name = self.style.say("apposition", noun=self.noun(nouns), x=name)
        return Phrase(name, sort, short=True)

    def noun(self, nouns: Sequence[str]) -> str:
        """The data's own word more often than not, since its users know it."""
        return self.style.favour(nouns[:1] if self.style.chance(0.55) else nouns)

    def run(self, found: Found | None, *moves: Move) -> Found:
        query = (*found.query, *moves) if found else moves
        result = self.graph.execute(query, found.result if found else None)
        if len(result.nodes) > LARGEST_SET and found:
            raise DeadEnd
        return Found(query, result, found.things if found else Description())

    def start(self, node: int, step: int | None = None) -> Found:
        name = self.name(node, step)
        return self.run(None, Start((node,))).described(name=name, kind=self.graph.kind(node))

    def members(self) -> Found:
        """Every node of some type."""
        if not any(self._type_weights[-1:]):
            raise DeadEnd
        node_type = self.chooser.choices(range(len(self._type_weights)), cum_weights=self._type_weights)[0]
        nodes = self.graph.members(node_type)
        if not 1 < len(nodes) <= 5 * LARGEST_SET or self.graph.kind(nodes[0]) is not Kind.ENTITY:
            raise DeadEnd
        noun = self.noun(self.book.type_nouns(node_type))
        if not self.graph.types[node_type].label and self._has_larger_namesake(node_type):
            raise DeadEnd
        things = Description(noun, needs_noun=True, sort=self.book.type_sort(node_type), many=True)
        return self.run(None, Members(node_type))._replace(things=things)

    def _has_larger_namesake(self, node_type: int) -> bool:
        noun, size = self.book.type_noun(node_type), len(self.graph.members(node_type))
        return len(self.graph.types) > LARGE_SCHEMA or any(
            self.book.type_noun(other) == noun and len(self.graph.members(other)) > size
            for other in range(len(self.graph.types))
        )

    def link(self, source: Phrase, start: int, path: Path, tail: str = "") -> Link:
        is_loose = self.book.kind(path[-1]) is Kind.ENTITY and self.survey.is_obvious(start, path)
        ends = {self.survey.far_end(step).type for step in (path[0] ^ 1, path[-1])}
        is_private = self.book.kind(path[0] ^ 1) is Kind.TEXT and not self.survey.far_end(path[0]).many
        return Link(self.wording(path), source, tail, is_loose and len(ends) == 2 and not is_private)

    def follow(self, found: Found, start: int, path: Path, between: Query = (), tail: str = "") -> Found:
        """Go along a path from a set that holds `start`, narrowing by `between` before the last step."""
        link = self.link(self.grammar.phrase(found.things), start, path, tail)
        reached = self.run(found, *map(Follow, path[:-1]), *between, Follow(path[-1]))
        return self.arrive(reached, link, path[-1], any(self.survey.far_end(step).many for step in path))

    def arrive(self, reached: Found, link: Link | None, step: int, usually_many: bool) -> Found:
        """Describe the set that a step has led to."""
        style, book = self.style, self.book
        witness = self.chooser.node(reached.nodes)
        if self.graph.kind(witness) is Kind.MEDIATOR:
            raise DeadEnd
        many = style.chance(0.9 if len(reached.nodes) > 1 else 0.45 * usually_many)
        own_type = self.graph.type_of(witness)
        node_type, is_narrowed = self.survey.common_type(spaced(reached.nodes, 40), own_type), False
        if own_type not in (node_type, NO_TYPE) and book.type_nouns(own_type) and style.chance(0.25):
            node_type, is_narrowed = own_type, True
            reached = self.run(reached, Members(own_type))
        nouns, roles = book.type_nouns(node_type), book.wording(step).nouns
        is_labelled = node_type != NO_TYPE and self.graph.types[node_type].label
        as_role = 0 if step & 1 else 0.15 if is_labelled else 0.45
        if roles and not is_narrowed and (not nouns or style.chance(as_role)):
            nouns = roles
        sort = book.type_sort(node_type) or book.step_sort(step)
        has_verbs = link is not None and bool(link.wording.verbs or link.wording.inverse_verbs)
        if (
            link
            and has_verbs
            and not is_narrowed
            and style.chance({"person": 0.17, "group": 0.14}.get(sort, 0))
        ):
            # "People" says less than the type's own noun, so the verb must say the rest.
            nouns, link = (style.say(f"any {sort}"),), link._replace(loose=False)
        things = Description(
            noun=self.noun(nouns) if nouns else "",
            needs_noun=is_narrowed,
            sort=sort,
            kind=book.kind(step),
            many=many,
            link=link,
        )
        return reached._replace(things=things)
