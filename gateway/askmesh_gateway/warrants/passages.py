"""The sentence in which an answer was read, and where it is from."""

import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from askmesh.english.sentences import sentence_spans
from askmesh.v1.common_pb2 import Passage, Snippet
from askmesh_gateway.warrants.quoting import one_line

_REACH = 130
_LONGEST_ORIGIN = 36
_GAP = re.compile(r"\.\.\.|[…·|]")
_LOOSE = "(?:the|a|an|and|or|of|in|on|at|to|for|by|with|as|is|was|has|that|who|which|but)"
_LOOSE_START = re.compile(rf"^(?:[^\w\"“(]+|{_LOOSE} )+")
_LOOSE_END = re.compile(rf"(?: {_LOOSE}|[\s,;:·(.…-])+$")


class Sentence(NamedTuple):
    before: str
    answer: str
    after: str

    def quote(self, room: int, wanted: Sequence[str]) -> str:
        """The answer and as many whole words as fit, more of them on the side with the wanted ones."""
        room = max(room - len(self.answer), 0)
        ahead = sum([stem in self.before[len(self.before) - room :].lower() for stem in wanted])
        behind = sum([stem in self.after[:room].lower() for stem in wanted])
        # The step may cite the word or two on either side.
        share = int(room * min(max((ahead + 0.2) / (ahead + behind + 0.4), 0.3), 0.75))
        left = min(len(self.before), max(share, room - len(self.after)))
        before, after = self.before[len(self.before) - left :], self.after[: room - left]
        if left < len(self.before):
            before = before if self.before[-left - 1] == " " else before.partition(" ")[2]
        if len(after) < len(self.after) and self.after[len(after)] != " ":
            after = after.rpartition(" ")[0]
        return f"{_LOOSE_START.sub('', before)}{self.answer}{_LOOSE_END.sub('', after)}"


def around(passage: Passage, reach: int = _REACH) -> str:
    return passage.snippet.text[max(passage.answer.start - reach, 0) : passage.answer.end + reach]


def sentence_of(passage: Passage) -> Sentence:
    near = around(passage)
    start = min(passage.answer.start, _REACH)
    end = start + passage.answer.end - passage.answer.start
    spans = sentence_spans(near, 1_000_000)
    first = max([low for low, _ in spans if low <= start], default=start)
    last = min([high for _, high in spans if high >= end], default=end)
    # The full stops keep the spaces next to the answer.
    before, after = one_line(f"{near[first:start]}.")[:-1], one_line(f".{near[end:last]}")[1:]
    # The reach may have ended inside a word.
    if first == 0 and passage.answer.start > _REACH:
        before = before.partition(" ")[2]
    if last == end + _REACH:
        after = after.rpartition(" ")[0]
    # Search results join unrelated pieces with these marks.
    return Sentence(_GAP.split(before)[-1], one_line(near[start:end]), _GAP.split(after)[0])


def origin(snippet: Snippet) -> str:
    """A short name for where the text is from: its site, its title or its file."""
    _, is_web, address = snippet.url.partition("://")
    site = address.partition("/")[0].removeprefix("www.")
    names = (
        site,
        snippet.title and f"the text “{snippet.title}”",
        "" if is_web else PurePath(snippet.url).name,
    )
    return next((one_line(name) for name in names if 0 < len(name) <= _LONGEST_ORIGIN), "a passage")


def agreement(passages: Sequence[Passage], with_graph: bool) -> str:
    sources = len({(snippet := each.snippet).url or snippet.title or snippet.text for each in passages})
    if sources > 1:
        return f", and {sources} {'texts' if with_graph else 'sources'} agree"
    return f", and {origin(passages[0].snippet)} agrees" if with_graph and sources else ""
