"""The stated limits on a request. The serving runtime applies them before a service sees it."""

from typing import Any

from askmesh.errors import BadInputError
from askmesh.today import read_today

QUESTION_CHARACTERS = 1_000
FORM_BYTES = 2_000
TOPICS = 32
MENTIONS = 256
SNIPPETS = 200
SNIPPET_CHARACTERS = 200_000
DEFAULT_ANSWERS = 1_000
MAX_ANSWERS = 100_000
BATCH_QUESTIONS = 100
# A batch runs this many questions at once, and counts as that many calls.
BATCH_SIDE_BY_SIDE = 16
FEEDBACK_CHARACTERS = 200_000
QUERY_BYTES = 200_000
MESSAGE_BYTES = 64 * 2**20
MOST_COUNTED = 2**32 - 1  # The largest count of rows that a message can hold.

STATED = {
    "question_characters": QUESTION_CHARACTERS,
    "form_bytes": FORM_BYTES,
    "topics": TOPICS,
    "mentions": MENTIONS,
    "snippets": SNIPPETS,
    "snippet_characters": SNIPPET_CHARACTERS,
    "max_answers": MAX_ANSWERS,
    "batch_questions": BATCH_QUESTIONS,
    "feedback_characters": FEEDBACK_CHARACTERS,
    "query_bytes": QUERY_BYTES,
    "message_bytes": MESSAGE_BYTES,
}


def answer_limit(max_answers: int) -> int:
    """How many answers a request asks for; 0 on the wire means the default."""
    return max_answers or DEFAULT_ANSWERS


def check_question(question: str) -> None:
    if not question.strip():
        raise BadInputError('The question is empty. Ask something like "What is the capital of France?"')
    _at_most("The question", len(question), QUESTION_CHARACTERS, "characters", "Shorten it.")


def check_text(text: str) -> None:
    _at_most("The text", len(text), SNIPPET_CHARACTERS, "characters", "Split it.")


def check_request(request: Any) -> None:
    """Check whichever of the limited fields a request, or a line of a question file, has."""
    form = getattr(request, "form", None)
    if form is not None and form.ByteSize():
        _at_most("The form", form.ByteSize(), FORM_BYTES, "bytes", "Shorten its phrases.")
    if hasattr(request, "question") and (request.question or form is None or not form.ByteSize()):
        check_question(request.question)
    for field, limit in (("topics", TOPICS), ("mentions", MENTIONS), ("snippets", SNIPPETS)):
        _at_most("The request", len(getattr(request, field, None) or ()), limit, field, "Send fewer.")
    _at_most("The batch", len(getattr(request, "requests", ())), BATCH_QUESTIONS, "questions", "Split it.")
    for number, snippet in enumerate(getattr(request, "snippets", None) or (), 1):
        _at_most(f"Snippet {number}", len(snippet.text), SNIPPET_CHARACTERS, "characters", "Split it.")
    _at_most("The request", getattr(request, "max_answers", 0), MAX_ANSWERS, "max_answers", "Ask for fewer.")
    if today := getattr(request, "today", None):
        read_today(today)
    if not 0 <= (least := getattr(request, "min_confidence", 0)) <= 1:
        raise BadInputError(f"min_confidence is {least:g}. Give a probability from 0 to 1, such as 0.9.")
    if hasattr(request, "query"):
        _at_most("The query", request.query.ByteSize(), QUERY_BYTES, "bytes", "Write it more simply.")
        _at_most("The page", request.page_size, MAX_ANSWERS, "rows", "Ask for a smaller page_size.")


def places_for(request: Any) -> int:
    """How many calls a request counts as."""
    return min(len(getattr(request, "requests", ())), BATCH_SIDE_BY_SIDE) or 1


def _at_most(subject: str, value: int, limit: int, unit: str, advice: str) -> None:
    if value > limit:
        raise BadInputError(f"{subject} has {value:,} {unit}, and the limit is {limit:,}. {advice}")
