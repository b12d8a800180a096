"""The step from a question to a passage: how the passage's wording stands for the question's."""

import re
from collections.abc import Sequence
from functools import lru_cache
from pathlib import PurePath
from typing import NamedTuple

from askmesh.sentences import sentence_spans
from askmesh.v1.common_pb2 import Form, Passage, Snippet
from askmesh.verbs import is_participle, known_verbs
from askmesh.words import FUNCTION_WORDS
from askmesh_gateway.warrants.clauses import ARTICLES, LIGHT_VERBS, PREPOSITIONS
from askmesh_gateway.warrants.quoting import one_line

_REACH = 130
_NEAR = 55
_COMPARED_PASSAGES = 4
_LONGEST_ORIGIN = 30
_PHRASE_WORDS = 3
_WORD = re.compile(r"([^\W_]+)(?:['’]\w+)?")
_ENDING = re.compile(r"(?<=...)(?:ing|ed|es|er|or|e|s)$")
_SILENT = FUNCTION_WORDS | {"whats"}
_EMPTY_VERBS = LIGHT_VERBS - {"play"}
_GAP = re.compile(r"\.\.\.|[…·|]")
_LOOSE = "(?:the|a|an|and|or|of|in|on|at|to|for|by|with|as|is|was|has|that|who|which|but)"
_LOOSE_START = re.compile(rf"^(?:[^\w\"“(]+|{_LOOSE} )+")
_LOOSE_END = re.compile(rf"(?: {_LOOSE}|[\s,;:·(.…-])+$")
_BEFORE_ANSWER = re.compile(r"\b(?:(\w+) )?(by|in|on|at|as|to|from) (?:the )?[\"“]?$")
_AFTER_ANSWER = re.compile(r"['’]s\b|,? (?:who |was |has |is )?(\w+)")
_ASKED = re.compile(
    r"(?i)\b(?:(who|whom|when|where|why)|(how) (?:many|much|old|long)|(?:what|which) (\w+))\b"
)
_ROLES = {"who": "name", "whom": "name", "when": "time", "where": "place", "why": "reason", "how": "amount"}
_SLOTS = {
    Form.SLOT_SUBJECT: "subject",
    Form.SLOT_OBJECT: "object",
    Form.SLOT_WHEN: "time",
    Form.SLOT_WHERE: "place",
}


@lru_cache(maxsize=20_000)
def _stem(word: str) -> str:
    forms = known_verbs().get(word := word.lower())
    return _ENDING.sub("", forms.base if forms else word)


def _stems(text: str) -> set[str]:
    return set(map(_stem, _WORD.findall(text)))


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


class Asked:
    """A question, as the passages behind its answers are compared with it."""

    def __init__(self, question: str, form: Form | None) -> None:
        if form:
            question = " ".join([form.subject, form.verb, form.object, *form.other, form.where, form.when])
        self._question = question
        self._role = _SLOTS.get(form.asked) if form else _role(question)
        words = list(_WORD.finditer(question))
        self._words = [word for word in words if word[1].lower() not in _SILENT]
        self.stems = [_stem(word[1]) for word in self._words]
        self._verb = _main_verb([word[0].lower() for word in words])
        self._asks_who_does = self._role == "subject" or f"who {self._verb}" in question.lower()

    def clearest(self, passages: Sequence[Passage]) -> Passage:
        """The one with most of the question's words near the answer. One that only asks states nothing."""

        def clarity(passage: Passage) -> int:
            near = _around(passage, _NEAR).lower()
            return sum([stem in near for stem in self.stems]) - 3 * ("?" in near)

        return max(passages[:_COMPARED_PASSAGES], key=clarity)

    def steps(self, passage: Passage, sentence: Sentence) -> list[str]:
        """With and without what the text around the sentence supplies."""
        stated = _stems(f"{sentence.before} {sentence.after}")
        step = self._wording(sentence, stated)
        if not step and (beside := self._phrase(stated)):
            step = f"it is {f'the {self._role} ' if self._role else ''}given with “{beside}”"
        step = step or f"{_origin(passage.snippet)} gives it"
        missing = set(self.stems) - stated - _stems(f"{sentence.answer} {self._verb}")
        wider = f"{passage.snippet.title} {_around(passage, _REACH)}" if missing else ""
        context = self._phrase(missing & _stems(wider))
        return [f"{step} in a text on “{context}”", step] if context else [step]

    def _wording(self, sentence: Sentence, stated: set[str]) -> str:
        """The words that tie the answer into its sentence, which stand for the question's verb."""
        if not self._verb:
            return ""
        before, after = _BEFORE_ANSWER.search(sentence.before[-30:]), _AFTER_ANSWER.match(sentence.after)
        is_name, following = self._asks_who_does, after and after[1]
        is_fitting = before and (before[2] == "by" if is_name else self._role in ("time", "place"))
        if before and is_fitting and is_participle((before[1] or "").lower()):
            verb, wording = before[1], f"{before[1]} {before[2]}"
        elif is_name and following and (following == "as" or _is_inflected(following)):
            verb = wording = following
        elif is_name and ((before and before[2] == "by") or (after and not following)):
            verb, wording = "", "by" if before and before[2] == "by" else f"{sentence.answer.split()[-1]}'s"
        else:
            return ""
        if wording.lower() == self._verb or (
            _stem(self._verb) in stated and _stem(verb) != _stem(self._verb)
        ):
            return ""
        return f"“{self._verb}” is taken to match “{wording}”"

    def _phrase(self, stems: set[str]) -> str:
        """The start of the question's longest stretch whose words are all among these."""
        longest, first = range(0), 0
        for place, stem in enumerate(self.stems):
            if stem not in stems:
                first = place + 1
            elif place + 1 - first > len(longest):
                longest = range(first, place + 1)
        kept = longest[:_PHRASE_WORDS] if len(longest) > _PHRASE_WORDS + 1 else longest
        return (
            one_line(self._question[self._words[kept[0]].start() : self._words[kept[-1]].end()])
            if kept
            else ""
        )


def _role(question: str) -> str | None:
    asked = _ASKED.search(question)
    if not asked or not asked[3]:
        return asked and _ROLES[(asked[1] or asked[2]).lower()]
    noun = asked[3].lower()
    following = question[asked.end() :].split()[:1]
    # Only a noun that is the whole phrase, as in "what year did".
    return noun if noun not in _SILENT and following and following[0].lower() in _SILENT - {"of"} else None


def _main_verb(words: Sequence[str]) -> str:
    verbs = known_verbs()
    for before, word in zip(["", *words], words, strict=False):
        if word in verbs and word not in _SILENT and before not in ARTICLES and before not in PREPOSITIONS:
            return "" if verbs[word].base in _EMPTY_VERBS else word
    return ""


def _is_inflected(word: str) -> bool:
    forms = known_verbs().get(word)
    return word != forms.base and forms.base not in _EMPTY_VERBS if forms else is_participle(word)


def _around(passage: Passage, reach: int) -> str:
    return passage.snippet.text[max(passage.answer.start - reach, 0) : passage.answer.end + reach]


def sentence_of(passage: Passage) -> Sentence:
    near = _around(passage, _REACH)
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


def verdict_step(passage: Passage, verdict: str) -> str:
    stance = "affirms" if verdict == "yes" else "denies"
    return f"{_origin(passage.snippet)} {stance} the same verb of the same subject and object"


def _origin(snippet: Snippet) -> str:
    """A short name for where the text is from: its site, its file or its title."""
    _, is_web, address = snippet.url.partition("://")
    name = address.partition("/")[0].removeprefix("www.") if is_web else PurePath(snippet.url).name
    name = name or (snippet.title and f"“{snippet.title}”")
    return one_line(name) if 0 < len(name) <= _LONGEST_ORIGIN else "a passage"


def agreement(passages: Sequence[Passage], with_graph: bool) -> str:
    sources = len({(snippet := each.snippet).url or snippet.title or snippet.text for each in passages})
    if sources > 1:
        return f", and {sources} {'texts' if with_graph else 'sources'} agree"
    return f", and {_origin(passages[0].snippet)} agrees" if with_graph and sources else ""
