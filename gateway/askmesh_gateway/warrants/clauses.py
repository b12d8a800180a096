"""Undoes a question's word order without a parser, from the places of its names and a list of verbs."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from askmesh.english.verbs import conjugate, is_participle, known_verbs

BE = frozenset({"is", "are", "was", "were"})
DO = frozenset({"do", "does", "did"})
HAVE = frozenset({"has", "have", "had"})
AUXILIARIES = BE | DO | HAVE | {"can", "could", "will", "would", "should", "must"}
ARTICLES = frozenset({"the", "a", "an", "our", "my", "his", "her", "their", "its", "all", "this", "each"})
PREPOSITIONS = frozenset({"in", "on", "at", "to", "of", "for", "from", "by", "with", "under", "into", "as"})
ASKING = frozenset({"who", "whom", "whose", "what", "which", "where", "when", "why", "how"})
_WORD = re.compile(r"\S+")
_PRONOUNS = frozenset({"i", "you", "we", "they", "he", "she", "it", "there"})
_ADVERBS = frozenset({"first", "last", "ever", "never", "originally", "currently", "now", "still", "also"})
_BEFORE_A_VERB = _ADVERBS | {"being"}
_BEFORE_A_NOUN = ARTICLES | PREPOSITIONS
_OPENS_A_CLAUSE = ASKING | AUXILIARIES | {"that"}
# These mean little without the next word, as in "take place".
LIGHT_VERBS = frozenset({"take", "give", "make", "go", "come", "get", "have", "do", "play", "be"})


class Word(NamedTuple):
    text: str
    key: str  # In lower case; empty inside a name, where no word is a verb.


Words = Sequence[Word]


def plain(text: str) -> Word:
    return Word(text, text)


def joined(words: Words) -> str:
    return " ".join([word.text for word in words])


def split(question: str, names: Sequence[tuple[int, int]]) -> list[Word]:
    named = {place for start, end in names for place in range(start, min(end, len(question)))}
    return [
        Word(match[0], match[0].lower().strip(',"“”') if named.isdisjoint(range(*match.span())) else "")
        for match in _WORD.finditer(question.rstrip("?!. \t\r\n"))
    ]


def first_verb(words: Words) -> int | None:
    """Where the noun phrase after "which" or "how" ends."""
    verbs, inflected = known_verbs(), None
    for place, word in enumerate(words):
        if word.key in AUXILIARIES:
            return place
        if word.key in _OPENS_A_CLAUSE or (inflected is not None and word.key in {"", *ARTICLES}):
            break
        before = words[place - 1].key if place else ""
        forms = verbs.get(word.key)
        is_finite = forms and (word.key in (forms.present, forms.past) or before.endswith("s"))
        # In "what films featured", the first of the two is a plural.
        may_be_first = inflected is None or (inflected == place - 1 and before.endswith("s"))
        if may_be_first and (is_finite or is_participle(word.key)) and before not in PREPOSITIONS:
            inflected = place
    return inflected


def main_verb(words: Words) -> str:
    """A question's verb, with its particle if it means little alone; empty for a mere "is"."""
    rest = [word for word in words[1:] if word.key not in _ADVERBS]
    place = first_verb(rest)
    if place is not None and (auxiliary := rest[place].key) in AUXILIARIES:
        rest = rest[place + 1 :]
        place = _participle(rest) if auxiliary in BE | HAVE else _bare_verb(rest)
    if place is None or not (forms := known_verbs().get(rest[place].key)):
        return ""
    if forms.base not in LIGHT_VERBS or forms.base == "play":
        return rest[place].key
    return joined(rest[place : place + 2]) if joined(rest[place + 1 : place + 2]) in ("out", "place") else ""


def subject_first(auxiliary: str, rest: Words) -> Words | None:
    """Turn "did Ona leave" into "Ona left", and "was Ona born" into "Ona was born", if a verb is found."""
    if auxiliary in BE | HAVE:
        return _inserted(auxiliary, rest, _participle(rest))
    place = _bare_verb(rest)
    if auxiliary not in DO or not place or rest[place - 1].key == "not":
        return _inserted(auxiliary, rest, place and place - (rest[place - 1].key == "not"))
    verb = rest[place].key
    forms = known_verbs().get(verb) or conjugate(verb)
    if auxiliary != "do" and verb == forms.base and (verb in known_verbs() or not is_participle(verb)):
        verb = forms.past if auxiliary == "did" else forms.present
    return [*rest[:place], plain(verb), *rest[place + 1 :]]


def subject_before_be(be: str, rest: Words, may_end: bool) -> Words | None:
    """Turn "is Ona in Leeds" into "Ona is in Leeds". With `may_end`, all the words may be the subject."""
    openings = (ARTICLES | PREPOSITIONS) - {"of"}
    places = (
        place
        for place in range(1, len(rest))
        if rest[place].key in openings and rest[place - 1].key not in _BEFORE_A_NOUN
    )
    last = len(rest) - (rest[-1].key == "of") if may_end else None
    # In "is the Leeds office in", the name is only part of the subject.
    named = _after_name(rest) if rest[0].key != "the" else None
    return _inserted(be, rest, named or next(places, last))


def _inserted(auxiliary: str, rest: Words, place: int | None) -> Words | None:
    while place and rest[place - 1].key in _BEFORE_A_VERB:
        place -= 1
    return [*rest[:place], plain(auxiliary), *rest[place:]] if place else None


def _after_name(words: Words) -> int | None:
    """The place after a name or pronoun that opens the clause and is its whole subject."""
    if words[0].key in _PRONOUNS:
        return 1
    start = int(words[0].key == "the")
    end = next((place for place in range(start, len(words)) if words[place].key), start)
    is_whole = end > start and not words[end - 1].text.endswith(("'s", "’s", "'"))
    return end if is_whole else None


def _participle(words: Words) -> int | None:
    for place, word in enumerate(words):
        if word.key in _OPENS_A_CLAUSE and word.key != "had":
            break
        is_verb = is_participle(word.key) or word.key == "been"
        if is_verb and not (place and words[place - 1].key in _BEFORE_A_NOUN):
            return place
    return None


def _bare_verb(words: Words) -> int | None:
    verbs = known_verbs()
    places = [
        place
        for place in range(1, len(words))
        if words[place - 1].key not in _BEFORE_A_NOUN
        and ((key := words[place].key) == "be" or (key in verbs and key != verbs[key].gerund))
    ]
    bare = [place for place in places if (key := words[place].key) == "be" or verbs[key].base == key]
    # Of two in a row, as in "did the rights act pass", the first is a noun.
    bare = [place for place in bare if place + 1 not in bare or words[place].key in LIGHT_VERBS]
    named = _after_name(words) if words else None
    if named and (named in places or (not places and joined(words[named : named + 1]).isalpha())):
        return named if words[named].key not in _BEFORE_A_NOUN | _ADVERBS else None
    return next(iter(bare or places), None)
