"""What a graph's own facts say of its relations: their kinds, their usual ends, and how many a thing has."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import NO_TYPE, Kind
from askmesh.backends.ids import Ids, spread
from askmesh.backends.local.snapshot import Snapshot
from askmesh.catalog.tables import GraphRelation, Kinds

_SAMPLED_GROUPS = 40
_USUAL_SHARE = 0.8


class Triples(NamedTuple):
    relation: Ids
    subject: Ids
    object: Ids


def facts_of(graph: Snapshot, relations: Sequence[int]) -> Triples:
    """The facts of these relations, sorted."""
    groups = _by_step(graph, 2 * np.array(relations, np.int64))
    edges, owners = spread(graph.edge_offsets[groups], graph.edge_offsets[groups + 1])
    subjects = (graph.group_offsets.searchsorted(groups, "right") - 1).astype(np.int32)
    return Triples((graph.group_steps[groups] >> 1)[owners], subjects[owners], graph.targets[edges])


def _by_step(graph: Snapshot, steps: Ids) -> Ids:
    is_wanted = np.zeros(2 * len(graph.relations), np.bool_)
    is_wanted[steps] = True
    groups = np.flatnonzero(is_wanted[graph.group_steps])
    # Numbers of 16 bits are sorted by radix.
    return groups[graph.group_steps[groups].astype(np.min_scalar_type(len(is_wanted))).argsort(kind="stable")]


def survey_relations(graph: Snapshot, relations: Sequence[int]) -> list[GraphRelation]:
    is_many = np.zeros(2 * len(graph.relations), np.bool_)
    is_many[graph.group_steps[np.diff(graph.edge_offsets) > 1]] = True
    facts = facts_of(graph, relations)
    starts, ends = (facts.relation.searchsorted(relations, side) for side in ("left", "right"))
    surveyed = []
    for number, start, end in zip(relations, starts.tolist(), ends.tolist(), strict=True):
        sample = slice(start, end, max((end - start) // _SAMPLED_GROUPS, 1))
        objects = facts.object[start:end]
        kind = Kind(np.bincount(graph.kinds[facts.object[sample]]).argmax().item())
        values = graph.magnitudes[objects] if kind > Kind.TEXT else np.zeros(0)
        known = ~np.isnan(values)
        name, sql_type = _kind_and_type(kind, values[known])
        has_zones = kind is Kind.DATE and bool((graph.utc_magnitudes[objects] != values)[known].any())
        surveyed.append(
            GraphRelation(
                number=number,
                kind=name,
                type=sql_type,
                is_many=bool(is_many[2 * number]),
                is_many_back=bool(is_many[2 * number + 1]),
                subject_type=_commonest(graph.node_types[facts.subject[sample]]),
                object_type=_commonest(graph.node_types[facts.object[sample]]),
                has_zones=has_zones,
                has_currencies=graph.node_currencies is not None
                and bool(graph.node_currencies[objects].any()),
            )
        )
    return surveyed


def _commonest(types: Ids) -> int:
    """None unless most have it. Otherwise "the countries that contain Leeds" would include its county."""
    listed: list[int] = types.tolist()
    commonest = max(sorted(set(listed)), key=listed.count, default=NO_TYPE)
    return commonest if listed.count(commonest) >= _USUAL_SHARE * len(listed) else NO_TYPE


def _kind_and_type(kind: Kind, values: NDArray[np.float64]) -> tuple[Kinds, str]:
    match kind:
        case Kind.ENTITY | Kind.MEDIATOR:
            return "thing", "INTEGER"
        case Kind.TEXT:
            return "text", "VARCHAR"
        case Kind.NUMBER:
            return "number", "DOUBLE"
        case Kind.BOOLEAN:
            return "boolean", "BOOLEAN"
        case Kind.DATE if ((values >= 0) & (values < 1)).all():
            return "time", "TIME"
        case Kind.DATE:
            return "date", "TIMESTAMP" if (values % 1).any() else "DATE" if (
                values % 10_000
            ).any() else "BIGINT"
