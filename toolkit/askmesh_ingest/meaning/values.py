"""Reads literals as numbers, dates, booleans or text, judging each relation by all of its values."""

import re
from dataclasses import dataclass
from importlib.resources import files

from askmesh.errors import BadInputError
from askmesh.graph.snapshot import Kind
from askmesh_ingest.english import holds_codes, holds_quantities
from askmesh_ingest.meaning.facts import Facts

NEARLY_ALL = 0.9
_YEAR_LABEL = re.compile(r"\b(year|date|born|birth|death|since|until|built|inception|season|\w{2,}ed)\b")


@dataclass
class _Tally:
    """How many of a relation's distinct values can be read in each way."""

    relation: str
    values: int
    numbers: int
    dates: int
    numeric_dates: int
    years: int
    truths: int
    padded: int
    lowest: float | None
    example: str

    def is_nearly_all(self, count: int) -> bool:
        return count >= NEARLY_ALL * self.values or count == self.values - 1 > 1


def define_readings(facts: Facts) -> None:
    facts.database.execute(files(__package__).joinpath("readings.sql").read_text("utf-8"))


def read_values(facts: Facts) -> None:
    """Create `values_read(relation, text, source, kind, magnitude)`, without the marks of a missing value."""
    _unify_letter_case(facts)
    facts.database.execute("""
        CREATE TABLE texts AS SELECT DISTINCT relation, text, source FROM literals;
        CREATE TABLE readings AS FROM readings_of('texts');
        DROP TABLE texts""")
    tallies = facts.run(r"""
        SELECT relation, count(*), count(coalesce(point, comma)),
            count(coalesce(date, day_first, month_first)), count(numeric_date(point)),
            count(*) FILTER (regexp_full_match(text, '(1\d|20)\d\d(\.0)?')), count(truth),
            count(*) FILTER (regexp_full_match(text, '0\d+|\d{16,}')), min(point), min(text)
        FROM readings WHERE NOT is_gap GROUP BY relation""")
    kinds = {row[0]: _kind(facts, _Tally(*row)) for row in tallies}
    facts.put("relation_kinds", "relation TEXT, kind UTINYINT", list(kinds.items()))
    facts.put("spellings", "relation TEXT, source INTEGER, is_other BOOLEAN", _spellings(facts))
    facts.database.execute(f"""
        CREATE TABLE values_read AS
        WITH measured AS (
            SELECT relation, text, source, kind, CASE kind
                WHEN {Kind.NUMBER} THEN if(is_other, coalesce(comma, point), coalesce(point, comma))
                WHEN {Kind.DATE} THEN coalesce(
                    date, if(is_other, day_first, month_first), numeric_date(try_cast(text AS DOUBLE)))
                WHEN {Kind.BOOLEAN} THEN truth END::DOUBLE AS magnitude
            FROM readings
                LEFT JOIN relation_kinds USING (relation) LEFT JOIN spellings USING (relation, source)
            WHERE NOT is_gap OR coalesce(kind, {Kind.TEXT}) = {Kind.TEXT})
        SELECT * REPLACE (if(isfinite(magnitude), kind, {Kind.TEXT}) AS kind,
            if(isfinite(magnitude), magnitude, NULL) AS magnitude) FROM measured;
        DROP TABLE readings""")
    for relation, kind, count, example in facts.run("""
        SELECT relation, wanted.kind, count(*), min(text) FROM values_read JOIN relation_kinds wanted
        USING (relation) WHERE values_read.kind <> wanted.kind GROUP BY ALL ORDER BY ALL"""):
        facts.notes.append(
            f'{relation} holds {Kind(kind).name.lower()}s, and {count:,} other such as "{example[:40]}", '
            "which sums and comparisons leave out."
        )


def _unify_letter_case(facts: Facts) -> None:
    """A stray LEEDS among Leeds is the same value. In codes and short texts, case can matter."""
    facts.put("unlisted", "id TEXT", [(key,) for key in facts.unlisted])
    facts.database.execute(r"""
        CREATE TABLE strays AS
            SELECT relation, text,
                arg_max(text, (count(*), text)) OVER (PARTITION BY relation, lower(text)) AS usual
            FROM literals WHERE relation NOT IN (FROM unlisted) AND strlen(text) BETWEEN 3 AND 80
                AND regexp_full_match(text, '[\pL ]+')
            GROUP BY relation, text QUALIFY text <> usual;
        UPDATE literals SET text = usual FROM strays
            WHERE literals.relation = strays.relation AND literals.text = strays.text""")


def _kind(facts: Facts, tally: _Tally) -> Kind:
    if tally.relation in facts.kinds:
        return facts.kinds[tally.relation]
    label = facts.relation(tally.relation).label
    is_quantity = holds_quantities(label)
    # One lone "1" or "F" is no sign of a flag.
    may_be_flag = tally.values > 1 or len(tally.example) > 1 or label.startswith(("is ", "has "))
    if tally.truths == tally.values and may_be_flag and not (tally.numbers and is_quantity):
        return Kind.BOOLEAN
    if holds_codes(label):
        return Kind.TEXT
    if tally.dates and tally.is_nearly_all(tally.dates + tally.years):
        return Kind.DATE
    lowest = tally.lowest or 0
    may_be_years = _YEAR_LABEL.search(label) or (tally.values >= 5 and lowest >= 1700)
    if not is_quantity and (
        (may_be_years and tally.is_nearly_all(tally.years))
        or ("date" in label.split() and lowest > 1000 and tally.numeric_dates == tally.values)
    ):
        return Kind.DATE
    return Kind.NUMBER if tally.is_nearly_all(tally.numbers) and not tally.padded else Kind.TEXT


def _spellings(facts: Facts) -> list[tuple[str, int, bool]]:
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
    spellings = []
    for relation, number, kind, unclear, own, in_file, overall in rows:
        source = facts.sources[number]
        chosen = source.day_first if kind == Kind.DATE else source.decimal_comma
        vote = own or (0 if chosen is None else 1 if chosen else -1) or in_file
        if unclear and not vote:
            vote = _settle(facts, f"{facts.source_names[number]}, {relation}", unclear, kind, overall)
        spellings.append((relation, number, vote > 0))
    return spellings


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
