"""The many ways in which SQL takes dates apart."""

from collections.abc import Callable

from sqlglot import exp

from askmesh.backends.from_sql.conditions import kind_of
from askmesh.backends.from_sql.dates import (
    Days,
    MonthsOfAge,
    Seconds,
    TimeOfDay,
    WeekdayFromSunday,
    day_of,
    literal,
)
from askmesh.catalog.schema import ValueKind
from askmesh.query.nodes import (
    Arithmetic,
    DatePart,
    Elapsed,
    Moment,
    Number,
    Operation,
    Period,
    Text,
    TimeUnit,
    Value,
)

_UNFINISHED = {"time": TimeOfDay, "dow": WeekdayFromSunday, "julianday": Days, "epoch": Seconds}
_OTHER_NAMES = {"isodow": "weekday", "dayname": "weekday", "unixepoch": "epoch", "julian": "julianday"}
_FUNCTIONS: dict[type, str] = {
    exp.Year: "year",
    exp.Quarter: "quarter",
    exp.Month: "month",
    exp.Day: "day",
    exp.DayOfMonth: "day",
    exp.Hour: "hour",
    exp.Minute: "minute",
    exp.Second: "second",
    exp.Dayname: "weekday",
    exp.DayOfWeekIso: "weekday",
    exp.DayOfWeek: "dow",
    exp.TimeToUnix: "epoch",
    exp.Time: "time",
}
_PART_FORMATS = {
    "%m": "month",
    "%d": "day",
    "%H": "hour",
    "%M": "minute",
    "%S": "second",
    "%A": "weekday",
    "%u": "weekday",
    "%w": "dow",
    "%s": "epoch",
    "%J": "julianday",
    "%H:%M:%S": "time",
}
_PERIOD_FORMATS = {"%Y": TimeUnit.YEAR, "%Y-%m": TimeUnit.MONTH, "%Y-%m-%d": TimeUnit.DAY}
# By the start and length of a substring of `2024-03-14 09:30:15`.
_SUBSTRINGS = {"1, 4": "%Y", "1, 7": "%Y-%m", "1, 10": "%Y-%m-%d", "6, 2": "%m", "9, 2": "%d", "12, 2": "%H"}


def read_date(sql: exp.Expr, read: Callable[[exp.Expr], Value]) -> Value | None:
    """None if it is no function of dates that a tree has."""

    def moment(argument: exp.Expr) -> Value:
        value = read(argument)
        return literal(value.text) if isinstance(value, Text) else value

    match sql:
        case exp.TimeToStr():
            return _formatted(sql.text("format"), moment(sql.this))
        case exp.Extract(expression=exp.Anonymous(expressions=[end, start]) as age) if (
            age.name.lower() == "age"
        ):
            years = Elapsed(TimeUnit.YEAR, moment(start), moment(end))
            return {"year": years, "month": MonthsOfAge(years)}.get(sql.name.lower())
        case exp.Trunc() if not sql.args.get("decimals"):
            match read(sql.this):
                case Arithmetic(Operation.DIVIDED_BY, Elapsed(TimeUnit.MONTH, first, last), Number(3)):
                    return Elapsed(TimeUnit.QUARTER, first, last)
        case exp.Extract():
            return _part(sql.name.lower(), moment(sql.expression))
        case exp.TimestampTrunc() | exp.DateTrunc() if (unit := sql.text("unit").lower()) in list(TimeUnit):
            return _period(TimeUnit(unit), moment(sql.this))
        case exp.Date() | exp.TsOrDsToDate() if len(list(sql.iter_expressions())) == 1:
            return moment(sql.this) if sql.this.is_string else day_of(moment(sql.this))
        case exp.DateDiff() if sql.text("unit").lower() in ("day", ""):
            return Elapsed(TimeUnit.DAY, day_of(moment(sql.expression)), day_of(moment(sql.this)))
        case exp.Substring():
            of, span = read(sql.this), f"{sql.text('start')}, {sql.text('length')}"
            if isinstance(of, TimeOfDay) and span in ("1, 5", "1, 8"):
                return of
            return _formatted(_SUBSTRINGS.get(span, ""), of) if kind_of(of) is ValueKind.DATE else None
        case exp.Anonymous(expressions=[part, of]) if sql.name.lower() == "date_part" and part.is_string:
            return _part(part.name.lower(), moment(of))
        case exp.Anonymous(expressions=[of]) if _is_part(sql.name.lower()):
            return _part(sql.name.lower(), moment(of))
        case _ if type(sql) in _FUNCTIONS and len(list(sql.iter_expressions())) == 1:
            return _part(_FUNCTIONS[type(sql)], moment(sql.this))
    return None


def _is_part(name: str) -> bool:
    return name in (*_OTHER_NAMES, *_UNFINISHED, *TimeUnit)


def _part(name: str, of: Value) -> Value | None:
    name = _OTHER_NAMES.get(name, name)
    if name in _UNFINISHED:
        return _UNFINISHED[name](of)
    if name == TimeUnit.YEAR:
        return _period(TimeUnit.YEAR, of)
    return DatePart(TimeUnit(name), of) if _is_part(name) else None


def _period(unit: TimeUnit, of: Value) -> Value:
    if isinstance(of, Moment) and unit in (TimeUnit.YEAR, TimeUnit.MONTH):
        return Moment(of.text[: len("2024" if unit is TimeUnit.YEAR else "2024-03")])
    return Period(unit, of)


def _formatted(form: str, of: Value) -> Value | None:
    return (
        _period(_PERIOD_FORMATS[form], of)
        if form in _PERIOD_FORMATS
        else _part(_PART_FORMATS.get(form, ""), of)
    )
