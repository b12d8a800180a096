"""A sentence's linguistic profile, in the paper's four families."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Literal

from spacy.tokens import Doc, Token

Family = Literal["raw", "lexical", "morpho-syntactic", "syntactic"]
Profile = dict[Family, dict[str, float]]

_LONG_WORD = 7
_PARTS_OF_SPEECH = {
    "NOUN": "nouns",
    "PROPN": "proper nouns",
    "VERB": "verbs",
    "AUX": "auxiliaries",
    "ADJ": "adjectives",
    "ADV": "adverbs",
    "PRON": "pronouns",
    "DET": "determiners",
    "ADP": "prepositions",
    "CCONJ": "coordinating conjunctions",
    "SCONJ": "subordinating conjunctions",
    "INTJ": "interjections",
}
_WORD_FORMS = {
    "articles": "PronType=Art",
    "demonstratives": "PronType=Dem",
    "possessives": "Poss=Yes",
}
_VERB_FORMS = {
    "finite": "VerbForm=Fin",
    "participles": "VerbForm=Part",
    "infinitives": "VerbForm=Inf",
    "indicative": "Mood=Ind",
    "subjunctive": "Mood=Sub",
    "conditional": "Mood=Cnd",
    "present": "Tense=Pres",
    "past": "Tense=Past",
    "imperfect": "Tense=Imp",
    "first person": "Person=1",
    "second person": "Person=2",
    "third person": "Person=3",
}
# The English pipeline has its own labels, and the Italian ones those of Universal Dependencies.
_SUBJECTS = {"nsubj", "nsubjpass", "nsubj:pass"}
_OBJECTS = {"dobj", "obj"}
_SUBORDINATES = {"advcl", "ccomp", "xcomp", "csubj", "acl", "relcl", "acl:relcl"}
_HELPERS = {"aux", "auxpass", "aux:pass", "cop"}


def _percent(tokens: Sequence[Token], test: Callable[[Token], object]) -> float:
    return 100 * _mean(bool(test(token)) for token in tokens)


def _mean(values: Iterable[float]) -> float:
    return fmean(list(values) or [0])


def _shares(values: Sequence[str], total: int) -> Counter[str]:
    """Percentages, which are 0 for anything that does not occur."""
    return Counter({value: 100 * count / total for value, count in Counter(values).items()})


def _forms(tokens: Sequence[Token]) -> Counter[str]:
    return _shares([form for token in tokens for form in str(token.morph).split("|")], len(tokens))


def profile(sentence: Doc, frequencies: Counter[str]) -> Profile:
    """`frequencies` counts the corpus's words. Without a parse, only what the tokens show is given."""
    tokens = [token for token in sentence if not token.is_space]
    words = [token for token in tokens if not token.is_punct]
    found: Profile = {
        "raw": {"sentence length": len(words), "word length": _mean(map(len, words))},
        "lexical": {
            "% content words": _percent(words, lambda word: not word.is_stop),
            "% long words": _percent(words, lambda word: len(word) >= _LONG_WORD),
            "% words found once in the corpus": _percent(words, lambda word: frequencies[word.lower_] == 1),
            "type/token ratio": len({word.lower for word in words}) / max(len(words), 1),
        },
        "morpho-syntactic": {
            "% punctuation": _percent(tokens, lambda token: token.is_punct),
            "% numbers": _percent(tokens, lambda token: token.like_num),
        },
    }
    if sentence.has_annotation("DEP"):
        found["morpho-syntactic"] |= _morphology(tokens)
        found["syntactic"] = _syntax(words)
    return found


def _morphology(tokens: list[Token]) -> dict[str, float]:
    parts = _shares([token.pos_ for token in tokens], len(tokens))
    forms = _forms(tokens)
    verb_forms = _forms([token for token in tokens if token.pos_ in ("VERB", "AUX")])
    return {
        **{f"% {name}": parts[tag] for tag, name in _PARTS_OF_SPEECH.items()},
        **{f"% {name}": forms[form] for name, form in _WORD_FORMS.items()},
        "% negations": forms["Polarity=Neg"] + forms["PronType=Neg"],
        "% relative pronouns": _percent(tokens, _is_relative),
        **{f"% of verbs: {name}": verb_forms[form] for name, form in _VERB_FORMS.items()},
    }


def _is_relative(token: Token) -> bool:
    return "PronType=Rel" in token.morph or (token.tag_.startswith("W") and token.head.dep_ == "relcl")


def _syntax(words: list[Token]) -> dict[str, float]:
    heads = [word for word in words if word.pos_ in ("VERB", "AUX") and word.dep_ not in _HELPERS]
    # Universal Dependencies hang a copula on its predicate, which then heads the clause.
    heads += [word.head for word in words if word.dep_ == "cop"]
    links = [abs(word.i - word.head.i) for word in words if word.head != word]
    subjects = [word for word in words if word.dep_ in _SUBJECTS]
    objects = [word for word in words if word.dep_ in _OBJECTS]
    labels = _shares([word.dep_ for word in words], len(words))
    return {
        "clause length": len(words) / max(len(heads), 1),
        "verbal heads": len(heads),
        "verb arity": _mean(sum(not child.is_punct for child in head.children) for head in heads),
        "subordinate clauses": sum(word.dep_ in _SUBORDINATES for word in words),
        "longest link": max(links, default=0),
        "mean link": _mean(links),
        "tree depth": max((sum(1 for _ in word.ancestors) for word in words), default=0),
        "longest chain of prepositions": max(map(_prepositions_above, words), default=0),
        "% subjects after the verb": _percent(subjects, lambda word: word.i > word.head.i),
        "% objects before the verb": _percent(objects, lambda word: word.i < word.head.i),
        **{f"% links: {label}": share for label, share in labels.items()},
    }


def _prepositions_above(word: Token) -> int:
    """How many prepositional phrases are nested here, as the two of "in the house of the king"."""
    count = 0
    while word.dep_ in ("pobj", "nmod", "obl"):
        count += 1
        word = word.head.head if word.dep_ == "pobj" else word.head
    return count
