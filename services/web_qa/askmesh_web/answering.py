"""From a question and its passages to a reply: which reader, what is selected, and why nothing is."""

from collections.abc import Sequence

from askmesh.models.encoder import shared_encoder
from askmesh.passages import Entry
from askmesh.v1 import common_pb2
from askmesh.v1.common_pb2 import Answer, Form, Passage, Refusal
from askmesh.v1.web_qa_pb2 import ReadResponse
from askmesh_web.baselines import first_sentences, first_snippets
from askmesh_web.candidates import Mention
from askmesh_web.inquiry import RELEVANCE
from askmesh_web.kinds import Kind, defined_term, is_about_asker, kind_of
from askmesh_web.manuals.inference import INFERENCE
from askmesh_web.manuals.query import Query
from askmesh_web.manuals.reply import ManualReader, Scorers
from askmesh_web.matching import Matcher
from askmesh_web.network import shared_network
from askmesh_web.neural import NeuralReader, definitions
from askmesh_web.reader import READER
from askmesh_web.replies import refused, selecting
from askmesh_web.scorer import shipped
from askmesh_web.search.found import Found
from askmesh_web.shapaqa.clauses import clauses_of
from askmesh_web.shapaqa.forms import form_of
from askmesh_web.shapaqa.reader import read_form
from askmesh_web.shapaqa.yes_no import read_yes_no
from askmesh_web.terms import stems
from askmesh_web.variants import Scored
from askmesh_web.windows import make_windows

_SELECTED_FROM = 0.35
# A page of search results nearly always holds an answer, in some wording. Other texts often hold none.
_SELECTED_IF_SCARCE = 0.5
_PAGE_OF_RESULTS = 5
_SELECTED_WITH_CUTS = 0.6
_RIVAL_FROM = 0.15
_MOST_ANSWERS = 10
_MOST_ITEMS = 100
_MOST_EVIDENCE = 10
_NEAREST = 3
_OUTSIDE_WINDOWS = 20
_BASELINE = "A baseline selects nothing."
_NO_TEXT = "No text was found for this question."
_NETWORKS = (READER, RELEVANCE, INFERENCE)


def load_models() -> None:
    for model in _NETWORKS:
        shared_network(model)
    shared_encoder()
    clauses_of(["The parser loads."])


def use_gpu() -> None:
    for model in _NETWORKS:
        shared_network(model).use_gpu()


def _answer(scored: Scored) -> Answer:
    evidence = [mention.evidence() for mention in scored.candidate.mentions[:_MOST_EVIDENCE]]
    return Answer(text=scored.candidate.text, confidence=min(scored.probability, 1), evidence=evidence)


def _overlaps(one: Mention, other: Mention) -> bool:
    return one.window is other.window and one.start < other.end and other.start < one.end


def _are_alike(one: Scored, other: Scored) -> bool:
    """Two cuts of the same words, and not two answers."""
    return any(
        _overlaps(mine, theirs) for mine in one.candidate.mentions for theirs in other.candidate.mentions
    )


def _one_of(scored: Sequence[Scored], least: float = _SELECTED_FROM) -> ReadResponse:
    answers = [_answer(each) for each in scored[:_MOST_ANSWERS]]
    for place, answer in enumerate(answers[1:], 1):
        is_distinct = not any(_are_alike(scored[place], better) for better in scored[:place])
        answer.rival = answer.confidence >= _RIVAL_FROM and is_distinct
    # "82 km" is no less the answer for sharing its probability with "about 82 km".
    if sum(each.probability for each in scored if _are_alike(each, scored[0])) >= _SELECTED_WITH_CUTS:
        answers[0].selected = True
    return selecting(answers, answers[:1], least)


def entity_reply(scored: Sequence[Scored], matcher: Matcher) -> ReadResponse:
    is_page = matcher.style == "results" and len(matcher.windows) >= _PAGE_OF_RESULTS
    return _if_name_is_known(_one_of(scored, _SELECTED_FROM if is_page else _SELECTED_IF_SCARCE), matcher)


def _if_name_is_known(reply: ReadResponse, matcher: Matcher) -> ReadResponse:
    """However well the rest fits, texts that never name the subject are about something else."""
    if not matcher.unknown_name:
        return reply
    for answer in reply.answers:
        answer.selected = False
    message = f'No text that was found mentions "{matcher.unknown_name}".'
    return refused(Refusal.REASON_UNKNOWN_NAME, message, reply.answers)


def _many_of(scored: Sequence[Scored]) -> ReadResponse:
    answers = [_answer(each) for each in scored[:_MOST_ITEMS]]
    distinct = [
        answer
        for place, answer in enumerate(answers)
        if answer.confidence >= _SELECTED_FROM
        and not any(_are_alike(scored[place], each) for each in scored[:place])
    ]
    return selecting(answers[: len(distinct) + _MOST_ANSWERS], distinct, _SELECTED_FROM)


def _yes_or_no(matcher: Matcher) -> ReadResponse:
    answers = read_yes_no(matcher)
    for answer in answers[1:]:
        answer.rival = True
    if len(answers) == 2 and answers[0].confidence == answers[1].confidence:
        return refused(Refusal.REASON_LOW_CONFIDENCE, "The texts contradict each other.", answers)
    return selecting(answers, answers[:1], _SELECTED_FROM)


def _by_roles(form: Form | None, matcher: Matcher) -> ReadResponse:
    if form is None:
        message = "The question does not fit Shapaqa's form. Fill the form in, or use the neural reader."
        return refused(Refusal.REASON_NO_SUCH_FACT, message)
    return _one_of(read_form(form, matcher))


def _by_kind(kind: Kind, question: str, matcher: Matcher) -> ReadResponse:
    reader = NeuralReader(shipped("pruner"), shipped("answers"), shipped("confidence"))
    if kind == Kind.LIST:
        return _if_name_is_known(_many_of(reader.items(matcher)), matcher)
    if kind == Kind.WHY:
        return _if_name_is_known(_one_of(reader.reasons(matcher)), matcher)
    term = defined_term(question)
    if term and (defining := definitions(term, matcher)):
        return _one_of(defining)
    return entity_reply(reader.entities(matcher), matcher)


def _from_prose(question: str, form: Form | None, reader: int, matcher: Matcher) -> ReadResponse:
    if not matcher.windows:
        return refused(Refusal.REASON_NO_SUCH_FACT, _NO_TEXT)
    if reader == common_pb2.READER_SENTENCES:
        sentences = first_sentences(form or form_of(matcher.question), matcher)
        return refused(Refusal.REASON_LOW_CONFIDENCE, _BASELINE, sentences)
    kind = Kind.ENTITY if form else kind_of(question)
    if kind == Kind.YES_NO:
        return _yes_or_no(matcher)
    if reader == common_pb2.READER_SHAPAQA or (form and reader == common_pb2.READER_UNSPECIFIED):
        return _by_roles(form or form_of(matcher.question), matcher)
    return _by_kind(kind, question, matcher)


def _nearest(matcher: Matcher) -> list[Passage]:
    """The sentences with most of the question's words, each from another passage."""
    originals = (window for window in matcher.windows if not window.is_copy)
    best = {window: max(matcher.sentences(window), key=lambda each: each.coverage) for window in originals}
    windows = sorted(best, key=lambda each: -best[each].coverage)[:_NEAREST]
    return [
        each.evidence(best[each].start, best[each].end).passage for each in windows if best[each].coverage
    ]


def read_spans(question: str, entries: Sequence[Entry]) -> ReadResponse:
    passages, layouts = [each.passage for each in entries], [each.pieces for each in entries]
    return _from_prose(question, None, common_pb2.READER_NEURAL, Matcher(question, passages, True, layouts))


def _from_manual(question: str, kind: Kind, found: Found) -> ReadResponse:
    # Advice is taken only from the user's own documents.
    outside = [] if kind == Kind.ADVICE else make_windows(found.outside, stems(question))[:_OUTSIDE_WINDOWS]
    query = Query(question, found.index, [Entry(each.alone()) for each in outside])
    if not query.entries:
        return refused(Refusal.REASON_NO_SUCH_FACT, _NO_TEXT)
    reader = ManualReader(query, kind, Scorers.shipped())
    reply = reader.reply(read_spans)
    if reply.HasField("refusal"):
        reply.refusal.nearest.extend(reader.nearest(_NEAREST))
    return reply


def _is_for_manual(question: str, kind: Kind, found: Found) -> bool:
    """Any text is read as a manual for what to do. For other questions, the best passages need structure."""
    if kind in (Kind.HOW, Kind.ADVICE, Kind.YES_NO) and is_about_asker(question):
        return True
    if found.index and not found.indexed:
        return found.index.has_vectors and not found.outside
    return any(entry.pieces for entry in found.indexed[:_NEAREST])


def answer(question: str, form: Form | None, reader: int, found: Found) -> ReadResponse:
    if reader == common_pb2.READER_SNIPPETS:
        return refused(Refusal.REASON_LOW_CONFIDENCE, _BASELINE, first_snippets(found.passages))
    kind = kind_of(question)
    is_neural = not form and reader in (common_pb2.READER_UNSPECIFIED, common_pb2.READER_NEURAL)
    if is_neural and _is_for_manual(question, kind, found):
        return _from_manual(question, kind, found)
    matcher = Matcher(question, found.passages, bool(found.indexed))
    reply = _from_prose(question, form, reader, matcher)
    if reply.HasField("refusal"):
        reply.refusal.nearest.extend(_nearest(matcher))
    return reply
