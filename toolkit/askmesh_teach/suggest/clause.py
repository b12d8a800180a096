"""The main clause of an English sentence, cut down to what a question needs."""

from collections.abc import Iterable
from dataclasses import dataclass
from itertools import takewhile

from spacy.tokens import Doc, Token

_SUBJECTS = ("nsubj", "nsubjpass")
_HELPERS = ("aux", "auxpass")
_PARTS = ("dobj", "attr", "acomp", "oprd", "prt", "prep", "agent", "dative", "xcomp", "npadvmod", "advmod")
# What comes with these is denied, reported or only supposed.
_HEDGES = ("neg", "ccomp", "csubj", "expl", "dep", "parataxis", "preconj")
_SURE_MODALS = ("can", "must", "will")
_CONDITIONS = ("if", "unless", "when", "until", "provided", "except", "once", "whenever")
_KEPT_ADVERBS = ("first", "originally", "last", "officially", "formally", "mainly", "usually", "typically")
_PLAIN_ADVERBS = ("also", "then", "later", "however", "eventually", "finally", "now", "currently", "still")


@dataclass(frozen=True)
class Clause:
    subject: Token
    # The auxiliaries, and an adverb that narrows the verb.
    helpers: list[Token]
    verb: Token
    # What follows the verb, in order. A date that opens the sentence comes last.
    parts: list[Token]


def main_clause(sentence: Doc) -> Clause | None:
    """None unless the sentence plainly states that its subject does or is something."""
    roots = [token for token in sentence if token.dep_ == "ROOT"]
    if len(roots) != 1 or roots[0].pos_ not in ("VERB", "AUX"):
        return None
    verb = roots[0]
    subjects = [child for child in verb.lefts if child.dep_ in _SUBJECTS]
    if len(subjects) != 1 or any(map(_is_hedge, verb.children)):
        return None
    between = [child for child in verb.lefts if child.i > subjects[0].i and not child.is_punct]
    helpers = [child for child in between if child.dep_ in _HELPERS or child.lower_ in _KEPT_ADVERBS]
    if any(child not in helpers and child.lower_ not in _PLAIN_ADVERBS for child in between):
        return None
    finite = next((helper for helper in helpers if helper.dep_ in _HELPERS), verb)
    if finite.tag_ not in ("VBD", "VBZ", "VBP") and (finite == verb or finite.lower_ not in _SURE_MODALS):
        return None
    parts = list(takewhile(_is_part, verb.rights))
    # The first thing left out must be a true afterthought, and not what a wrong parse has cut off.
    left_out = next((child for child in verb.rights if child not in parts), None)
    if (
        not parts
        or not _is_afterthought(left_out)
        or any(part.tag_ == "RB" and part.suffix_[1:] == "ly" for part in parts)
    ):
        return None
    opening = [child for child in verb.lefts if child.i < subjects[0].i and child.dep_ == "prep"]
    dates = [child for child in opening if date_in(child)]
    # Any other opening phrase may limit the statement, as "In winter" does.
    return Clause(subjects[0], helpers, verb, parts + dates) if opening == dates else None


def _is_part(child: Token) -> bool:
    return child.dep_ in _PARTS and child.doc[child.left_edge.i - 1].text != ","


def _is_afterthought(child: Token | None) -> bool:
    if child is None or child.dep_ in ("punct", "cc", *_PARTS):
        return True
    return child.dep_ == "advcl" and child.left_edge.tag_ in ("TO", "VBG", "IN", "WRB")


def _is_hedge(child: Token) -> bool:
    is_condition = child.dep_ == "advcl" and child.left_edge.lower_ in _CONDITIONS
    is_story = child.left_edge.lower_ == "when" and child.tag_ == "VBD"
    return child.dep_ in _HEDGES or (is_condition and not is_story)


def object_of(preposition: Token) -> Token | None:
    return next((child for child in preposition.rights if child.dep_ == "pobj"), None)


def date_in(preposition: Token) -> list[Token]:
    """The words of the date, if the phrase is "in" or "on" a date with a year, and nothing more."""
    words = list(preposition.subtree)[1:]
    while words and words[-1].is_punct:
        words.pop()
    is_date = all(word.ent_type_ == "DATE" or word.lower_ in (",", "about") for word in words)
    years = sum(word.shape_ == "dddd" for word in words)
    is_single = years == 1 and not any(word.pos_ in ("CCONJ", "ADP") for word in words[1:])
    return words if preposition.lower_ in ("in", "on") and is_date and is_single else []


def phrase(head: Token) -> list[Token]:
    """A word with what depends on it, less what a comma sets off."""
    asides = [child for child in head.children if _is_aside(child)]
    edges = {place for aside in asides for place in (aside.left_edge.i - 1, aside.right_edge.i + 1)}
    commas = [child for child in head.children if child.text == "," and child.i in edges]
    kept = [child for child in head.children if child not in asides + commas]
    words = sorted([head, *(word for child in kept for word in phrase(child))], key=lambda word: word.i)
    while len(words) > 1 and words[-1].text in ",;:.":
        words.pop()
    return words


def _is_aside(child: Token) -> bool:
    if child.i < child.head.i or child.is_punct:
        return False
    edge = child.left_edge
    follows_comma = "," in (edge.text, child.doc[edge.i - 1].text)
    is_listed = child.dep_ in ("conj", "cc") or child.ent_type_ == child.head.ent_type_ in ("DATE", "GPE")
    return follows_comma and not is_listed


def written(words: Iterable[Token | str]) -> str:
    """With the spacing that they had, and without the capital that only opened the sentence."""
    text = ""
    last: Token | str = ""
    for word in words:
        if isinstance(word, str):
            text += f" {word}"
        else:
            follows = isinstance(last, Token) and last.doc is word.doc and last.i + 1 == word.i
            is_joined = word.text == "," or (follows and not word.nbor(-1).whitespace_)
            is_common = word.i == 0 and word.is_title and (word.pos_ == "DET" or not _is_named(word))
            text += ("" if is_joined else " ") + (word.lower_ if is_common else word.text)
        last = word
    return text.strip()


def _is_named(word: Token) -> bool:
    return word.pos_ == "PROPN" or word.ent_type_ not in ("", "CARDINAL", "ORDINAL", "DATE", "QUANTITY")
