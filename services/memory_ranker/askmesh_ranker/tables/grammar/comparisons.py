"""The condition that tests a value against a literal of the question."""

from askmesh.english.units import convert
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword
from askmesh_ranker.tables.grammar.values import CLOCKS, DATES, DAYS, NUMBERS, TEXTS, Typed
from askmesh_ranker.tables.literals import Literal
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
_HOURS_A_DAY = 24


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
    if operator in _MATCHINGS:
        found = n.Matches(_MATCHINGS[operator], node, literal.text)
        return n.Not(found) if operator is Keyword.LACKS else found
    stored = literal.stored.get(value.field.id) if value.field else None
    if stored and value.kind is Kind.TABLE:
        among = n.In(node, (n.Things(tuple(map(n.Term, stored.options))),))
        return among if operator is Keyword.IS else n.Not(among)
    if stored and operator in EQUALITIES and value.kind in TEXTS:
        texts = tuple(map(n.Text, stored.options))
        if len(texts) == 1:
            return n.Compare(COMPARATORS[operator], node, texts[0])
        return n.In(node, texts) if operator is Keyword.IS else n.Not(n.In(node, texts))
    if value.kind in TEXTS:
        if literal.number and (operator not in EQUALITIES or len(set(literal.number)) > 1):
            return _within(node, operator, *map(n.Number, literal.number))
        text = f"{literal.number[0]:.15g}" if literal.number else literal.text
        return n.Compare(COMPARATORS[operator], node, n.Text(text))
    if value.kind is Kind.NUMBER or (value.kind is Kind.YEAR and not literal.years):
        return _within(node, operator, *map(n.Number, _numbers(value, literal)))
    if literal.dates and not (literal.is_clock and value.kind not in CLOCKS):
        return _within(node, operator, *map(n.Moment, literal.dates))
    if literal.parts:
        return _by_parts(node, operator, list(literal.parts.items()))
    raise DeadEndError(f"{literal.text!r} cannot be compared with that")


def _within(node: n.Value, operator: Keyword, low: n.Value, high: n.Value) -> n.Condition:
    if operator in EQUALITIES and low != high:
        inside = n.Between(node, low, high)
        return inside if operator is Keyword.IS else n.Not(inside)
    end = high if operator in (Keyword.ABOVE, Keyword.ATMOST) else low
    return n.Compare(COMPARATORS[operator], node, end)


def _numbers(value: Typed, literal: Literal) -> tuple[float, float]:
    if literal.number:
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


def _likely_unit(value: Typed, literal: Literal) -> str:
    """A few hours mean minutes, in a column that names no unit and goes far beyond a day's hours."""
    statistics = value.field.statistics if value.field else None
    if literal.unit != "hour" or not literal.number or not statistics:
        return ""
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
        own = _within(part, operator, *ends)
        if low > high:  # As from November to February.
            own = n.Or((_within(part, Keyword.ATLEAST, *ends), _within(part, Keyword.ATMOST, *ends)))
        return n.And((own, _by_parts(node, operator, rest))) if rest else own
    if not rest:
        return _within(part, operator, *ends)
    beyond = Keyword.ABOVE if operator in (Keyword.ABOVE, Keyword.ATLEAST) else Keyword.BELOW
    on_edge = n.And((_within(part, Keyword.IS, *ends), _by_parts(node, operator, rest)))
    return n.Or((_within(part, beyond, *ends), on_edge))
