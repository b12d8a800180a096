"""The words that a schema's identifiers stand for."""

import re
from functools import cache
from urllib.parse import unquote

import wordninja

from askmesh.english.nouns import singular_ending
from askmesh.english.verbs import agent_noun, verb_forms
from askmesh.english.words import identifier_words

KEY_WORDS = frozenset({"id", "ids", "key", "uuid", "guid", "pk", "fk", "ref"})
CODE_WORDS = KEY_WORDS | {"code", "no", "nr", "num", "number", "sku", "abbreviation", "symbol"}
_LABEL_NOT_QUANTITY = re.compile(
    r"\b(zip|zipcode|postcode|postal|phone|telephone|tel|mobile|fax|extension|isbn|issn|ean|upc|barcode|ssn"
    r"|version)\d*( number| no)?$|\b(id|code|codes|sku|key)$"
)
_QUANTITY = re.compile(
    r"\b(count|number of|quantity|total|amount|price|cost|fee|level|score|rank|rating|stars|size|units|weight"
    r"|length|height|elevation|altitude|area|salary|capacity|speed|distance|population|discount|goals|points"
    r"|age|days|hours|minutes|seconds|months|years|stock|kg|km|cm|mm|mg|percent|revenue|profit|balance)\b"
)
_MONEY = re.compile(
    r"\b(amount|price|cost|fee|fare|salary|wage|pay|payment|paid|revenue|sale|profit|loss|income|turnover|balance"
    r"|budget|spend|spent|expense|charge|rent|tax|vat|total|subtotal|value|net|gross|debit|credit|refund|bonus"
    r"|commission|freight|shipping|premium|deposit|tip|discount|margin|earning|donation|principal)s?\b"
)
_NOT_MONEY = re.compile(
    r"\b(count|number|quantity|units|items|percent|percentage|share|ratio|rate|score|rating|points|weight|area"
    r"|length|size|population|people|employees|staff|visitors|orders|years|days|hours|minutes|date)\b"
)
_CURRENCY = re.compile(
    r"[$€£¥₹]|(?<![^\W_])(?i:usd|eur|gbp|jpy|chf|cad|aud|inr|cny|sek|nok|dkk|pln)(?![^\W_])"
)
_PERSON = re.compile(
    r"\b(employee|staff|person|people|user|member|author|owner|manager|supervisor|boss|lead|leader|head|chair"
    r"|captain|skipper|pilot|crew|rep|agent|assignee|assigned|advisor|coach|teacher|doctor|driver|buyer|seller"
    r"|reviewer|reporter|worker|player|student|patient|customer|client|athlete|artist|director)$"
)
_DOTTED_PATH = re.compile(r"/?(?:\w+[./])*(\w{2,})[./](\w+)")
_PREPOSITIONS = frozenset(
    {"of", "in", "on", "at", "to", "by", "for", "from", "with", "as", "into", "under", "via", "about"}
)
_LEADING_FILLER = _PREPOSITIONS | {"has", "have", "had", "is", "was", "are", "a", "an", "the"}
_SHORT_WORDS = _LEADING_FILLER - {"a", "an"} | {
    "id",
    "no",
    "per",
    "key",
    "job",
    "day",
    "end",
    "tax",
    "zip",
    "url",
}
_ABBREVIATIONS = dict(
    re.findall(
        r"(\w+): ([\w ]+)",
        """abbr: abbreviation, acct: account, addr: address, amt: amount, avg: average, bldg: building,
        cnt: count, ctry: country, cust: customer, dept: department, desc: description, descr: description,
        dest: destination, dist: distance, dob: date of birth, dod: date of death, dt: date, elev: elevation,
        emp: employee, fname: first name, firstname: first name, grp: group, hq: headquarters, ht: height,
        lang: language, lat: latitude, lname: last name, lastname: last name, fullname: full name,
        birthdate: birth date, lng: longitude, loc: location, lon: longitude, mfr: manufacturer, mgr: manager,
        nbr: number, nm: name, num: number, org: organization, pct: percent, qty: quantity, tel: telephone,
        wt: weight, yr: year""",
    )
)
_MAKING = ("written", "made", "built", "taught")


def local_name(identifier: str) -> str:
    """What follows an IRI's namespace or a prefix such as `ex:`."""
    trimmed = identifier.strip("<>").rstrip("/#")
    return unquote(re.split(r"[/#]" if "://" in trimmed else r":(?=\S)", trimmed)[-1])


def relation_words(identifier: str) -> tuple[str, str]:
    """A relation's label, and its subjects' class where the id gives it, as in `people.person.spouse`."""
    if path := _DOTTED_PATH.fullmatch(identifier):
        return identifier_words(path[2]), identifier_words(path[1])
    return heading_words(local_name(identifier)), ""


@cache
def heading_words(heading: str) -> str:
    """Like `identifier_words`, but also parts run-together words and spells out common abbreviations."""
    words = identifier_words(heading).split() or ["number" if heading == "#" else "value"]
    if len(words) == 1 and len(words[0]) > 5 and words[0].isascii() and words[0].isalpha():
        words = _parted(words[0])
    return " ".join(_ABBREVIATIONS.get(word, word) for word in words)


def _parted(word: str) -> list[str]:
    parts: list[str] = wordninja.split(word)
    if len(parts) > 1 and word.endswith("id"):
        return [*_parted(word[:-2]), "id"]
    if len(parts) > 1 and parts[0] in _PREPOSITIONS:  # The library does not know "invoice".
        parts[:2] = [parts[0] + parts[1]]
    return parts if all(len(part) > 3 or part in _SHORT_WORDS for part in parts) else [word]


def holds_codes(label: str) -> bool:
    """Whether digits under this label identify something, and so do not measure it."""
    return bool(_LABEL_NOT_QUANTITY.search(label))


def holds_quantities(label: str) -> bool:
    return bool(_QUANTITY.search(label))


def holds_money(label: str) -> bool:
    return bool(_MONEY.search(label)) and not _NOT_MONEY.search(label)


def currency_in(heading: str) -> str:
    """The sign or code in a heading such as "amount (€)" or `price_usd`; else ''."""
    return match[0].upper() if (match := _CURRENCY.search(heading)) else ""


def is_person(noun: str) -> bool:
    return bool(_PERSON.search(noun))


def heading_key(heading: str) -> str:
    """What stays the same when a heading is re-spelt, as `birth_date` is to "Birth Date"."""
    return heading_words(_CURRENCY.sub("", heading)).replace(" ", "") + "%" * ("%" in heading)


def ends_in_preposition(label: str) -> bool:
    return label.rpartition(" ")[2] in _PREPOSITIONS


def object_noun(label: str) -> str:
    """What a relation calls its objects: "genre" for "has genre", "owner" for "owned by"; else ''."""
    words = label.split()
    if len(words) > 1 and words[-1] == "by":
        return _agent(words[-2])
    if not words or ends_in_preposition(label) or words[-1].endswith("ed"):
        return ""
    # A lone word in -s is as often a verb ("owns", "contains") as a plural.
    if (
        len(words) == 1
        and singular_ending(label) != label
        and not label.endswith(("ors", "ents", "ions", "ren"))
    ):
        return ""
    while len(words) > 1 and (words[0] in _LEADING_FILLER or words[0].endswith("ed")):
        words.pop(0)
    end = next((index for index, word in enumerate(words) if index and word in _PREPOSITIONS), len(words))
    return singular_ending(" ".join(words[:end]))


def _agent(participle: str) -> str:
    is_regular = participle.endswith("ed") and not participle.endswith(("ied", "ained", "cated"))
    return agent_noun(verb_forms(participle).base) if is_regular or participle in _MAKING else ""
