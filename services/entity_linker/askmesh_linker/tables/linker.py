"""Turns a question into mentions of tables' values, rows and definitions, with no network."""

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from datetime import date

from askmesh.backends.elements import Form
from askmesh.backends.graph import Graph
from askmesh.backends.values import Value
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.english.periods import DateHabits
from askmesh.english.units import MEASURES, unit_of
from askmesh.v1.common_pb2 import Mention
from askmesh_linker.labelled import LabelFinder, mention_at
from askmesh_linker.tables import spellings
from askmesh_linker.tables.literals import literal_mentions
from askmesh_linker.tables.question import Question
from askmesh_linker.tables.spellings import Hit
from askmesh_linker.tables.values import ValueFinder

_MOST_VALUE_MENTIONS = 16
_VALUES_PER_COLUMN = 6
_MOST_LOOSE_CANDIDATES = 24
_LONGEST_ALIAS = 5
_Span = tuple[int, int]  # The first word and the last.


class TableLinker:
    """Threads may share it."""

    def __init__(self, graph: Graph) -> None:
        self._graph, catalog = graph, graph.backend.catalog
        columns = [each for each in catalog.relations.values() if each.statistics]
        self._tables = {each.owner: catalog.classes[each.owner] for each in columns}
        self._values = ValueFinder(catalog, graph.backend.values)
        self._classes = LabelFinder(self._tables.values(), Mention.KIND_CLASS)
        self._definitions = LabelFinder(catalog.definitions.values(), Mention.KIND_DEFINITION)
        self._habits = _date_habits(catalog)
        self._has_metres = any(MEASURES.get(unit_of(each.label) or "") == "length" for each in columns)
        # For each column that alone names its rows: their class.
        self._name_columns = {
            each.id: each.owner
            for each in columns
            if each.value and self._tables[each.owner].names == (each.value.column,)
        }
        # For each column that names rows together with others: its class, and its place in the name.
        self._name_parts = {
            each.id: (each.owner, names.index(each.value.column))
            for each in columns
            if each.value and len(names := self._tables[each.owner].names) > 1 and each.value.column in names
        }

    def link(self, question: str, today: date) -> list[Mention]:
        """Rival mentions may overlap."""
        read = Question(question)
        by_span = _best_by_span(self._values.hits(read))
        named = self._named_rows(hit.value for hits in by_span.values() for hit in hits)
        return [
            *self._rows(read, by_span),
            *(_value_mention(read, span, hits, named) for span, hits in by_span.items()),
            *self._definitions.mentions(question, read.words),
            *self._classes.mentions(question, read.words),
            *literal_mentions(question, today, self._habits, self._has_metres),
        ]

    def _named_rows(self, values: Iterable[Value]) -> dict[Value, list[tuple[str, str]]]:
        """For the values that are rows' names, the id and the class of each such row."""
        wanted = [value for value in values if value.relation in self._name_columns]
        if not wanted:
            return {}
        names = self._graph.names.exact(list({value.key for value in wanted}))
        nodes = self._graph.describe(name.node for name in names)
        things = self._graph.backend.things([node.id for node in nodes.values()])
        return {
            value: [
                (key, thing.of)
                for key, thing in things.items()
                if (thing.of, thing.name) == (self._name_columns[value.relation], value.text)
            ]
            for value in wanted
        }

    def _rows(self, question: Question, by_span: dict[_Span, list[Hit]]) -> Iterator[Mention]:
        """The rows that an alias names, or several columns together."""
        spans: dict[str, dict[_Span, float]] = {}
        for key, span, quality in self._joined_names(question, by_span):
            spans.setdefault(key, {})[span] = quality
        for first, last in question.content_spans(_LONGEST_ALIAS):
            spans.setdefault(" ".join(question.keys[first : last + 1]), {})[first, last] = spellings.EXACT
        names = [
            name
            for name in self._graph.names.exact(list(spans))
            if name.form == Form.ALIAS or (self._name_parts and " " in name.key)
        ]
        if not names:
            return
        nodes = self._graph.describe(name.node for name in names)
        things = self._graph.backend.things([node.id for node in nodes.values()])
        mentions: dict[_Span, Mention] = {}
        for name in names:
            node = nodes[name.node]
            table = self._tables.get(things[node.id].of)
            if table and (name.form == Form.ALIAS or len(table.names) > 1):
                for span, quality in spans[name.key].items():
                    mention = mentions.setdefault(span, _mention(question, span, Mention.KIND_ENTITY))
                    if all(node.id != each.id for each in mention.candidates):
                        mention.candidates.add(id=node.id, name=node.name, type=table.id, probability=quality)
        yield from mentions.values()

    def _joined_names(
        self, question: Question, by_span: dict[_Span, list[Hit]]
    ) -> Iterator[tuple[str, _Span, float]]:
        """The names that two neighbouring values make, as in "Lee, Ann", "Ann B. Lee" or "Ann Lea"."""
        parts = [hit for hits in by_span.values() for hit in hits if hit.value.relation in self._name_parts]
        for one in parts:
            for other in parts:
                between = question.keys[one.last + 1 : other.first]
                (table, place), (other_table, other_place) = (
                    self._name_parts[each.value.relation] for each in (one, other)
                )
                is_next = one.last < other.first and len("".join(between)) <= 1
                if is_next and table == other_table and place != other_place:
                    keys = (one.value.key, other.value.key)[:: 1 if place < other_place else -1]
                    yield (
                        " ".join(keys),
                        (one.first, other.last),
                        min(one.quality, other.quality, spellings.INFLECTED),
                    )


def _best_by_span(hits: Iterable[Hit]) -> dict[_Span, list[Hit]]:
    """The best spans first, each with its best values first."""
    by_span: dict[_Span, list[Hit]] = {}
    for hit in sorted(hits, key=lambda hit: (-hit.quality, hit.first - hit.last, hit.first)):
        span = hit.first, hit.last
        # A loose match is noise if it lies inside a better one.
        is_inside = hit.quality < spellings.EXACT and any(
            first <= hit.first
            and hit.last <= last
            and (first, last) != span
            and kept[0].quality > hit.quality
            for (first, last), kept in by_span.items()
        )
        if not is_inside and (span in by_span or len(by_span) < _MOST_VALUE_MENTIONS):
            by_span.setdefault(span, []).append(hit)
    return {span: _best_by_column(hits) for span, hits in by_span.items()}


def _best_by_column(hits: Sequence[Hit]) -> list[Hit]:
    """A column that has the whole value offers nothing worse. A part stands for all the values with it."""
    columns: dict[str, dict[str, Hit]] = {}
    loose = 0
    for hit in hits:
        kept = columns.setdefault(hit.value.relation, {})
        best = next(iter(kept.values()), hit)
        is_worse = best.is_whole and hit.quality < best.quality
        if is_worse or hit.value.text in kept or (hit.is_whole and len(kept) >= _VALUES_PER_COLUMN):
            continue
        loose += hit.quality < spellings.RELATED
        if loose <= _MOST_LOOSE_CANDIDATES or not kept or not hit.is_whole:
            kept[hit.value.text] = hit
    return sorted((hit for kept in columns.values() for hit in kept.values()), key=lambda hit: -hit.quality)


def _mention(question: Question, span: _Span, kind: Mention.Kind.ValueType) -> Mention:
    return mention_at(question.text, question.words[span[0]].start, question.words[span[1]].end, kind)


def _value_mention(
    question: Question, span: _Span, hits: Sequence[Hit], named: Mapping[Value, list[tuple[str, str]]]
) -> Mention:
    mention = _mention(question, span, Mention.KIND_VALUE)
    for hit in sorted(hits, key=lambda hit: (-hit.quality, not named.get(hit.value))):
        value = hit.value
        for key, table in named.get(value) or [("", "")]:
            mention.candidates.add(
                id=key, type=table, relation=value.relation, name=value.text, probability=hit.quality
            )
    return mention


def _date_habits(catalog: Catalog) -> DateHabits:
    dates = [
        each.statistics
        for each in catalog.relations.values()
        if each.statistics and each.kind == ValueKind.DATE
    ]
    years = {year for each in dates for year in (each.least, each.greatest) if year}
    written = (re.match(r"(\d\d?)[-/.](\d\d?)[-/.]", text) for each in dates for text in each.values)
    orders = {int(match[1]) > 12 for match in written if match and max(map(int, match.groups())) > 12}
    return DateHabits(orders == {True}, int(years.pop()) if len(years) == 1 else None)
