"""Puts the bodies of users' definitions in the place of their names."""

from collections.abc import Mapping
from copy import copy
from typing import Any

from askmesh.catalog.schema import Definition
from askmesh.query.nodes import Column, Condition, Defined, Has, Only, Over, Path, Query, Value
from askmesh.query.scopes import At, figures
from askmesh.query.tree import Node


def unfold(node: Node, definitions: Mapping[str, Definition], uses: dict[int, Defined]) -> Any:
    """The tree without `Defined`. The definitions' own bodies must be unfolded already.

    `uses` gains what each body took the place of, by the body's `id()`.
    """

    def unfolded(node: Node) -> Node:
        if not isinstance(node, Defined):
            return node
        body: Value | Condition = definitions[node.definition.id].body
        if isinstance(body, Condition) and not isinstance(body, Value) and not figures([body]):
            # It is true or false of a whole row, whichever of its neighbours the query goes on to use.
            body = Has((), body)
        moved = moved_along(body, node.path) if node.path else copy(body)
        uses[id(moved)] = node
        return moved

    return node.transform(unfolded)


def moved_along(node: Node, path: Path) -> Node:
    """The node as seen from the rows at the start of the path."""
    match node:
        case Column():
            return Column(path + node.path)
        case At():
            return At(path + node.path, node.node)
        case Has() | Only() | Over():
            return At(path, node)
        case Query():
            return node
    return node.map_children(lambda child: moved_along(child, path))
