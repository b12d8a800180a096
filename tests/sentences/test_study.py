import json
from collections import Counter
from importlib.util import find_spec
from itertools import product
from pathlib import Path
from statistics import fmean

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.errors import BadInputError
from askmesh_study.sentences.features import profile
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_study.sentences.pipelines import ITALIAN, pipeline_for
from askmesh_study.sentences.ranksum import rank_sum
from askmesh_study.sentences.study import study

values = st.lists(st.integers(0, 4), min_size=1, max_size=12)


@given(values, values)
def test_the_auc_is_the_share_of_pairs_that_are_in_order(worthy, others):
    found = rank_sum(worthy + others, [True] * len(worthy) + [False] * len(others))
    assert found.auc == pytest.approx(fmean((a > b) + (a == b) / 2 for a, b in product(worthy, others)))
    assert 0 <= found.p <= 1


def test_three_above_three_is_two_of_the_twenty_orders():
    assert rank_sum(range(6), [False] * 3 + [True] * 3).p == pytest.approx(2 / 20)


def test_a_profile_counts_what_can_be_counted_by_eye():
    found = profile(pipeline_for("en")("Mary bought the house of the king."), Counter(king=1))
    assert found["raw"]["sentence length"] == 7
    assert found["lexical"]["% words found once in the corpus"] == pytest.approx(100 / 7)
    assert found["morpho-syntactic"]["% articles"] == 25
    syntax = found["syntactic"]
    assert (syntax["verbal heads"], syntax["tree depth"], syntax["longest chain of prepositions"]) == (
        1,
        4,
        1,
    )


def test_a_planted_difference_is_found_at_every_level():
    long = (
        "The committee, which was appointed in {}, recommended that expenditure on infrastructure be reduced."
    )
    corpus = [Paragraph("", [long.format(1900 + n), "We sat down."], [True, False]) for n in range(12)]
    found = study(corpus, "en")
    features = {each.name: each for each in found.features}
    assert {each.family for each in found.features} == {"raw", "lexical", "morpho-syntactic", "syntactic"}
    assert features["sentence length"].auc == 1 and features["sentence length"].adjusted_p < 0.001
    assert features["% verbs"].auc == 0
    assert [each.name for each in found.readability] == ["base", "lexical", "syntactic", "global"]
    assert all(each.worthy_mean > each.other_mean for each in found.readability)


def test_one_class_is_no_study():
    with pytest.raises(BadInputError, match="0 others"):
        study([Paragraph("", ["It rained."], [True])], "en")


@pytest.mark.skipif(any(map(find_spec, ITALIAN)), reason="an Italian pipeline is installed")
def test_italian_without_its_pipeline_says_so_and_gives_the_rest(cli, tmp_path):
    picture = tmp_path / "study.svg"
    run = cli("sentences", "study", Path(__file__).with_name("darc.tsv"), "--json", "--plot", picture)
    found = json.loads(run.stdout)
    assert "it_core_news_sm is not installed" in run.stderr
    assert (found["language"], found["worthy"], found["others"]) == ("it", 2, 5)
    assert [each["name"] for each in found["readability"]] == ["base", "lexical"]
    assert "sentence length" in picture.read_text()
