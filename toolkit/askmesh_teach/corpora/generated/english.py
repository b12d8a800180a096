"""Inflection of English nouns, adjectives and verbs."""

import re
from functools import cache

from askmesh.english.verbs import Forms, conjugate, known_verbs, suffixed, with_s
from askmesh_teach.corpora.generated.wordlists import word_class, word_table

_LOST_E = re.compile(
    r"(?:[cvzu]|[^s]s|[^n]g|[^aeiou]l|[^aeo]at|[^aeiou][aiou][dkmr]|[^aeiou](?:in|ut|ib|ap))$"
)


def _around_head(noun: str) -> tuple[str, str, str]:
    """Split "former place of birth" around "place"."""
    front, *back = re.split(r"(?= (?:of|in|for|per|on|at|to|by) )", noun, maxsplit=1)
    before, space, head = front.rpartition(" ")
    return before + space, head, "".join(back)


def head_word(noun: str) -> str:
    return _around_head(noun)[1]


@cache
def singular(noun: str) -> str:
    before, head, after = _around_head(noun)
    irregular = {many: one for one, (many,) in word_table("plurals").items()}
    if head in irregular:
        head = irregular[head]
    elif len(head) > 3 and not head.endswith(("ss", "us", "is", "ics")):
        head = re.sub(r"(?<=ss|ch|sh)es$|(?<=x)es$|s$", "", re.sub(r"(?<=..)ies$", "y", head))
    return before + head + after


@cache
def plural(noun: str) -> str:
    before, head, after = _around_head(singular(noun))
    return before + word_table("plurals").get(head, [with_s(head)])[0] + after


def numbered(noun: str, many: bool) -> str:
    return plural(noun) if many else noun


def indefinite(noun: str) -> str:
    return f"{'an' if re.match('[aeio]|u(?!ni|s)|hour', noun) else 'a'} {noun}"


def graded(adjective: str) -> tuple[str, str]:
    """The comparative and the superlative."""
    if irregular := word_table("gradings").get(adjective):
        return irregular[0], irregular[1]
    syllables = len(re.findall("[aeiouy]+", adjective.removesuffix("e")))
    if " " not in adjective and (syllables == 1 or (syllables == 2 and adjective.endswith(("y", "ow")))):
        return suffixed(adjective, "er"), suffixed(adjective, "est")
    return f"more {adjective}", f"most {adjective}"


def verb_forms(word: str) -> Forms:
    """The forms of the verb that `word` is a form of, by its spelling if it is not listed."""
    if word in known_verbs():
        return known_verbs()[word]
    if not word.endswith("ed"):
        return conjugate(singular(word))
    stem = re.sub(r"i$", "y", re.sub(r"([bdgmnprt])\1$", r"\1", word[:-2]))
    base = stem + "e" if stem == word[:-2] and _LOST_E.search(stem) else stem
    return conjugate(base)._replace(past=word, participle=word)


def agent_noun(base: str) -> str:
    if irregular := word_table("agents").get(base):
        return irregular[0]
    return base.removesuffix("e") + "or" if base.endswith(("ate", "ct")) else suffixed(base, "er")


def agent_verb(noun: str) -> Forms | None:
    """Find "found" from "founder"."""
    stem = noun[:-2] if noun.endswith(("er", "or")) else ""
    return known_verbs().get(stem + "ed") if len(stem) > 2 else None


def content_words(phrase: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{2,}", phrase) if word not in word_class("function words")]
