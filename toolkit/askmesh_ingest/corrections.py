"""Applies the user's corrections to labels, kinds and aliases, and checks that each one names something."""

from collections.abc import Collection
from difflib import get_close_matches
from typing import TypeVar

from askmesh.backends.elements import Form, Kind, NodeType, Relation
from askmesh.errors import BadInputError
from askmesh_ingest.mapping import Mapping, TypeMapping
from askmesh_ingest.meaning.facts import Facts
from askmesh_ingest.tables.model import Table

Term = TypeVar("Term", Relation, NodeType)


def declared_kinds(corrections: Mapping) -> dict[str, Kind]:
    return {key: Kind[entry.kind.upper()] for key, entry in corrections.relations.items() if entry.kind}


def reword(
    relations: list[Relation], types: list[NodeType], corrections: Mapping
) -> tuple[list[Relation], list[NodeType]]:
    new_types = [_reworded(each, corrections.types.get(each.id)) for each in types]
    renamed = {
        old.label: new.label for old, new in zip(types, new_types, strict=True) if old.label and old != new
    }
    owned = [relation._replace(owner=renamed.get(relation.owner, relation.owner)) for relation in relations]
    return [_reworded(relation, corrections.relations.get(relation.id)) for relation in owned], new_types


def _reworded(term: Term, entry: TypeMapping | None) -> Term:
    if entry and entry.label is not None:
        term = term._replace(label=entry.label)
    if entry and entry.synonyms is not None:
        term = term._replace(synonyms=tuple(entry.synonyms))
    return term


def add_aliases(facts: Facts, corrections: Mapping) -> None:
    rows = [(known, alias) for known, aliases in corrections.aliases.items() for alias in aliases]
    facts.put("given_aliases", "known TEXT, alias TEXT", rows)
    facts.run(f"""
        INSERT INTO labels SELECT id, alias, {Form.ALIAS}, 0 FROM nodes JOIN given_aliases ON known = id
        UNION SELECT id, alias, {Form.ALIAS}, 0 FROM nodes JOIN given_aliases ON known = name""")


def check_corrections(facts: Facts, tables: list[Table], corrections: Mapping) -> None:
    by_name = {table.name: table for table in tables}
    check_names("table", corrections.tables, by_name)
    for name, entry in corrections.tables.items():
        named = [entry.key or "", *(entry.name or []), *(entry.aliases or []), *(entry.ignore or [])]
        named += entry.lists or []
        headings = [column.heading for column in by_name[name].columns]
        referring = [h for key in entry.references for h in ([key] if key in headings else key.split(", "))]
        check_names(f"column of {name}", [*filter(None, named), *referring], headings)
        check_names("table", [*filter(None, entry.references.values())], by_name)
    check_names("type", corrections.types, facts.types)
    check_names("relation", corrections.relations, facts.relations)
    known = facts.run(
        "SELECT known FROM given_aliases INTERSECT (SELECT id FROM nodes UNION ALL SELECT name FROM nodes)"
    )
    check_names(
        "id or name",
        [key for key, aliases in corrections.aliases.items() if aliases],
        [key for (key,) in known],
    )


def check_names(what: str, named: Collection[str], known: Collection[str]) -> None:
    for name in named:
        if name not in known:
            close = get_close_matches(name, known, 1)
            advice = f'Did you mean "{close[0]}"?' if close else "Correct or remove that entry."
            raise BadInputError(f'The mapping names "{name}", but there is no such {what}. {advice}')
