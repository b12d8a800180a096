"""Writes the practice graphs as files of the kinds that users bring."""

import csv
from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import pyoxigraph as rdf

from askmesh.backends.graph import Graph
from askmesh.english.nouns import plural
from askmesh_teach.corpora.generated.choosing import Chooser
from askmesh_teach.corpora.generated.phrasebook import Phrasebook
from askmesh_teach.corpora.generated.wording import Wording
from askmesh_teach.corpora.practice.population import Thing, populate
from askmesh_teach.corpora.practice.schemas import MEDIATOR, NUMBERED, Schema, schemas

_BASE = "http://example.org/"
_TYPE = rdf.NamedNode("http://www.w3.org/1999/02/22-rdf-syntax-ns#type")
_LABEL = rdf.NamedNode("http://www.w3.org/2000/01/rdf-schema#label")
_SUBCLASS = rdf.NamedNode("http://www.w3.org/2000/01/rdf-schema#subClassOf")


def write_practice_graphs(folder: Path, seed: int) -> list[Path]:
    """Write every graph into `folder`. Each path, a file or a folder of tables, is one graph to import."""
    folder.mkdir(parents=True, exist_ok=True)
    writers = {"rdf": _write_rdf, "tables": _write_tables, "triples": _write_triples}
    return [
        writers[schema.format](
            folder / schema.name, schema, populate(schema, Chooser(f"{seed} {schema.name}"))
        )
        for schema in schemas().values()
    ]


def practice_phrasings(path: Path, graph: Graph) -> dict[int, Wording]:
    """Phrasings that the phrasebook does not know, by relation of the graph imported from `path`."""
    classes = schemas()[path.stem].classes.values()
    written = {
        each.label: each.phrasings for owner in classes for each in owner.properties if any(each.phrasings)
    }
    return {number: written[label] for number, label in enumerate(_labels(graph)) if label in written}


def practice_phrasebook(path: Path, graph: Graph) -> Phrasebook:
    """Calls things what the schema does. People know what their things are, though triples do not say."""
    classes, labels = schemas()[path.stem].classes, _labels(graph)
    nouns = {}
    for number, node_type in enumerate(graph.types):
        if node_type.label or set(graph.broader_types(number)) - {number}:
            continue
        votes = Counter(
            each.range.rstrip("?*") if step & 1 else owner.name
            for step in graph.survey.type_steps(number)
            for owner in classes.values()
            for each in owner.properties
            if each.label == labels[step >> 1]
        )
        if known := [name for name, _ in votes.most_common() if name in classes]:
            nouns[number] = known[0].replace("_", " ")
    return Phrasebook(graph, nouns)


def _labels(graph: Graph) -> list[str]:
    return [relation.id.rpartition("/")[2].rpartition(".")[2] for relation in graph.relations]


def _name(thing: Thing) -> str:
    return thing.name or f"{thing.type.name.replace('_', ' ').title()} {thing.key}"


def _write_rdf(stem: Path, schema: Schema, things: list[Thing]) -> Path:
    def term(value: Thing) -> rdf.NamedNode | rdf.BlankNode:
        return rdf.BlankNode(value.key) if value.type.names == MEDIATOR else rdf.NamedNode(_BASE + value.key)

    def class_term(name: str) -> rdf.NamedNode:
        return rdf.NamedNode(_BASE + name.title().replace("_", ""))

    triples = [
        rdf.Triple(class_term(each.name), _SUBCLASS, class_term(each.parent))
        for each in schema.classes.values()
        if each.parent
    ]
    for thing in things:
        triples.append(rdf.Triple(term(thing), _TYPE, class_term(thing.type.name)))
        if thing.type.names != MEDIATOR:
            triples.append(rdf.Triple(term(thing), _LABEL, rdf.Literal(_name(thing))))
        triples += [
            rdf.Triple(
                term(thing),
                rdf.NamedNode(_BASE + label),
                rdf.Literal(value) if isinstance(value, str) else term(value),
            )
            for label, values in thing.facts.items()
            for value in values
        ]
    path = stem.with_suffix(".ttl")
    rdf.serialize(triples, path, rdf.RdfFormat.TURTLE)
    return path


def _write_triples(stem: Path, schema: Schema, things: list[Thing]) -> Path:
    def cell(value: Thing | str) -> str:
        if isinstance(value, str):
            return value
        return f"_:{value.key}" if value.type.names == MEDIATOR else _name(value)

    rows = [
        (cell(thing), label, cell(value))
        for thing in things
        for label, values in thing.facts.items()
        for value in values
    ]
    return _write_rows(stem.with_suffix(".tsv"), rows, "excel-tab")


def _write_tables(folder: Path, schema: Schema, things: list[Thing]) -> Path:
    def cell(value: Thing | str) -> str:
        return value if isinstance(value, str) else value.key

    folder.mkdir(exist_ok=True)
    for owner in schema.classes.values():
        members = [thing for thing in things if thing.type is owner]
        key = f"{owner.name}_id"
        identity = [] if owner.names == MEDIATOR else [key] if owner.names == NUMBERED else [key, "name"]
        single = [each.label for each in owner.properties if not each.range.endswith("*")]
        rows = [
            [
                *(thing.key, thing.name)[: len(identity)],
                *("".join(map(cell, thing.facts[label])) for label in single),
            ]
            for thing in members
        ]
        table = plural(owner.name.replace("_", " ")).replace(" ", "_")
        _write_rows(folder / f"{table}.csv", [identity + single, *rows])
        for label in (each.label for each in owner.properties if each.label not in single):
            pairs = [(thing.key, cell(value)) for thing in members for value in thing.facts[label]]
            _write_rows(folder / f"{owner.name}_{label.removesuffix('_id')}.csv", [(key, label), *pairs])
    return folder


def _write_rows(path: Path, rows: Iterable[Sequence[str]], dialect: str = "excel") -> Path:
    with path.open("w", encoding="utf-8", newline="") as file:
        csv.writer(file, dialect).writerows(rows)
    return path
