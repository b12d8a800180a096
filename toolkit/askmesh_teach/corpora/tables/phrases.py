"""Writes values, numbers and times as people type them. In each phrase, « » enclose the literal."""

import calendar
import math
import re

from inflection import ordinalize

from askmesh.english.nouns import plural
from askmesh.english.numbers import number_word, ordinal_word
from askmesh.english.words import FUNCTION_WORDS
from askmesh_ranker.tables.schema import Kind
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.naming import mistyped
from askmesh_teach.corpora.tables.wordings import chosen, say, wordings

_WORD = re.compile(r"[^\W_]+")


def marked(literal: str) -> str:
    return f"«{literal}»"


def quoted(literal: str, chooser: Chooser) -> str:
    marks = chooser.pick(('""', '""', '""', "''", "''", "“”"))
    return marks[0] + marked(literal) + marks[1]


def typed_value(stored: str, is_name: bool, may_be_plural: bool, chooser: Chooser) -> str:
    """The name of a row may be cut to one part, and a kind of thing may be in the plural."""
    text, words = stored, stored.split()
    if not re.search(r"[^\W\d_]{3}", stored):
        return marked(text.lower() if chooser.chance(0.1) and len(text) > 2 else text)
    if is_name and len(words) > 1 and chooser.chance(0.14):
        part = " ".join(chooser.pick((words[-1:], words[-1:], words[1:], words[:-1])))
        text = part if len(part) > 3 and part.lower() not in FUNCTION_WORDS else text
    elif may_be_plural and not is_name and chooser.chance(0.15):
        text = plural(text.lower())
    if chooser.chance(0.15 if is_name else 0.35):
        text = text.lower()
    elif text.islower() and chooser.chance(0.12):
        text = text.title()
    if chooser.chance(0.08):
        text = mistyped(text, chooser)
    return quoted(text, chooser) if chooser.chance(0.07) else marked(text)


def typed_piece(stored: str, operator: str, chooser: Chooser) -> str:
    """A word or a few letters of the text, from where the operator looks."""
    words = _WORD.findall(stored) or [stored]
    word = {"starts": words[0], "ends": words[-1]}.get(operator) or max(chooser.choices(words, k=2), key=len)
    if operator in ("starts", "ends") and (len(words) == 1 or chooser.chance(0.4)):
        length = chooser.pick((1, 1, 2, 3))
        word = word[:length] if operator == "starts" else word[-length:]
    elif len(words) == 1 and len(word) > 4:
        word = word[(start := chooser.randrange(len(word) - 3)) : start + chooser.randint(2, 4)]
    needs_quotes = len(word) > 1 and word.lower() in FUNCTION_WORDS
    return quoted(word, chooser) if needs_quotes or chooser.chance(0.5) else marked(word)


def rounded(number: float, chooser: Chooser) -> float:
    """People compare with round numbers."""
    if not number:
        return 1
    places = chooser.pick((1, 1, 2, 2, 2, 3)) - 1 - math.floor(math.log10(abs(number)))
    return round(number, min(places, 0) if number == int(number) else min(places, 2)) or number


def typed_number(number: float, currency: str, chooser: Chooser) -> str:
    is_whole = number == int(number)
    if is_whole and 0 <= number <= 10 and not currency and chooser.chance(0.25):
        return number_word(int(number))
    if number >= 1e6 and number % 1e5 == 0 and chooser.chance(0.6):
        return f"{currency}{number / 1e6:g} million"
    if 1e3 <= number < 1e6 and number % 500 == 0 and chooser.chance(0.25):
        return f"{currency}{number / 1e3:g}{chooser.pick(('k', 'k', 'K', ' thousand'))}"
    return currency + format(number, ",.12g" if chooser.chance(0.4) else ".12g")


def typed_rank(is_ordinal: bool, chooser: Chooser) -> str:
    if is_ordinal:
        place = chooser.pick((2, 2, 2, 2, 3, 3, 3, 4, 5, 10))
        return marked(ordinal_word(place) if chooser.chance(0.7) else ordinalize(place))
    count = chooser.pick((2, 3, 3, 3, 4, 5, 5, 5, 6, 7, 8, 10, 10, 10, 12, 15, 20, 25))
    return marked(number_word(count) if chooser.chance(0.35) else str(count))


def frames_of(kind: Kind, is_old: bool, chooser: Chooser) -> list[str]:
    """The time phrases that fit a column. Dates of long ago are mostly asked about by the year."""
    if kind is Kind.TIME or (kind is Kind.DATETIME and chooser.chance(0.13)):
        return wordings("time")
    return wordings("year" if kind is Kind.YEAR or chooser.chance(0.6 if is_old else 0.05) else "date")


def time_words(first_year: int, last_year: int, kind: Kind, chooser: Chooser) -> dict[str, object]:
    """What the frames of time phrases are filled with."""
    year, month, day = chooser.randint(first_year, last_year), chooser.randint(1, 12), chooser.randint(1, 28)
    months = calendar.month_abbr if chooser.chance(0.2) else calendar.month_name
    quarter, hour = chooser.randint(1, 4), chooser.randint(5, 19)
    clock = say("clock", chooser)

    def at(hour: int) -> str:
        return clock.format(h=(hour - 1) % 12 + 1, hh=f"{hour:02}", half="am" if hour < 12 else "pm")

    words: dict[str, object] = {
        "year": year,
        "later_year": year + chooser.randint(1, max(2, (last_year - first_year) // 3)),
        "decade": year // 10 * 10,
        "month": months[month],
        "mm": f"{month:02}",
        "d": day,
        "dd": f"{day:02}",
        "dth": ordinalize(day),
        "q": quarter,
        "qth": ordinal_word(quarter) if chooser.chance(0.8) else ordinalize(quarter),
        "weekday": chooser.pick(list(calendar.day_name)),
        "count": chooser.pick((2, 3, 3, 6, 7, 12, 14, 30, 30, 60, 90, "two", "three", "six")),
        "clock": "noon" if hour == 12 and chooser.chance(0.5) else at(hour),
        "later_clock": at(hour + chooser.randint(1, 4)),
    }
    day_frame = say("day", chooser)
    words["day"] = day_frame.format(**words)
    point = chooser.pick(("{year}", "{year}", "{month} {year}", "{month} {year}", "{month}", day_frame))
    point = {Kind.YEAR: "{year}", Kind.TIME: "{clock}"}.get(kind, point)
    later = min(12, month + chooser.randint(1, 5))
    later_words = words | {"year": words["later_year"]} if point == "{year}" or month == 12 else words.copy()
    later_words |= {"month": months[later], "mm": f"{later:02}", "clock": words["later_clock"]}
    return words | {
        "point": point.format(**words),
        "start": point.format(**words),
        "end": point.format(**later_words),
    }


def framed(frame: str, words: dict[str, object], chooser: Chooser) -> tuple[str, str]:
    """The phrase and its operator, from a line such as `above: over «{n}»`."""
    operator, _, text = frame.partition(": ")
    return chosen(text, chooser).format(**words), operator
