"""One reason for "I don't know" that is true of the graph and of the texts."""

from collections.abc import Iterator, Sequence

from askmesh.english.words import name_key
from askmesh.v1.common_pb2 import Mention, Refusal, Span
from askmesh.v1.gateway_pb2 import AskResponse


def unknown_names(question: str, refusal: Refusal, linked: Sequence[Mention]) -> Iterator[Mention]:
    """On tables it is the ranker, and not the linker, that finds a name to be unknown."""
    listed = {each.text for each in linked if each.kind == Mention.KIND_UNKNOWN_NAME}
    for name in refusal.words if refusal.reason == Refusal.REASON_UNKNOWN_NAME else ():
        if name not in listed and (start := question.find(name)) >= 0:
            span = Span(start=start, end=start + len(name))
            yield Mention(kind=Mention.KIND_UNKNOWN_NAME, text=name, span=span)


def _mentioned_in_text(graph: AskResponse, text: Refusal) -> list[str]:
    """The names that the graph lacks, if the nearest passages have them all."""
    names = [each.text for each in graph.mentions if each.kind == Mention.KIND_UNKNOWN_NAME]
    words = " ".join(name_key(f"{each.snippet.title} {each.snippet.text}") for each in text.nearest)
    return names if all(f" {name_key(name)} " in f" {words} " for name in names) else []


def joint_refusal(graph: AskResponse, text: AskResponse) -> Refusal:
    if text.refusal.reason == Refusal.REASON_OPINION or not graph.HasField("refusal"):
        return text.refusal
    reason, message = graph.refusal.reason, graph.refusal.message
    if reason == Refusal.REASON_UNKNOWN_NAME and (names := _mentioned_in_text(graph, text.refusal)):
        reason = Refusal.REASON_NO_SUCH_FACT
        listed = " and ".join(f'"{name}"' for name in names)
        message = f"The texts mention {listed}, but do not seem to say this. The graph has no such name."
    # Which namesake was meant must be settled first, whatever the texts say.
    elif reason != Refusal.REASON_AMBIGUOUS and text.refusal.reason != Refusal.REASON_UNREACHABLE:
        message = f"{message} {text.refusal.message}".strip()
    return Refusal(reason=reason, message=message, nearest=text.refusal.nearest, words=graph.refusal.words)
