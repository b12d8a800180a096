"""What the linker asks of tables: which columns hold these words?"""

from collections.abc import Sequence
from typing import NamedTuple, Protocol


class Value(NamedTuple):
    """A text, key or code in one column."""

    key: str  # As `name_key` gives it.
    relation: str  # The column's id in the catalog.
    text: str  # As stored.


class Values(Protocol):
    """Keys and words are given as `name_key` gives them. Nothing here may scan a table."""

    def exact(self, keys: Sequence[str]) -> list[Value]:
        """The values with one of these keys, in every column that has them."""

    def containing(self, *words: str) -> list[Value]:
        """The shortest values that hold all these words: some dozens at most."""

    def shortened_to(self, word: str) -> list[Value]:
        """The values that have this word as their initials, or that spell it as two words."""

    def words_starting(self, prefix: str) -> list[str]:
        """The words of values that start so, and are not much longer."""

    def corrections(self, word: str) -> list[str]:
        """The words of values that `word` may be a slip for, likeliest first."""
