"""What the linker asks of a graph: which things are called so?"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Name(NamedTuple):
    """One of the ways in which a node is called."""

    key: str  # As `name_key` gives it.
    node: int
    form: int  # A `Form`.
    rank: int  # 0 for the best-connected node's name.


class Names(Protocol):
    """Keys and words are given as `name_key` gives them."""

    def exact(self, keys: Sequence[str]) -> list[Name]:
        """The best-connected names with each of these keys."""

    def containing(self, *words: str) -> list[Name]:
        """The best-connected names that hold all these words."""

    def with_initials(self, letters: str) -> Sequence[Name]:
        """Well-connected names that these letters may stand for."""

    def corrections(self, word: str) -> list[str]:
        """The words of names that `word` may be a slip for, likeliest first."""

    def nodes_called(self, keys: Sequence[str]) -> list[int]:
        """Every node with one of these names."""

    def nodes_with_phrase(self, phrase: str) -> set[int]:
        """A few of the nodes that have these words, in this order, in a name."""

    def is_called(self, node: int, key: str) -> bool: ...

    def aliases(self) -> list[Name]:
        """Every alias and code."""
