"""The queries that a question could mean: where they start, and which operators may grow each."""

from collections.abc import Iterator

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Extreme, Follow, Members, Result, Start
from askmesh.backends.routes import Neighbourhood
from askmesh.english.words import name_key
from askmesh_ranker.candidates.comparisons import comparisons
from askmesh_ranker.candidates.context import Context, Growth, Operator
from askmesh_ranker.candidates.extremes import extremes
from askmesh_ranker.candidates.flags import flags
from askmesh_ranker.candidates.hops import hops
from askmesh_ranker.candidates.links import links
from askmesh_ranker.candidates.narrowing import narrowings
from askmesh_ranker.candidates.shortlist import Shortlist
from askmesh_ranker.candidates.starts import class_starts, code_meanings, named_starts
from askmesh_ranker.candidates.totals import totals
from askmesh_ranker.candidates.yes_no import yes_no
from askmesh_ranker.model.slots import Need, Role, Slot


class Space:
    def __init__(self, context: Context, shortlist: Shortlist | None = None) -> None:
        self.graph = context.graph
        self._context = context
        self._shortlist = shortlist

    def result(self, slot: Slot) -> Result:
        return self._context.result(slot)

    def first_slots(self) -> list[Slot]:
        slots = []
        for start in named_starts(self._context):
            slots += self.extensions(start)
            slots += code_meanings(self._context, start)
        return [*slots, *class_starts(self._context)]

    def has_named_amount(self, slot: Slot) -> bool:
        """Whether the slot is a whole class with a number that the question names, and wants added up."""
        if (
            Need.TOTAL not in self._context.needs
            or len(slot.query) > 1
            or not isinstance(slot.query[0], Members)
        ):
            return False
        asked = f" {' '.join(self._context.question.keys)} "
        own = (route for route in self._neighbourhood(slot).measurable if len(route.path) == 1)
        amounts = (self.graph.relations[route.path[0] >> 1] for route in own if route.kind == Kind.NUMBER)
        return any(
            f" {name_key(name)} " in asked for each in amounts for name in (each.label, *each.synonyms)
        )

    def extensions(self, slot: Slot, unprompted: bool = True) -> list[Slot]:
        """Flags and hops are costly to list, so without `unprompted` the question must call for them."""
        if slot.closed or slot.parts[-1].role == Role.NAME:
            return []
        around = slot.neighbourhood = slot.neighbourhood or self._neighbourhood(slot)
        goes_on = (
            unprompted
            or slot.kind == Kind.MEDIATOR
            or not self._shortlist
            or self._shortlist.calls_for_more(slot, around)
        )
        grown = list(hops(self._context, slot, around)) if goes_on else []
        for operator in self._operators(slot, goes_on):
            grown += [_grown(slot, growth) for growth in operator(self._context, slot, around)]
        return grown

    def _operators(self, slot: Slot, goes_on: bool) -> Iterator[Operator]:
        needs, last = self._context.needs, slot.query[-1]
        # A condition on a named thing is of use only in a yes/no question.
        if not isinstance(last, Start) or Need.YES_NO in needs:
            yield from (narrowings, links)
            if goes_on or Need.ANY in needs:
                yield flags
            yield comparisons
        yield yes_no
        is_one_thing = (isinstance(last, Start) and len(last.nodes) == 1) or (
            isinstance(last, Extreme) and last.places == 1
        )
        if not is_one_thing:
            yield from (totals, extremes)

    def _neighbourhood(self, slot: Slot) -> Neighbourhood:
        explorer, last = self.graph.explorer, slot.query[-1]
        if not self.graph.profile.explores_by_type:
            return explorer.around(self.result(slot).nodes, self._shortlist)
        if isinstance(last, Follow):
            return explorer.after(last.step)
        if isinstance(last, Members):
            return explorer.around_type(last.type)
        assert slot.parent and slot.parent.neighbourhood
        return slot.parent.neighbourhood


def _grown(slot: Slot, growth: Growth) -> Slot:
    used = slot.used
    for part in growth.parts:
        used |= part.anchor.words if part.anchor else 0
    return Slot(
        slot.query + growth.moves,
        slot.parts + growth.parts,
        growth.answer or slot.answer,
        growth.size or max(slot.size / 2, 1),
        slot,
        slot.depth + 1,
        slot.hops,
        used,
        slot.share,
        slot.single,
        slot.path,
    )
