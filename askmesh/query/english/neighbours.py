"""Restates a test from the row or from its neighbour, whichever reads more clearly."""

from collections.abc import Iterator
from dataclasses import replace
from functools import reduce
from typing import Any

from askmesh.query import nodes
from askmesh.query.english.describe import clause_for
from askmesh.query.english.paths import end_of, is_possessive
from askmesh.query.english.phrases import Clause, Phrase
from askmesh.query.nodes import Aggregate, Column, Condition, Figure, Has, Path, Query, Select, Step
from askmesh.query.scopes import branches, conjuncts, own_nodes, paths, shown
from askmesh.query.tree import Node

_TESTS = nodes.Compare | nodes.Between | nodes.In | nodes.Matches
# The paths below these do not start from the row.
_OWN_ROWS = Query | Has | nodes.Only | nodes.Over | nodes.Figure


def where_clauses(where: Condition | None, row: Phrase) -> list[Clause]:
    """The clauses of a `Select`. Tests along one step are of one neighbour, so they are said together."""
    parts = list(conjuncts(where))
    by_step: dict[Step, list[Condition]] = {}
    alone: list[Condition] = []
    for part in parts:
        if step := _shared_step(part, row):
            by_step.setdefault(step, []).append(rebased(part, (), 1))
        else:
            alone.append(part)
    for step, tests in by_step.items():
        alone.append(Has((step,), nodes.And(tuple(tests)) if len(tests) > 1 else tests[0]))
    return [clause_for(part, row) for part in alone]


def from_named(query: Select) -> Select:
    """Named rows as the source: "the job of Ona", and not "the jobs of the employees that are Ona"."""
    match query.source, list(conjuncts(query.where)):
        case nodes.Members(), [nodes.In(Column(()), (nodes.Things() as things,))]:
            if Figure(Aggregate.COUNT) not in own_nodes(shown(query)):
                return replace(query, source=things, where=None)
    return query


def counted_only(query: Select, row: Phrase) -> tuple[Condition | None, list[str]]:
    """The tests of the rows, and notes for those that choose which neighbours a row's figures count."""
    joined = branches(paths(shown(query))) if query.groups == (Column(),) else []
    by_path: dict[Path, list[Condition]] = {}
    others = []
    for part in conjuncts(query.where):
        tested = own_paths(part)
        shared = [each for each in joined if tested and all(path[: len(each)] == each for path in tested)]
        if start := max(shared, key=len, default=()):
            by_path.setdefault(start, []).append(rebased(part, (), len(start)))
        else:
            others.append(part)
    notes = []
    for start, tests in by_path.items():
        ends = reduce(lambda at, step: end_of(step, at), start, row)
        counted = ends.narrowed(where_clauses(nodes.And(tuple(tests)), ends))
        notes.append(f"counting only {counted.definite()}")
    return nodes.And(tuple(others)) if others else None, notes


def _shared_step(condition: Condition, row: Phrase) -> Step | None:
    """The step that all of a condition's paths begin with, if it is clearer to speak of its end."""
    own = own_paths(condition)
    if not own or any(path[:1] != own[0][:1] or not path for path in own):
        return None
    step = own[0][0]
    if step in row.joins or any(isinstance(node, nodes.Missing) for node in condition.walk()):
        return None
    is_long = all(len(path) > 1 for path in own)
    return step if step.many or (is_long and not all(are_possessive(path, row) for path in own)) else None


def are_possessive(path: Path, row: Phrase) -> bool:
    for step in path:
        if not is_possessive(step, row) or step.kind == "boolean":
            return False
        row = end_of(step, row)
    return True


def tests_one_value(condition: Condition) -> bool:
    return isinstance(condition, _TESTS) and len(own_paths(condition)) == 1 and _is_movable(condition)


def _own_nodes(condition: Condition) -> Iterator[Node]:
    return condition.walk(stop=lambda node: isinstance(node, _OWN_ROWS))


def _is_movable(condition: Condition) -> bool:
    """Whether plain paths are all that tie a condition to its row."""
    return not any(
        isinstance(node, _OWN_ROWS | nodes.Output) and not isinstance(node, Query)
        for node in _own_nodes(condition)
    )


def own_paths(condition: Condition) -> list[Path]:
    found = [node.path for node in _own_nodes(condition) if isinstance(node, Column | nodes.Defined)]
    return found if _is_movable(condition) else []


def rebased(node: Any, prefix: Path, dropped: int) -> Any:
    """The same test from another row: each path loses so many steps, and gains the prefix."""
    if isinstance(node, Column | nodes.Defined):
        return replace(node, path=(*prefix, *node.path[dropped:]))
    return node if isinstance(node, Query) else node.map_children(lambda n: rebased(n, prefix, dropped))
