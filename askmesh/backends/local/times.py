"""Dates as numbers: yyyymmdd, with the time of day as the fraction. A time with no date is below 1."""

import numpy as np
from numpy.typing import NDArray

Numbers = NDArray[np.float64]
_DAY = 86_400


def has_times(dates: Numbers) -> bool:
    return bool((dates % 1 > 0).any())


def is_clock(date: float) -> bool:
    return 0 <= date < 1


def as_exact_as(dates: Numbers, bound: float) -> Numbers:
    """What a bound tests of these dates: the time of day, the day, or both to the second."""
    days = np.floor(dates)
    times = np.floor(np.round((dates - days) * _DAY, 3)) / _DAY
    compared: Numbers = times if is_clock(bound) else days + times if bound % 1 else days
    return compared


def written(date: float, parts: int = 3) -> str:
    """As 2024-03-14 09:30. `parts` is 1 for the year alone, and 2 for the year and month."""
    day, seconds = int(date), round(date % 1 * _DAY)
    time = f"{seconds // 3600:02}:{seconds // 60 % 60:02}" + (f":{seconds % 60:02}" if seconds % 60 else "")
    if is_clock(date):
        return time
    text = "-".join([f"{day // 10_000:04}", f"{day // 100 % 100:02}", f"{day % 100:02}"][:parts])
    return f"{text} {time}" if seconds else text
