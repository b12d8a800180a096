"""The kinds of question, which are answered in different ways."""

import re
from enum import Enum, auto


class Kind(Enum):
    ENTITY = auto()
    LIST = auto()
    DEFINITION = auto()
    # What a thing is for, or how it works.
    DESCRIPTION = auto()
    WHY = auto()
    # What to do.
    HOW = auto()
    ADVICE = auto()
    YES_NO = auto()
    OPINION = auto()


_PLURAL = r"(?:(?!was |has |does )[a-z]+(?<![sui'’])s|people|men|women|children)"
_ARE = r"(?:is|are|was|were)"
_OPINION = re.compile(
    r"\b(?:do|would) you (?:think|like|prefer|feel|believe)\b|\byour (?:favou?rite|opinion|view)\b"
    r"|\bis it worth\b|\bworth (?:it|buying|watching|reading|visiting)\b"
    r"|^(?:what|which|who|where)(?: \w+)?(?: is| are|['’]s) (?:the )?"
    r"(?:best|better|worst|nicest|coolest|prettiest|tastiest|most (?:beautiful|fun|interesting))"
    r"\b(?![- ](?:known|sell|paid|preserved|picture|act|supporting|director|way|practice))"
    r"|^(?:is|are) .*\b(?:better than|any good|overrated)\b"
)
_ADVICE = re.compile(
    r"\b(?:should (?:i|we)|(?:do|would) you recommend|your advice|best practices?|a good idea)\b"
)
_ONE = r"(?:i|we|you|one)"
_HOW = re.compile(
    rf"\b(?:how|where) (?:to|(?:do|can|could|should|would|may) {_ONE}|i can)\b|\bwhat to do\b"
    rf"|\bwhat (?:should|can|could|do|must) {_ONE} (?:do|use|need)\b"
    r"|\b(?:steps|ways?|procedure|instructions) (?:to|for)\b"
    r"|^(?:i|we) (?:want|need|would like) to (?!know)"
)
_DESCRIPTION = re.compile(
    r"^how (?:do|does|did|is|are|can|will)\b|^what is an? "
    r"|\b(?:explain|describe|tell me about|know about|what happens)\b"
    r"|^what (?:does|do) .* (?:do|mean|for) $|^what (?:is|are) .* (?:for|about) $"
    r"|\b(?:uses?|functions?|purposes?|features?|meaning|differences?|benefits?|results?) (?:of|between)\b"
)
_AUXILIARY = rf"(?:{_ARE}|am|do|does|did|has|have|had|can|could|will|would|may|must)(?:n?['’]?t|not)?"
_YES_NO = re.compile(
    rf"{_AUXILIARY} (?!you (?:tell|name|list|give|show|say|know|explain|describe)\b)"
    r"(?!.*\b(?:or|what|whom?|how many)\b)(?!(?:\S+ ){0,3}which\b)"
)
# "On Linux, can I ..." and "If it stops does it ...".
_LEAD_IN = re.compile(
    r"(?:in|on|for|with|under|using|when|if|after|while)\b(?! (?:what|which|whom?|how)\b)"
    rf"(?! {_AUXILIARY} )(?:[^,?]*, (?={_AUXILIARY} |wh|how)|[^,?]*? (?={_AUXILIARY} (?:{_ONE}|it|they) ))",
    re.IGNORECASE,
)
_ABOUT_ASKER = re.compile(
    rf"^(?:{_AUXILIARY}|should) (?:{_ONE}|it possible) "
    r"|\b(?:how|what|when) (?:to|\w+ (?:i|we)) |^(?:i|we|my) "
)
_WHY = re.compile(r"why\b|how come\b|for what reason\b")
_LIST = re.compile(
    r"list\b|(?:name|give me|tell me|show me) (?:all|some|every)\b"
    rf"|name (?:the )?(?:\w+ )?{_PLURAL}\b"
    rf"|which (?:{_PLURAL} (?!is |was |has |does )|[a-z]+ {_PLURAL} (?:are|were|have|do)\b)"
    rf"|what (?:[a-z]+ )?{_PLURAL} (?:are there|exist)\b"
    rf"|(?:who|which) are\b(?=.* {_PLURAL}\b)|what are (?:all|some)\b"
)
_SEVERAL = re.compile(
    rf"what (?:are|were) (?:\S+ ){{0,6}}?{_PLURAL} |(?:what|which) (?:\S+ )?{_PLURAL} {_AUXILIARY} "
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


def without_lead_in(question: str) -> str:
    question = " ".join(question.split())
    return question[match.end() :] if (match := _LEAD_IN.match(question)) else question


def _folded(question: str) -> str:
    """In lower case, where "TLS" must not look like a plural."""
    plain = _plain(without_lead_in(question))
    return (plain if plain.isupper() else re.sub(r"(?<=[A-Z])S\b", "SS", plain)).lower()


def is_about_asker(question: str) -> bool:
    """As in "Can I export it?", and not "How do you say it?", which asks for a fact."""
    return bool(_ABOUT_ASKER.search(_folded(question)))


def asks_for_several(question: str) -> bool:
    """In a manual, "What are the states?" is a list. Elsewhere it is as often a name or a definition."""
    return bool(_SEVERAL.match(_folded(question)))


def kind_of(question: str) -> Kind:
    plain = _folded(question)
    if _WHY.match(plain):
        return Kind.WHY
    if re.match(f"{_AUXILIARY} (?:i|we|it possible) ", plain):
        return Kind.YES_NO
    for pattern, kind in ((_OPINION, Kind.OPINION), (_HOW, Kind.HOW), (_ADVICE, Kind.ADVICE)):
        # The title of a song may be any question.
        if pattern.search(plain) and (kind != Kind.HOW or not plain.startswith("who ")):
            return kind
    if _YES_NO.match(plain):
        return Kind.YES_NO
    if _LIST.match(plain) and without_lead_in(question) == " ".join(question.split()):
        return Kind.LIST
    if defined_term(question):
        return Kind.DEFINITION
    return Kind.DESCRIPTION if _DESCRIPTION.search(plain) else Kind.ENTITY
