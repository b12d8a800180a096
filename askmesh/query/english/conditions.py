"""Conditions as clauses."""

import calendar
from dataclasses import replace

from askmesh.english.numbers import number_word
from askmesh.query import nodes
from askmesh.query.english.describe import clause_for, value_of
from askmesh.query.english.labels import conjugated
from askmesh.query.english.neighbours import are_possessive, own_paths, rebased, tests_one_value
from askmesh.query.english.paths import end_of, from_row, having, label_of, linked_to
from askmesh.query.english.phrases import OTHER_THAN, Clause, Phrase, joined, listed, that, whose
from askmesh.query.english.values import COUNTS, as_one, as_set, filtered, is_plural, named, without_key
from askmesh.query.nodes import Column, Comparator, Has, Path, Query, TimeUnit, Value

# Before a number, a date, another value, and a count.
_COMPARATORS = {
    Comparator.EQUAL: ("", "", "the same as", "exactly"),
    Comparator.UNEQUAL: ("other than", "other than", "different from", "other than"),
    Comparator.BELOW: ("under", "before", "less than", "fewer than"),
    Comparator.AT_MOST: ("at most", "no later than", "at most", "at most"),
    Comparator.ABOVE: ("over", "after", "more than", "more than"),
    Comparator.AT_LEAST: ("at least", "no earlier than", "at least", "at least"),
}
_OPPOSITES = {
    Comparator.EQUAL: Comparator.UNEQUAL,
    Comparator.BELOW: Comparator.AT_LEAST,
    Comparator.ABOVE: Comparator.AT_MOST,
}
_OPPOSITES |= {opposite: comparator for comparator, opposite in _OPPOSITES.items()}
_MATCHINGS = {
    nodes.Matching.CONTAINS: "contains",
    nodes.Matching.STARTS: "starts with",
    nodes.Matching.ENDS: "ends with",
}
_LITERALS = nodes.Text | nodes.Number | nodes.Boolean | nodes.Moment


def counting(value: Value | Query, row: Phrase, amount: str) -> Clause | None:
    """If the value is a count, that it is so many: "with more than five orders", "with the most orders"."""
    path: Path = ()
    where = None
    if isinstance(value, nodes.Over):
        path, where, value = value.path, value.where, value.figure
    if not isinstance(value, nodes.Figure) or value.aggregate not in COUNTS or value.where:
        return None
    if not isinstance(value.of, Column) or (where and value.of.path):
        return None
    path += value.of.path
    if len(path) == 1 and path[0].many and path[0].kind == "thing":
        return having(path[0], row, amount, filtered(end_of(path[0], row), where))
    counted = filtered(replace(from_row(row, path) if path else row.emptied(), many=True), where)
    is_distinct = value.aggregate is nodes.Aggregate.DISTINCT_COUNT and counted.kind != "thing"
    if is_distinct and amount.startswith("the "):
        return None  # "The most different colours" would mean something else.
    words = f"{amount} {'different ' * is_distinct}{counted.bare(many=not amount.endswith(' one'))}"
    return that("has", words, is_open=counted.is_open)


def _tested(
    value: Value | Query, row: Phrase, verb: str, rest: str, negated: bool, is_open: bool = False
) -> Clause:
    if value == Column() or (value == nodes.Output(0) and len(row.columns) == 1):
        return that(verb, rest, negated, is_open)
    name = value_of(value, row)
    said = conjugated(verb, many=False, negated=negated)
    if name.names:
        sentence = f"{name.definite()} {said} {rest}"
        return Clause(f"if {sentence}", f"if {sentence}", (sentence,), is_open)
    if verb == "is" and isinstance(value, Column) and len(value.path) == 1:
        step = value.path[0]
        if step.kind == "thing" or (label_of(step, row).verb and step.kind != "boolean"):
            return linked_to(step, row, rest, negated, is_open)
    if isinstance(value, nodes.DatePart | nodes.Period):
        return whose(f"{named(value.of, row)}'s {name.noun}", said, rest, is_open)
    said = conjugated(verb, many=is_plural(name), negated=negated)
    return whose(f"({name.bare()})" if name.is_open else name.bare(), said, rest, is_open)


def _other(
    value: Value | nodes.Things | Query, row: Phrase, tested: Value | Query, is_one: bool = False
) -> Phrase:
    """The far side of a test, in words that stand as they are. Only an equality takes several."""
    if isinstance(value, nodes.Things | Query):
        rows = as_one(value) if is_one and isinstance(value, Query) else as_set(value)
        return Phrase(kind=rows.kind, names=(rows.any(),), is_nested=rows.is_open)
    name = value_of(value, row)
    if not name.names:
        words = f"{'their' if row.many else 'its'} {named(value, row)}"
        return Phrase(kind=name.kind, names=(words,), is_nested=name.is_open)
    if isinstance(value, nodes.Number) and (unit := value_of(tested, row).unit):
        return replace(name, names=(f"{name.definite()} {unit}",))
    if isinstance(value, nodes.Number) and isinstance(tested, nodes.DatePart):
        return replace(name, names=(_calendar_name(tested.unit, value.number) or name.definite(),))
    return name


def _calendar_name(unit: TimeUnit, number: float) -> str:
    names = {TimeUnit.MONTH: calendar.month_name[1:], TimeUnit.WEEKDAY: calendar.day_name[:]}.get(unit, [])
    return dict(enumerate(names, 1)).get(int(number), "") if number % 1 == 0 else ""


def _equal_to(value: Value | nodes.Things | Query, other: Phrase) -> str:
    if isinstance(value, nodes.Moment):
        preposition = "at" if other.kind == "time" else "on" if value.text.count("-") == 2 else "in"
        return f"{preposition} {other.definite()}"
    # What equals a number is often a key, such as order 10248.
    return other.definite().replace(",", "") if isinstance(value, nodes.Number) else other.definite()


@clause_for.register
def _compare(condition: nodes.Compare, row: Phrase, negated: bool = False) -> Clause:
    comparator, left, right = condition.comparator, condition.left, condition.right
    for_number, for_date, for_value, _ = _COMPARATORS[comparator]
    if isinstance(right, nodes.Number) and right.number % 1 == 0:
        # A count is never missing, so what is not over a number is at most that.
        for_count = _COMPARATORS[_OPPOSITES[comparator] if negated else comparator][-1]
        amount = f"{for_count} {number_word(int(right.number))}"
        if clause := counting(left, row, "no" if amount == "exactly zero" else amount):
            return clause
    is_identity = comparator in (Comparator.EQUAL, Comparator.UNEQUAL)
    if isinstance(right, nodes.Boolean) and is_identity and isinstance(left, Column) and left.path:
        is_false = negated ^ (not right.truth) ^ (comparator is Comparator.UNEQUAL)
        *near, last = left.path
        if not near and (verb := label_of(last, row).verb):
            return that(verb, "", is_false)
    other = _other(right, row, left, is_one=comparator is not Comparator.EQUAL)
    if is_identity and (isinstance(right, _LITERALS) or other.kind == "thing"):
        words, negated = _equal_to(right, other), negated ^ (comparator is Comparator.UNEQUAL)
    elif not is_identity and {other.kind, value_of(left, row).kind} & {"date", "time", "text"}:
        words = f"{for_date} {other.definite()}"
    else:
        words = f"{for_number if isinstance(right, _LITERALS) else for_value} {other.definite()}"
    return _tested(left, row, "is", words, negated, other.is_open)


@clause_for.register
def _between(condition: nodes.Between, row: Phrase, negated: bool = False) -> Clause:
    low, high = (_other(end, row, condition.value, is_one=True) for end in (condition.low, condition.high))
    words = f"between {low.definite()} and {high.definite()}"
    return _tested(condition.value, row, "is", words, negated, high.is_open)


@clause_for.register
def _in(condition: nodes.In, row: Phrase, negated: bool = False) -> Clause:
    options = [_other(option, row, condition.value) for option in condition.options]
    words = listed(map(_equal_to, condition.options, options), "or") if options else "one of no options"
    is_open = any(option.is_open for option in options)
    if negated and condition.value == Column():
        return Clause(OTHER_THAN + words, OTHER_THAN + words, ("", f" is not {words}"), is_open)
    return _tested(condition.value, row, "is", words, negated, is_open)


@clause_for.register
def _matches(condition: nodes.Matches, row: Phrase, negated: bool = False) -> Clause:
    return _tested(condition.value, row, _MATCHINGS[condition.matching], f"“{condition.text}”", negated)


@clause_for.register
def _missing(condition: nodes.Missing, row: Phrase, negated: bool = False) -> Clause:
    if isinstance(value := without_key(condition.value), Column) and value.path:
        return clause_for(Has(value.path), row, not negated)
    return _tested(condition.value, row, "is", "known" if negated else "missing", negated=False)


@clause_for.register
def _defined(condition: nodes.Defined, row: Phrase, negated: bool = False) -> Clause:
    if condition.path:
        inner = replace(condition, path=())
        return clause_for(Has(condition.path, nodes.Not(inner) if negated else inner), row)
    return that("counts as", f"“{condition.definition.name or condition.definition.id}”", negated)


@clause_for.register
def _has(condition: Has, row: Phrase, negated: bool = False) -> Clause:
    path, where = condition.path, condition.where
    if not path:
        return clause_for(where, row, negated) if where else that("exists", "", negated)
    first, rest = path[0], path[1:]
    if where and tests_one_value(where):
        # "Whose customer's country is Spain" is plainer than "with a customer whose country is Spain".
        whole = (*path, *own_paths(where)[0])
        if len(whole) == 1 or (not any(step.many for step in whole) and are_possessive(whole, row)):
            return clause_for(rebased(where, path, 0), row, negated)
    end = replace(end_of(first, row), many=False)
    return having(first, row, "no" * negated, filtered(end, Has(rest, where) if rest else where))


@clause_for.register
def _only(condition: nodes.Only, row: Phrase, negated: bool = False) -> Clause:
    amount = "not only" if negated else "only"
    if len(condition.path) == 1:
        step = condition.path[0]
        return having(step, row, amount, filtered(end_of(step, row), condition.where))
    reached = filtered(replace(from_row(row, condition.path), many=True), condition.where)
    return that("has", f"{amount} {reached.bare(many=True)}", is_open=True)


@clause_for.register
def _not(condition: nodes.Not, row: Phrase, negated: bool = False) -> Clause:
    return clause_for(condition.condition, row, not negated)


@clause_for.register
def _and_or(condition: nodes.And | nodes.Or, row: Phrase, negated: bool = False) -> Clause:
    is_all = isinstance(condition, nodes.And) != negated
    if not condition.conditions:
        return that("exists", "", not is_all)
    equalities = [
        part
        for part in condition.conditions
        if isinstance(part, nodes.Compare)
        and part.comparator is Comparator.EQUAL
        and isinstance(part.right, nodes.Text)
    ]
    if isinstance(condition, nodes.Or) and len(equalities) == len(condition.conditions):
        (tested, *others) = {part.left for part in equalities}
        if isinstance(tested, Value) and not others:
            return clause_for(nodes.In(tested, tuple(part.right for part in equalities)), row, negated)
    clauses = [clause_for(part, row, negated) for part in condition.conditions]
    return joined(clauses, "and" if is_all else "or")
