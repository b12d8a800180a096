import json
from contextlib import closing
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.channels import Connection
from askmesh.endpoints import SCORE_SENTENCES
from askmesh.errors import BadInputError
from askmesh.v1.web_qa_pb2 import ScoreSentencesRequest
from askmesh_study.sentences.corpus import read_corpus
from askmesh_study.sentences.paragraph import Paragraph
from askmesh_teach.worthy import fit_scorer, held_out_split
from askmesh_web.worthy.scorer import shipped_scorer
from askmesh_web.worthy.service import score_sentences

ENGLISH = "That is all. The Marl Bridge was opened by Ona Quill in 1932.\r\n\r\nSee below 🌉."
ITALIAN = "È tutto. Il ponte di Valdoro fu aperto dal dott. Berti nel 1932.\n\nVedi sotto."


def test_the_web_service_scores_both_languages_without_any_data(serve):
    with closing(Connection(serve("web").address, None, 60)) as connection:
        for text, language in ((ENGLISH, "en"), (ITALIAN, "it")):
            reply = connection.call(SCORE_SENTENCES, ScoreSentencesRequest(text=text))
            empty, telling, caption = reply.sentences
            assert reply.language == language
            assert [each.paragraph for each in reply.sentences] == [0, 0, 1]
            assert telling.score > 0.5 > max(empty.score, caption.score)
        for fields in ({"language": "fr"}, {"text": "a" * 200_001}):
            with pytest.raises(BadInputError):
                connection.call(SCORE_SENTENCES, ScoreSentencesRequest(**fields))


@given(st.lists(st.text() | st.sampled_from([ENGLISH, ITALIAN, "\n\n", ". ", "_" * 200])).map("".join))
def test_every_character_is_in_one_sentence_with_a_probability(text):
    sentences = score_sentences(ScoreSentencesRequest(text=text)).sentences
    assert all(text[each.span.start : each.span.end] == each.text for each in sentences)
    assert "".join("".join(each.text for each in sentences).split()) == "".join(text.split())
    assert all(0 <= each.score <= 1 for each in sentences)


def test_the_command_lists_the_best_and_measures_labelled_files(cli, tmp_path):
    (tmp_path / "notes.md").write_text(ENGLISH.replace("Marl", "\x1b[2JMarl"), encoding="utf-8")
    (line,) = cli("sentences", "score", tmp_path / "notes.md", "--top=1").stdout.splitlines()
    assert "Ona Quill" in line and "\x1b" not in line
    run = cli("sentences", "score", Path(__file__).with_name("squad.json"), "--json")
    assert [json.loads(row)["label"] for row in run.stdout.splitlines()] == [True, True, False, False]
    assert run.stderr.startswith("AUC: scorer 1.000")


def test_fitting_learns_what_a_corpus_asks_about():
    def paragraph(number):
        colours = [("red", "tan")[(number + place) % 2] for place in range(3)]
        sentences = [f"The door was {colour}." for colour in colours]
        return Paragraph(str(number % 10), sentences, [colour == "red" for colour in colours])

    scorer = fit_scorer([paragraph(number) for number in range(200)] + [Paragraph("0", ["Red."], [True])])
    assert scorer.alone["word tan"] < 0
    assert scorer.scores(["It was red."]) > scorer.scores(["It was tan."])


@pytest.mark.parametrize("language", ["en", "it"])
def test_the_shipped_weights_are_those_fitted_without_the_held_out_articles(shared, language):
    training, held_out = held_out_split(read_corpus(shared / f"data/worthy/squad-{language}.json.gz"))
    assert {each.article for each in training}.isdisjoint(each.article for each in held_out)
    fitted = fit_scorer(training)
    for each in training[::50]:
        expected = fitted.scores(each.sentences)
        assert shipped_scorer(language).scores(each.sentences) == pytest.approx(expected, abs=0.02)
