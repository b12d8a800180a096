"""Reads literals as numbers, dates, booleans or text, judging each relation by all of its values."""

import re
from dataclasses import dataclass

from askmesh.errors import BadInputError
from askmesh.graph.snapshot import Kind
from askmesh_ingest.english import holds_codes, holds_quantities
from askmesh_ingest.meaning.facts import Facts

NEARLY_ALL = 0.9
_YEAR_LABEL = re.compile(r"\b(year|yr|date|born|birth|death|since|until|built|inception|season|\w{2,}ed)\b")
_WORDED_DATES = [
    pattern.replace("%b", month)
    for pattern in ("%d %b %Y", "%b %d %Y", "%Y %b %d", "%a %d %b %Y", "%A %b %d %Y", "%A %d %b %Y")
    for month in ("%b", "%B")
]

_MACROS = r"""
CREATE MACRO bare_number(t) AS regexp_replace(
    regexp_replace(replace(t, '−', '-'), '^\((.*)\)$', '-\1'),
    '^([-+]?)[$€£¥][\s\pZ]?|[\s\pZ]?[$€£¥%]$', '\1');
CREATE MACRO point_number(t) AS CASE
    WHEN regexp_full_match(t, '[-+]?(0|[1-9]\d*|[1-9]\d{0,2}(([,''’\pZ]\d{3})+|(,\d\d)+,\d{3}))?(\.\d+)?([eE][-+]?\d+)?')
    THEN try_cast(regexp_replace(t, '[,''’\pZ]', '', 'g') AS DOUBLE) END;
CREATE MACRO comma_number(t) AS point_number(translate(t, ',.', '.,'));
CREATE MACRO truth(t) AS CASE
    WHEN lower(t) IN ('true', 'yes', 'y', 't', '1') THEN 1 WHEN lower(t) IN ('false', 'no', 'n', 'f', '0') THEN 0 END;
CREATE MACRO bare_date(t) AS regexp_replace(regexp_replace(regexp_replace(
    regexp_replace(t, '(?i),?[T ]\d\d?:\d\d(:\d\d([.,]\d+)?)? ?([AP]M)? ?(Z|UTC|[-+]\d\d(:?\d\d)?)?$|Z$', ''),
    '(\d)(st|nd|rd|th)\b', '\1'), '[-/., ]+', ' ', 'g'), '(?i)\bsept\b', 'Sep');
CREATE MACRO day_number(d) AS year(d) * 10000 + month(d) * 100 + day(d);
CREATE MACRO plain_date(t) AS CASE
    WHEN regexp_full_match(t, '\d{4} \d\d? \d\d?') THEN day_number(try_strptime(t, '%Y %m %d'))
    WHEN regexp_full_match(t, '\d\d? \pL{3} \d\d') THEN day_number(try_strptime(t, '%d %b %y'))
    WHEN regexp_full_match(t, '\pL{3,9} \d{4}') THEN day_number(try_strptime(t, ['%b %Y', '%B %Y'])) - 1
    WHEN regexp_matches(t, '\pL{3}.*\d{4}|^\d{4} \pL{3}') THEN day_number(try_strptime(t, WORDED_DATES)) END;
CREATE MACRO month_date(t) AS CASE
    WHEN regexp_full_match(t, '[12]\d{3}-(0[1-9]|1[0-2])') THEN replace(t, '-', '')::INTEGER * 100 END;
CREATE MACRO ordered_date(t, long, short) AS CASE
    WHEN regexp_full_match(t, '\d\d? \d\d? \d{4}') THEN day_number(try_strptime(t, long))
    WHEN regexp_full_match(t, '\d\d? \d\d? \d\d') THEN day_number(try_strptime(t, short)) END;
-- Every way to read each row's `text`. Most texts are ruled out by the first, cheap test.
CREATE MACRO readings_of(name) AS TABLE
    WITH short AS (
        SELECT *, CASE WHEN strlen(text) <= 40 AND regexp_matches(text, '^(\pL+\.?,? ){0,2}[^\pL\d]{0,3}\d')
            THEN text END AS digits
        FROM query_table(name)
    ), bare AS (SELECT *, bare_number(digits) AS numeral, bare_date(digits) AS day FROM short)
    SELECT * EXCLUDE (digits, numeral, day), point_number(numeral) AS point, comma_number(numeral) AS comma,
        coalesce(plain_date(day), month_date(digits)) AS date,
        ordered_date(day, '%d %m %Y', '%d %m %y') AS day_first,
        ordered_date(day, '%m %d %Y', '%m %d %y') AS month_first,
        CASE WHEN regexp_full_match(digits, '1\d{3}|20\d\d') THEN digits::INTEGER * 10000 END AS year,
        truth(text) AS truth,
        lower(text) IN ('na', 'n/a', 'n.a.', 'nan', 'none', 'null', 'nil', 'unknown', '-', '--', '–', '—', '?', '.')
            AS is_gap
    FROM bare;
""".replace("WORDED_DATES", str(_WORDED_DATES))


@dataclass
class _Tally:
    """How many of a relation's distinct values can be read in each way."""

    relation: str
    values: int
    numbers: int
    dates: int
    years: int
    truths: int
    padded: int
    lowest: float | None
    example: str


def define_readings(facts: Facts) -> None:
    facts.database.execute(_MACROS)


def read_values(facts: Facts) -> None:
    """Create `values_read(relation, text, source, kind, magnitude)`, without the marks of a missing value."""
    facts.database.execute("""
        CREATE TABLE texts AS SELECT DISTINCT relation, text, source FROM literals;
        CREATE TABLE readings AS FROM readings_of('texts');
        DROP TABLE texts""")
    tallies = facts.run(r"""
        SELECT relation, count(*), count(coalesce(point, comma)), count(coalesce(date, day_first, month_first)),
            count(year), count(truth), count(*) FILTER (regexp_full_match(text, '0\d+|\d{16,}')), min(point), min(text)
        FROM readings WHERE NOT is_gap GROUP BY relation""")
    kinds = {row[0]: _kind(facts, _Tally(*row)) for row in tallies}
    facts.put("relation_kinds", "relation TEXT, kind UTINYINT", list(kinds.items()))
    facts.put("spellings", "relation TEXT, source INTEGER, is_other BOOLEAN", _spellings(facts))
    facts.database.execute(f"""
        CREATE TABLE values_read AS
        WITH measured AS (
            SELECT relation, text, source, kind, CASE kind
                WHEN {Kind.NUMBER} THEN if(is_other, coalesce(comma, point), coalesce(point, comma))
                WHEN {Kind.DATE} THEN coalesce(date, if(is_other, day_first, month_first),
                    if(point = floor(point) AND abs(point) < 3000, point * 10000, NULL))
                WHEN {Kind.BOOLEAN} THEN truth END::DOUBLE AS magnitude
            FROM readings LEFT JOIN relation_kinds USING (relation) LEFT JOIN spellings USING (relation, source)
            WHERE NOT is_gap OR coalesce(kind, {Kind.TEXT}) = {Kind.TEXT})
        SELECT * REPLACE (if(isfinite(magnitude), kind, {Kind.TEXT}) AS kind,
            if(isfinite(magnitude), magnitude, NULL) AS magnitude) FROM measured;
        DROP TABLE readings""")


def _kind(facts: Facts, tally: _Tally) -> Kind:
    if tally.relation in facts.kinds:
        return facts.kinds[tally.relation]
    label = facts.relation(tally.relation).label
    is_quantity = holds_quantities(label)
    if tally.truths == tally.values and not (tally.numbers and is_quantity):
        # One lone "1" or "F" is no sign of a flag.
        if tally.values > 1 or len(tally.example) > 1 or label.startswith(("is ", "has ")):
            return Kind.BOOLEAN
    if holds_codes(label):
        return Kind.TEXT
    if tally.dates and tally.dates + tally.years >= NEARLY_ALL * tally.values:
        return Kind.DATE
    if tally.years >= NEARLY_ALL * tally.values and not is_quantity:
        if _YEAR_LABEL.search(label) or (tally.values >= 5 and (tally.lowest or 0) >= 1700):
            return Kind.DATE
    return Kind.NUMBER if tally.numbers >= NEARLY_ALL * tally.values and not tally.padded else Kind.TEXT


def _spellings(facts: Facts) -> list[tuple[str, int, bool]]:
    """For each relation in each source, whether it has decimal commas, or the day before the month.

    Its own values decide; failing that the user's option, then the rest of its file, then the other files.
    """
    rows = facts.run(f"""
        WITH pairs AS (
            SELECT *, if(kind = {Kind.DATE}, month_first, point) AS usual, if(kind = {Kind.DATE}, day_first, comma) AS other
            FROM readings JOIN relation_kinds USING (relation) WHERE kind IN ({Kind.NUMBER}, {Kind.DATE})
        ), votes AS (
            SELECT relation, source, kind, count(other) - count(usual) AS vote, min(text) FILTER (usual <> other) AS unclear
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
            vote = _settle(
                facts, f"{facts.source_names[number]}: {unclear} in {relation}", unclear, kind, overall
            )
        spellings.append((relation, number, vote > 0))
    return spellings


def _settle(facts: Facts, place: str, text: str, kind: Kind, vote_elsewhere: int) -> int:
    if kind == Kind.NUMBER:
        if "," in text or vote_elsewhere > 0:
            mark, other = ("comma", "point") if vote_elsewhere > 0 else ("point", "comma")
            facts.notes.append(
                f"{place} was read as if decimals follow a {mark}. If not, import it with --decimal {other}."
            )
        return vote_elsewhere
    if re.match(r"\d+\.", text):  # Nobody writes the month first with dots.
        return 1
    if not vote_elsewhere:
        raise BadInputError(
            f"{place} could start with the day or the month. "
            "Import it with --dates day-first or --dates month-first."
        )
    order, other = ("day", "month") if vote_elsewhere > 0 else ("month", "day")
    facts.notes.append(
        f"{place} was read {order} first, as in other files. If not, use --dates {other}-first."
    )
    return vote_elsewhere
