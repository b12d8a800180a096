"""Reads the data files: `[section]` headings, one entry a line, and `#` comments."""

import re
from functools import cache
from pathlib import Path

DATA = Path(__file__).parent / "data"


@cache
def sections(path: Path) -> dict[str, list[str]]:
    found: dict[str, list[str]] = {}
    entries: list[str] = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if line.startswith("["):
            entries = found.setdefault(line.strip("[]"), [])
        elif line and not line.startswith("#"):
            entries.append(line)
    return found


@cache
def weighted_lines(path: Path, section: str) -> list[str]:
    """A section's lines, each repeated as often as its leading `N*` says."""
    lines: list[str] = []
    for line in sections(path)[section]:
        weight, _, text = line.rpartition("* ")
        lines += [text] * int(weight or 1)
    return lines


def items(line: str) -> tuple[str, ...]:
    return tuple(item.strip() for item in line.split(",") if item.strip())


@cache
def listed(file: str, section: str) -> tuple[str, ...]:
    """Every comma-separated item in a section of one of this package's files."""
    return items(",".join(sections(DATA / f"{file}.txt")[section]))


@cache
def word_class(section: str) -> frozenset[str]:
    return frozenset(listed("english", section))


@cache
def word_table(section: str) -> dict[str, list[str]]:
    """Map the first word of each item to its other words."""
    return {first: rest for first, *rest in map(str.split, listed("english", section))}


def content_words(phrase: str) -> list[str]:
    return [word for word in re.findall(r"[^\W\d_]{2,}", phrase) if word not in word_class("function words")]
