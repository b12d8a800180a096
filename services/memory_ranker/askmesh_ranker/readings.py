"""Each reading as people and programs get it: a tree, its English and its SQL."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import NamedTuple

from askmesh.backends.graph import Graph
from askmesh.backends.local import moves
from askmesh.catalog.checking import check, with_names
from askmesh.catalog.headings import value_name
from askmesh.errors import BadInputError
from askmesh.query import nodes
from askmesh.query.english import in_english
from askmesh.query.nodes import Aggregate, Figure, Over, Query, Select, Term
from askmesh.query.tree import Node
from askmesh.query.wire import to_message
from askmesh.rows import column_of
from askmesh.v1.common_pb2 import Column, Reading
from askmesh_ranker.sql_cache import SqlCache


class Explained(NamedTuple):
    reading: Reading = Reading()  # Its query, words and SQL.
    columns: Sequence[Column] = ()
    ranked_by: str = ""  # The heading of the figure that puts its answers in order, if one does.
    namesakes: Sequence[tuple[str, str]] = ()  # What tells its things from those of the other readings.


class Explainer:
    def __init__(self, graph: Graph) -> None:
        self._graph, self._sql = graph, SqlCache(graph.backend)

    def explain(self, queries: Sequence[moves.Query]) -> list[Explained]:
        graph = self._graph
        named = graph.describe({node for query in queries for node in moves.nodes_in(query)})
        marks = graph.evidence.telling_apart({node: each.name for node, each in named.items()})
        return [
            self._explain(
                query, {named[node].id: marks[node] for node in moves.nodes_in(query) if node in marks}
            )
            for query in queries
        ]

    def _explain(self, query: moves.Query, marks: Mapping[str, tuple[str, str]]) -> Explained:
        tree, catalog = self._graph.as_tree(query), self._graph.backend.catalog
        try:
            checked = check(tree, catalog)
            tree, headings = checked.query, checked.headings
            reading = Reading(query=to_message(tree), sql=self._sql.sql(tree))
        except BadInputError:
            # The search has its answers even if Run would refuse the tree, as it does a very costly one.
            tree, headings, reading = with_names(tree, catalog), (), Reading()
        reading.words = in_english(with_marks(tree, marks))
        return Explained(reading, list(map(column_of, headings)), _ranked_by(tree), list(marks.values()))


def _ranked_by(query: Query) -> str:
    if not isinstance(query, Select) or not query.order:
        return ""
    match value := query.order[0].value:
        case Over(path, Figure(Aggregate.LEAST | Aggregate.GREATEST, nodes.Column(rest))):
            value = nodes.Column(path + rest)  # One of several stored values, and so no computed figure.
    return value_name(value, query)


def with_marks(query: Query, marks: Mapping[str, tuple[str, str]]) -> Query:
    """With "Kingston (Jamaica)" for "Kingston", so that two readings do not read the same."""

    def mark(node: Node) -> Node:
        if isinstance(node, Term) and node.id in marks:
            return replace(node, name=f"{node.name} ({marks[node.id][1]})")
        return node

    marked: Query = query.transform(mark) if marks else query
    return marked
