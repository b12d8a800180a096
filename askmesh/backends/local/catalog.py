"""The catalog of a data folder's graph part: its tables' rows, and what came as a graph."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from askmesh.backends.elements import NO_TYPE
from askmesh.backends.local.definitions import load_definitions
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.quoting import sql_name
from askmesh.catalog.schema import Catalog, Class, Relation, StoredValue, Table, ValueKind
from askmesh.catalog.tables import (
    NODE,
    ROW,
    SOURCE,
    GraphRelation,
    StoredColumn,
    StoredReference,
    StoredTable,
    StoredTables,
)

THING = "thing"  # The base class of a graph's things.
_ITEM = "item"


def build_catalog(graph: Snapshot, stored: StoredTables, folder: Path) -> Catalog:
    builder = _Builder(graph, stored)
    return Catalog(builder.classes, builder.relations, load_definitions(folder))


def node_relation(table: StoredTable) -> str:
    """From a row to the thing that it is in a graph that has facts about it."""
    return f"{table.type}.{NODE}"


def row_relation(table: StoredTable, column: StoredColumn) -> str:
    """In a series, a column's own id may be the relation of what the rows name."""
    is_taken = column.is_of_name and column.relation != table.series
    return f"{table.type}.{column.heading}" if is_taken else column.relation


class _Builder:
    def __init__(self, graph: Snapshot, stored: StoredTables) -> None:
        self._graph = graph
        self._types = {each.id: each for each in graph.types}
        self._words = {each.id: each for each in graph.relations}
        self._tables = {table.name: table for table in stored.tables if not table.is_graph}
        self.classes = {each.id: each for table in self._tables.values() for each in self._classes_of(table)}
        self._thing = THING
        while self._thing in self.classes or self._thing in self._types:
            self._thing += "_"
        self.classes |= {
            each.id: replace(each, is_of_graph=True) for each in self._graph_classes(bool(stored.graph))
        }
        relations = [each for table in self._tables.values() for each in self._relations_of(table)]
        self.relations = {each.id: each for each in (*relations, *map(self._graph_relation, stored.graph))}

    def _class(self, key: str, label: str, table: Table, size: int, identity: str, names: list[str]) -> Class:
        worded = self._types.get(key)
        label, synonyms = (worded.label, worded.synonyms) if worded else (label, ())
        return Class(key, label, table, size, identity, tuple(names), key, synonyms)

    def _classes_of(self, table: StoredTable) -> Iterator[Class]:
        columns = {column.heading: column for column in table.columns}
        names = [columns[heading].written or columns[heading].name for heading in table.names or table.key]
        own = self._class(
            table.type, table.noun, Table(table.name), table.rows, table.identity, names or [ROW]
        )
        files = {number: self._graph.sources[number] for number in table.sources}
        yield replace(own, files=files, file_column=SOURCE * (len(files) > 1), part_of=table.owner)
        if table.series:
            kept = (
                sql_name(name)
                for column in table.columns
                if column.is_of_name
                for name in filter(None, (column.name, column.written, column.utc, column.currency))
            )
            rows = (sql_name(each.row) for each in table.references if _is_of_name(table, each))
            parts = ", ".join(map(sql_name, names))
            query = (
                f"SELECT {ROW}, {', '.join([*kept, *rows])} FROM {sql_name(table.name)} "
                f"WHERE coalesce({parts}) IS NOT NULL "
                f"QUALIFY {ROW} = min({ROW}) OVER (PARTITION BY {parts})"
            )
            size = len(self._graph.members(self._graph.types.index(self._types[table.name])))
            yield self._class(table.name, "", Table(f"{table.name} names", query), size, ROW, names)

    def _graph_classes(self, has_relations: bool) -> Iterator[Class]:
        graph = self._graph
        own = [(number, each) for number, each in enumerate(graph.types) if each.id not in self.classes]
        if own or has_relations:
            things = Table("things", "SELECT node, name FROM graph.things")
            yield self._class(self._thing, THING, things, len(graph.kinds), "node", ["name"])
        for number, each in own:
            members = (
                f"SELECT node, name FROM graph.members JOIN graph.things USING (node) WHERE type = {number}"
            )
            table, size = Table(each.label or "things", members), len(graph.members(number))
            yield Class(
                each.id, each.label or THING, table, size, "node", ("name",), self._thing, each.synonyms
            )

    def _relation(self, key: str, worded_as: str, label: str, owner: str, kind: str) -> Relation:
        worded = self._words.get(worded_as)
        label, synonyms = (worded.label, worded.synonyms) if worded else (label, ())
        owner_label = self.classes[owner].label
        return Relation(key, label, owner, ValueKind(kind), owner_label=owner_label, synonyms=synonyms)

    def _relations_of(self, table: StoredTable) -> Iterator[Relation]:
        references = {each.relation: each for each in table.references}
        for column in table.columns:
            relation = self._column(table, column)
            if reference := references.pop(column.relation, None):
                relation = self._leading(relation, table, reference)
            if column.is_of_name and column.relation != table.series:
                label = self.classes[table.name].label
                yield replace(relation, id=column.relation, owner=table.name, owner_label=label, heading="")
            if column.relation == table.series:
                relation = self._to_name(relation, table)
            yield relation
        for key, reference in references.items():
            label = self.classes[self._tables[reference.table].type].label
            yield self._leading(self._relation(key, key, label, table.type, "thing"), table, reference)
        if table.series and len(table.names) > 1:
            yield self._to_name(self._relation(table.series, table.series, "", table.type, "thing"), table)
        if table.has_nodes:
            relation = self._relation(
                node_relation(table), "", self.classes[table.type].label, table.type, "thing"
            )
            yield replace(
                relation, target=self._thing, on=((NODE, "node"),), is_many_back=False, is_total=True
            )

    def _column(self, table: StoredTable, column: StoredColumn) -> Relation:
        relation = replace(
            self._relation(
                row_relation(table, column), column.relation, column.label, table.type, column.kind
            ),
            value=StoredValue(column.name, column.type, column.written, column.utc, column.currency),
            is_many_back=not column.is_unique,
            is_total=column.is_total,
            heading=column.heading,
            statistics=column.statistics,
        )
        if not column.type.endswith("[]"):
            return relation
        # Only a list of numbers has typed items.
        is_numbers = column.type == "DOUBLE[]"
        rows = [each.row for each in table.references if each.relation == column.relation]
        items = [
            f"unnest({sql_name(column.name)}) AS {_ITEM}",
            *(f"unnest({sql_name(row)}) AS target" for row in rows),
        ]
        pairs = f"SELECT {sql_name(table.identity)} AS owner, {', '.join(items)} FROM {sql_name(table.name)}"
        return replace(
            relation,
            kind=ValueKind.NUMBER if is_numbers else ValueKind.TEXT,
            value=StoredValue(_ITEM, column.type.removesuffix("[]")),
            pairs=Table(column.heading, pairs),
            pair_owner="owner",
            is_many=True,
        )

    def _leading(self, relation: Relation, table: StoredTable, reference: StoredReference) -> Relation:
        other = self._tables[reference.table]
        own_names, other_names = ({each.heading: each.name for each in one.columns} for one in (table, other))
        keys = tuple(zip(reference.columns, reference.targets, strict=True))
        on = (("target" if relation.pairs else reference.row, ROW),)
        target = self.classes[other.name if reference.leads_to_name else other.type]
        return replace(
            relation,
            kind=ValueKind.THING,
            target=target.id,
            target_label=target.label,
            on=tuple((own_names[a], other_names[b]) for a, b in keys) if reference.is_exact else on,
            keys=keys,
            is_total=reference.is_total,
        )

    def _to_name(self, relation: Relation, table: StoredTable) -> Relation:
        named = self.classes[table.name]
        on = tuple((name, name) for name in named.names)
        return replace(relation, kind=ValueKind.THING, target=named.id, target_label=named.label, on=on)

    def _graph_relation(self, surveyed: GraphRelation) -> Relation:
        graph = self._graph
        worded = graph.relations[surveyed.number]
        subject, target = (
            "" if each == NO_TYPE else graph.types[each].label
            for each in (surveyed.subject_type, surveyed.object_type)
        )
        relation = Relation(
            worded.id,
            worded.label,
            self._thing,
            ValueKind(surveyed.kind),
            pair_owner="subject",
            is_many=surveyed.is_many,
            is_many_back=surveyed.is_many_back,
            owner_label=worded.owner or subject,
            synonyms=worded.synonyms,
        )
        own = f"WHERE relation = {surveyed.number}"
        if surveyed.kind == "thing":
            pairs = Table(worded.label, f"SELECT subject, object FROM graph.facts {own}")
            return replace(
                relation, pairs=pairs, target=self._thing, target_label=target, on=(("object", "node"),)
            )
        value = StoredValue(
            "value",
            surveyed.type,
            written="written" * (surveyed.kind != "text"),
            utc="utc" * surveyed.has_zones,
            currency="currency" * surveyed.has_currencies,
        )
        columns = [f"{_typed(surveyed)} AS value"]
        columns += ["name AS written"] * bool(value.written) + ["currency"] * surveyed.has_currencies
        columns += ["coalesce(utc, moment) AS utc"] * surveyed.has_zones
        query = (
            f"SELECT subject, {', '.join(columns)} FROM graph.facts JOIN graph.things ON node = object {own}"
        )
        return replace(relation, pairs=Table(worded.label, query), value=value)


def _typed(relation: GraphRelation) -> str:
    match relation.kind, relation.type:
        case "text", _:
            return "name"
        case "date", "BIGINT":
            return "CAST(magnitude / 10000 AS BIGINT)"
        case "date" | "time", _:
            return f"CAST(moment AS {relation.type})"
    return f"CAST(magnitude AS {relation.type})"


def _is_of_name(table: StoredTable, reference: StoredReference) -> bool:
    return any(column.is_of_name and column.relation == reference.relation for column in table.columns)
