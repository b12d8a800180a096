"""What a cell looks like. This is looser than reading its value, and serves only to find the layout."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from enum import Enum, auto

# Patterns that are plain strings are run by Arrow too, so they keep to what RE2 knows.
_CURRENCY = "[A-Z]{0,2}[$€£¥₹₩₽₺₪]"
FIGURE = (
    rf"[-+−(]?({_CURRENCY} ?|[A-Z]{{3}} )?[-−(]?(\d[\d.,'’ \u202f]*|[.,]\d+)([eE][-+]?\d+)?"
    rf"( ?({_CURRENCY}|%)| [A-Za-zł]{{1,3}})?[-)]?"
).replace(r"\u202f", "\u202f")
_SUM = (
    "(grand |sub-? ?)?total(s|e|es|en|t)?|sums?|summe|(zwischen|gesamt|end)summe|(ins)?gesamt|tota(al|ux)|"
    "suma|somme|razem|overall|altogether|combined"
)
# Tabs part the cells when a whole row is searched.
SUM_WORD = rf"(?i)\b({_SUM})\b|(^|\t)(all\b|everything\b|([Σ∑]|world|worldwide)($|\t))"
EVERYTHING = ("all", "world", "worldwide")  # A record may well be called so, too.
DURATION = r"(?P<hours>\d+):(?P<minutes>\d\d)(?::(?P<seconds>\d\d))?"
_MEAN = "averages?|avg|mean|durchschnitt|mittelwert|moyenne|promedio"
STATISTIC_WORD = rf"(?i)\b({_MEAN}|median|min(imum)?|max(imum)?|count|std ?dev|standard deviation)\b"
MEAN_WORD = re.compile(rf"(?i)\b({_MEAN})\b")

YEAR = re.compile(r"(19|20)\d\d")
PERIOD = re.compile(r"(?i)(fy ?)?(19|20)\d\d|[qh][1-4]|(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*")
RULE = re.compile(r"[-–—=_:+|* ]*[-–—=_][-–—=_:+|* ]*")
# How a remark starts. The words that could also start a record count only before a colon.
REMARK = re.compile(
    r"(?i)[*†‡¹²³©]|# |```|\(\w\) |\[\d+\] |\d\) |page \d|\(?\d+ (rows?|records?)\b|"
    r"(sources?|notes?|n\.?b\.?|quelle|key|legend|contact|author|date)( \d)? ?:|"
    r"(checked|approved|reviewed|signed) by\b|"
    r"(generated|exported|printed|prepared|created|downloaded|(last )?updated)( ?:| (on|by|at|from)\b| \d)|"
    r"(end of (report|data|file|table)|copyright ©?\d|data as of|as of \d|confidential$|notes?$|sources?$)|"
    r"(all )?(figures|amounts|values|prices) (are|in|exclude|include)\b"
)
# The label of a fact about the report itself, above or below its table.
REPORT_KEY = re.compile(
    r"(?i).*:|.*: .*|(report|title|author|date|period|source|company|account|currency|units?|version|owner|"
    r"department|filters?|from|to|run|generated|exported|printed|prepared|created|updated|\w+ed by)\b.*"
)
_FIGURE = re.compile(FIGURE)
_DATE = re.compile(
    r"(?i)\d{1,4}([-/.])\d\d?\1\d{2,4}\b.*|\d{4}-\d\d|\d+:\d\d.*|"
    r"(\w+,? )?(\d\d?\w{0,2}[- ])?(jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)\w*[-., ]+\d.*"
)
_GAP = re.compile(
    r"(?i)[\W_]*|n[/.]?[ad]\.?|nan|none|null|nil|unknown|tb[acd]|\\N|#[A-Z/0]+[!?]?|"
    r"x|pending|missing|closed|free|cancell?ed|not \w+( \w+)?|no data|see .*"
)


class Look(Enum):
    NOTHING = auto()  # Empty, or a mark that stands in for a value.
    FIGURE = auto()
    DATE = auto()
    WORDS = auto()


VALUES = (Look.FIGURE, Look.DATE)


def look(cell: str) -> Look:
    if len(cell) > 40:
        return Look.WORDS
    if _DATE.fullmatch(cell):
        return Look.DATE
    if _FIGURE.fullmatch(cell):
        return Look.FIGURE
    return Look.NOTHING if _GAP.fullmatch(cell) and cell not in ("%", "$", "€", "£", "#") else Look.WORDS


def usual_look(cells: Iterable[str]) -> Look:
    counts = Counter(map(look, cells))
    return (
        max((Look.WORDS, *VALUES), key=counts.__getitem__) if set(counts) - {Look.NOTHING} else Look.NOTHING
    )


def column_of(rows: Iterable[Sequence[str]], index: int) -> list[str]:
    return [cells[index] for cells in rows if index < len(cells) and cells[index]]


def filled(cells: Sequence[str]) -> list[int]:
    return [index for index, cell in enumerate(cells) if cell]


def lone_text(cells: Sequence[str]) -> str:
    """What a row says, if it has one cell, or one text that spans three or more."""
    texts = [cell for cell in cells if cell]
    is_spanning = len(texts) > 2 and len(set(texts)) == 1 and look(texts[0]) != Look.NOTHING
    return texts[0] if len(texts) == 1 or (is_spanning and look(texts[0]) == Look.WORDS) else ""


def could_be_headings(cells: Sequence[str]) -> bool:
    """Years and dates are fair headings, but not of the first column."""
    first, *others = [cell for cell in cells if cell]
    dates = sum(look(cell) == Look.DATE for cell in others)
    return (
        (look(first) == Look.WORDS or (not cells[0] and bool(PERIOD.fullmatch(first))))
        and dates != 1
        and all(look(cell) != Look.FIGURE or YEAR.fullmatch(cell) for cell in others)
    )


def letter_style(cell: str) -> str:
    return "digit" if cell[:1].isdigit() else "lower" if cell[:1].islower() else "upper"
