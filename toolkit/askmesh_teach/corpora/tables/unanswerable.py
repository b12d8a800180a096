"""Turns a good question into one that the data cannot answer, and that differs in little else."""

import re
from collections.abc import Iterable, Iterator
from functools import cached_property

from askmesh.english.nouns import plural
from askmesh.english.stems import root
from askmesh.english.words import FUNCTION_WORDS
from askmesh_ingest.english import heading_words, holds_money
from askmesh_ranker.tables.program import Named, parse_program
from askmesh_ranker.tables.schema import Field, Kind
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.invention import invent
from askmesh_teach.corpora.tables import phrases
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.drafts import TIMES, Draft, Fill
from askmesh_teach.corpora.tables.noise import with_ending
from askmesh_teach.corpora.tables.wordings import chosen, wordings, words_in

_WORD = re.compile(r"[A-Za-z]{3,}")
_NAMES = ("<person>", "<person>", "<group>", "<place>", "<city>", "<coined>", "<thing>", "<surname>")


def _roots(texts: Iterable[str]) -> set[str]:
    return {
        root(word) for text in texts for word in _WORD.findall(text.lower()) if word not in FUNCTION_WORDS
    }


def conditions_of(data: DataSet, chooser: Chooser) -> Iterator[str]:
    """Conditions that these tables can test, for questions to other tables. A dash stands for the noun."""
    for field in data.schema.fields.values():
        label, known = field.labels[0], field.statistics
        if field.truth and label.startswith("has "):
            yield f"- {chooser.pick(('with', 'without', 'with no', 'that have'))} {label[4:]}"
        elif field.truth:
            label = label.removeprefix("is ")
            yield from (f"{label} -", f"- that are {chooser.pick(('', 'not '))}{label}")
        elif field.kind is Kind.NUMBER and known and known.greatest and not holds_money(label):
            number = phrases.rounded(known.greatest / 2, chooser)
            yield chosen(f"- (with|with a) {label} (over|above|under|of at least|of) {number:.12g}", chooser)
        elif field.kind is Kind.TEXT and known and 0 < known.distinct <= 12 and not field.is_name:
            value = chooser.pick(known.values)
            yield chosen(f"({value.lower()} -|- with {label} {value}|- whose {label} is {value})", chooser)


class Spoiler:
    """Each way changes the draft, and returns whether it could."""

    def __init__(self, data: DataSet, conditions: list[str], values: list[str], chooser: Chooser) -> None:
        self._data, self._chooser = data, chooser
        self._foreign_conditions, self._foreign_values = conditions, values

    def spoil(self, draft: Draft, program: str) -> bool:
        """`program` is the draft's, once it is finished."""
        used = [self._data.schema.fields[e.id] for e in parse_program(program) if isinstance(e, Named)]
        ways = {
            self._hide_column: 5.0,
            self._replace_value: 1.6,
            self._add_condition: 1.5,
            self._take_time: 0.5,
        }
        while ways:
            way = self._chooser.weighted(ways)
            if way(draft, used):
                draft.program = ""
                return True
            del ways[way]
            ways = ways if self._chooser.chance(0.6) else {}
        return False

    @cached_property
    def _names(self) -> dict[Field, set[str]]:
        """The roots of all that each field is or might be called."""
        return {
            field: _roots([*field.labels, *map(heading_words, self._data.other_names.get(field, ()))])
            for field in self._data.schema.fields.values()
        }

    @cached_property
    def _known(self) -> set[str]:
        """The roots of every word that these tables are known to serve."""
        fields, written = self._data.schema.fields.values(), self._data.written
        values = (value for field in fields if field.statistics for value in field.statistics.values)
        asked = (line.question for line in (written.lines if written else ()) if line.program != "unknown")
        return _roots([*values, *asked]).union(*self._names.values())

    @cached_property
    def _conditions(self) -> tuple[list[str], list[str]]:
        listed = [f"{each} -" for each in words_in("qualifier before")]
        listed += [f"- {each}" for each in words_in("qualifier after")]
        general = _roots(["least above under without"])

        def foreign(conditions: list[str]) -> list[str]:
            return [
                each for each in conditions if (own := _roots([each]) - general) and not own & self._known
            ]

        return foreign(listed), foreign(self._foreign_conditions)

    def _hide_column(self, draft: Draft, used: list[Field]) -> bool:
        columns = [e for e in used if e.relation and not (e.is_name or e.is_key or e.relation.target)]
        for column in self._chooser.sample(columns, len(columns)):
            others = set().union(*(roots for each, roots in self._names.items() if each is not column))
            own = self._names[column] - others
            said = [word for word in _WORD.findall(draft.text) if root(word) in own]
            fills = [fill for fill in draft.fills if fill.stored_in is column]
            # Another date would serve for most of what is said of a time.
            has_stand_in = column.kind in TIMES or (self._names[column] & others) - self._of_tables
            is_held_elsewhere = (self._holders(fill, draft) - {column.id} for fill in fills)
            if _roots(said) <= _roots(words_in("vague")) or has_stand_in or any(is_held_elsewhere):
                continue
            spelt = "|".join([*(rf"\b{word}\b" for word in said), *map(draft.slot, fills)])
            blamed = re.sub(spelt, r"[\g<0>]", draft.text)
            draft.text, draft.hidden = blamed.replace("] [", " "), (column.id,)
            return True
        return False

    @cached_property
    def _of_tables(self) -> set[str]:
        return set().union(*(self._names[each] for each in self._data.schema.tables.values()))

    def _holders(self, fill: Fill, draft: Draft) -> set[str]:
        return {key for each in self._data.literals(fill.literal, draft.today) for key in each.stored}

    def _replace_value(self, draft: Draft, used: list[Field]) -> bool:
        chooser, fills = self._chooser, [fill for fill in draft.fills if fill.stored_in]
        if not fills:
            return False
        fill = chooser.pick(fills)
        is_name = fill.literal[:1].isupper() or not self._foreign_values or chooser.chance(0.3)
        value = invent(chooser.pick(_NAMES), chooser) if is_name else chooser.pick(self._foreign_values)
        other = Fill(phrases.marked(value.lower() if chooser.chance(0.25) else value))
        if self._holders(other, draft) or _roots([value]) & self._known:
            return False
        draft.text = draft.text.replace(draft.slot(fill), f"[{draft.slot(other)}]")
        return True

    def _add_condition(self, draft: Draft, used: list[Field]) -> bool:
        chooser = self._chooser
        conditions = self._conditions[chooser.chance(0.55)] or self._conditions[0]
        before, _, after = (part.strip() for part in f" {chooser.pick(conditions)} ".partition(" - "))
        tables = [self._data.schema.tables[each.table] for each in used]
        names = (name for table in tables for name in (*table.labels, *self._data.other_names.get(table, ())))
        nouns = "|".join(re.escape(plural(name)) for name in names)
        noun = re.search(rf"(?i)\b({nouns})\b(?!')", draft.text)
        if noun and (before or chooser.chance(0.5)):
            added = f"[{before}] {noun[0].lower()}" if before else f"{noun[0]} [{after}]"
            draft.text = draft.text[: noun.start()] + added + draft.text[noun.end() :]
            return True
        if before or re.search(r"[.?!] ", draft.text):
            return False
        draft.text = with_ending(draft.text, f" [{after}]")
        return True

    def _take_time(self, draft: Draft, used: list[Field]) -> bool:
        """Asks about a time, of tables that have no dates or whose dates are hidden."""
        dates = [each for each in self._data.schema.fields.values() if self._data.kind(each) in TIMES]
        slots = [draft.slot(fill) for fill in draft.fills if fill.time_of]
        if not slots:
            if any(each in used for each in dates) or re.search(r"[.?!] ", draft.text):
                return False
            words = phrases.time_words(2019, 2026, Kind.DATE, self._chooser)
            phrase, _ = phrases.framed(self._chooser.pick(wordings("date")), words, self._chooser)
            slots = [draft.slot(Fill(phrase))]
            draft.text = with_ending(draft.text, f" {slots[0]}")
        draft.text = re.sub("|".join(slots), r"[\g<0>]", draft.text)
        draft.hidden = tuple(each.id for each in dates)
        return True
