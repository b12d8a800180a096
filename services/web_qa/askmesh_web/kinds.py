"""The kinds of question, which are answered in different ways."""

import re
from enum import Enum, auto


class Kind(Enum):
    ENTITY = auto()
    LIST = auto()
    DEFINITION = auto()
    WHY = auto()
    YES_NO = auto()
    OPINION = auto()


_PLURAL = r"(?:[a-z]+(?<![sui'’])s|people|men|women|children)"
_ARE = r"(?:is|are|was|were)"
_OPINION = re.compile(
    r"\bshould (?:i|we)\b|\b(?:do|would) you (?:think|like|prefer|recommend|feel|believe)\b"
    r"|\byour (?:favou?rite|opinion|view|advice)\b"
    r"|\bis it worth\b|\bworth (?:it|buying|watching|reading|visiting)\b"
    r"|^(?:what|which|who|where)(?: \w+)?(?: is| are|['’]s) (?:the )?"
    r"(?:best|better|worst|nicest|coolest|prettiest|tastiest|most (?:beautiful|fun|interesting))"
    r"\b(?![- ](?:known|sell|paid|preserved|picture|act|supporting|director))"
    r"|^(?:is|are) .*\b(?:better than|any good|overrated|a good idea)\b"
)
_YES_NO = re.compile(
    rf"(?:{_ARE}|do|does|did|has|have|had|can|could|will|would)(?:n?['’]?t|not)? (?!you )"
    r"(?!.*\b(?:or|what|whom?|which|how many)\b)"
)
_WHY = re.compile(r"why\b|how come\b|for what reason\b")
_LIST = re.compile(
    r"list\b|(?:name|give me|tell me|show me) (?:all|some|every)\b"
    rf"|name (?:the )?(?:\w+ )?{_PLURAL}\b"
    rf"|which (?:{_PLURAL} (?!is |was |has |does )|[a-z]+ {_PLURAL} (?:are|were|have|do)\b)"
    rf"|what (?:[a-z]+ )?{_PLURAL} (?:are there|exist)\b"
    rf"|(?:who|which) are\b(?=.* {_PLURAL}\b)|what are (?:all|some)\b"
)
# "The refund period" asks for a value, and "the Valdez Principles" for a definition.
_TERM = (
    r"(?:an? |the (?=(?-i:[A-Z])))?"
    r"((?:(?!(?:the|of|in|on|for|at|to|by|from|about|called|named|used|known|my|our) )[\w.-]+ ){1,3})"
)
_DEFINITION = re.compile(
    rf"(?:(?:what|who)(?: {_ARE}|['’]s)(?: meant by)?|define|what is the (?:meaning|definition) of) {_TERM}"
    rf"|what does {_TERM}mean ",
    re.IGNORECASE,
)


def _plain(question: str) -> str:
    return " ".join(re.sub(r"[?\"“”]|\.\s*$", " ", question).split()) + " "


def defined_term(question: str) -> str | None:
    match = _DEFINITION.fullmatch(_plain(question))
    return match and (match[1] or match[2]).strip()


def kind_of(question: str) -> Kind:
    plain = _plain(question).lower()
    if _OPINION.search(plain):
        return Kind.OPINION
    for pattern, kind in ((_YES_NO, Kind.YES_NO), (_WHY, Kind.WHY), (_LIST, Kind.LIST)):
        if pattern.match(plain):
            return kind
    return Kind.DEFINITION if defined_term(question) else Kind.ENTITY
