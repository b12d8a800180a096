"""Settles what a value cannot say alone: its decimal mark, its order of day and month, and its century."""

import re

from askmesh.backends.elements import Kind
from askmesh.errors import BadInputError
from askmesh_ingest.meaning.facts import Facts

_PAST = re.compile(r"\b(birth\w*|born|death|died|founded|built|hired?|joined|created|released?|married)\b")
_FUTURE = re.compile(r"\b(expir\w+|due|until|deadline|matur\w+|renew\w+|retire\w*|end|ends)\b")
_YEARS_AHEAD = 20


def latest_dates(facts: Facts) -> list[tuple[str, int, int]]:
    """For each relation with two-digit years in each source, the latest day that one may mean."""
    latest = []
    for relation, source in facts.run(f"""
        SELECT DISTINCT relation, source FROM readings JOIN relation_kinds USING (relation)
        WHERE has_short_year AND kind = {Kind.DATE} ORDER BY ALL"""):
        label = facts.relation(relation).label
        years = 0 if _PAST.search(label) else 50 if _FUTURE.search(label) else _YEARS_AHEAD
        day = facts.sources[source].imported_on
        latest.append((relation, source, int(f"{day.year + years}{day:%m%d}")))
        facts.notes.append(
            f"{relation} has years of two digits, which were read as {day.year + years - 100} to "
            f"{day.year + years}."
        )
    return latest


def spellings(facts: Facts) -> list[tuple[str, int, bool]]:
    """For each relation in each source, whether it has decimal commas, or the day before the month.

    Its own values decide; failing that the user's option, then the rest of its file, then the other files.
    """
    rows = facts.run(f"""
        WITH pairs AS (
            SELECT *, if(kind = {Kind.DATE}, month_first, point) AS usual,
                if(kind = {Kind.DATE}, day_first, comma) AS other
            FROM readings JOIN relation_kinds USING (relation) WHERE kind IN ({Kind.NUMBER}, {Kind.DATE})
        ), votes AS (
            SELECT relation, source, kind, count(other) - count(usual) AS vote,
                min(text) FILTER (usual <> other) AS unclear
            FROM pairs GROUP BY ALL)
        SELECT relation, source, kind, unclear, vote, sum(sign(vote)) OVER (PARTITION BY kind, source),
            sum(sign(vote)) OVER (PARTITION BY kind)
        FROM votes ORDER BY ALL""")
    settled = []
    for relation, number, kind, unclear, own, in_file, overall in rows:
        source = facts.sources[number]
        chosen = source.day_first if kind == Kind.DATE else source.decimal_comma
        vote = own or (0 if chosen is None else 1 if chosen else -1) or in_file
        if kind == Kind.NUMBER and source.is_parted_by_commas:
            overall = 0  # Where decimals follow a comma, programs part the cells by something else.
        if unclear and not vote:
            vote = _settle(facts, f"{facts.source_names[number]}, {relation}", unclear, kind, overall)
        settled.append((relation, number, vote > 0))
    return settled


def _settle(facts: Facts, place: str, text: str, kind: Kind, vote_elsewhere: int) -> int:
    if kind == Kind.NUMBER:
        mark, other = ("comma", "point") if vote_elsewhere > 0 else ("point", "comma")
        facts.notes.append(
            f"{place}: {text} was read as if decimals follow a {mark}. If not, import with --decimal {other}."
        )
    elif re.match(r"\d+\.", text):  # Nobody writes the month first with dots.
        return 1
    elif vote_elsewhere:
        order, other = ("day", "month") if vote_elsewhere > 0 else ("month", "day")
        facts.notes.append(
            f"{place}: {text} was read {order} first, as in other files. "
            f"If not, import with --dates {other}-first."
        )
    else:
        raise BadInputError(
            f"{place}: {text} could start with the day or the month. "
            "Import it with --dates day-first or --dates month-first."
        )
    return vote_elsewhere
