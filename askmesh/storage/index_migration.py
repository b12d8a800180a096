"""Shows an index of format 1 in today's format. Nothing else knows the old one.

It stored Markdown as it was written, and neither layouts nor names. Views make these from what it has, so a
service can read it where nothing may be written, and the indexer can copy it.
"""

import re
import sqlite3
from collections.abc import Iterator
from functools import lru_cache
from pathlib import PurePath

from askmesh.passages import Piece, Role, write_layout

_VIEWS = """
create temp view files as select id, path, file_name(path) name, sha256, true is_outdated from main.files;
create temp view passages as
select passages.id, file, rendered(path, title) title, rendered(path, text) text, url, page, line, offset,
    layout(path, text) layout
from main.passages join main.files on main.files.id = file;
"""
_MARKDOWN = re.compile(r"(?i)\.(?:md|markdown)(?:\.gz)?$")
_PLAIN = re.compile(r"(?i)\.(?:txt|text|rst|jsonl|ndjson)(?:\.gz)?$")
_MARKUP = re.compile(
    r"^ *(?:```|~~~).*\n(?P<fenced>(?s:.*?))(?:\n *(?:```|~~~) *$|\Z)"
    r"|`(?P<code>[^`\n]+)`|\\(?P<escaped>[^\w\s])"
    r"|!?\[(?P<link>[^\[\]]*+)\]\([^()\s]*+\)|\*\*(?P<bold>[^*\n]+)\*\*|</?a\b[^<>]*>",
    re.MULTILINE,
)
_CELL = re.compile(r"(?:^|, )([A-Z][^,.\n]{0,60}?) is ")
_BLOCK = re.compile(r"\S.*(?:\n(?! *(?:[-+*]|\d+\.) ) *\S.*)*")
_ITEM = re.compile(r"(?:[-+*]|\d+\.) ")


def _without_markup(text: str) -> str:
    def shown(markup: re.Match[str]) -> str:
        words = markup[markup.lastgroup] if markup.lastgroup else ""
        return _without_markup(words) if markup.lastgroup in ("link", "bold") else words

    return _MARKUP.sub(shown, text)


@lru_cache(maxsize=8)
def _rendered(path: str, text: str) -> str:
    return (_MARKDOWN.search(path) and _without_markup(text).strip()) or text


def _pieces(text: str) -> Iterator[Piece]:
    cells = list(_CELL.finditer(text))
    if len(cells) > 1 and cells[0].start() == 0 and text.endswith(".") and "\n" not in text:
        ends = [*(cell.start() for cell in cells[1:]), len(text) - 1]
        for cell, end in zip(cells, ends, strict=True):
            yield from (Piece(Role.COLUMN, *cell.span(1)), Piece(Role.CELL, cell.end(), end))
    else:
        for block in _BLOCK.finditer(text):
            yield Piece(Role.ITEM if _ITEM.match(block[0]) else Role.PARAGRAPH, *block.span())


def _layout(path: str, text: str) -> str:
    return "" if _PLAIN.search(path) else write_layout(_pieces(_rendered(path, text)))


def migrate(connection: sqlite3.Connection) -> bool:
    """If the index is old, let this connection read it as a new one, and return True. The file stays."""
    if connection.execute("pragma user_version").fetchone()[0]:
        return False
    connection.create_function("file_name", 1, lambda path: PurePath(path).name)
    connection.create_function("rendered", 2, _rendered)
    connection.create_function("layout", 2, _layout)
    connection.executescript(f"pragma temp_store = memory; {_VIEWS}")
    return True
