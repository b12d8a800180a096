"""Steps along relations: as what they lead to, and as clauses about where they start."""

from dataclasses import replace
from functools import reduce
from itertools import pairwise

from askmesh.english.nouns import indefinite, singular
from askmesh.query.english.labels import Label, conjugated, is_countable, read_label
from askmesh.query.english.phrases import Clause, Phrase, object_of, that, whose
from askmesh.query.nodes import Path, Step


def label_of(step: Step, start: Phrase) -> Label:
    name = step.relation.name or step.relation.id
    if step.backward:
        return read_label(name, start.kind, start.noun)
    label = read_label(name, step.kind, step.reaches)
    return Label(f"{name} key") if step.as_value else label


def end_of(step: Step, start: Phrase) -> Phrase:
    """The sort of thing that a step leads to, with nothing said of it."""
    label, kind = label_of(step, start), step.kind or "thing"
    if step.backward or (label.verb and kind in ("thing", "text")):
        noun = step.reaches or "thing"
        return Phrase(noun if step.backward else label.target or noun, step.many, kind)
    noun = singular(label.noun) if kind == "thing" and is_countable(label.noun) else label.noun
    return Phrase(noun, step.many, kind, unit=label.unit)


def is_possessive(step: Step, start: Phrase) -> bool:
    """Whether "its" and a noun say the whole step: a customer's "its country", and also "its orders"."""
    label = label_of(step, start)
    if step.backward:
        return not label.verb and start.kind == "thing" and singular(label.noun) == start.noun
    return not label.verb or step.kind not in ("thing", "text", "")


def follow(start: Phrase, path: Path) -> Phrase:
    return reduce(_follow, [*map(_by_mediator, path, path[1:]), *path[-1:]], start)


def _by_mediator(step: Step, following: Step) -> Step:
    """Two relations of one name meet at a mediator. "The spouses of the spouses" would be someone else."""
    if step.backward or following.backward or not step.many or step.relation == following.relation:
        return step
    one, other = (singular(read_label(each.relation.name, "thing").noun) for each in (step, following))
    noun = f"{one} record" if step.reaches in ("", "thing", one) else step.reaches
    return replace(step, relation=replace(step.relation, name=noun)) if one == other else step


def _follow(start: Phrase, step: Step) -> Phrase:
    label = label_of(step, start)
    end = replace(end_of(step, start), many=step.many or start.many)
    if is_possessive(step, start):
        if start.is_row:
            return replace(end, determiner=start.determiner)
        return replace(end, tail=f"of {start.definite()}", is_nested=start.is_open or not start.names)
    if not step.backward:
        if label.reverse:
            return replace(end, clauses=(that(label.reverse, start.any(), is_open=start.is_open),))
        return replace(end, clauses=(object_of(start.definite(), conjugated(label.verb, start.many)),))
    forward = Step(step.relation, reaches=start.noun, kind=start.kind, many=step.many_back)
    return replace(end, clauses=(linked_to(forward, end, start.any(), is_open=start.is_open),))


def from_row(row: Phrase, path: Path) -> Phrase:
    """What a path leads to from one row: "its orders", "the flights whose origin is that airport"."""
    name = "it" if row.noun == "thing" else f"that {row.noun}"
    determiner = "their" if row.many else "its"
    return follow(Phrase(row.noun, kind=row.kind, names=(name,), is_row=True, determiner=determiner), path)


def column_name(row: Phrase, path: Path) -> Phrase:
    """The end of a path, by as short a name as is clear: "customer's country"."""
    ends = [row]
    for step in path:
        if not is_possessive(step, ends[-1]):
            return replace(from_row(row, path), many=False)
        ends.append(end_of(step, ends[-1]))
    nouns = [end.noun for end in ends[1:] or ends]
    # "Agent's agent name" says it twice.
    noun = "'s ".join([nouns[0], *(own.removeprefix(f"{owner} ") for owner, own in pairwise(nouns))])
    return Phrase(noun, kind=ends[-1].kind, unit=ends[-1].unit)


def linked_to(step: Step, row: Phrase, other: str, negated: bool = False, is_open: bool = False) -> Clause:
    """That the step leads to this thing, value or date: "whose mentor is Ona", "placed in 1998"."""
    label = label_of(step, row)
    if label.verb and not step.backward:
        return that(label.verb, other, negated, is_open)
    if label.reverse:
        return that(label.reverse, other, negated, is_open)
    if label.verb:
        return object_of(other, conjugated(label.verb, many=False, negated=negated))
    if not is_possessive(step, row):
        return that("is", f"the {singular(label.noun)} of {other}", negated, is_open)
    end = end_of(step, row)
    if step.many and step.kind == "thing":
        return whose(end.head(many=True), conjugated("includes", many=True, negated=negated), other, is_open)
    return whose(end.noun, conjugated("is", many=False, negated=negated), other, is_open)


def having(step: Step, row: Phrase, amount: str, end: Phrase) -> Clause:
    """That the step leads to so many of these: "with no orders", "that owns more than five ships".

    An empty amount is "a".
    """
    many = bool(amount) and not amount.endswith(" one") and (step.many or amount not in ("no", "only"))
    words = f"{amount} {end.bare(many)}" if amount else indefinite(end.bare())
    label = label_of(step, row)
    if is_possessive(step, row) or (step.backward and label.noun == row.noun):
        return that("has", words, is_open=end.is_open)
    if step.backward and label.verb and not label.reverse:
        return object_of(words, conjugated(label.verb, many))
    return linked_to(step, row, words, is_open=end.is_open)
