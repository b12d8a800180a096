"""The step from a question to a passage: how the passage's wording stands for the question's."""

import re
from collections.abc import Sequence

from askmesh.english.stems import root
from askmesh.english.verbs import is_participle, known_verbs
from askmesh.english.words import FUNCTION_WORDS
from askmesh.v1.common_pb2 import Form, Passage
from askmesh_gateway.warrants.clauses import LIGHT_VERBS, main_verb, split
from askmesh_gateway.warrants.passages import Sentence, around, origin
from askmesh_gateway.warrants.quoting import one_line

_NEAR = 55
_COMPARED_PASSAGES = 4
_PHRASE_WORDS = 3
_WORD = re.compile(r"([^\W_]+)(?:['’]\w+)?")
_SILENT = FUNCTION_WORDS | {"whats"}
# After a name, these say nothing of what was asked.
_NO_TIE = LIGHT_VERBS - {"play"} | {"say", "tell"}
_BEFORE_ANSWER = re.compile(r"\b(?:(\w+) )?(by|in|on|at|as|to|from) (?:the )?[\"“]?$")
_AFTER_ANSWER = re.compile(r"['’]s\b|,? (?:who |has )?(\w+)")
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


def _stems(text: str) -> set[str]:
    return set(map(root, _WORD.findall(text)))


class Asked:
    """A question, as the passages behind its answers are compared with it."""

    def __init__(self, question: str, form: Form | None) -> None:
        if form:
            question = " ".join([form.subject, form.verb, form.object, *form.other, form.where, form.when])
        self._question = question
        self._role = _SLOTS.get(form.asked) if form else _role(question)
        self._words = [word for word in _WORD.finditer(question) if word[1].lower() not in _SILENT]
        self.stems = [root(word[1]) for word in self._words]
        self._verb = form.verb.lower() if form else main_verb(split(question, []))
        self._asks_who_does = self._role == "subject" or (
            bool(self._verb) and f"who {self._verb}" in question.lower()
        )

    def clearest(self, passages: Sequence[Passage]) -> Passage:
        """The one with most of the question's words near the answer. One that only asks states nothing."""

        def clarity(passage: Passage) -> int:
            near = around(passage, _NEAR).lower()
            return sum([stem in near for stem in self.stems]) - 3 * ("?" in near)

        return max(passages[:_COMPARED_PASSAGES], key=clarity)

    def steps(self, text: str, passage: Passage, sentence: Sentence) -> list[str]:
        """What had to be inferred from the sentence, in ever fewer words, or else the answer's role in it."""
        stated = _stems(f"{sentence.before} {sentence.after}")
        beside = self._phrase(stated)
        inferred = []
        if wording := self._wording(sentence, stated):
            inferred.append(f"“{self._verb}” is taken to match “{wording}”")
        elif beside and self._asks_who_does and root(self._verb) not in stated:
            inferred.append(f"being named with “{beside}” is taken to mean “{self._verb}”")
        if context := self._context(passage, stated | _stems(f"{sentence.answer} {self._verb}")):
            inferred.append(f"the text around it is on “{context}”")
        if 0 < len(sentence.answer) < len(text) and _stems(text) - _stems(sentence.answer) - _SILENT:
            inferred.append(f"“{sentence.answer}” is taken for the same answer")
        if inferred:
            return [", ".join(inferred[:2]), inferred[0]]
        role = f"the {self._role} " if self._role else ""
        return [f"it is {role}given with “{beside}”" if beside else f"{origin(passage.snippet)} gives it"]

    def _context(self, passage: Passage, stated: set[str]) -> str:
        """Words of the question that only the title or a nearby sentence holds."""
        missing = set(self.stems) - stated
        wider = f"{passage.snippet.title} {around(passage)}" if missing else ""
        phrase = self._phrase(missing & _stems(wider))
        # One common word, such as "player", ties the sentence to nothing.
        return phrase if " " in phrase or phrase.title() in wider else ""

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
        elif is_name and before and before[2] == "by":
            verb, wording = "", "by"
        elif is_name and after and not following:
            verb, wording = "", sentence.answer.rpartition(" ")[2] + after[0]
        else:
            return ""
        is_elsewhere = root(self._verb) in stated and root(verb) != root(self._verb)
        is_same = verb.lower() == self._verb and not wording.endswith(" by")
        return "" if is_elsewhere or is_same else wording

    def _phrase(self, stems: set[str]) -> str:
        """The start of the question's longest stretch whose words are all among these."""
        longest, first = range(0), 0
        for place, stem in enumerate(self.stems):
            if stem not in stems:
                first = place + 1
            elif place + 1 - first > len(longest):
                longest = range(first, place + 1)
        kept = longest[:_PHRASE_WORDS] if len(longest) > _PHRASE_WORDS + 1 else longest
        if not kept:
            return ""
        return one_line(self._question[self._words[kept[0]].start() : self._words[kept[-1]].end()])


def _role(question: str) -> str | None:
    asked = _ASKED.search(question)
    if not asked or not asked[3]:
        return asked and _ROLES[(asked[1] or asked[2]).lower()]
    noun = asked[3].lower()
    following = question[asked.end() :].split()[:1]
    # Only a noun that is the whole phrase, as in "what year did".
    return noun if noun not in _SILENT and following and following[0].lower() in _SILENT - {"of"} else None


def _is_inflected(word: str) -> bool:
    forms = known_verbs().get(word)
    return word != forms.base and forms.base not in _NO_TIE if forms else is_participle(word)


def verdict_step(passage: Passage, verdict: str) -> str:
    stance = "affirms" if verdict == "yes" else "denies"
    return f"{origin(passage.snippet)} {stance} it"
