"""The examples made from written and generated questions to tables."""

import re
import sqlite3
from contextlib import closing

import pytest

from askmesh_ranker.tables.program import follow, parse_program
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.drafts import drafted
from askmesh_teach.corpora.tables.expansion import expand
from askmesh_teach.corpora.tables.finishing import finished
from askmesh_teach.corpora.tables.generated_corpus import generated_corpus
from askmesh_teach.corpora.tables.notation import Line, read_written
from askmesh_teach.corpora.tables.population import populate
from askmesh_teach.corpora.tables.written_corpus import WRITTEN, faults, resolve

FERRIES = """\
# Crossings of a strait.
boats 6 ~ vessels
  boat_id: key
  name: name <coined> Star ~ vessel name
  hull: = steel, timber ~ material
crossings 60 ~ sailings
  crossing_id: key
  boat_id: > boats
  sailed: datetime 2023..2025 ~ departure
  passengers: 2..90 ~ pax
  stormy: flag
---
How many (crossings|sailings) did {boats} make {crossings.sailed}? => count crossings
crossings with {crossings.passengers ?} passengers => crossings
top {k} {boats.hull} boats by passengers => boats sort sum crossings.passengers down top $1
"""


@pytest.fixture(scope="module")
def work(tmp_path_factory):
    folder = tmp_path_factory.mktemp("written")
    (folder / "ferries.txt").write_text(FERRIES)
    return folder


@pytest.fixture(scope="module")
def data(work):
    return DataSet.of_written(read_written(work / "ferries.txt"), work / "written-homes")


@pytest.fixture(scope="module")
def corpus(data):
    return expand([(data, data.written.lines)], variants=40, spoilt=0.5, chooser=Chooser(1))


def in_words(example):
    spelt = re.sub(r"@(\d+):(\d+)", lambda at: example.question[int(at[1]) : int(at[2])], example.program)
    return spelt.replace("`", "")


def test_every_line_gives_examples_whose_trees_resolve(corpus, data):
    answerable = [each for each in corpus.examples if each.program]
    assert not corpus.dropped
    assert len(answerable) == 120
    assert len({each.question for each in answerable}) > 110
    for example in answerable:
        resolve(example, data)


def test_a_drawn_comparison_gives_the_rows_that_its_words_ask_for(data):
    line, chooser, checked = Line(1, "{crossings.passengers ?}", "count crossings"), Chooser(2), 0
    operators = {r"over (\d+)": ">", r"under (\d+)": "<", r"at least (\d+)": ">=", r"(\d+) or less": "<="}
    with closing(sqlite3.connect(data.home / "sources" / "ferries.sqlite")) as source:
        for _ in range(80):
            example = finished(drafted(line, data, chooser), data)
            for pattern, operator in operators.items():
                if said := re.fullmatch(pattern, example.question):
                    literals = data.literals(example.question, example.today)
                    built, _ = follow(parse_program(example.program), data.schema, literals, example.today)
                    sql = f"SELECT count(*) FROM crossings WHERE passengers {operator} {said[1]}"
                    assert data.backend.run(built.query).rows[0].cells == (
                        str(*source.execute(sql).fetchone()),
                    )
                    checked += 1
    assert checked >= 8


def test_tests_come_in_the_order_of_their_literals(data):
    question = "stormy crossings of {boats.hull=steel} boats with two passengers in 2024"
    program = (
        'crossings sort crossings.sailed up where "2024" crossings.sailed is where true crossings.stormy '
        'where "two" crossings.passengers is'
    )
    example = finished(drafted(Line(1, question, program), data, Chooser(0)), data)
    assert in_words(example) == (
        "crossings where steel boats.hull is where two crossings.passengers is "
        "where 2024 crossings.sailed is where true crossings.stormy sort crossings.sailed up"
    )


def test_an_unanswerable_twin_blames_what_the_data_lacks(corpus, data):
    twins = [each for each in corpus.examples if not each.program]
    assert {each.hidden for each in twins} == {(), ("crossings.passengers",), ("crossings.sailed",)}
    for twin in twins:
        blamed = " ".join(twin.question[start:end] for start, end in twin.blamed)
        assert blamed.strip()
        assert not any(each.stored.keys() - set(twin.hidden) for each in data.literals(blamed, twin.today))


def test_fields_are_renamed_as_the_importer_would_label_them(corpus):
    renamed = {pair for each in corpus.examples for pair in each.renamed.items()}
    assert {("boats", "vessel"), ("crossings.boat_id", "vessel"), ("boats.hull", "material")} <= renamed


def test_a_faulty_line_is_reported_with_its_place(work, data):
    file = work / "faulty" / "ferries.txt"
    file.parent.mkdir()
    file.write_text(FERRIES + "total cargo => sum crossings.cargo\n")
    [fault] = faults(file, work)
    assert fault.startswith("ferries.txt:16: no such table or column: crossings.cargo")


def test_questions_are_generated_for_any_database(data, work):
    corpus = generated_corpus([data.home / "sources" / "ferries.sqlite"], work, lines_each=120)
    answerable = [each for each in corpus.examples if each.program]
    assert len(answerable) > 110
    assert {"share", "without", "sort", "exists"} <= {word for e in answerable for word in e.program.split()}


def test_every_file_of_the_corpus_can_be_filled():
    files = [read_written(file) for file in WRITTEN.glob("*.txt")]
    assert files
    for written in files:
        assert populate(written).keys() == written.tables.keys()
        assert all(line.program for line in written.lines), written.name
