"""The account of what an import understood, kept beside the snapshot for `askmesh schema` to show."""

from collections import Counter
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from askmesh.backends.elements import Kind, NodeType, Relation
from askmesh.errors import NoDataError
from askmesh.home import Manifest
from askmesh_ingest.mapping import Mapping, RelationMapping, TableMapping, TypeMapping
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.snapshot.adjacency import Adjacency
from askmesh_ingest.tables.model import Shape, Table

_FILE = "account.json"


class Account(BaseModel):
    facts: int
    entities: int
    tables: list[str]
    types: list[tuple[str, int]]  # Largest first, like `relations`.
    relations: list[tuple[str, int]]
    definitions: list[str] = []
    notes: list[str]
    mapping: Mapping
    questions: list[str] = []

    @classmethod
    def empty(cls) -> "Account":
        return cls(facts=0, entities=0, tables=[], types=[], relations=[], notes=[], mapping=Mapping())

    def save(self, folder: Path) -> None:
        (folder / _FILE).write_text(self.model_dump_json(exclude_none=True, by_alias=True), encoding="utf-8")


def graph_folder(manifest: Manifest) -> Path:
    if folder := manifest.folder("graph"):
        return folder
    raise NoDataError("Nothing has been imported yet. Run `askmesh import PATH`, or choose another --home.")


def stored_account(manifest: Manifest) -> Account:
    return Account.model_validate_json((graph_folder(manifest) / _FILE).read_bytes())


def give_account(
    facts: Facts,
    adjacency: Adjacency,
    tables: list[Table],
    relations: list[Relation],
    types: list[NodeType],
    corrections: Mapping,
) -> Account:
    kinds = {key: Kind(kind).name.lower() for key, kind in facts.run("FROM relation_kinds")}
    edges = np.zeros(2 * len(relations), np.int64)
    np.add.at(edges, adjacency.group_steps, np.diff(adjacency.edge_offsets))
    uses = Counter(dict(enumerate(edges[::2].tolist()))).most_common()
    members = facts.run("SELECT type, count(*) FROM members GROUP BY 1 ORDER BY 2 DESC, 1")
    computed = {column.relation for table in tables for column in table.columns if column.computed}
    labels = {each.id: each.label for each in types}
    return Account(
        facts=sum(count for _, count in uses),
        entities=facts.run(f"SELECT count(*) FROM nodes WHERE kind = {Kind.ENTITY}")[0][0],
        tables=[_in_words(table) for table in tables],
        types=[(labels[key] or f"({key})", count) for key, count in members],
        relations=[(_described(relations[n], kinds.get(relations[n].id)), count) for n, count in uses],
        notes=list(dict.fromkeys(facts.notes)),
        mapping=Mapping(
            tables={table.name: _as_mapping(table) for table in tables},
            types={each.id: TypeMapping(label=each.label, synonyms=list(each.synonyms)) for each in types},
            relations={
                each.id: RelationMapping.model_validate(
                    {"label": each.label, "synonyms": each.synonyms, "kind": kinds.get(each.id)}
                )
                for each in relations
                if each.id not in computed
            },
            aliases=corrections.aliases,
            definitions=corrections.definitions,
        ),
    )


def _described(relation: Relation, kind: str | None) -> str:
    return f"{relation.owner}{': ' if relation.owner else ''}{relation.label}{f' [{kind}]' if kind else ''}"


def _as_mapping(table: Table) -> TableMapping:
    return TableMapping(
        key=table.key.heading if table.key else "",
        name=[column.heading for column in table.names],
        aliases=[column.heading for column in table.aliases],
        ignore=[column.heading for column in table.columns if column.is_left_out and column.filled],
        lists=[column.heading for column in table.columns if column.is_list],
        references={column.heading: column.target.table.name for column in table.used if column.target}
        | {join.heading: join.target.name for join in table.joins if join.columns},
    )


def _in_words(table: Table) -> str:
    entry = _as_mapping(table)
    if table.owner:
        role = f"more about {entry.references[table.owner.heading]}"
    elif table.shape == Shape.LINKS:
        role = "links"
    elif table.shape == Shape.SERIES:
        role = f"several for each {table.series_noun}, named by {' + '.join(entry.name or [])}"
    else:
        role = f"named by {' + '.join(entry.name)}" if entry.name else f'named "{table.noun} …"'
    # Each is a fact about the named thing, so a sum counts it once however many rows repeat it.
    once = [
        column.heading
        for column in table.used
        if column.is_of_name and not column.is_text and not column.target
    ]
    parts = [
        f"{table.rows:,} rows, {role}" if table.rows else "no rows",
        once and f"one {' and '.join(once)} for each {table.series_noun}",
        entry.key and f"key {entry.key}",
        table.compound_key and f"key {' + '.join(column.heading for column in table.compound_key)}",
        ", ".join(join.heading for join in table.joins if not join.columns),
        entry.aliases and f"also known by {', '.join(entry.aliases)}",
        ", ".join(f"{heading} → {target}" for heading, target in entry.references.items()),
        entry.lists and f"lists in {', '.join(entry.lists)}",
        entry.ignore and f"left out: {', '.join(entry.ignore)}",
    ]
    return f"{table.name}: {'; '.join(str(part) for part in parts if part)}"
