"""The condition that tests a value against a literal of the question."""

from dataclasses import replace

from askmesh.english.units import convert
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword
from askmesh_ranker.tables.grammar.values import CLOCKS, DATES, DAYS, NUMBERS, TEXTS, Typed
from askmesh_ranker.tables.literals import Literal, Meanings
from askmesh_ranker.tables.schema import Kind

EQUALITIES = (Keyword.IS, Keyword.ISNT)
COMPARATORS = {
    Keyword.IS: n.Comparator.EQUAL,
    Keyword.ISNT: n.Comparator.UNEQUAL,
    Keyword.ABOVE: n.Comparator.ABOVE,
    Keyword.BELOW: n.Comparator.BELOW,
    Keyword.ATLEAST: n.Comparator.AT_LEAST,
    Keyword.ATMOST: n.Comparator.AT_MOST,
}
_MATCHINGS = {
    Keyword.CONTAINS: n.Matching.CONTAINS,
    Keyword.LACKS: n.Matching.CONTAINS,
    Keyword.STARTS: n.Matching.STARTS,
    Keyword.ENDS: n.Matching.ENDS,
}
_OPPOSITES = {Keyword.ISNT: Keyword.IS, Keyword.LACKS: Keyword.CONTAINS}
_HOURS_A_DAY = 24
# The linker lists only some dozens of the values that hold a word, so a longer list may not be whole.
_MOST_LISTED = 30


def all_of(conditions: list[n.Condition]) -> n.Condition | None:
    return n.And(tuple(conditions)) if len(conditions) > 1 else next(iter(conditions), None)


def any_of(conditions: list[n.Condition]) -> n.Condition:
    return n.Or(tuple(conditions)) if len(conditions) > 1 else conditions[0]


def kinds_for(literal: Literal) -> frozenset[Kind]:
    """What it can be tested on, besides the fields that hold it."""
    kinds = set(TEXTS)
    if literal.number or literal.years:
        kinds |= NUMBERS
    if literal.is_clock:
        kinds |= CLOCKS | {Kind.NUMBER}
    elif literal.dates:
        kinds |= DATES if literal.years else DAYS
    if literal.parts:
        kinds |= (CLOCKS if n.TimeUnit.HOUR in literal.parts else DAYS) | {Kind.NUMBER}
    return frozenset(kinds)


def operators_for(value: Typed, literal: Literal) -> tuple[Keyword, ...]:
    if value.kind in (Kind.TABLE, Kind.BOOLEAN):
        return EQUALITIES
    if value.kind not in TEXTS:
        return tuple(COMPARATORS)
    return (*(COMPARATORS if literal.number or literal.dates else EQUALITIES), *_MATCHINGS)


def is_unknown(value: Typed, operator: Keyword, literal: Literal) -> bool:
    """Whether it asks for a text that the column does not hold."""
    is_held = value.field is not None and value.field.id in literal.stored
    return value.kind in TEXTS and operator in EQUALITIES and not is_held and not literal.number


def comparison(value: Typed, operator: Keyword, literal: Literal) -> n.Condition:
    node = value.node
    if operator in _OPPOSITES and isinstance(node, n.Column) and _is_list(value):
        # A list is not X if none of its items is. That one of them is something else is not enough.
        item = comparison(replace(value, node=n.Column()), _OPPOSITES[operator], literal)
        lacking = n.Not(n.Has(node.path[-1:], item))
        return n.Has(node.path[:-1], lacking) if node.path[:-1] else lacking
    if operator in _MATCHINGS:
        found = n.Matches(_MATCHINGS[operator], node, literal.text)
        return n.Not(found) if operator is Keyword.LACKS else found
    stored = literal.stored.get(value.field.id) if value.field else None
    if stored and value.kind is Kind.TABLE:
        among = n.In(node, (n.Things(tuple(map(n.Term, stored.options))),))
        return among if operator is Keyword.IS else n.Not(among)
    if stored and operator in EQUALITIES and value.kind in TEXTS:
        if len(stored.options) == 1:
            return n.Compare(COMPARATORS[operator], node, n.Text(stored.options[0]))
        one_of = _one_of(node, stored, literal)
        return one_of if operator is Keyword.IS else n.Not(one_of)
    if value.kind in TEXTS:
        if literal.number and (operator not in EQUALITIES or len(set(literal.number)) > 1):
            if _holds_only_words(value):
                raise DeadEndError("words are neither above nor below a number")
            return _within(node, operator, *map(n.Number, literal.number))
        text = f"{literal.number[0]:.15g}" if literal.number else literal.text
        return n.Compare(COMPARATORS[operator], node, n.Text(text))
    if value.kind is Kind.NUMBER or (value.kind is Kind.YEAR and not literal.years):
        low, high = _numbers(value, literal)
        within = _around if low > high and not literal.number else _within
        return within(node, operator, n.Number(low), n.Number(high))
    if literal.dates and not (literal.is_clock and value.kind not in CLOCKS):
        return _within(node, operator, *map(n.Moment, literal.dates))
    if literal.parts:
        return _by_parts(node, operator, list(literal.parts.items()))
    raise DeadEndError(f"{literal.text!r} cannot be compared with that")


def _is_list(value: Typed) -> bool:
    return bool(value.field and value.field.relation and value.field.relation.is_many)


def _holds_only_words(value: Typed) -> bool:
    statistics = value.field.statistics if value.field else None
    if not statistics or len(statistics.values) < statistics.distinct:
        return False
    return not any(map(str.isdigit, "".join(statistics.values)))


def _one_of(node: n.Value, stored: Meanings, literal: Literal) -> n.Condition:
    if stored.shared and sum(len(each.options) for each in literal.stored.values()) > _MOST_LISTED:
        found = [n.Matches(n.Matching.CONTAINS, node, word) for word in stored.shared]
        return n.And(tuple(found)) if found[1:] else found[0]
    return n.In(node, tuple(map(n.Text, stored.options)))


def _within(node: n.Value, operator: Keyword, low: n.Value, high: n.Value) -> n.Condition:
    if operator in EQUALITIES and low != high:
        inside = n.Between(node, low, high)
        return inside if operator is Keyword.IS else n.Not(inside)
    end = high if operator in (Keyword.ABOVE, Keyword.ATMOST) else low
    return n.Compare(COMPARATORS[operator], node, end)


def _around(node: n.Value, operator: Keyword, low: n.Value, high: n.Value) -> n.Condition:
    """For a range that wraps, as from November to February."""
    if operator is Keyword.IS:
        return n.Or((_within(node, Keyword.ATLEAST, low, high), _within(node, Keyword.ATMOST, low, high)))
    if operator is Keyword.ISNT:
        return n.And((_within(node, Keyword.BELOW, low, high), _within(node, Keyword.ABOVE, low, high)))
    raise DeadEndError("nothing is before or after a range that wraps")


def _numbers(value: Typed, literal: Literal) -> tuple[float, float]:
    if literal.number:
        if value.field and value.field.labels[0] in map(str, literal.years or ()):
            raise DeadEndError("the year is the column's heading, and not one of its values")
        if literal.unit == "percent" and not value.unit and _holds_fractions(value):
            low, high = (float(f"{each / 100:.13g}") for each in literal.number)
            return low, high
        unit = value.unit or _likely_unit(value, literal)
        if not (unit and literal.unit) or unit == literal.unit:
            return literal.number
        try:
            return convert(literal.number[0], literal.unit, unit), convert(
                literal.number[1], literal.unit, unit
            )
        except BadInputError as error:
            raise DeadEndError(str(error)) from error
    # A column of plain numbers may hold years, or one part of a date, if its heading says so.
    label = value.field.labels[0] if value.field else ""
    if literal.years:
        return literal.years
    if len(literal.parts) == 1 and (part := next(iter(literal.parts))) in label and part != "weekday":
        return literal.parts[part]
    if literal.is_clock and literal.dates and "hour" in label and literal.dates[0].endswith(":00"):
        return int(literal.dates[0][:2]), int(literal.dates[1][:2])
    raise DeadEndError(f"{literal.text!r} is no number")


def _holds_fractions(value: Typed) -> bool:
    """Whether it has 15% as 0.15. A cell that is written with the sign is stored as 15."""
    statistics = value.measured.statistics if value.measured else None
    if not statistics or statistics.least is None or statistics.greatest is None:
        return False
    return -1 <= statistics.least <= statistics.greatest <= 1 and "%" not in "".join(statistics.values)


def _likely_unit(value: Typed, literal: Literal) -> str:
    """A few hours mean minutes, in a column that ends in "min" or goes far beyond a day's hours."""
    statistics = value.field.statistics if value.field else None
    if literal.unit != "hour" or not literal.number or not value.field or not statistics:
        return ""
    if value.field.labels[0].endswith(" min"):
        return "minute"
    return "minute" if literal.number[1] <= _HOURS_A_DAY < (statistics.greatest or 0) / 5 else ""


def _by_parts(
    node: n.Value, operator: Keyword, parts: list[tuple[n.TimeUnit, tuple[int, int]]]
) -> n.Condition:
    """The parts come with the longest first, as a month before its day."""
    (unit, (low, high)), rest = parts[0], parts[1:]
    part, ends = n.DatePart(unit, node), (n.Number(low), n.Number(high))
    if operator is Keyword.ISNT:
        return n.Not(_by_parts(node, Keyword.IS, parts))
    if operator is Keyword.IS:
        own = (_around if low > high else _within)(part, operator, *ends)
        return n.And((own, _by_parts(node, operator, rest))) if rest else own
    if not rest:
        return _within(part, operator, *ends)
    beyond = Keyword.ABOVE if operator in (Keyword.ABOVE, Keyword.ATLEAST) else Keyword.BELOW
    on_edge = n.And((_within(part, Keyword.IS, *ends), _by_parts(node, operator, rest)))
    return n.Or((_within(part, beyond, *ends), on_edge))
