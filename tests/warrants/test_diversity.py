import csv
import gzip
import json
from itertools import combinations
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh_study.diversity import PUBLISHED, growth, published


def mean_vocabulary(premises, drawn):
    return fmean(len(set().union(*chosen)) for chosen in combinations(premises, drawn))


@given(st.lists(st.frozensets(st.sampled_from("abcdefg")), min_size=1, max_size=7), st.integers(1, 8))
def test_the_rate_is_the_mean_over_every_possible_draw(premises, sample):
    size = min(sample, len(premises))
    added = mean_vocabulary(premises, size) - mean_vocabulary(premises, size // 2)
    assert growth(premises, sample) == (size, pytest.approx(added / (size - size // 2), abs=1e-9))


def test_the_command_counts_lemmas_of_supporting_premises(cli, tmp_path):
    table = tmp_path / "arguments.csv"
    table.write_text(
        "\ufeffTopic;Premise;Stance\r\nCats;A cat sleeps.;1\r\nCats;a cat slept;1\r\nCats;Fur spreads;-1\r\n"
        "Dogs;Dogs bark;1\r\nDogs;Walks help;1\r\n"
    )
    assert cli("warrants", "diversity", table).stdout.splitlines()[:3] == [
        " Rate  Premises  Topic",
        " 2.00         2  Dogs",
        " 0.00         2  Cats",
    ]


def test_a_table_without_premises_is_one_clear_line(cli, tmp_path):
    (table := tmp_path / "arguments.csv").write_text("topic,text\nCats,They sleep\n")
    result = cli("warrants", "diversity", table)
    assert result.returncode == 1 and result.stderr.count("\n") == 1 and "no column premise" in result.stderr


def test_the_papers_counts_and_its_top_and_bottom_five_are_reproduced(cli, shared, tmp_path):
    # A topic's rate depends on no other, so the paper's ten are enough.
    with gzip.open(shared / "data/warrants/arguments.csv.gz", "rt", encoding="utf-8") as lines:
        headings, *records = csv.reader(lines)
    with (table := tmp_path / "ten.csv").open("w", encoding="utf-8", newline="") as file:
        csv.writer(file).writerows([headings, *(record for record in records if published(record[0]))])
    *rows, _ = map(json.loads, cli("warrants", "diversity", table, "--json").stdout.splitlines())
    assert [row["premises"] for row in rows] == [row["paper"]["premises"] for row in rows]
    assert len(rows) == len(PUBLISHED)
    assert [row["paper"]["rate"] > 2 for row in rows] == [True] * 5 + [False] * 5
