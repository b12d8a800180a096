"""Finds the stored values that a question may name."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from askmesh.backends.values import Value, Values
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.english.name_forms import related_forms
from askmesh.english.nouns import singular
from askmesh.english.other_names import OTHER_NAMES
from askmesh.english.stems import stem
from askmesh.english.words import FUNCTION_WORDS, name_key
from askmesh.models.encoder import shared_encoder
from askmesh_linker.tables import spellings
from askmesh_linker.tables.question import Question
from askmesh_linker.tables.spellings import Hit, spelt_run

_LONGEST_VALUE = 40
_LONG_TEXT = 5  # Words.
_FEW_VALUES = 30
_FEW_CODES = 8
_MANY_HOLDERS = 40
# Words that shape a question. They name a value only if they spell it exactly.
_ASKING_WORDS = frozenset(
    """find return count number total average mean sum different distinct unique order ordered sort sorted
    least less fewer greater highest lowest largest smallest maximum minimum top first last names every per
    get display along ascending descending alphabetical either only never ever without""".split()  # noqa: SIM905
)


class _WordEntry(NamedTuple):
    """What the index has for one word of a question."""

    forms: Mapping[str, float]  # The stored words that it may stand for, with the quality of each.
    holders: Sequence[Value]  # Values that have one of those words.
    shortened: Sequence[Value]  # Values that are its first letters.
    lengthened: Sequence[Value]  # Values that it is the initials of, or spells without a space.


class ValueFinder:
    def __init__(self, catalog: Catalog, values: Values) -> None:
        self._values = values
        self._entry = lru_cache(maxsize=5000)(self._look_up)
        labels = [each.label for each in catalog.classes.values()]
        labels += [each.label for each in catalog.relations.values() if each.statistics]
        self._schema_stems = set(map(stem, name_key(" ".join(labels)).split()))
        columns = {key: each.statistics for key, each in catalog.relations.items() if each.statistics}
        self._few = {key for key, statistics in columns.items() if statistics.distinct <= _FEW_VALUES}
        self._by_letter: dict[str, list[Value]] = {}
        for key, statistics in columns.items():
            codes = {text.lower(): text for text in statistics.values}
            is_coded = statistics.distinct <= _FEW_CODES and all(
                len(each) == 1 and each.isalpha() for each in codes
            )
            # The words for F and M are among the other names.
            if is_coded and catalog.relations[key].kind == ValueKind.TEXT and not set(codes) <= {"f", "m"}:
                for letter, text in codes.items():
                    self._by_letter.setdefault(letter, []).append(Value(letter, key, text))

    def hits(self, question: Question) -> Iterator[Hit]:
        entries = [self._entry(key) for key in question.keys]
        yield from self._whole(question, entries)
        yield from self._by_words(question, entries)
        for place in question.content:
            yield from self._short_forms(question, place, entries[place])

    def _look_up(self, word: str) -> _WordEntry:
        values = self._values
        forms = {word: spellings.EXACT} if word.isdigit() or values.containing(word) else {}
        if word in FUNCTION_WORDS or not word:
            return _WordEntry(forms, (), (), ())
        shortened: list[Value] = []
        if word.isalpha() and len(word) > 2 and word not in _ASKING_WORDS:
            forms = self._other_forms(word, is_stored=bool(forms)) | forms
            shortened = values.exact([word[:length] for length in range(2, min(len(word) - 1, 7))])
        holders = [value for form in forms for value in values.containing(form)]
        return _WordEntry(forms, holders, shortened, values.shortened_to(word))

    def _other_forms(self, word: str, is_stored: bool) -> dict[str, float]:
        values, own, knows = self._values, stem(word), shared_encoder().knows
        forms: dict[str, float] = {}
        # A real word is no slip: "Iceland" does not mean Ireland.
        if not (is_stored or len(word) < 4 or knows(word) or knows(own) or own in self._schema_stems):
            forms = dict.fromkeys(values.corrections(word), spellings.MISSPELT)
        for other in values.words_starting(own[: max(len(own) - 1, 3)]):
            if stem(other) == own:
                forms[other] = spellings.INFLECTED
            elif len(word) > 3 and other.startswith(word) and len(other) > len(word) + 1:
                forms.setdefault(other, spellings.SHORTENED)
        for other in values.words_starting(word[:3]):
            if word.startswith(other) and len(other) < len(word) - 1:
                forms.setdefault(other, spellings.LENGTHENED)
        for other in (singular(word), *related_forms(word)):
            if forms.get(other, 0) < spellings.RELATED and " " not in other and values.containing(other):
                forms[other] = spellings.RELATED
        return forms

    def _whole(self, question: Question, entries: Sequence[_WordEntry]) -> Iterator[Hit]:
        """Values whose whole key is known from the question's words, all in one look-up."""
        keys = question.keys
        spans: dict[str, list[tuple[int, int, float]]] = {}
        for first in range(len(keys)):
            for last in range(first, min(first + _LONGEST_VALUE, len(keys))):
                if keys[last] not in entries[last].forms:
                    break
                spans.setdefault(" ".join(keys[first : last + 1]), []).append((first, last, spellings.EXACT))
        for first, last in question.content_spans(4):
            words = keys[first : last + 1]
            phrase = " ".join(words)
            others = [(other, spellings.RELATED) for other in OTHER_NAMES.get(phrase, ())]
            if first == last:
                others = others if len(phrase) > 2 or question.is_marked(first, last) else []
            else:
                initials = "".join(word[:1] for word in words if word not in FUNCTION_WORDS)
                others += [("".join(words), spellings.INFLECTED)] * (not phrase[0].isdigit())
                others += [(initials, spellings.INITIALS)] * initials.isalpha()
            for other, quality in others:
                spans.setdefault(other, []).append((first, last, quality))
        for value in self._values.exact(list(spans)):
            for first, last, quality in spans[value.key]:
                if quality == spellings.INITIALS:
                    is_name = question.is_marked(first, first) and question.is_marked(last, last)
                    # Words that are stored themselves are likelier to mean those values than a code.
                    is_stored = any(keys[place] in entries[place].forms for place in range(first, last + 1))
                    is_plain = last - first + 1 == len(value.key) and self._are_free(keys[first : last + 1])
                    is_plain &= not is_stored
                    if not (value.text.isupper() and (is_name or (is_plain and value.relation in self._few))):
                        continue
                if question.can_name(first, last) and not (value.key.isdigit() and value.text[0] == "-"):
                    yield Hit(first, last, value, quality)

    def _are_free(self, keys: Sequence[str]) -> bool:
        """Whether none of the words has a use in the question's frame or the schema."""
        return not any(key in _ASKING_WORDS or stem(key) in self._schema_stems for key in keys)

    def _by_words(self, question: Question, entries: Sequence[_WordEntry]) -> Iterator[Hit]:
        """Values that are spelt loosely, or in part."""
        keys, forms = question.keys, [entry.forms for entry in entries]
        holders = {place: entries[place].holders for place in question.content}
        for left, right in pairwise(question.content):
            # Where each word is in too many values to list, the two together may be in few.
            if min(len(holders[left]), len(holders[right])) >= _MANY_HOLDERS:
                words = (max(forms[place], key=forms[place].__getitem__) for place in (left, right))
                holders[right] = [*holders[right], *self._values.containing(*words)]
        for place, values in holders.items():
            key, is_marked = keys[place], question.is_marked(place, place)
            is_telling = is_marked or (len(key) > 2 and not key.isdigit() and self._are_free([key]))
            is_rare = is_telling and (is_marked or not shared_encoder().knows(key))
            near = {form for at in question.content if 0 < abs(at - place) <= 3 for form in forms[at]}
            for value in values:
                parts = value.key.split()
                is_long = len(parts) >= _LONG_TEXT
                if is_long and not is_rare and near.isdisjoint(parts):
                    continue
                run = spelt_run(parts, keys, forms, place)
                spelling = max(forms[place].get(part, 0) for part in parts)
                # One word alone is often chance, the more so the less of the value it spells.
                if run.first < run.last or (run.is_whole and spelling > spellings.SHORTENED):
                    is_kept = True
                elif run.is_whole:
                    is_kept = is_telling and spelling == spellings.SHORTENED
                else:
                    is_kept = spelling > spellings.SHORTENED and (is_rare if is_long else is_telling)
                if is_kept and question.can_name(run.first, run.last) and not value.key.isdigit():
                    yield Hit(run.first, run.last, value, run.quality, run.is_whole)

    def _short_forms(self, question: Question, place: int, entry: _WordEntry) -> Iterator[Hit]:
        key, is_marked = question.keys[place], question.is_marked(place, place)
        is_free = self._are_free([key])
        for value in entry.lengthened:
            if value.key.replace(" ", "") == key:
                yield Hit(place, place, value, spellings.INFLECTED)
            elif question.typed(place, place).isupper() or (
                is_free and (len(key) == 2 or not shared_encoder().knows(key))
            ):
                yield Hit(place, place, value, spellings.INITIALS)
        for value in entry.shortened:
            is_short_word = (
                len(value.key) > 2 and value.relation in self._few and (is_free or value.text.isupper())
            )
            if is_short_word or (is_marked and is_free and value.text.isupper()):
                yield Hit(place, place, value, spellings.LENGTHENED)
        if is_free and len(key) > 2 and key.isalpha():
            for value in self._by_letter.get(key[0], ()):
                yield Hit(place, place, value, spellings.FIRST_LETTER)
