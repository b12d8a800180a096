"""The words that a schema's identifiers stand for."""

import re
from urllib.parse import unquote

from inflection import singularize

from askmesh.words import identifier_words

KEY_WORDS = frozenset({"id", "ids", "key", "uuid", "guid", "pk", "fk", "ref"})
CODE_WORDS = KEY_WORDS | {"code", "no", "nr", "num", "number", "sku", "abbreviation", "abbr", "symbol"}
_LABEL_NOT_QUANTITY = re.compile(
    r"\b(zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|extension|isbn|issn|ean|upc|barcode|ssn"
    r"|version)\d*( number| no)?$|\b(id|code|codes|sku|key)$"
)
_DOTTED_PATH = re.compile(r"/?(?:\w+[./])*(\w{2,})[./](\w+)")
_PREPOSITIONS = frozenset(
    {"of", "in", "on", "at", "to", "by", "for", "from", "with", "as", "into", "under", "via", "about"}
)
_LEADING_FILLER = _PREPOSITIONS | {"has", "have", "had", "is", "was", "are", "a", "an", "the"}
_IRREGULAR_AGENTS = {"written": "writer", "made": "maker", "built": "builder", "taught": "teacher"}


def local_name(identifier: str) -> str:
    """What follows an IRI's namespace or a prefix such as `ex:`."""
    trimmed = identifier.strip("<>").rstrip("/#")
    return unquote(re.split(r"[/#]" if "://" in trimmed else r":(?=\S)", trimmed)[-1])


def relation_words(identifier: str) -> tuple[str, str]:
    """A relation's label, and its subjects' class where the id gives it, as in `people.person.spouse`."""
    if path := _DOTTED_PATH.fullmatch(identifier):
        return identifier_words(path[2]), identifier_words(path[1])
    return identifier_words(local_name(identifier)), ""


def singular(words: str) -> str:
    # The library takes these endings for Latin plurals, or plain ones: "data", "campus", "atlas".
    if words.endswith(("a", "i", "us", "is", "atlas", "gas", "canvas", "ics", "lens")):
        return words
    if words.endswith(("bases", "caves", "drives", "valves", "curves", "leaves", "cookies", "calories")):
        return words[:-1]
    return str(singularize(words))


def holds_codes(label: str) -> bool:
    """Whether digits under this label identify something, and so do not measure it."""
    return bool(_LABEL_NOT_QUANTITY.search(label))


def object_noun(label: str) -> str:
    """What a relation calls its objects: "genre" for "has genre", "owner" for "owned by"; else ''."""
    words = label.split()
    if len(words) > 1 and words[-1] == "by":
        return _agent(words[-2])
    if not words or words[-1] in _PREPOSITIONS or words[-1].endswith("ed"):
        return ""
    # A lone word in -s is as often a verb ("owns", "contains") as a plural.
    if len(words) == 1 and singular(label) != label and not label.endswith(("ors", "ents", "ions", "ren")):
        return ""
    while len(words) > 1 and (words[0] in _LEADING_FILLER or words[0].endswith("ed")):
        words.pop(0)
    end = next((index for index, word in enumerate(words) if index and word in _PREPOSITIONS), len(words))
    return singular(" ".join(words[:end]))


def _agent(participle: str) -> str:
    if not participle.endswith("ed") or participle.endswith(("ied", "ained", "cated")):
        return _IRREGULAR_AGENTS.get(participle, "")
    stem = participle[:-2]
    if stem.endswith("or"):
        return stem
    return stem + ("or" if stem.endswith(("ct", "rat", "eat", "lat", "dit", "vent", "vis")) else "er")
