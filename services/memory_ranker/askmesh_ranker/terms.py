"""Nodes and facts as a reply shows them, under the source's own keys."""

from collections.abc import Iterable

from askmesh.backends.evidence import IS_A, Statement
from askmesh.backends.graph import Graph
from askmesh.v1.common_pb2 import Fact, Term

IS_A_TERM = Term(id="http://www.w3.org/1999/02/22-rdf-syntax-ns#type", name="type")


class Terms:
    """Looks up many nodes at once, then hands out their messages."""

    def __init__(self, graph: Graph, nodes: Iterable[int]) -> None:
        self.graph = graph
        self._relations: dict[int, Term] = {}
        self._described = graph.describe(set(nodes))
        self.nodes = {node: Term(id=key, name=name) for node, (key, name) in self._described.items()}

    def answer_text(self, node: int) -> str:
        return self.graph.answer_text(node, self._described[node])

    def fact(self, statement: Statement) -> Fact:
        is_a = statement.relation == IS_A
        return Fact(
            subject=self.nodes[statement.subject],
            relation=IS_A_TERM if is_a else self._relation(statement.relation),
            object=self._type(statement.object) if is_a else self.nodes[statement.object],
            source=self.graph.sources[statement.source],
        )

    def _relation(self, relation: int) -> Term:
        if relation not in self._relations:
            key, label, *_ = self.graph.relations[relation]
            self._relations[relation] = Term(id=key, name=label)
        return self._relations[relation]

    def _type(self, node_type: int) -> Term:
        return Term(id=self.graph.types[node_type].id, name=self.graph.types[node_type].label)
