"""Who did what, when and where in a sentence, whether it is active or passive."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING

from askmesh.english.pipeline import english
from askmesh.english.words import fold
from askmesh_web.answer_types import MONTH, YEAR
from askmesh_web.terms import stem, stems

if TYPE_CHECKING:
    from spacy.tokens import Doc, Token

_TIME = re.compile(
    rf"{YEAR}|{MONTH}|\b(?:\w+day|years?|months?|weeks?|century|decade|ago|noon|midnight|[ap]\.?m|BCE?|AD"
    r"|spring|summer|autumn|winter|morning|evening|night)\b"
)
_PLACE_PREPOSITIONS = frozenset(
    {"in", "at", "on", "near", "inside", "outside", "from", "off", "along", "across"}
)
# In "before 1876" the preposition is part of the answer; in "in 1876" it is not.
_PLAIN_PREPOSITIONS = frozenset({"in", "at", "on"})
_DENIALS = frozenset({"no", "neither", "nor", "nobody", "nothing", "none", "never", "not", "n't", "n’t"})
_DOUBTS = frozenset(
    {"may", "might", "could", "would", "should", "if", "unless", "whether", "perhaps", "maybe", "possibly"}
    | {"allegedly", "supposedly", "reportedly", "almost", "nearly"}
)
_AFFIRMING = frozenset({"know", "show", "confirm", "prove", "say", "report", "announce", "note"})
_ASIDES = frozenset({"appos", "relcl", "acl", "advcl", "parataxis", "conj", "cc"})
_VERB_ENDING = re.compile(r"(?<=..)(?:ing|ed)*(?:es|e|(?<!s)s)?$")
_parsing = threading.Lock()


@dataclass(frozen=True)
class Phrase:
    start: int
    end: int
    head: str
    # With and without the asides that hang on the phrase.
    stems: frozenset[str]
    own_stems: frozenset[str]
    is_pronoun: bool
    is_name: bool


@dataclass(frozen=True)
class Clause:
    verb: str
    # By role: "subject", "object", "when" and "where". A passive's subject is under "object".
    roles: dict[str, list[Phrase]]
    stems: frozenset[str]
    is_negated: bool
    # False for what is only asked, supposed or claimed.
    is_asserted: bool
    # As in "after it was invented".
    is_time_of_another: bool


@contextmanager
def parsed(texts: Sequence[str]) -> Iterator[list["Doc"]]:
    """The parses last only for the block, so that a server's vocabulary does not grow for ever."""
    pipeline = english("ner", "senter")
    with _parsing, pipeline.memory_zone():
        yield list(pipeline.pipe(texts))


@cache
def _irregular_verbs() -> dict[str, list[str]]:
    lemmatizer = english("ner", "senter").get_pipe("lemmatizer")
    return dict(lemmatizer.lookups.get_table("lemma_exc")["verb"])  # type: ignore[attr-defined]


def verb_key(word: str) -> str:
    """The same for every tense of a verb."""
    return _VERB_ENDING.sub("", _irregular_verbs().get(word.lower(), [fold(word)])[0])


def children(token: "Token", *relations: str) -> list["Token"]:
    return [child for child in token.children if child.dep_ in relations]


def words_under(token: "Token") -> str:
    return token.doc[token.left_edge.i : token.right_edge.i + 1].text


def _phrase(head: "Token", first: "Token | None" = None, asides: frozenset[str] = _ASIDES) -> Phrase:
    last = next((child.left_edge.i - 1 for child in head.rights if child.dep_ in asides), head.right_edge.i)
    span = head.doc[min((first or head.left_edge).i, head.i) : max(last, head.i) + 1]
    kept = [token for token in span if not token.is_punct or token.i == head.i]
    return Phrase(
        kept[0].idx,
        kept[-1].idx + len(kept[-1]),
        stem(fold(head.text)),
        frozenset(stems(words_under(head))),
        frozenset(stems(span.text)),
        is_pronoun=head.pos_ == "PRON",
        is_name=head.text[0].isupper(),
    )


def _phrases(heads: Sequence["Token"]) -> list[Phrase]:
    """With those joined to them by "and", and their other names: "the inventor, Bell"."""
    joined = [member for head in heads for member in (head, *head.conjuncts)]
    return [_phrase(each) for head in joined for each in (head, *children(head, "appos"))]


def _referent(token: "Token", verb: "Token") -> "Token":
    is_relative = verb.dep_ == "relcl" and token.lower_ in ("who", "whom", "which", "that")
    return verb.head if is_relative else token


def _surface_subjects(verb: "Token") -> list["Token"]:
    if own := children(verb, "nsubj", "nsubjpass"):
        return [_referent(token, verb) for token in own]
    if verb.dep_ in ("acl", "relcl"):
        return [verb.head]
    is_shared = verb.dep_ == "conj" or (verb.dep_ == "advcl" and verb.tag_ in ("VBN", "VBG"))
    return _surface_subjects(verb.head) if is_shared else []


def is_passive(verb: "Token") -> bool:
    if children(verb, "auxpass", "nsubjpass", "agent"):
        return True
    if verb.tag_ == "VBN" and any(aux.lemma_ == "be" for aux in children(verb, "aux")):
        return True
    if verb.tag_ != "VBN" or children(verb, "aux", "dobj", "nsubj"):
        return False
    return is_passive(verb.head) if verb.dep_ == "conj" else verb.dep_ in ("acl", "advcl")


def _prepositions(token: "Token") -> Iterator[tuple["Token", "Token"]]:
    """The verb's own, and those that the parser hung on their nouns: "by Bell in 1876"."""
    for child in token.children:
        if child.dep_ in ("prep", "agent"):
            for noun in children(child, "pobj"):
                yield child, noun
                yield from _prepositions(noun)
        elif child.dep_ == "dobj":
            yield from _prepositions(child)


def _circumstances(verb: "Token") -> dict[str, list[Phrase]]:
    found: dict[str, list[Phrase]] = {"when": [], "where": []}
    for preposition, noun in _prepositions(verb):
        first = None if preposition.lower_ in _PLAIN_PREPOSITIONS else preposition
        if _TIME.search(noun.text) and preposition.lower_ not in ("for", "of"):
            found["when"].append(_phrase(noun, first, _ASIDES - {"appos"} | {"prep"}))
        elif preposition.lower_ in _PLACE_PREPOSITIONS and noun.lower_ not in ("time", "age"):
            found["where"].append(_phrase(noun, first, _ASIDES - {"appos", "conj"} | {"prep"}))
    # In "one year after it was invented", the year dates the other clause.
    opening = max((mark.i for mark in children(verb, "mark")), default=-1)
    adverbs = [child for child in children(verb, "npadvmod", "advmod") if child.i > opening]
    found["when"] += [_phrase(adverb) for adverb in adverbs if _TIME.search(adverb.text)]
    return found


def _is_asserted(verb: "Token") -> bool:
    if any(child.lower_ in _DOUBTS for child in children(verb, "aux", "mark", "advmod")):
        return False
    if verb.dep_ == "conj":
        return _is_asserted(verb.head)
    if verb.dep_ == "ccomp":
        return verb.head.lemma_ in _AFFIRMING and _is_asserted(verb.head) and not children(verb.head, "neg")
    is_reported = verb.dep_ in ("acl", "relcl") and bool(children(verb, "mark"))
    return verb.dep_ not in ("xcomp", "csubj") and not is_reported and not verb.sent.text.endswith("?")


def _denies(token: "Token") -> bool:
    return token.lower_ in _DENIALS and token.doc[token.i : token.i + 2].text.lower() != "not only"


def _clause(verb: "Token") -> Clause:
    surface = _surface_subjects(verb)
    objects = [_referent(token, verb) for token in children(verb, "dobj", "attr", "acomp", "oprd")]
    if is_passive(verb):
        subjects = [noun for by in children(verb, "agent") for noun in children(by, "pobj")]
        objects = surface + objects
    else:
        subjects = surface
    arguments = subjects + objects
    bearers = [verb, *arguments, *children(verb, "advmod")]
    denials = [child for bearer in bearers for child in bearer.children if _denies(child)]
    # In "Gray, not Bell, invented it", it is a name that is denied and not the clause.
    is_contrast = any(
        token.lower_ == "not" and token.i > 0 and token.nbor(-1).text == ","
        for noun in arguments
        for token in noun.subtree
    )
    own = [child for child in verb.children if child.dep_ not in ("conj", "advcl", "parataxis")]
    return Clause(
        verb_key(verb.lemma_ if verb.lemma_ == "be" else verb.text),
        {"subject": _phrases(subjects), "object": _phrases(objects)} | _circumstances(verb),
        frozenset(stems(" ".join([verb.text, *map(words_under, own + arguments)]))),
        is_negated=bool(denials),
        is_asserted=_is_asserted(verb) and not is_contrast,
        is_time_of_another=any(mark.lower_ in ("after", "before") for mark in children(verb, "mark")),
    )


def clauses_of(sentences: Sequence[str]) -> list[list[Clause]]:
    with parsed(sentences) as parses:
        return [
            [
                _clause(token)
                for token in parse
                if token.pos_ in ("VERB", "AUX") and not token.dep_.startswith("aux")
            ]
            for parse in parses
        ]
