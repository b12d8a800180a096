"""What all nodes share. A node's children are the nodes among its fields, so walking is written once."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, TypeVar

_Node = TypeVar("_Node", bound="Node")


@dataclass(frozen=True)
class Node:
    def children(self) -> Iterator["Node"]:
        for name in field_names(type(self)):
            value = getattr(self, name)
            for each in value if isinstance(value, tuple) else (value,):
                if isinstance(each, Node):
                    yield each

    def walk(self, stop: Callable[["Node"], bool] = lambda _: False) -> Iterator["Node"]:
        """This node and those below it, parents first. It does not go on below a node that `stop` accepts."""
        yield self
        for child in self.children():
            yield from (child,) if stop(child) else child.walk(stop)

    def map_children(self: _Node, change: Callable[[Any], "Node"]) -> _Node:
        def changed(value: object) -> object:
            if isinstance(value, tuple):
                return tuple(map(changed, value))
            return change(value) if isinstance(value, Node) else value

        return type(self)(*[changed(getattr(self, name)) for name in field_names(type(self))])

    def transform(self, change: Callable[[Any], "Node"]) -> Any:
        """The tree with `change` applied to every node, children first."""
        return change(self.map_children(lambda child: child.transform(change)))


def field_names(kind: type[Node]) -> tuple[str, ...]:
    names: tuple[str, ...] = kind.__match_args__
    return names
