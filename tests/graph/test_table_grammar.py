"""Programs on a small set of tables, with no network: each must give the rows that its words mean."""

import sqlite3
from contextlib import closing
from datetime import date
from random import Random

import numpy as np
import pytest

from askmesh.backends.from_sql import from_sql
from askmesh.errors import BadInputError
from askmesh_ranker.tables.accounting import left_out, unconverted
from askmesh_ranker.tables.grammar.choices import Context, DeadEndError, Keyword
from askmesh_ranker.tables.grammar.queries import read_query
from askmesh_ranker.tables.model.features import Featuriser
from askmesh_ranker.tables.program import follow, follow_in, parse_program, program_of, write_program
from askmesh_ranker.tables.search import Choice, Found, Reading
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.explaining import Explainer

TODAY = date(2024, 4, 10)
FERRIES = """
CREATE TABLE piers (pier_id INTEGER PRIMARY KEY, name TEXT, island TEXT);
INSERT INTO piers VALUES
    (1, 'Skarn', 'Holm'), (2, 'Tolvik', 'Holm'), (3, 'Orrin', 'Vale'), (4, 'Brume', 'Ness');
CREATE TABLE skippers (skipper_id INTEGER PRIMARY KEY, name TEXT, born TEXT, licensed TEXT,
    mentor_id INTEGER REFERENCES skippers (skipper_id));
INSERT INTO skippers VALUES (1, 'Ona Quill', '1961-05-02', 'Y', NULL), (2, 'Ivo Marsh', '1985-01-20', 'Y', 1),
    (3, 'Pia Lund', '1999-11-30', 'N', 2);
CREATE TABLE crossings (crossing_id INTEGER PRIMARY KEY, skipper_id INTEGER REFERENCES skippers (skipper_id),
    from_id INTEGER REFERENCES piers (pier_id), to_id INTEGER REFERENCES piers (pier_id),
    sailed TEXT, fare REAL, duration_minutes INTEGER, weather TEXT);
INSERT INTO crossings VALUES
    (11, 1, 1, 3, '2023-03-04 08:10:00', 10, 30, 'fog'),
    (12, 1, 3, 1, '2024-01-08 09:00:00', 20, 45, 'clear'),
    (13, 1, 1, 2, '2024-03-09 17:30:00', 30, 90, 'clear'),
    (14, 2, 2, 3, '2024-03-31 23:40:00', 0, 130, 'fog'),
    (15, 2, 1, 3, '2024-04-01 06:00:00', 90, 50, NULL);
"""


@pytest.fixture(scope="module")
def ferries(tmp_path_factory):
    folder = tmp_path_factory.mktemp("ferries")
    with closing(sqlite3.connect(folder / "ferries.sqlite")) as database:
        database.executescript(FERRIES)
    return DataSet.of_database(folder / "ferries.sqlite", folder / "homes")


def rows_of(program, question, tables):
    built, _ = follow(program, tables.schema, tables.literals(question, TODAY), TODAY)
    return [" ".join(row.cells) for row in tables.backend.run(built.query).rows]


@pytest.mark.parametrize(
    ("said", "program", "rows"),
    [
        ("March", 'count crossings where "March" crossings.sailed is', ["3"]),
        ("last month", 'sum crossings.fare where "last month" crossings.sailed is', ["30"]),
        ("weekends", 'count crossings where "weekends" crossings.sailed is', ["3"]),
        ("before 9am", 'count crossings where "9am" crossings.sailed below', ["2"]),
        ("after March 9", 'count crossings where "March 9" crossings.sailed above', ["2"]),
        ("April to January", 'count crossings where "April to January" crossings.sailed is', ["2"]),
        ("April to January", 'count crossings where "April to January" crossings.sailed isnt', ["3"]),
        ("since March", 'count crossings where "March" crossings.sailed atleast', ["3"]),
        ("over an hour", 'count crossings where "an hour" crossings.duration_minutes above', ["2"]),
        ("between 10 and 20", 'count crossings where "between 10 and 20" crossings.fare is', ["2"]),
        ("fog, 50", 'count crossings where "fog" crossings.weather is or "50" crossings.fare above', ["3"]),
        ("", "count crossings where missing crossings.weather", ["1"]),
        ("", "count crossings where false crossings.fare", ["1"]),
        ("", "skippers where false skippers.licensed", ["Pia Lund"]),
        ("Skarn", 'count crossings where "Skarn" piers/from_id is', ["3"]),
        ("Skarn", 'count crossings where "Skarn" piers/to_id is', ["1"]),
        ("Ivo Marsh", 'skippers where "Ivo Marsh" skippers/~mentor_id is', ["Ona Quill"]),
        ("Ivo Marsh", 'skippers where "Ivo Marsh" skippers/mentor_id is', ["Pia Lund"]),
        ("", "skippers sort count crossings down first", ["Ona Quill"]),
        (
            "",
            "skippers show sum crossings.fare sort sum crossings.fare down",
            ["Ivo Marsh 90", "Ona Quill 60"],
        ),
        ("", "year crossings.sailed show count crossings sort count crossings up", ["2023 1", "2024 4"]),
        ("second", 'crossings.fare sort crossings.fare down nth "second"', ["30"]),
        ("2", 'count skippers where "2" count crossings above', ["1"]),
        ("3", 'skippers where "3" count crossings below sort skippers up', ["Ivo Marsh", "Pia Lund"]),
        ("0 clear", 'count skippers where "clear" crossings.weather is where "0" count crossings is', ["2"]),
        ("0", 'count skippers where "0" count crossings is', ["1"]),
        ("", "skippers without row has crossings", ["Pia Lund"]),
        (
            "fog clear",
            'skippers where "fog" crossings.weather is also row "clear" crossings.weather is',
            ["Ona Quill"],
        ),
        ("2024", 'skippers only row "2024" crossings.sailed is', ["Ivo Marsh"]),
        ("Skarn", 'piers.island without value "Skarn" piers is sort piers.island up', ["Ness", "Vale"]),
        ("", "crossings where compare crossings.fare above sub mean crossings.fare end", ["15"]),
        ("fog", 'share count crossings "fog" crossings.weather is', ["40"]),
        (
            "clear fog",
            'difference sum crossings.fare "clear" crossings.weather is "fog" crossings.weather is',
            ["40"],
        ),
        ("", "mean per skippers count crossings", ["2.5"]),
        ("Ona Quill", 'years skippers.born today where "Ona Quill" skippers is', ["62"]),
        ("in hours", 'convert greatest crossings.duration_minutes "hours"', ["2.16666666666667"]),
        ("Pia Lund", 'exists crossings where "Pia Lund" skippers is', ["no"]),
    ],
)
def test_a_program_gives_its_rows(ferries, said, program, rows):
    question = f"What about {said}?"
    assert rows_of(parse_program(program, question), question, ferries) == rows


def test_a_text_that_its_column_lacks_is_reported(ferries):
    question = "crossings in sleet"
    program = parse_program('crossings where "sleet" crossings.weather is', question)
    built, _ = follow(program, ferries.schema, ferries.literals(question, TODAY), TODAY)
    assert [each.text for each in built.unknown] == ["sleet"]


@pytest.mark.parametrize(
    ("question", "program", "units"),
    [
        ("longest duration in hours", "greatest crossings.duration_minutes", ["hours"]),
        ("longest duration in hours", 'convert greatest crossings.duration_minutes "hours"', []),
        ("longest duration in minutes", "greatest crossings.duration_minutes", []),
        ("highest fare in pounds", "greatest crossings.fare", []),
    ],
)
def test_a_unit_that_is_asked_for_and_not_given_is_reported(ferries, question, program, units):
    encoded = Featuriser(ferries.schema).encode(question, ferries.literals(question, TODAY), TODAY)
    built, made = follow_in(parse_program(program, question), encoded.context)
    nothing = np.zeros(len(encoded.options))
    reading = Reading(built, tuple(Choice(decision, option, 0, nothing) for decision, option in made), 0)
    found = Found(encoded, [reading], nothing, nothing, nothing)
    assert [each.text for each in unconverted(found, reading, left_out(found, reading))] == units


def test_any_choices_give_a_query_that_runs_or_is_refused_and_a_program_that_repeats_it(ferries):
    question, random, ran = "Ona Quill, Skarn, fog, 2, 1.5 hours, March, 2024, 9am, 'ol'", Random(0), 0
    literals = ferries.literals(question, TODAY)
    context = Context(ferries.schema, list(ferries.schema.fields.values()), literals, TODAY)
    for _ in range(200):
        chosen = []

        def choose(decision, chosen=chosen):
            if len(chosen) > 40:
                raise DeadEndError
            plain = [
                each for each in decision.options if not isinstance(each, Keyword) or each is Keyword.END
            ]
            chosen.append(random.choice(plain if plain and random.random() < 0.6 else decision.options))
            return chosen[-1]

        try:
            query = read_query(context, choose).query
            ferries.backend.run(query)
        except (DeadEndError, BadInputError):
            continue
        ran += 1
        program = parse_program(write_program(program_of(chosen)))
        assert follow(program, ferries.schema, literals, TODAY)[0].query == query
    assert ran > 70


@pytest.mark.parametrize(
    ("question", "sql", "program"),
    [
        (
            "Which skippers never sailed?",
            "SELECT name FROM skippers WHERE skipper_id NOT IN (SELECT skipper_id FROM crossings)",
            "skippers.name without row has crossings",
        ),
        (
            "What weather came at least twice?",
            "SELECT weather FROM crossings GROUP BY weather HAVING count(*) > 1",
            "crossings.weather where @27:32 count crossings atleast",
        ),
    ],
)
def test_sql_gives_the_plainest_program(ferries, question, sql, program):
    tree = from_sql(sql, ferries.schema.catalog, "sqlite")
    assert Explainer(ferries).program(tree, ferries.literals(question, TODAY), TODAY) == parse_program(
        program
    )


def test_a_shortlist_keeps_what_the_question_names_and_the_way_there(ferries):
    question = "What fare did Ona Quill take?"
    encoded = Featuriser(ferries.schema).encode(question, ferries.literals(question, TODAY), TODAY, most=12)
    kept = {each.id for each in encoded.context.fields}
    assert {"crossings.fare", "skippers.name", "crossings.skipper_id"} <= kept < set(ferries.schema.fields)
