"""The type of a value, and which types go together."""

import math
from typing import NamedTuple

from askmesh.catalog.schema import Relation, ValueKind
from askmesh.errors import BadInputError
from askmesh.query.moments import Precision, read_moment
from askmesh.query.nodes import Step, TimeUnit


class Type(NamedTuple):
    kind: ValueKind
    base: str = ""  # Of a thing. It is empty if the thing has not been looked up.
    precision: Precision = Precision.EXACT  # Of a date or time.

    @property
    def is_years(self) -> bool:
        return self.kind is ValueKind.DATE and self.precision is Precision.YEAR

    @property
    def is_numeric(self) -> bool:
        return self.kind is ValueKind.NUMBER or self.is_years

    @property
    def has_clock(self) -> bool:
        return self.kind in (ValueKind.DATE, ValueKind.TIME) and self.precision > Precision.DAY

    def __str__(self) -> str:
        if self.kind is ValueKind.DATE and self.precision <= Precision.DAY:
            return "a date" if self.precision is Precision.DAY else f"a {self.precision.name.lower()}"
        return f"a row of {self.base}" if self.base else _WORDS.get(self.kind, f"a {self.kind}")


_WORDS = {ValueKind.TEXT: "text", ValueKind.TIME: "a time of day", ValueKind.BOOLEAN: "a yes or no"}
TEXT, NUMBER, BOOLEAN = Type(ValueKind.TEXT), Type(ValueKind.NUMBER), Type(ValueKind.BOOLEAN)


def is_integer(sql_type: str) -> bool:
    return sql_type.upper().endswith(("INT", "INTEGER"))


def stored_type(relation: Relation) -> Type:
    """The type of a relation's value, or of the key that a reference holds."""
    if relation.value is None:
        raise BadInputError(f"The relation {relation.id!r} holds no value of its own. Follow it instead.")
    if relation.kind is ValueKind.THING:
        return TEXT
    if relation.kind is not ValueKind.DATE:
        return Type(relation.kind)
    stored = relation.value.type.upper()
    precision = (
        Precision.YEAR if is_integer(stored) else Precision.DAY if stored == "DATE" else Precision.EXACT
    )
    return Type(ValueKind.DATE, precision=precision)


def is_followed(step: Step, relation: Relation) -> bool:
    """Whether the step goes between two rows, and not between a row and a value."""
    return relation.kind is ValueKind.THING and not step.as_value


def moment_type(text: str) -> Type:
    written = read_moment(text)
    return Type(ValueKind.DATE if written.has_date else ValueKind.TIME, precision=written.precision)


def precision_of(unit: TimeUnit) -> Precision:
    return Precision.DAY if unit is TimeUnit.WEEKDAY else Precision[unit.name]


def number_in(text: str) -> float | None:
    try:
        number = float(text)
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def are_comparable(left: Type, right: Type) -> bool:
    kinds = {left.kind, right.kind}
    if kinds == {ValueKind.THING}:
        return left.base == right.base or not (left.base and right.base)
    if kinds == {ValueKind.DATE, ValueKind.TIME}:
        return left.has_clock and right.has_clock
    if ValueKind.TEXT in kinds:
        return kinds <= {ValueKind.TEXT, ValueKind.THING, ValueKind.NUMBER}
    return len(kinds) == 1 or (left.is_numeric and right.is_numeric)
