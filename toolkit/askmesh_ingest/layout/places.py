"""Names lines and cells as the user sees them, and tells what was left out."""

from collections import Counter, defaultdict

from askmesh_ingest.layout.cells import filled
from askmesh_ingest.layout.lines import Line

_LISTED = 8


def column_letters(column: int) -> str:
    return (column_letters(column // 26 - 1) if column >= 26 else "") + chr(ord("A") + column % 26)


def quoted(text: str) -> str:
    text = " ".join(text.split())
    return f'"{text}"' if len(text) <= 40 else f'"{text[:39]}…"'


def gist(cells: list[str]) -> str:
    return ", ".join(dict.fromkeys(filter(None, cells)))


class Places:
    """In one file of text, or on one sheet."""

    def __init__(self, file: str, sheet: str = "") -> None:
        self.sheet = sheet
        self.title = f"{file}, sheet {sheet}" if sheet else file
        self._listed: dict[str, list[str]] = defaultdict(list)
        self._counts: Counter[str] = Counter()

    def name(self, line: int, column: int) -> str:
        return f"cell {column_letters(column)}{line}" if self.sheet else f"line {line}"

    def leave_out(self, reason: str, place: str, text: str = "") -> None:
        self._counts[reason] += 1
        if self._counts[reason] <= _LISTED:
            self._listed[reason].append(f"{place} ({quoted(text)})" if text else place)

    def leave_out_line(self, reason: str, line: Line, left: int) -> None:
        """`left` is the number of columns before the line's first cell."""
        self.leave_out(reason, self.name(line.number, left + filled(line.cells)[0]), gist(line.cells))

    def notes(self, advice: str = "") -> list[str]:
        return [
            f"Left out of {self.title}, as {reason}: {', '.join(self._listed[reason])}"
            + (f" and {count - _LISTED:,} more." if count > _LISTED else ".")
            + advice
            for reason, count in self._counts.items()
        ]
