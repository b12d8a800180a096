import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.english.words import split_words
from askmesh.query import nodes as n
from askmesh.query.english import in_english
from askmesh.query.wire import to_message
from askmesh.v1.common_pb2 import Answer, Form, Reading
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh_gateway.warrants import add_warrants, premise


def step(relation, backward=False, kind="thing", **rest):
    return n.Step(n.Term(relation, relation), backward, kind=kind, **rest)


def along(name, *path, **rest):
    """What the path leads to from the named thing."""
    return n.Select(n.Things((n.Term(name, name),)), (n.Column(path),), **rest)


def facts(*triples):
    def term(name):
        return {"id": name, "name": "" if name.startswith("_:") else name}

    roles = ("subject", "relation", "object")
    return {"facts": [dict(zip(roles, map(term, triple), strict=True)) for triple in triples]}


def passage(marked, url="/notes/history.md"):
    """The answer stands in square brackets."""
    start, end = marked.index("["), marked.index("]") - 1
    text = marked.replace("[", "").replace("]", "")
    return {"passage": {"snippet": {"text": text, "url": url}, "answer": {"start": start, "end": end}}}


def from_graph(question, text, query, *evidence, topic=("", ""), heeded=(), unused=(), rows=None):
    spelt, name = topic
    coverage = None if rows is None else {"rows": rows}
    span = {"start": question.index(spelt), "end": question.index(spelt) + len(spelt)}
    reply = AskResponse(
        answers=[Answer(text=text, selected=True, reading=0, evidence=evidence, coverage=coverage)],
        readings=[Reading(query=to_message(query), words=in_english(query), total=1, unused=unused)],
        mentions=[{"span": span, "text": spelt, "candidates": [{"id": name}]}],
        attention=[
            {"span": {"start": word.start, "end": word.end}, "weight": 1 if word.key in heeded else 0}
            for word in split_words(question)
        ],
    )
    add_warrants(AskRequest(question=question), reply)
    return reply.answers[0]


def from_text(question, text, *evidence, others=(), form=None):
    answers = [Answer(text=each, selected=True, evidence=evidence) for each in (text, *others)]
    reply = AskResponse(answers=answers)
    add_warrants(AskRequest(question=question, form=form), reply)
    return reply.answers[0]


BRINDLE = ("Brindle Works", "Brindle Works")
ITS_FOUNDER = along("Brindle Works", step("founder"))
FOUNDER = facts(("Brindle Works", "founder", "Ona Quill"))


@pytest.mark.parametrize(
    ("question", "answer", "claim"),
    [
        ("Who founded Brindle Works?", "Ona", "Ona founded Brindle Works"),
        ("what's the capital of Marl", "Leeds", "Leeds is the capital of Marl"),
        ("Where did Ona Quill live?", "Leeds", "Leeds is where Ona Quill lived"),
        ("When was the bridge built?", "1907", "1907 is when the bridge was built"),
        ("When was the last flood?", "1907", "1907 was the last flood"),
        ("When did the strike take place?", "1907", "1907 is when the strike took place"),
        ("Who is Ona married to?", "Bram", "Bram is who Ona is married to"),
        ("Which mill has the most looms?", "Low Mill", "Low Mill is the mill that has the most looms"),
        ("What films featured Ona?", "Marl", "Marl is one of the films that featured Ona"),
        ("Why is the mill so loud?", "looms", "The answer to “Why is the mill so loud?” is looms"),
        ("In which town does Ona work?", "Leeds", "Leeds is the town that Ona works in"),
        ("How many mills are there?", "4", "4 is how many mills there are"),
        ("How tall is the tower?", "40 m", "40 m is how tall the tower is"),
        ("Please tell me the oldest mill.", "Low Mill", "Low Mill is the oldest mill"),
        ("The mill was built by?", "Ona", "The mill was built by Ona"),
        ("Did Ona build the mill?", "yes", "It is so that Ona built the mill"),
        ("Is Leeds a city founded in 1207?", "no", "It is not so that Leeds is a city founded in 1207"),
        ("What does Marl?", "tin", "The answer to “What does Marl?” is tin"),
    ],
)
def test_the_claim_is_the_question_and_its_answer_as_one_statement(question, answer, claim):
    assert from_text(question, answer).warrant_parts.claim == claim


def test_a_member_of_a_list_does_not_claim_to_be_the_only_one():
    claim = from_text("Which mills did Ona build?", "Low Mill", others=["High Mill"]).warrant_parts.claim
    assert claim == "Low Mill is one of the mills that Ona built"


def test_the_step_says_which_words_were_read_as_which_relation():
    answer = from_graph(
        "Who started Brindel?",
        "Ona Quill",
        ITS_FOUNDER,
        FOUNDER,
        topic=("Brindel", BRINDLE[1]),
    )
    assert answer.warrant == (
        "Ona Quill started Brindel because “Brindel” is taken for Brindle Works and “started” is read as "
        "the founder of Brindle Works: Brindle Works → founder → Ona Quill"
    )
    assert answer.warrant_parts.generated


@pytest.mark.parametrize(
    ("heeded", "cue"),
    [(("person", "first", "began"), "person first began"), (("famous", "began", "ago"), "ago")],
)
def test_the_cue_follows_the_rankers_attention(heeded, cue):
    question = "Which famous person first began Brindle Works long ago?"
    assert (
        f"{cue}” is read as"
        in from_graph(question, "Ona", ITS_FOUNDER, FOUNDER, topic=BRINDLE, heeded=heeded).warrant
    )


def test_a_chain_is_joined_where_its_facts_meet_and_admits_what_it_left_out():
    answer = from_graph(
        "Where did Ona work in 1990?",
        "Low Mill",
        along("Ona", step("worker", backward=True, reaches="job"), step("site")),
        facts(("_:job", "worker", "Ona"), ("_:job", "site", "Low Mill")),
        topic=("Ona", "Ona"),
        unused=["1990"],
    )
    assert answer.warrant.endswith(
        "“work” is read as the site of the job whose worker is Ona, leaving out “1990”: "
        "Ona ← worker ← … → site → Low Mill"
    )


def test_constraints_and_extremes_are_named_with_the_questions_own_bounds():
    before = n.Compare(n.Comparator.BELOW, n.Column((step("opened", kind="date"),)), n.Moment("1900"))
    order = n.Order(n.Column((step("capacity", kind="number"),)), descending=True)
    query = n.Select(n.Members(n.Term("mill", "mill")), where=before, order=(order,), places=1)
    answer = from_graph("biggest mill before 1900", "Low Mill", query, facts(("Low Mill", "capacity", "90")))
    assert answer.warrant.endswith(
        "the mill with the largest capacity, among those opened before 1900: Low Mill → capacity → 90"
    )


def test_facts_are_examples_of_a_count_and_a_stored_zero_is_no_empty_count():
    counting = n.Select(n.Follow(ITS_FOUNDER), (n.Figure(n.Aggregate.COUNT),))
    question = "How many founders has Brindle Works?"
    two = from_graph(question, "2", counting, FOUNDER, topic=BRINDLE, rows=2)
    assert two.warrant.endswith(
        "the number of founders of Brindle Works, from 2 rows such as Brindle Works → founder → Ona Quill"
    )
    assert from_graph(question, "0", counting, topic=BRINDLE, rows=0).warrant.endswith("the data holds none")
    stored, query = facts(("Brindle Works", "founders", "0")), along("Brindle Works", step("founders"))
    assert "none" not in from_graph(question, "0", query, stored, topic=BRINDLE).warrant


def test_a_no_says_only_that_the_data_lacks_it_and_shows_what_it_has():
    is_bram = n.In(n.Column(), (n.Things((n.Term("Bram", "Bram"),)),))
    query = n.Exists(n.Select(n.Follow(ITS_FOUNDER), where=is_bram))
    warrant = from_graph("Did Bram found Brindle Works?", "no", query, FOUNDER, topic=BRINDLE).warrant
    assert warrant.startswith("It is not so") and warrant.endswith(
        "whether the founder of Brindle Works is Bram, which the data does not state; "
        "it has Brindle Works → founder → Ona Quill"
    )


@pytest.mark.parametrize("query", [None, {"number": 5}, {"select": {}}])
@pytest.mark.parametrize(("words", "step"), [("", "graph gives it"), ("its maker", "is read as “its maker”")])
def test_a_replacement_ranker_need_send_no_sound_query(query, words, step):
    answer = Answer(text="Ona Quill", selected=True, reading=0, evidence=[FOUNDER])
    reply = AskResponse(answers=[answer], readings=[Reading(query=query, words=words)])
    add_warrants(AskRequest(question="Who started Brindle Works?"), reply)
    assert reply.answers[0].warrant.endswith(f"{step}: Brindle Works → founder → Ona Quill")


def test_a_merged_answer_names_the_text_that_agrees():
    both = (FOUNDER, passage("[Ona Quill] began it."))
    warrant = from_graph("Who started Brindle Works?", "Ona Quill", ITS_FOUNDER, *both, topic=BRINDLE).warrant
    assert warrant.endswith("and history.md agrees: Brindle Works → founder → Ona Quill")


def test_text_matches_wordings_and_counts_each_source_once():
    stated = "Marl Song is a ballad. It was composed by [Ona Quill] in Leeds. Nobody sings it."
    evidence = (passage("Was it [Ona Quill]?", "/a.md"), passage(stated, "/b.md"), passage(stated, "/b.md"))
    assert from_text("Who wrote Marl Song?", "Ona Quill", *evidence).warrant == (
        "Ona Quill wrote Marl Song because “wrote” is taken to match “composed by”, the text around it is on "
        "“Marl Song”, and 2 sources agree: It was composed by Ona Quill in Leeds"
    )


def test_text_owns_up_to_a_missing_verb_and_a_shortened_name():
    warrant = from_text("Who plays Aunt Marl?", "Ona Quill", passage("[Quill]: Aunt Marl")).warrant
    assert "being named with “Aunt Marl” is taken to mean “plays”, “Quill” is taken for the same" in warrant


def test_a_no_from_text_and_a_form_have_their_own_steps():
    no = from_text("Did Ona build the mill?", "no", passage("[Ona did not build the mill.]"))
    assert "history.md denies" in no.warrant and no.warrant.endswith("Ona did not build the mill.")
    form = Form(verb="built", object="the mill", asked=Form.SLOT_SUBJECT)
    warrant = from_text("", "Ona", passage("[Ona] built the mill."), form=form).warrant
    assert warrant.startswith("Ona built the mill because it is the subject given with “built the mill”")


def test_a_services_own_warrant_and_runners_up_are_left_alone():
    reply = AskResponse(answers=[Answer(text="Ona", selected=True, warrant="Mine."), Answer(text="Bram")])
    before = reply.SerializeToString()
    add_warrants(AskRequest(question="Who?"), reply)
    assert reply.SerializeToString() == before


WORDS = (
    "who what which how many when where did is has can the of in by not first built look like Ona 's ? 3.5 İ"
)
PHRASES = st.lists(st.sampled_from([*WORDS.split(), "\n", "...", "<b>"]), max_size=25).map(" ".join)
NAMES = st.sampled_from(["Ona Quill", "yes", "no", "0", "the Marl\nBridge"])


@given(PHRASES, PHRASES, NAMES, PHRASES, st.booleans())
def test_any_warrant_is_made_of_phrases_of_its_claim_and_its_evidence(question, before, name, after, is_text):
    if is_text:
        answer = from_text(question, name, passage(f"{before} [{name}] {after}"))
    else:
        chain = facts(("Brindle Works", "staff", "_:job"), ("_:job", "person", name))
        query = along("Brindle Works", step("staff"), step("person"))
        answer = from_graph(question, name, query, chain, topic=(question[4:9], "Brindle Works"))
    parts = answer.warrant_parts
    assert answer.warrant == f"{parts.claim_keyword} {parts.step} {parts.evidence_keyword}"
    assert parts.claim_keyword and parts.claim_keyword in parts.claim
    assert parts.evidence_keyword and parts.evidence_keyword in premise(answer)
    assert len(answer.warrant) <= 200 and "\n" not in answer.warrant


@given(PHRASES, PHRASES, st.integers(0, 60), st.integers(0, 60))
def test_offsets_that_fit_nothing_still_give_a_warrant(question, text, start, end):
    evidence = {"passage": {"snippet": {"text": text}, "answer": {"start": start, "end": end}}}
    assert "because" in from_text(question, "Ona", evidence).warrant
