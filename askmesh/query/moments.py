"""How exactly a date or time is known, and what a `Moment` says."""

import re
from datetime import datetime
from enum import IntEnum
from typing import NamedTuple

from askmesh.errors import BadInputError

_FORMS = "1998, 1998-03, 1998-03-14, 1998-03-14 09:30 or 09:30"
_CLOCK = r"(?P<hour>\d\d):(?P<minute>\d\d)(?::(?P<second>\d\d))?"
_TIME = re.compile(_CLOCK, re.ASCII)
_DATE = re.compile(rf"(?P<year>\d{{4}})(?:-(?P<month>\d\d)(?:-(?P<day>\d\d)(?: {_CLOCK})?)?)?", re.ASCII)


class Precision(IntEnum):
    """From the least exact to the most."""

    YEAR = 1
    QUARTER = 2
    MONTH = 3
    WEEK = 4
    DAY = 5
    HOUR = 6
    MINUTE = 7
    SECOND = 8
    EXACT = 9


class Written(NamedTuple):
    start: datetime
    precision: Precision
    has_date: bool


def read_moment(text: str) -> Written:
    match = _DATE.fullmatch(text) or _TIME.fullmatch(text)
    parts = {name: int(part) for name, part in match.groupdict().items() if part} if match else {}
    try:
        start = datetime(**{"year": 1970, "month": 1, "day": 1, **parts}, tzinfo=None)
        return Written(start, Precision[list(parts)[-1].upper()], "year" in parts)
    except (ValueError, IndexError):
        raise BadInputError(f"{text[:40]!r} is not a date or time. Write one such as {_FORMS}.") from None
