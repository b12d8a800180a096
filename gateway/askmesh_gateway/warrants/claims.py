"""A question and its answer as one statement: "Where did Ona live?" gives "Leeds is where Ona lived".

A question that fits no rule is quoted.
"""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from askmesh.english.nouns import indefinite, is_plural
from askmesh.english.verbs import is_participle
from askmesh.v1.common_pb2 import Form
from askmesh_gateway.warrants.clauses import (
    ARTICLES,
    ASKING,
    AUXILIARIES,
    BE,
    DO,
    PREPOSITIONS,
    Word,
    Words,
    first_verb,
    joined,
    plain,
    split,
    subject_before_be,
    subject_first,
)

_ADVERBIAL = frozenset({"where", "when", "why", "how"})
_REQUEST = re.compile(r"(?:please )?(?:(?:(?:tell|show|give) me|list|find|name(?! of)) )?")
_CONTRACTED = re.compile(r"(who|what|where|when|how)['’]?s")


class Claim(NamedTuple):
    """The words on either side of the answer."""

    before: str
    after: str
    holds_answer: bool = True  # A yes or a no is in the wording itself.
    is_row: bool = False  # Whether the answer has several cells, of which a phrase gives only the first.

    def of(self, answer: str) -> str:
        return f"{self.before} {answer} {self.after}".strip() if self.holds_answer else self.before

    def phrase(self, answer: str) -> tuple[str, str]:
        """What stands for a claim that is too long, and the words that lead on from it."""
        if self.holds_answer:
            return answer, "is in the answer because" if self.is_row else "is the answer because"
        return self.before.partition(" that ")[0], "because"


def question_claim(
    question: str, names: Sequence[tuple[int, int]], verdict: str | None, is_list: bool
) -> Claim:
    """`names` are the places where the question names something; `verdict` is an answer of yes or no."""
    words = _without_request(split(question, names))
    claim = None
    if len(words) > 1 and words[0].key in AUXILIARIES:
        claim = _verdict(words[0].key, words[1:], verdict) if verdict else None
    elif words:
        claim = _open_claim(words, is_list)
    return claim or quoting_claim(question)


def quoting_claim(question: str, verb: str = "is") -> Claim:
    return Claim(f"The answer to “{' '.join(question.split())}” {verb}", "")


def form_claim(form: Form) -> Claim:
    stated = " ".join(" ".join([form.verb, form.object, *form.other, form.where, form.when]).split())
    if form.asked == Form.SLOT_SUBJECT:
        return Claim("", stated)
    asking = {Form.SLOT_WHEN: "when", Form.SLOT_WHERE: "where"}.get(form.asked, "what")
    return Claim("", f"is {asking} {form.subject or 'someone'} {stated}")


def _without_request(words: list[Word]) -> Words:
    request = _REQUEST.match(" ".join([word.key for word in words[:4]]))
    words = words[request[0].count(" ") if request else 0 :]
    if words and (contracted := _CONTRACTED.fullmatch(words[0].key)):
        words[:1] = plain(contracted[1]), plain("is")
    return words


def _verdict(auxiliary: str, rest: Words, verdict: str) -> Claim | None:
    stated = subject_first(auxiliary, rest)
    if auxiliary in BE:
        # In "is Leeds a city founded in 1207" the participle comes too late.
        options = (stated, subject_before_be(auxiliary, rest, may_end=False))
        stated = min(filter(None, options), key=lambda words: words.index(plain(auxiliary)), default=None)
    opening = "It is so" if verdict == "yes" else "It is not so"
    return Claim(f"{opening} that {joined(stated)}", "", holds_answer=False) if stated else None


def _open_claim(words: Words, is_list: bool) -> Claim | None:
    if len(words) > 2 and words[0].key in PREPOSITIONS and words[1].key in ASKING:
        words = [*words[1:], plain(words[0].key)]
    asking, rest = words[0].key, words[1:]
    if asking not in ASKING:
        return _without_asking_word(words, is_list)
    if not rest:
        return None
    if (
        rest[0].key in ARTICLES
        and asking in ("who", "what")
        and AUXILIARIES.isdisjoint(word.key for word in rest)
    ):
        return Claim("", f"is {joined(rest)}")
    is_bare = asking in ("who", "whom", "where", "when", "why")
    place = 0 if is_bare and rest[0].key != "of" else first_verb(rest)
    if place is None or place == len(rest) - 1 > 0:
        return Claim("", f"is {asking} {joined(rest)}")
    asked = [word for word in rest[:place] if word.key not in ("else", "all")]
    verb, rest = rest[place], rest[place + 1 :]
    is_counted = asking == "how" and bool(asked) and asked[0].key == "many"
    stated = _inverted(verb.key, rest, asking in _ADVERBIAL and not is_counted, bool(asked))
    if verb.key in DO and not stated:
        return None
    clause = joined(stated or [verb, *rest])
    if asking == "when" and verb.key in BE and not (rest and subject_first(verb.key, rest)):
        return Claim("", joined([verb, *rest]))
    if asking == "why" and stated and stated[-1] == plain(verb.key):
        return None
    if asking in _ADVERBIAL or asking == "whose":
        return Claim("", f"is {joined([plain(asking), *asked])} {clause}")
    if asked:
        return Claim("", f"is {_one_of(asked, is_list)} that {clause}")
    if stated:
        return Claim("", f"is {'what' if asking == 'which' else asking} {clause}")
    return Claim("", f"is among {joined(rest)}" if verb.key in ("are", "were") and is_list else clause)


def _inverted(verb: str, rest: Words, is_adverbial: bool, has_noun: bool) -> Words | None:
    """The clause with its subject first; None if the answer itself is the subject."""
    if verb not in AUXILIARIES or not rest:
        return None
    if verb not in BE:
        return subject_first(verb, rest)
    first, last = rest[0].key, rest[-1].key
    if is_participle(first):
        return None
    # "Which is the longest river ever measured" has no gap, though it ends like "what is Leeds called".
    is_passive = is_participle(last) and (has_noun or first != "the" or last in ("called", "named"))
    is_one_name = not any(word.key for word in rest)
    if is_adverbial or is_passive or is_one_name or last in PREPOSITIONS or first == "there":
        return subject_first(verb, rest) or subject_before_be(verb, rest, may_end=True)
    return None


def _without_asking_word(words: Words, is_list: bool) -> Claim | None:
    """A bare noun phrase, or a statement with a gap at its end."""
    keys = [word.key for word in words]
    if keys[-1] in BE | {"called", "by", "as", "and"}:
        return Claim(joined(words), "")
    if gap := next((place for place, key in enumerate(keys) if key in ("which", "what", "how")), 0):
        is_last_phrase = keys[gap - 1] in PREPOSITIONS | {"called"} and keys[gap] != "how"
        return Claim(joined(words[:gap]), "") if is_last_phrase else None
    if not AUXILIARIES.isdisjoint(keys) and {"that", "who"}.isdisjoint(keys):
        return None
    opening = words[0].text if not keys[0] else keys[0] if keys[0] in ARTICLES else f"the {keys[0]}"
    return Claim("", f"is {'among ' * is_list}{joined([plain(opening), *words[1:]])}")


def _one_of(asked: Words, is_list: bool) -> str:
    nouns = [word.text for word in asked]
    if asked[0].key == "of":
        return f"one {' '.join(nouns)}"
    head = next((word.text for word, after in pairwise(asked) if after.key in PREPOSITIONS), nouns[-1])
    if is_plural(head):
        return f"one of the {' '.join(nouns)}"
    return indefinite(" ".join(nouns)) if is_list else f"the {' '.join(nouns)}"
