"""Nodes and facts as a reply shows them, under the source's own keys."""

from collections.abc import Iterable

from askmesh.backends.local.evidence import IS_A, Statement
from askmesh.backends.local.snapshot import NO_TYPE, Graph
from askmesh.v1.common_pb2 import Fact, Term

_IS_A = Term(id="http://www.w3.org/1999/02/22-rdf-syntax-ns#type", name="type")


def type_name(graph: Graph, node: int) -> str:
    node_type = graph.node_types.item(node)
    return "" if node_type == NO_TYPE else graph.types[node_type].label


def answer_text(graph: Graph, node: int, node_id: str, name: str) -> str:
    """As the data has it: a row that we named "order 7001", for want of a name, is answered as 7001."""
    table, _, key = node_id.partition("/")
    is_our_name = ":" not in table and name == f"{type_name(graph, node)} {key}"
    return key if is_our_name else name


class Terms:
    """Looks up many nodes at once, then hands out their messages."""

    def __init__(self, graph: Graph, nodes: Iterable[int]) -> None:
        self.graph = graph
        self._relations: dict[int, Term] = {}
        self.nodes = {
            node: Term(id=key, name=name) for node, (key, name) in graph.describe(set(nodes)).items()
        }

    def fact(self, statement: Statement) -> Fact:
        is_a = statement.relation == IS_A
        return Fact(
            subject=self.nodes[statement.subject],
            relation=_IS_A if is_a else self._relation(statement.relation),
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
