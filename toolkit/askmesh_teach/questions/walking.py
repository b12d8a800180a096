"""Walks the graph from real nodes, keeping each set's query and its description in step."""

from collections.abc import Container, Mapping
from dataclasses import replace
from functools import cache
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np

from askmesh.graph.executor import Result, execute
from askmesh.graph.query import Follow, Members, Move, Path, Query, Start
from askmesh.graph.snapshot import NO_TYPE, Ids, Kind
from askmesh_teach.questions.dice import DeadEnd, Dice
from askmesh_teach.questions.english import singular
from askmesh_teach.questions.grammar import Description, Grammar, Link, Phrase
from askmesh_teach.questions.naming import Namer
from askmesh_teach.questions.phrasebook import Phrasebook
from askmesh_teach.questions.survey import spaced
from askmesh_teach.questions.wording import Wording

NAMED = (Kind.ENTITY, Kind.TEXT)
MEASURES = (Kind.NUMBER, Kind.DATE)
# Larger sets are slow to walk from, and teach nothing that smaller ones do not.
LARGEST_SET = 20_000
# Stands for a name until the question is whole; one code point for each name.
FIRST_SLOT = 0xE000


class Found(NamedTuple):
    query: Query
    result: Result
    things: Description

    @property
    def nodes(self) -> Ids:
        return self.result.nodes

    def described(self, **changes: Any) -> "Found":
        return self._replace(things=replace(self.things, **changes))


class Hop(NamedTuple):
    path: Path
    end: int


class Walker:
    def __init__(self, book: Phrasebook, dice: Dice, style: Dice, extra: Mapping[int, Wording]) -> None:
        """`dice` chooses what to ask, and `style` how to word it."""
        self.book, self.graph, self.survey = book, book.graph, book.survey
        self.dice, self.style, self.extra = dice, style, extra
        self.grammar = Grammar(style)
        self.namer = Namer(self.graph, style)
        self.named: list[tuple[int, str]] = []  # The node and sort behind each slot of this question.
        self.wording = cache(self._wording)
        self.vocabulary = cache(self._vocabulary)
        # Nearly even, so that rare relations are learnt, without dwelling on those used once or twice.
        sizes = np.minimum(self.survey.step_sizes, 200) ** 0.4
        self._step_weights = list(accumulate(sizes.tolist()))
        self._type_weights = list(
            accumulate((np.diff(self.graph.member_offsets).clip(0, 200) ** 0.4).tolist())
        )

    def any_step(self) -> int:
        return self.dice.choices(range(len(self._step_weights)), cum_weights=self._step_weights)[0]

    def any_source(self, kinds: Container[Kind] = NAMED) -> tuple[int, int]:
        """A node that can be named, and a step that leaves it."""
        for _ in range(20):
            step = self.any_step()
            node = self.survey.owner(self.dice.node(self.survey.groups(step)))
            if self.survey.kind(node) in kinds and self.is_askable(node, step):
                return node, step
        raise DeadEnd

    def is_askable(self, node: int, step: int) -> bool:
        """People ask by values that many things share far more than by one thing's phone number."""
        is_unique = self.survey.kind(node) is Kind.TEXT and not self.survey.profile(step).many
        return (not is_unique or self.dice.chance(0.15)) and self.namer.is_sayable(node)

    def hop(self, node: int, kinds: Container[Kind], first: int | None = None, avoid: int = -1) -> Hop:
        """Take one step, or two through a mediator, to a node of one of these kinds."""
        dice, survey, kind = self.dice, self.survey, self.book.kind
        steps = [step for step in survey.steps(node) if step != avoid] if first is None else [first]
        dice.shuffle(steps)
        for step in steps[:12]:
            if kind(step) in kinds:
                return Hop((step,), dice.node(survey.targets(node, step)))
            if kind(step) is Kind.MEDIATOR:
                middle = dice.node(survey.targets(node, step))
                onward = [
                    s
                    for s in survey.steps(middle)
                    if kind(s) in kinds and (s != step ^ 1 or len(survey.targets(middle, s)) > 1)
                ]
                entities = [s for s in onward if kind(s) is Kind.ENTITY]
                if onward:
                    second = dice.pick(entities if entities and dice.chance(0.7) else onward)
                    return Hop((step, second), dice.node(survey.targets(middle, second)))
        raise DeadEnd

    def _wording(self, path: Path) -> Wording:
        """Over several steps, people use the words of the first or the last for the whole way."""
        if len(path) == 1:
            extra = self.extra.get(path[0] >> 1, Wording()).with_passives()
            return self.book.wording(path[0]).merged(extra.flipped() if path[0] & 1 else extra)
        first, last = self.wording(path[:1]), self.wording(path[-1:])
        if self.book.kind(path[-1]) > Kind.TEXT:
            return last
        if self.book.kind(path[0] ^ 1) is Kind.TEXT:
            return first._replace(nouns=(), idioms=())
        if self.book.kind(path[-1]) is Kind.TEXT:
            return last._replace(inverse_nouns=(), inverse_idioms=())
        ends = Wording(
            nouns=() if path[-1] & 1 else last.nouns,
            inverse_nouns=first.inverse_nouns if path[0] & 1 else (),
            verbs=first.verbs,
            inverse_verbs=last.inverse_verbs,
        )
        if len(path) > 2 or self.book.kind(path[0]) is not Kind.MEDIATOR:
            return ends.with_passives()
        own = Wording()
        if not path[0] & 1 and self._is_main_end(path):
            own = first
        elif path[1] & 1 and self._is_main_end((path[1] ^ 1, path[0] ^ 1)):
            own = last
        return self.book.through(path).merged(own, ends.with_passives())

    def _vocabulary(self, step: int) -> frozenset[str]:
        """Every word, in the singular, that could point to a step or to what it leads to."""
        nouns = self.book.type_nouns(self.survey.profile(step).type)
        return frozenset(map(singular, [*self.wording((step & ~1,)).words(), *" ".join(nouns).split()]))

    def _is_main_end(self, path: Path) -> bool:
        """Whether a label that leads to a mediator, such as "spouse", speaks of what this path ends on."""
        first, last = (self.book.wording(step) for step in path)
        if set(first.words()[:6]) & set(last.words()[:6]):
            return True
        middle = self.survey.owner(int(self.survey.groups(path[1])[0]))
        exits = [
            s for s in self.survey.steps(middle) if self.book.kind(s) is Kind.ENTITY and s != path[0] ^ 1
        ]
        return exits == [path[1]]

    def name(self, node: int, step: int | None = None) -> Phrase:
        """Name a node. `step` leaves it, and tells what a stored value is a value of."""
        if not self.namer.is_sayable(node):
            raise DeadEnd
        node_type = int(self.graph.node_types[node])
        sort = self.book.type_sort(node_type) or ("" if step is None else self.book.step_sort(step ^ 1))
        slot = chr(FIRST_SLOT + len(self.named))
        self.named.append((node, sort))
        nouns = self.book.type_nouns(node_type)
        if nouns and self.style.chance(0.06 if sort == "person" else 0.16):
            noun = self.style.favour(nouns)
            if noun not in self.namer.stored(node).lower():
                return Phrase(self.style.say("apposition", noun=noun, x=slot), short=True)
        return Phrase(slot, short=True, name=True)

    def run(self, found: Found | None, *moves: Move) -> Found:
        query = (*found.query, *moves) if found else moves
        result = execute(self.graph, query, found.result if found else None)
        if len(result.nodes) > LARGEST_SET and found:
            raise DeadEnd
        return Found(query, result, found.things if found else Description())

    def start(self, node: int, step: int | None = None) -> Found:
        name = self.name(node, step)
        return self.run(None, Start((node,))).described(name=name, kind=self.survey.kind(node))

    def members(self) -> Found:
        """Every node of some type."""
        if not any(self._type_weights[-1:]):
            raise DeadEnd
        node_type = self.dice.choices(range(len(self._type_weights)), cum_weights=self._type_weights)[0]
        nodes = self.graph.members(node_type)
        if not 1 < len(nodes) <= 5 * LARGEST_SET or self.survey.kind(nodes[0]) is not Kind.ENTITY:
            raise DeadEnd
        noun = self.style.favour(self.book.type_nouns(node_type))
        things = Description(noun, needs_noun=True, sort=self.book.type_sort(node_type), many=True)
        return self.run(None, Members(node_type))._replace(things=things)

    def link(self, source: Phrase, start: int, path: Path, tail: str = "") -> Link:
        is_loose = self.book.kind(path[-1]) is Kind.ENTITY and self.survey.is_obvious(start, path)
        ends = {self.survey.profile(step).type for step in (path[0] ^ 1, path[-1])}
        return Link(self.wording(path), source, tail, is_loose and len(ends) == 2)

    def follow(self, found: Found, start: int, path: Path, between: Query = (), tail: str = "") -> Found:
        """Go along a path from a set that holds `start`, narrowing by `between` before the last step."""
        link = self.link(self.grammar.phrase(found.things), start, path, tail)
        reached = self.run(found, *map(Follow, path[:-1]), *between, Follow(path[-1]))
        return self.arrive(reached, link, path[-1], any(self.survey.profile(step).many for step in path))

    def arrive(self, reached: Found, link: Link | None, step: int, usually_many: bool) -> Found:
        """Describe the set that a step has led to."""
        style, book = self.style, self.book
        witness = self.dice.node(reached.nodes)
        if self.survey.kind(witness) is Kind.MEDIATOR:
            raise DeadEnd
        many = style.chance(0.9 if len(reached.nodes) > 1 else 0.45 * usually_many)
        node_type, is_narrowed = self._common_type(reached.nodes, witness), False
        own_type = int(self.graph.node_types[witness])
        if own_type not in (node_type, NO_TYPE) and book.type_nouns(own_type) and style.chance(0.25):
            node_type, is_narrowed = own_type, True
            reached = self.run(reached, Members(own_type))
        nouns, roles = book.type_nouns(node_type), book.wording(step).nouns
        is_labelled = node_type != NO_TYPE and self.graph.types[node_type].label
        if roles and not is_narrowed and (not nouns or style.chance(0.2 if is_labelled else 0.45)):
            nouns = roles
        things = Description(
            noun=style.favour(nouns) if nouns else "",
            needs_noun=is_narrowed,
            sort=book.type_sort(node_type) or book.step_sort(step),
            kind=book.kind(step),
            many=many,
            link=link,
        )
        return reached._replace(things=things)

    def _common_type(self, nodes: Ids, witness: int) -> int:
        present = set(self.graph.node_types[spaced(nodes, 40)].tolist())
        for candidate in self.survey.supertypes(int(self.graph.node_types[witness])):
            if all(candidate in self.survey.supertypes(other) for other in present):
                return candidate
        return NO_TYPE
