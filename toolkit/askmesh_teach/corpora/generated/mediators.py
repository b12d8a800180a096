"""Narrows the mediators that a hop passes through: "in 2011", "as treasurer", "in order 7"."""

from askmesh.backends.elements import Kind
from askmesh.backends.local.moves import Comparator, Compare, Extreme, Linked, Path, Query
from askmesh_teach.corpora.generated import comparisons
from askmesh_teach.corpora.generated.choosing import DeadEnd
from askmesh_teach.corpora.generated.quantities import date_parts, year_span
from askmesh_teach.corpora.generated.verbs import verb
from askmesh_teach.corpora.generated.walking import ANYTHING, ENTITIES, MEASURES, Walker
from askmesh_teach.corpora.generated.wordlists import word_class


def mediator_condition(walker: Walker, middle: int, path: Path, by_name: bool) -> tuple[Query, str]:
    """Moves that keep mediators like `middle`, and the words that end the hop's own."""
    chooser, book = walker.chooser, walker.book
    steps = [step for step in walker.graph.steps(middle) if step not in (path[0] ^ 1, path[-1])]
    if not by_name and (period := _period(walker, middle, steps)) and chooser.chance(0.65):
        return period
    steps = [step for step in steps if book.kind(step) in (ENTITIES if by_name else ANYTHING)]
    if not steps:
        return (), ""
    step = chooser.pick(steps)
    end = chooser.node(walker.graph.ends(middle, step))
    if book.kind(step) in MEASURES:
        return _measured(walker, step, walker.graph.value(end))
    return (Linked((step,), (end,)),), _named(walker, step, end, by_name)


def _measured(walker: Walker, step: int, value: float) -> tuple[Query, str]:
    style, is_date = walker.style, walker.book.kind(step) is Kind.DATE
    if walker.chooser.chance(0.25):
        highest = walker.chooser.chance(0.6)
        degree, noun = (
            style.say("highest" if highest else "lowest"),
            style.favour(walker.wording((step,)).nouns),
        )
        return (
            Extreme((step,), highest),
        ), f"{style.pick(('with', 'with', 'for', 'in'))} the {degree} {noun}"
    bound, clause = comparisons.comparison(walker, step, value)
    told = bound.text if is_date else clause.verb.reduced()
    if not told:
        raise DeadEnd
    return (Compare((step,), bound.comparator, bound.low, bound.high),), told


def _named(walker: Walker, step: int, end: int, by_name: bool) -> str:
    style, wording = walker.style, walker.wording((step,))
    name = walker.name(end, step ^ 1)
    if wording.nouns and style.chance(0.08 if by_name else 0.35):
        return style.say("with role", role=style.favour(wording.nouns), x=name.text)
    if not word_class("offices").isdisjoint(wording.nouns[:2]):
        return f"as {name.text}"
    own = [said.preposition for said in map(verb, wording.verbs[:3]) if said.preposition in ("to", "from")]
    preposition = own[0] if own else style.say(f"meeting {name.sort or 'thing'}")
    return f"{preposition} {name.text}"


def _period(walker: Walker, middle: int, steps: list[int]) -> tuple[Query, str] | None:
    """Say "in 2011" or "now" of a mediator that has a start and an end."""
    survey = walker.survey

    def dated(among: list[int], marks: str) -> list[int]:
        dates = [step for step in among if walker.book.kind(step) is Kind.DATE]
        return [s for s in dates if word_class(marks) & set(walker.graph.relations[s >> 1].label.split())]

    usual = survey.type_steps(walker.graph.type_of(middle)) or steps
    starts, ends = dated(steps, "starts"), dated(usual, "ends")
    if not starts or not ends:
        return None
    start, end = starts[0], ends[0]
    if end not in steps and walker.chooser.chance(0.5):
        return (Linked((end,), negated=True),), walker.style.say("now")
    as_number = survey.far_end(start).kind is Kind.NUMBER
    values = [walker.graph.value(node) for s in (start, end) for node in walker.graph.ends(middle, s)[:1]]
    years = [date_parts(value, as_number)[0] for value in values]
    year = walker.chooser.randint(min(years), max(years) if len(years) > 1 else years[0] + 3)
    span = year_span(year, year, as_number)
    begun = Compare((start,), Comparator.AT_MOST, *span)
    not_over = Compare((end,), Comparator.BELOW, *span, negated=True)
    return (begun, not_over), walker.style.say("during", date=year)
