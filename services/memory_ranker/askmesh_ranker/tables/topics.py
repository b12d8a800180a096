"""Topics that the caller gave, and that the question does not spell."""

from collections.abc import Sequence

from askmesh.backends.base import Backend
from askmesh.v1.common_pb2 import Mention, Span


def unknown_topics(mentions: Sequence[Mention]) -> list[str]:
    return [each.text for each in mentions if each.kind == Mention.KIND_UNKNOWN_NAME and _has_no_words(each)]


def with_topics(question: str, mentions: Sequence[Mention], backend: Backend) -> tuple[str, list[Mention]]:
    """The network can only point at words, so each such topic is named after the question's last word."""
    topics = [each for each in mentions if _is_topic(each)]
    placed = [each for each in mentions if not _is_topic(each)]
    if not topics:
        return question, placed
    things = backend.things([each.candidates[0].id for each in topics])
    text = question.rstrip("?!. ")
    for number, topic in enumerate(topics):
        first = topic.candidates[0]
        name = things[first.id].name if first.id in things else first.name or first.id
        text += " and " if number else " for "
        span = Span(start=len(text), end=len(text) + len(name))
        placed.append(Mention(kind=topic.kind, text=name, span=span, candidates=topic.candidates))
        text += name
    return text + "?", placed


def _is_topic(mention: Mention) -> bool:
    return bool(mention.candidates) and mention.kind != Mention.KIND_CLASS and _has_no_words(mention)


def _has_no_words(mention: Mention) -> bool:
    return mention.span.end <= mention.span.start
