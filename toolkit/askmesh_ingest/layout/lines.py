"""The rows of a file or sheet, read once, with a view of those that come next."""

from collections import deque
from collections.abc import Iterable, Iterator
from itertools import islice
from typing import NamedTuple

NumberedRow = tuple[int, list[str]]
RawLine = tuple[int, list[str], bool]  # A Line whose cells are not trimmed. It is much quicker to make.


class Line(NamedTuple):
    number: int
    cells: list[str]
    is_apart: bool  # An empty row comes before it.


def trimmed(line: RawLine) -> Line:
    return Line(line[0], [cell.strip() for cell in line[1]], line[2])


class Lines:
    """The rows that are not empty."""

    def __init__(self, rows: Iterable[NumberedRow]) -> None:
        self._unread = self._not_empty(rows)
        self._ahead: deque[RawLine] = deque()

    @staticmethod
    def _not_empty(rows: Iterable[NumberedRow]) -> Iterator[RawLine]:
        is_apart = False
        for number, cells in rows:
            if "".join(cells).strip():
                yield number, cells, is_apart
                is_apart = False
            else:
                is_apart = True

    def __iter__(self) -> Iterator[RawLine]:
        while line := self._ahead.popleft() if self._ahead else next(self._unread, None):
            yield line

    def peek(self, count: int) -> list[Line]:
        self._ahead.extend(islice(self._unread, max(0, count - len(self._ahead))))
        return [trimmed(line) for line in islice(self._ahead, count)]

    def take(self, count: int) -> list[RawLine]:
        return list(islice(self, count))

    def put_back(self, line: RawLine) -> None:
        self._ahead.appendleft(line)


def columns_of(lines: Iterable[RawLine], start: int, end: int | None) -> Lines:
    def rows() -> Iterator[NumberedRow]:
        for number, cells, is_apart in lines:
            if is_apart:
                yield number - 1, []
            yield number, cells[start:end]

    return Lines(rows())
