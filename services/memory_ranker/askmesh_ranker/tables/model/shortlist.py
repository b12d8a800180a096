"""The fields that a question is read together with, where the schema is too large to take whole."""

from collections.abc import Collection, Sequence
from itertools import combinations

from askmesh.models.signatures import Array
from askmesh_ranker.tables.schema import Field, Kind, Schema

MOST_FIELDS = 88
_FIELDS_A_TABLE = 5
_JOINED_TABLES = 4


def shortlist(
    schema: Schema, fields: Sequence[Field], relevance: Array, most: int, needed: Collection[Field] = ()
) -> set[Field]:
    """The likeliest tables, what joins them, and their likeliest columns."""
    if len(fields) <= most:
        return set(fields)
    own = dict(zip(fields, relevance.tolist(), strict=True))
    best = dict.fromkeys(schema.tables, 0.0)
    for field in fields:
        best[field.table] = max(best[field.table], own[field])
    promise = {key: best[key] + own[table] for key, table in schema.tables.items()}
    ranked = sorted(promise, key=lambda key: -promise[key])[: most // _FIELDS_A_TABLE]
    joins = [route for pair in combinations(ranked[:_JOINED_TABLES], 2) for route in schema.routes(*pair)[:2]]
    tables = {*ranked, *(field.table for field in needed), *(hop.end for route in joins for hop in route)}
    kept = {*needed, *map(schema.tables.__getitem__, tables)}
    kept |= {
        hop.reference for table in tables for hop in schema.hops[table] if hop.end in tables
    } & own.keys()

    def worth(field: Field) -> float:
        # Questions often need a name, a date or an amount without spelling its heading.
        is_implied = field.is_name or Kind.NUMBER <= field.kind <= Kind.DATETIME
        return float(own[field] + 0.3 * promise[field.table] + 0.3 * is_implied)

    rest = sorted(
        (each for each in fields if each.table in tables and each not in kept), key=worth, reverse=True
    )
    return kept | set(rest[: max(most - len(kept), most // 2)])
