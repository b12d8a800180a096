"""Reads literals as numbers, dates, booleans or text, judging each relation by all of its values."""

from importlib.resources import files

from askmesh.backends.elements import Kind
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.meaning.kinds import judge_kinds
from askmesh_ingest.meaning.spellings import latest_dates, spellings

_CENTURY = 1_000_000  # In yyyymmdd.


def define_readings(facts: Facts) -> None:
    facts.database.execute(files(__package__).joinpath("readings.sql").read_text("utf-8"))


def read_values(facts: Facts) -> None:
    """Create `values_read(relation, text, source, kind, magnitude, zone, utc, currency)`.

    It lacks the marks of a missing value. `utc` is the magnitude in UTC of a time that names its zone.
    """
    _unify_letter_case(facts)
    facts.database.execute("""
        CREATE TABLE texts AS SELECT DISTINCT relation, text, source FROM literals;
        CREATE TABLE readings AS FROM readings_of('texts');
        DROP TABLE texts""")
    facts.put("relation_kinds", "relation TEXT, kind UTINYINT", list(judge_kinds(facts).items()))
    facts.put("spellings", "relation TEXT, source INTEGER, is_other BOOLEAN", spellings(facts))
    facts.put("latest_dates", "relation TEXT, source INTEGER, latest INTEGER", latest_dates(facts))
    facts.database.execute(f"""
        CREATE TABLE values_read AS
        WITH dated AS (
            SELECT *, coalesce(point, comma) AS number,
                coalesce(date, if(is_other, day_first, month_first)) AS written_day,
                if(has_short_year, latest - (latest - written_day + {_CENTURY}) % {_CENTURY},
                    written_day) AS day
            FROM readings LEFT JOIN relation_kinds USING (relation)
                LEFT JOIN spellings USING (relation, source) LEFT JOIN latest_dates USING (relation, source)
            WHERE NOT is_gap OR coalesce(kind, {Kind.TEXT}) = {Kind.TEXT}
        ), measured AS (
            SELECT *, CASE kind
                WHEN {Kind.NUMBER} THEN if(is_other, coalesce(comma, point), number)
                WHEN {Kind.DATE} THEN coalesce(
                    day + coalesce(seconds, 0) / 86400,
                    numeric_date(number),
                    if(regexp_matches(text, '^\\d\\d?:'), seconds / 86400, NULL))
                WHEN {Kind.BOOLEAN} THEN truth END::DOUBLE AS magnitude
            FROM dated)
        SELECT relation, text, source, if(isfinite(magnitude), kind, {Kind.TEXT}) AS kind,
            if(isfinite(magnitude), magnitude, NULL) AS magnitude,
            CASE WHEN kind = {Kind.DATE} AND day > 0 THEN zone END AS zone, NULL::DOUBLE AS utc,
            CASE WHEN kind = {Kind.NUMBER} AND isfinite(magnitude) THEN currency END AS currency
        FROM measured;
        DROP TABLE readings""")
    if facts.run("FROM values_read WHERE zone IS NOT NULL LIMIT 1"):  # Even to plan this takes a while.
        facts.run(
            "UPDATE values_read SET utc = magnitude_of(in_utc(moment_of(magnitude), zone)) WHERE zone <> ''"
        )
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
