"""What values and figures are called."""

import calendar
from dataclasses import replace

from askmesh.english.nouns import plural, singular
from askmesh.query import nodes
from askmesh.query.english.describe import clause_for, phrase_for, value_of
from askmesh.query.english.paths import column_name, follow, from_row
from askmesh.query.english.phrases import Phrase
from askmesh.query.nodes import Aggregate, Column, Condition, Figure, Query, TimeUnit, Value
from askmesh.query.scopes import is_grouped

COUNTS = (Aggregate.COUNT, Aggregate.DISTINCT_COUNT)
_AGGREGATES = {
    Aggregate.SUM: "total",
    Aggregate.MEAN: "average",
    Aggregate.MEDIAN: "median",
    Aggregate.STANDARD_DEVIATION: "standard deviation",
}
_OPERATIONS = {operation: operation.replace("_", " ") for operation in nodes.Operation}
_PARTS = {TimeUnit.DAY: "day of the month", TimeUnit.WEEK: "week of the year"}
_PERIODS = {
    TimeUnit.QUARTER: "year and quarter",
    TimeUnit.MONTH: "year and month",
    TimeUnit.HOUR: "day and hour",
}
_SIZES = ("area", "size", "population", "capacity", "volume", "amount", "quantity")
_LENGTHS = ("length", "duration", "distance", "runtime")


def is_plural(value: Phrase) -> bool:
    """Whether one value has a plural name, as "units in stock" has."""
    return singular(value.noun) != value.noun and not value.noun.startswith(("number ", "total ", "average "))


def superlative(value: Phrase, highest: bool) -> str:
    last = value.noun.rpartition(" ")[2]
    if value.kind in ("date", "time"):
        ends = "earliest", "latest"
    elif value.kind != "number":
        ends = "first", "last"
    elif last in _SIZES or value.noun == "number":
        ends = "smallest", "largest"
    else:
        ends = ("shortest", "longest") if last in _LENGTHS else ("lowest", "highest")
    return ends[highest]


def as_set(query: Query | nodes.Things) -> Phrase:
    """Where repeats make no difference: "the towns of the firms", not "the town of each firm"."""
    if isinstance(query, nodes.Select) and len(query.columns) == 1 and isinstance(query.columns[0], Column):
        values = phrase_for(replace(query, distinct=True))
        return replace(values, noun=values.noun.removeprefix("different ")) if values.many else values
    return phrase_for(query)


def as_one(query: Query) -> Phrase:
    """Where a query must give one value: "the stars of the hotel whose name is “Ember”"."""
    if isinstance(query, nodes.Select) and not is_grouped(query) and len(query.columns) == 1:
        rows = phrase_for(replace(query, columns=(Column(),), distinct=False))
        if isinstance(column := query.columns[0], Column) and not (rows.amount or rows.names):
            return replace(follow(replace(rows, many=False), column.path), many=False)
    return as_set(query)


def filtered(rows: Phrase, where: Condition | None) -> Phrase:
    return rows.narrowed([clause_for(where, rows.emptied())]) if where else rows


def named(value: Value | Query, row: Phrase) -> str:
    """The value as a heading: "area in km2"."""
    phrase = value_of(value, row)
    if phrase.names:
        return phrase.definite()
    return phrase.bare() + (f" in {phrase.unit}" if phrase.unit else "")


def figure_of(figure: Figure, rows: Phrase) -> Phrase:
    """A figure with the rows that it is computed from: "total freight of the orders placed in 1998"."""
    rows = filtered(rows, figure.where)
    if figure.of != Column():
        name = _measure(figure, rows.emptied())
        return replace(name, tail=f"{name.tail} of {rows.definite()}".lstrip(), is_nested=rows.is_open)
    if figure.aggregate in COUNTS:
        different = "different " * (figure.aggregate is Aggregate.DISTINCT_COUNT)
        counted = f"of {different}{rows.bare(many=True)}"
        return Phrase("number", kind="number", tail=counted, is_nested=rows.is_open)
    name = _measure(figure, rows.emptied())
    return replace(name, tail=rows.after_noun(many=False), is_nested=rows.is_open)


def _measure(figure: Figure, row: Phrase) -> Phrase:
    """A figure of a value, without its rows: "total freight"."""
    value = value_of(figure.of, row)
    if figure.aggregate in COUNTS:
        value = value_of(without_key(figure.of), row)
        different = "different " * (figure.aggregate is Aggregate.DISTINCT_COUNT)
        return Phrase("number", kind="number", tail=f"of {different}{value.bare(many=True)}")
    word = _AGGREGATES.get(figure.aggregate) or superlative(value, figure.aggregate is Aggregate.GREATEST)
    if isinstance(figure.of, nodes.Arithmetic) or value.names or " " in word:
        return Phrase(word, kind=value.kind, tail=f"of {_operand(figure.of, row)}")
    word = "combined" if value.noun.partition(" ")[0] == word == "total" else word
    return replace(value, noun=f"{word} {value.noun}", many=False)


def without_key(value: Value) -> Value:
    """Where a key is only counted or looked for, it goes by what it refers to: "different guests"."""
    if isinstance(value, Column) and value.path and value.path[-1].as_value and not value.path[-1].backward:
        return Column((*value.path[:-1], replace(value.path[-1], as_value=False)))
    return value


def _operand(value: Value | Query, row: Phrase) -> str:
    words = named(value, row)
    return f"({words})" if isinstance(value, nodes.Arithmetic) or value_of(value, row).is_open else words


def _literal(words: str, kind: str) -> Phrase:
    return Phrase("value", kind=kind, names=(words,))


@value_of.register
def _column(value: Column, row: Phrase) -> Phrase:
    return column_name(row, value.path)


@value_of.register
def _output(value: nodes.Output, row: Phrase) -> Phrase:
    return row.columns[value.place]


@value_of.register
def _query(value: Query, row: Phrase) -> Phrase:
    rows = phrase_for(value)
    return replace(rows.emptied(), names=(rows.definite(),), is_nested=rows.is_open or rows.many)


@value_of.register
def _text(value: nodes.Text, row: Phrase) -> Phrase:
    return _literal(f"“{value.text}”", "text")


@value_of.register
def _number(value: nodes.Number, row: Phrase) -> Phrase:
    # Four digits are often a year.
    return _literal(format(value.number, ",.15g" if abs(value.number) >= 10_000 else ".15g"), "number")


@value_of.register
def _boolean(value: nodes.Boolean, row: Phrase) -> Phrase:
    return _literal("true" if value.truth else "false", "boolean")


@value_of.register
def _moment(value: nodes.Moment, row: Phrase) -> Phrase:
    day, _, time = value.text.partition(" ")
    if ":" in day:
        return _literal(day, "time")
    year, *parts = day.split("-")
    month = [calendar.month_name[int(part)] for part in parts[:1]]
    return _literal(
        " ".join([*(part.lstrip("0") for part in parts[1:]), *month, year]) + (f" at {time}" if time else ""),
        "date",
    )


@value_of.register
def _arithmetic(value: nodes.Arithmetic, row: Phrase) -> Phrase:
    left, right = _operand(value.left, row), _operand(value.right, row)
    return Phrase(f"{left} {_OPERATIONS[value.operation]} {right}", kind="number")


@value_of.register
def _elapsed(value: nodes.Elapsed, row: Phrase) -> Phrase:
    span = f"from {_operand(value.start, row)} to {_operand(value.end, row)}"
    return Phrase("number", kind="number", tail=f"of {plural(value.unit)} {span}")


@value_of.register
def _date_part(value: nodes.DatePart, row: Phrase) -> Phrase:
    return Phrase(_PARTS.get(value.unit, value.unit), kind="date", tail=f"of the {named(value.of, row)}")


@value_of.register
def _period(value: nodes.Period, row: Phrase) -> Phrase:
    return Phrase(_PERIODS.get(value.unit, value.unit), kind="date", tail=f"of the {named(value.of, row)}")


@value_of.register
def _convert(value: nodes.Convert, row: Phrase) -> Phrase:
    name = value_of(value.of, row)
    noun = _operand(value.of, row) if name.names or isinstance(value.of, nodes.Arithmetic) else name.bare()
    return Phrase(noun, kind="number", tail=f"in {plural(value.into)} (from {plural(value.unit)})")


@value_of.register
def _defined(value: nodes.Defined, row: Phrase) -> Phrase:
    noun = value.definition.name or value.definition.id
    if not value.path:
        return Phrase(noun, kind="number")
    return Phrase(noun, kind="number", tail=f"of {from_row(row, value.path).definite()}")


@value_of.register
def _figure(value: Figure, row: Phrase) -> Phrase:
    rows = replace(row.emptied(), many=True)
    if isinstance(value.of, Column) and value.of.path and not value.where:
        # A figure across a join is about the neighbours: "total freight of their orders".
        *near, last = value.of.path
        if value.aggregate in COUNTS and last.kind == "thing" and last.many:
            return figure_of(Figure(Aggregate.COUNT), from_row(row, value.of.path))
        if any(step.many for step in near):
            return figure_of(replace(value, of=Column((last,))), from_row(row, tuple(near)))
    return figure_of(value, rows) if value.where or value.of == Column() else _measure(value, rows)


@value_of.register
def _share(value: nodes.Share, row: Phrase) -> Phrase:
    rows = replace(row.emptied(), many=True)
    is_of_rows = value.of == Figure(Aggregate.COUNT)
    whole = f"the {named(value.of, row)}"
    if not value.where:
        return Phrase("percentage", kind="number", tail=f"of {rows.definite() if is_of_rows else whole}")
    part = filtered(rows, value.where)
    tail = f"of {part.bare(many=True)}" if is_of_rows else f"of {whole} that comes from {part.definite()}"
    return Phrase("percentage", kind="number", tail=tail, is_nested=True)


@value_of.register
def _over(value: nodes.Over, row: Phrase) -> Phrase:
    neighbours = filtered(replace(from_row(row, value.path), many=True), value.where)
    if isinstance(value.figure, Figure):
        return figure_of(value.figure, neighbours)
    name = value_of(value.figure, neighbours.emptied())
    return replace(name, among=neighbours.definite())
