"""Judges whether a relation holds numbers, dates, booleans or text, from its label and all its values."""

import re
from dataclasses import dataclass

from askmesh.backends.elements import Kind
from askmesh_ingest.english import holds_codes, holds_quantities
from askmesh_ingest.meaning.facts import Facts

NEARLY_ALL = 0.9
_YEAR_LABEL = re.compile(r"\b(year|date|born|birth|death|since|until|built|inception|season|\w{2,}ed)\b")
_MOMENT_LABEL = re.compile(
    r"\b(at|on|date|time ?stamp|ts|epoch|unix\w*|created|updated|modified|deleted|login|seen|expires?)\b"
    r"|time$"
)
_DAY_LABEL = re.compile(r"\bdate\b|(ed|born) (on|at)$")
_NOT_A_CLOCK = re.compile(r"\b(score|result|ratio|odds|verse|scale)\b")


@dataclass
class _Tally:
    """How many of a relation's distinct values can be read in each way."""

    relation: str
    values: int
    numbers: int
    dates: int
    numeric_dates: int
    unix_dates: int
    clocks: int  # Times of day with no date.
    years: int
    truths: int
    padded: int
    too_long: int  # Whole numbers with more digits than a float holds.
    shortest: int
    longest: int
    lowest: float | None
    example: str

    def is_nearly_all(self, count: int) -> bool:
        return count >= NEARLY_ALL * self.values or count == self.values - 1 > 1

    @property
    def are_codes(self) -> bool:
        """Codes are padded to one width, or mostly padded. One 05 among other numbers is a number."""
        is_one_width = self.shortest == self.longest > (2 if self.padded > 1 else 3)
        mostly = self.longest > 2 and 2 * self.padded > self.values
        return bool(self.too_long or mostly or (self.padded and is_one_width))


def judge_kinds(facts: Facts) -> dict[str, Kind]:
    tallies = facts.run(r"""
        SELECT relation, count(*), count(number),
            count(coalesce(date, day_first, month_first)), count(numeric_date(number)),
            count(unix_microseconds(point)),
            -- Beside 1:02:03, the 2:30 of a race is minutes and seconds, so a clock's times have one shape.
            greatest(count(seconds) FILTER (regexp_full_match(text, '\d+:\d+ ?[\pL.]*')),
                count(seconds) FILTER (regexp_matches(text, '^\d+:\d+:'))),
            count(*) FILTER (regexp_full_match(text, '(1\d|20)\d\d(\.0)?')), count(truth),
            count(*) FILTER (is_padded), count(*) FILTER (regexp_full_match(text, '\d{16,}')),
            min(strlen(text)), max(strlen(text)), min(number), min(text)
        FROM (SELECT *, coalesce(point, comma) AS number FROM readings) WHERE NOT is_gap GROUP BY relation""")
    return {
        row[0]: facts.kinds.get(row[0]) or _kind(facts.relation(row[0]).label, _Tally(*row))
        for row in tallies
    }


def _kind(label: str, tally: _Tally) -> Kind:
    is_quantity = holds_quantities(label)
    # One lone "1" or "F" is no sign of a flag.
    may_be_flag = tally.values > 1 or len(tally.example) > 1 or label.startswith(("is ", "has "))
    if tally.truths == tally.values and may_be_flag and not (tally.numbers and is_quantity):
        return Kind.BOOLEAN
    if holds_codes(label):
        return Kind.TEXT
    if tally.dates and tally.is_nearly_all(tally.dates + tally.years):
        return Kind.DATE
    if tally.clocks == tally.values and not _NOT_A_CLOCK.search(label):
        return Kind.DATE
    if is_quantity:
        # The heading says what the column is for, so it can bear more slips.
        return Kind.NUMBER if 2 * tally.numbers > tally.values else Kind.TEXT
    if _are_dates_as_numbers(label, tally):
        return Kind.DATE
    return Kind.NUMBER if tally.is_nearly_all(tally.numbers) and not tally.are_codes else Kind.TEXT


def _are_dates_as_numbers(label: str, tally: _Tally) -> bool:
    lowest = tally.lowest or 0
    may_be_years = bool(_YEAR_LABEL.search(label)) or (tally.values >= 5 and lowest >= 1700)
    return (
        (may_be_years and tally.is_nearly_all(tally.years))
        or (bool(_DAY_LABEL.search(label)) and lowest > 1000 and tally.numeric_dates == tally.values)
        or (bool(_MOMENT_LABEL.search(label)) and tally.unix_dates == tally.values)
    )
