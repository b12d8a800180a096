"""A snapshot as the graph that the linker, the ranker and teaching probe.

`askmesh.backends.graph` says what each method gives.
"""

from collections.abc import Iterable, Sequence
from functools import cached_property, partial
from pathlib import Path as Folder
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from askmesh.backends.elements import Kind, Node, NodeType, Relation
from askmesh.backends.evidence import Evidence
from askmesh.backends.ids import Ids, distinct, spread
from askmesh.backends.local import beside, currencies, evidence, executor
from askmesh.backends.local.moves import Measure, Path, Query, Result
from askmesh.backends.local.names import LocalNames
from askmesh.backends.local.routes import LocalExplorer
from askmesh.backends.local.snapshot import Snapshot
from askmesh.backends.local.survey import LocalSurvey
from askmesh.backends.local.times import Numbers
from askmesh.backends.names import Names
from askmesh.backends.routes import Explorer
from askmesh.backends.survey import Survey
from askmesh.profiles import profile_for
from askmesh.query import nodes as trees

if TYPE_CHECKING:
    from askmesh.backends.local.backend import LocalBackend

_KINDS = tuple(Kind)
_MOST_ADJACENT_STEPS = 500
_MOST_ADJACENT_PER_STEP = 2000


class _LocalEvidence:
    def __init__(self, snapshot: Snapshot) -> None:
        self.chains = partial(evidence.chains, snapshot)
        self.deciding_facts = partial(evidence.deciding_facts, snapshot)
        self.coverage = partial(evidence.coverage, snapshot)
        self.in_rank_order = partial(beside.in_rank_order, snapshot)
        self.telling_apart = partial(beside.telling_apart, snapshot)


class LocalGraph:
    def __init__(self, folder: Folder) -> None:
        self._folder = folder
        self._snapshot = snapshot = Snapshot(folder)
        self.sources: Sequence[str] = snapshot.sources
        self.relations: Sequence[Relation] = snapshot.relations
        self.types: Sequence[NodeType] = snapshot.types
        self.profile = profile_for(len(snapshot.relations))
        self.node_count = len(snapshot.kinds)
        self.has_facts = len(snapshot.targets) > 0
        self.names: Names = LocalNames(snapshot, self.profile)
        self.explorer: Explorer = LocalExplorer(snapshot, self.profile)
        self.survey: Survey = LocalSurvey(snapshot)
        self.evidence: Evidence = _LocalEvidence(snapshot)

    @cached_property
    def backend(self) -> "LocalBackend":
        # Imported here, since the linker needs neither DuckDB nor sqlglot.
        from askmesh.backends.local.backend import LocalBackend

        return LocalBackend(self._folder, self._snapshot)

    def find(self, ids: Sequence[str]) -> dict[str, int]:
        return self._snapshot.find(ids)

    def describe(self, nodes: Iterable[int]) -> dict[int, Node]:
        return self._snapshot.describe(nodes)

    def answer_text(self, node: int, described: Node) -> str:
        table, _, key = described.id.partition("/")
        is_our_name = ":" not in table and described.name == f"{self._snapshot.type_name(node)} {key}"
        return key if is_our_name else described.name

    def kind(self, node: int) -> Kind:
        return _KINDS[self._snapshot.kinds.item(node)]

    def type_of(self, node: int) -> int:
        return int(self._snapshot.node_types.item(node))

    def value(self, node: int) -> float:
        return self._snapshot.magnitudes.item(node)

    def are_mediators(self, nodes: Ids) -> NDArray[np.bool_]:
        return self._snapshot.are_mediators(nodes)

    def degrees(self, nodes: Ids) -> Ids:
        return self._snapshot.degrees(nodes)

    def members(self, node_type: int) -> Ids:
        return self._snapshot.members(node_type)

    def broader_types(self, node_type: int) -> list[int]:
        return self._snapshot.broader_types(node_type)

    def steps(self, node: int) -> list[int]:
        return self._snapshot.steps(node)

    def steps_of_each(self, nodes: Ids) -> tuple[Ids, Ids]:
        groups, owners = self._snapshot.groups(nodes)
        return self._snapshot.group_steps[groups], owners

    def ends(self, node: int, step: int) -> Ids:
        return self._snapshot.ends(node, step)

    def adjacent(self, nodes: Ids) -> Ids:
        snapshot = self._snapshot
        groups = snapshot.groups(nodes)[0][:_MOST_ADJACENT_STEPS]
        starts, stops = snapshot.edge_offsets[groups], snapshot.edge_offsets[groups + 1]
        edges, _ = spread(starts, np.minimum(stops, starts + _MOST_ADJACENT_PER_STEP))
        return distinct(snapshot.targets[edges])

    def sources_about(self, nodes: Ids) -> set[int]:
        return self._sources_in(self._snapshot.groups(nodes)[0])

    def sources_using(self, step: int) -> set[int]:
        return self._sources_in(np.flatnonzero(self._snapshot.group_steps == step))

    def execute(self, query: Query, done: Result | None = None) -> Result:
        return executor.execute(self._snapshot, query, done)

    def as_tree(self, query: Query) -> trees.Query:
        return self.backend.as_tree(query)

    def measures(self, nodes: Ids, path: Path, measure: Measure) -> Numbers:
        return executor.measures(self._snapshot, nodes, path, measure)[1]

    def mixed_currencies(self, query: Query, result: Result) -> dict[str, float]:
        return currencies.mixed_currencies(self._snapshot, query, result)

    def _sources_in(self, groups: Ids) -> set[int]:
        snapshot = self._snapshot
        edges, _ = spread(snapshot.edge_offsets[groups], snapshot.edge_offsets[groups + 1])
        return set(distinct(snapshot.edge_sources[edges]).tolist())
