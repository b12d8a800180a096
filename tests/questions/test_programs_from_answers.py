"""The program of a question, from its answer alone."""

import json
import re
import tarfile

import pytest

from askmesh_teach.corpora.tables.sheets import sheets_corpus

REGATTA = """\
Boat,Club,Built,Crew,Points
Petrel,Northwick,1994,4,71
Skua,Saltby,1988,6,93
Tern,Northwick,2003,3,58
Gannet,Eastmere,1999,6,42
Fulmar,Northwick,1991,5,66
"""
SPICES = "Spice,Origin\nMace,Banda\nSumac,Anatolia\nClove,Maluku\nAnise,Egypt\n"


def explained(folder, table, asked):
    (folder / "train" / "one").mkdir(parents=True)
    (folder / "train" / "one" / "table.csv").write_text(table)
    lines = (json.dumps({"question": question, "answers": answers}) for question, answers in asked)
    (folder / "train" / "one" / "questions.jsonl").write_text("\n".join(lines))
    (folder / "sheets").mkdir()
    with tarfile.open(folder / "sheets" / "sheets.tar.xz", "w:xz") as archive:
        archive.add(folder / "train", "train")
    corpus = sheets_corpus(folder, folder / "work", "train")
    assert len(corpus.examples) + corpus.dropped.total() == len(asked)
    return {each.question: each for each in corpus.examples}


def in_words(example):
    spelt = re.sub(r"@(\d+):(\d+)", lambda at: example.question[int(at[1]) : int(at[2])], example.program)
    return spelt.replace("`", "").replace("table.", "")


EXPLAINED = [
    ("how many points did tern get?", ["58"], "Points where tern Boat is"),
    ("how many boats are from northwick?", ["3"], "count table where northwick Club is"),
    ("which boat has the most points?", ["Skua"], "Boat sort Points down first"),
    ("which club has the most boats?", ["Northwick"], "Club sort count table down first"),
    ("total points of northwick", ["195"], "sum Points where northwick Club is"),
    ("boats with more than 70 points", ["Petrel", "Skua"], "Boat where 70 Points above"),
    (
        "which has fewer points, tern or skua?",
        ["Tern"],
        "Boat where tern Boat is or skua Boat is sort Points up first",
    ),
    (
        "what is the difference in points between tern and skua?",
        ["35"],
        "difference sum Points skua Boat is tern Boat is",
    ),
    (
        "which boat has the same crew as skua?",
        ["Gannet"],
        "Boat where compare Crew is sub Crew where skua Boat is end where skua Boat isnt",
    ),
]
BY_CHANCE = [
    ("how many boats are not from northwick?", ["3"]),
    ("how many boats had a penalty of 12 minutes?", ["5"]),
    ("which boat has the fewest points?", ["Skua"]),
]


@pytest.fixture(scope="module")
def regatta(tmp_path_factory):
    return explained(
        tmp_path_factory.mktemp("regatta"), REGATTA, [each[:2] for each in EXPLAINED] + BY_CHANCE
    )


@pytest.mark.parametrize(("question", "program"), [(each[0], each[2]) for each in EXPLAINED])
def test_an_answer_is_explained(regatta, question, program):
    assert in_words(regatta[question]) == program


@pytest.mark.parametrize("question", [each[0] for each in BY_CHANCE])
def test_a_program_that_ignores_words_is_not_taught(regatta, question):
    assert question not in regatta


def test_the_order_of_rows_is_blamed_only_if_the_answer_follows_it(tmp_path):
    asked = [("which spice comes after sumac?", ["Clove"]), ("which spice came after mace?", ["Anise"])]
    [example] = explained(tmp_path, SPICES, asked).values()
    assert not example.program
    assert [example.question[start:end] for start, end in example.blamed] == ["after"]
