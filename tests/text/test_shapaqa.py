import pytest

from askmesh.errors import BadInputError
from askmesh.v1.common_pb2 import READER_NEURAL, READER_SENTENCES, READER_SHAPAQA, READER_SNIPPETS, Form

# The examples of Buchholz's talk on Shapaqa.
MISLEADING = [
    "The importance of the telephone network as a critical factor in the success of fax cannot be "
    "overstated. Alexander Bain invented the fax machine in ...",
    "Touch-Map Systems invented the telephone dealer locator over seventeen years ago.",
    "Invented at almost the same time as the telephone to speed data analysis for the 1880 U.S. Census, the "
    "tabulating machine was an electromechanical device that ...",
    "One year after the telephone was invented, its usage was taxed.",
]
TRUE = [
    "The telephone was invented by Alexander Graham Bell in 1876.",
    "Bell invented the telephone in Boston on March 10, 1876.",
    "The telephone, invented by Bell, changed the world.",
]
QUESTIONS = ["Who invented the telephone?", "When was the telephone invented?"]


def selected(reply):
    return [answer.text for answer in reply.answers if answer.selected]


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize("texts", [MISLEADING, *([text] for text in MISLEADING)])
def test_misleading_sentences_yield_nothing(read, question, texts):
    assert not read(question, *texts, reader=READER_SHAPAQA).answers
    assert not selected(read(question, *texts, reader=READER_NEURAL))


@pytest.mark.parametrize("reader", [READER_SHAPAQA, READER_NEURAL])
def test_a_true_sentence_beats_the_misleading_ones(read, reader):
    assert selected(read(QUESTIONS[0], *MISLEADING, TRUE[0], reader=reader)) == ["Alexander Graham Bell"]
    assert selected(read(QUESTIONS[1], *MISLEADING, TRUE[0], reader=reader)) == ["1876"]


@pytest.mark.parametrize(
    ("question", "form", "answer", "evidence"),
    [
        (QUESTIONS[0], Form(object="the telephone", asked=Form.SLOT_SUBJECT), "Alexander Graham Bell", 3),
        (QUESTIONS[1], Form(object="the telephone", asked=Form.SLOT_WHEN), "March 10, 1876", 2),
        ("Where did Bell invent the telephone?", Form(subject="Bell", asked=Form.SLOT_WHERE), "Boston", 1),
        (
            "What did Bell invent in 1876?",
            Form(subject="Bell", when="1876", asked=Form.SLOT_OBJECT),
            "The telephone",
            2,
        ),
    ],
)
def test_each_slot_from_a_form_or_a_question_active_or_passive(read, question, form, answer, evidence):
    form.verb = "invented"
    for reply in (read("", *TRUE, form=form), read(question, *TRUE, reader=READER_SHAPAQA)):
        assert (selected(reply), len(reply.answers[0].evidence)) == ([answer], evidence)


def test_an_inverted_passive_fits_the_form(read):
    reply = read(
        "When was the Brindle Works company founded?",
        "The Brindle Works company was founded in 1910.",
        reader=READER_SHAPAQA,
    )
    assert selected(reply) == ["1910"]


def test_answers_rank_by_how_often_their_head_recurs(read):
    texts = ["Elisha Gray invented the telephone.", "Meucci did not invent the telephone.", *TRUE]
    reply = read(QUESTIONS[0], *texts, reader=READER_SHAPAQA)
    assert [answer.text for answer in reply.answers] == ["Alexander Graham Bell", "Elisha Gray"]


def test_a_question_that_does_not_fit_the_form_says_so(read):
    assert "does not fit" in read("How tall is the Matterhorn?", *TRUE, reader=READER_SHAPAQA).refusal.message


@pytest.mark.parametrize(
    ("form", "cause"),
    [
        (Form(verb="invented", object="it"), "asks for nothing"),
        (Form(object="the telephone", asked=Form.SLOT_SUBJECT), "no verb"),
        (Form(verb="invented", asked=Form.SLOT_SUBJECT), "only a verb"),
        (Form(subject="Bell", verb="invented", asked=Form.SLOT_SUBJECT), "both gives and asks"),
    ],
)
def test_a_bad_form_is_explained(read, form, cause):
    with pytest.raises(BadInputError, match=cause):
        read("", *TRUE, form=form)


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("Bell invented the telephone.", ["yes"]),
        ("Bell did not invent the telephone.", ["no"]),
        ("Bell invented the phonograph.", []),
        ("Elisha Gray invented the telephone.", []),
        ("The telephone was invented by Alexander Graham Bell.", ["yes"]),
        ("Bell never invented the telephone.", ["no"]),
        ("Bell did not invent the telephone in Paris.", []),
        ("It is a myth that Bell invented the telephone.", []),
        ("Bell may have invented the telephone.", []),
        ("Did Bell invent the telephone?", []),
    ],
)
def test_yes_or_no(read, sentence, verdict):
    assert selected(read("Did Bell invent the telephone?", sentence)) == verdict


@pytest.mark.parametrize(
    ("sentence", "verdict"),
    [
        ("The capital of Spain is Madrid.", ["yes"]),
        ("Madrid is no longer the capital of Spain.", ["no"]),
        ("Madrid is the former capital of Spain.", []),
    ],
)
def test_yes_or_no_with_to_be(read, sentence, verdict):
    assert selected(read("Is Madrid the capital of Spain?", sentence)) == verdict


def test_a_contradiction_selects_neither(read):
    reply = read("Did Bell invent the telephone?", TRUE[0], "Bell did not invent the telephone.")
    assert ({answer.text for answer in reply.answers}, selected(reply)) == ({"yes", "no"}, [])


def test_the_baselines_list_texts_and_select_none(read):
    snippets = read(QUESTIONS[0], *MISLEADING, *TRUE, reader=READER_SNIPPETS)
    sentences = read(QUESTIONS[0], *MISLEADING, *TRUE, reader=READER_SENTENCES)
    assert [answer.text for answer in snippets.answers] == [*MISLEADING, TRUE[0]]
    assert [answer.text[:20] for answer in sentences.answers] == [
        text[:20] for text in MISLEADING[1:] + TRUE[:2]
    ]
    assert not selected(snippets) and not selected(sentences)
