import csv
import gzip
import json
from pathlib import Path

import pytest

from askmesh.errors import BadInputError
from askmesh_study.sentences.corpus import read_corpus

TABLE = Path(__file__).with_name("darc.tsv")
SQUAD = Path(__file__).with_name("squad.json")
ROWS = [line.split("\t") for line in TABLE.read_text(encoding="utf-8").splitlines()]


def labelled(path):
    return [pair for each in read_corpus(path) for pair in zip(each.sentences, each.labels, strict=True)]


def test_a_table_loses_its_tags_and_repeats_and_keeps_speech_that_spans_rows():
    rows = labelled(TABLE)
    assert [label for _, label in rows] == [False, True, False, False, True, False, False]
    assert rows[2][0] == '"Di chi sarà?'
    assert rows[4][0] == "La chiave apriva il vecchio mulino di Valdoro, chiuso dal 1962."


@pytest.mark.parametrize("separator", "\t,;")
@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_table_as_a_spreadsheet_saves_it(tmp_path, separator, encoding):
    path = tmp_path / ("corpus.txt" if separator == "\t" else "corpus.csv")
    with path.open("w", encoding=encoding, newline="") as file:
        csv.writer(file, delimiter=separator).writerows([["Prova", "", "", ""], [], *ROWS, [""] * 4])
    assert labelled(path) == labelled(TABLE)


@pytest.mark.parametrize("rows", [ROWS[1:], [row[::-1] for row in ROWS]], ids=["no header", "reordered"])
def test_columns_are_found_by_heading_or_by_place(tmp_path, rows):
    path = tmp_path / "corpus.tsv.gz"
    path.write_bytes(gzip.compress("\n".join(map("\t".join, rows)).replace("</R>", "<\\R>").encode()))
    assert labelled(path) == labelled(TABLE)


def test_a_sentence_is_worthy_if_an_answer_starts_in_it():
    assert [label for _, label in labelled(SQUAD)] == [True, True, False, False]


def test_an_offset_that_misses_is_moved_to_the_answer(tmp_path):
    (tmp_path / "moved.json").write_text(SQUAD.read_text().replace(": 93", ": 140"))
    assert labelled(tmp_path / "moved.json") == labelled(SQUAD)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.tsv", "Uno.\t0\t\t\nDue.\tsì\t\t\n", '"sì" for the class on line 2'),
        ("a.tsv", "Uno.\tsì\t\t\nDue.\t0\t\t\n", '"sì" for the class on line 1'),
        ("a.csv", "Uno.,0,,\nDue, tre.,1,Chi?,Io\n", "line 2"),
        ("a.csv", 'Uno.,0,,\n"Due.,1,,\n', "quotation marks"),
        ("a.tsv", "", "no sentences"),
        ("a.json", "{", "not JSON at line 1"),
        ("a.json", "[]", "not a SQuAD file"),
        ("a.json", json.dumps({"data": [{"paragraphs": [{"context": "Hi."}]}]}), "lacks 'qas'"),
        ("a.json.gz", "{}", "gzip"),
    ],
)
def test_a_bad_file_is_named_with_the_cause(tmp_path, name, content, cause):
    (tmp_path / name).write_text(content, encoding="utf-8")
    with pytest.raises(BadInputError, match=f"{name}.*{cause}"):
        read_corpus(tmp_path / name)
