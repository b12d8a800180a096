"""Text and JSON Lines. Offsets point into the text as it was written."""

import json
import re
from collections.abc import Iterator

from askmesh_ingest.decoding import encoding_of
from askmesh_ingest.documents.blocks import Block, Document, UnreadableError

LINE_END = re.compile(r"\r\n?|\n")
_PARAGRAPH = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n)?)++")
_TEXT_FIELDS = ("text", "content", "contents", "body")


def decode(content: bytes) -> str:
    if not (encoding := encoding_of(content)) or "\0" in (text := content.decode(encoding)):
        raise UnreadableError("is not text that can be read. Save it as UTF-8.")
    return text


def _paragraphs(text: str) -> list[Block]:
    return [Block(match[0].rstrip(), start=match.start()) for match in _PARAGRAPH.finditer(text)]


def read_text(content: bytes) -> Iterator[Document]:
    text = decode(content)
    yield Document(_paragraphs(text), source=text)


def read_json_lines(content: bytes) -> Iterator[Document]:
    for number, line in enumerate(LINE_END.split(decode(content)), 1):
        if not line.strip():
            continue
        try:
            record = {name.strip().lower(): value for name, value in json.loads(line).items()}
            text = next(record[name] or "" for name in _TEXT_FIELDS if name in record)
            title, url = (str(record.get(name) or "") for name in ("title", "url"))
            # JSON can spell half of a surrogate pair, which nothing can store.
            (text + title + url).encode()
        except (ValueError, TypeError, AttributeError, StopIteration, RecursionError):
            raise UnreadableError(
                f'has no document on line {number}. Write one a line, as {{"title": "...", "text": "..."}}.'
            ) from None
        yield Document(_paragraphs(text), title, url, number, source=text)
