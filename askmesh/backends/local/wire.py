"""Queries and facts as the API's messages, under the source's own keys."""

from collections.abc import Iterable

from askmesh.backends.local import moves
from askmesh.backends.local.evidence import IS_A, Statement
from askmesh.backends.local.snapshot import Graph
from askmesh.v1.common_pb2 import Constraint, Fact, Measure, Operator, Query, Range, Stage, Step, Term

_IS_A = Term(id="http://www.w3.org/1999/02/22-rdf-syntax-ns#type", name="type")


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

    def query(self, query: moves.Query) -> Query:
        message = self._start(query[0])
        message.stages.extend(map(self._stage, query[1:]))
        return message

    def _relation(self, relation: int) -> Term:
        if relation not in self._relations:
            key, label, *_ = self.graph.relations[relation]
            self._relations[relation] = Term(id=key, name=label)
        return self._relations[relation]

    def _type(self, node_type: int) -> Term:
        return Term(id=self.graph.types[node_type].id, name=self.graph.types[node_type].label)

    def _steps(self, path: moves.Path) -> list[Step]:
        return [Step(relation=self._relation(step >> 1), backward=bool(step & 1)) for step in path]

    def _start(self, move: moves.Move) -> Query:
        if isinstance(move, moves.Members):
            return Query(members_of=self._type(move.type))
        return Query(nodes=[self.nodes[node] for node in nodes_in((move,))])

    def _stage(self, move: moves.Move) -> Stage:
        match move:
            case moves.Follow():
                return Stage(follow=self._steps((move.step,))[0])
            case moves.Start() | moves.Members():
                return Stage(constraint=Constraint(reaches=self._start(move)))
            case moves.Linked():
                reaches = self._start(move) if move.nodes else None
                return Stage(
                    constraint=Constraint(path=self._steps(move.path), reaches=reaches, negated=move.negated)
                )
            case moves.Compare():
                comparison = Constraint.Comparison(
                    measure=_measure(move.measure),
                    comparator=Constraint.Comparison.Comparator.Value(f"COMPARATOR_{move.comparator.name}"),
                )
                if move.rival is not None:
                    comparison.rival.CopyFrom(self._start(move))
                elif move.own is not None:
                    comparison.own.CopyFrom(self._steps((move.own,))[0])
                else:
                    comparison.range.CopyFrom(Range(low=move.low, high=move.high))
                path = self._steps(move.path)
                return Stage(constraint=Constraint(path=path, comparison=comparison, negated=move.negated))
            case moves.Extreme():
                kind = Operator.KIND_HIGHEST if move.highest else Operator.KIND_LOWEST
                where = self._stage(move.where).constraint if move.where else None
                operator = Operator(kind=kind, rank=move.rank, places=move.places, where=where)
            case moves.Total():
                operator = Operator(kind=Operator.KIND_TOTAL)
            case moves.Exists():
                return Stage(operator=Operator(kind=Operator.KIND_EXISTS))
        operator.path.extend(self._steps(move.path))
        operator.measure = _measure(move.measure)
        return Stage(operator=operator)


def nodes_in(query: moves.Query) -> list[int]:
    named: list[int] = []
    for move in query:
        if isinstance(move, moves.Start | moves.Linked):
            named += move.nodes
        elif isinstance(move, moves.Compare) and move.rival is not None:
            named.append(move.rival)
        elif isinstance(move, moves.Extreme) and move.where:
            named += nodes_in((move.where,))
    return named


def _measure(measure: moves.Measure) -> Measure.ValueType:
    return Measure.Value(f"MEASURE_{measure.name}")
