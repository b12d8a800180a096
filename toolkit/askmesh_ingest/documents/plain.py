"""Text, Markdown and JSON Lines. Offsets point into the text as it was written."""

import json
import re
from collections.abc import Iterator

from markdown_it import MarkdownIt

from askmesh_ingest.decoding import encoding_of
from askmesh_ingest.documents.blocks import Block, Document, UnreadableError, row_words

_LINE_END = re.compile(r"\r\n?|\n")
_PARAGRAPH = re.compile(r"(?:[^\S\r\n]*+\S[^\r\n]*+(?:\r\n?|\n)?)++")
_FRONT_MATTER = re.compile(r"---\s*?[\r\n].*?[\r\n]---\s*?[\r\n]", re.DOTALL)
_TITLE = re.compile(r"[\r\n]title:[ \"']*([^\r\n]*?)[ \"']*[\r\n]")
_TEXT_FIELDS = ("text", "content", "contents", "body")
_markdown = MarkdownIt("commonmark").enable("table").disable("inline")


def decode(content: bytes) -> str:
    if not (encoding := encoding_of(content)) or "\0" in (text := content.decode(encoding)):
        raise UnreadableError("is not text that can be read. Save it as UTF-8.")
    return text


def _paragraphs(text: str) -> list[Block]:
    return [Block(*match.span()) for match in _PARAGRAPH.finditer(text)]


def read_text(content: bytes) -> Iterator[Document]:
    text = decode(content)
    yield Document(text, _paragraphs(text))


def read_markdown(content: bytes) -> Iterator[Document]:
    text = decode(content)
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    starts = [len(front), *(end.end() for end in _LINE_END.finditer(text, len(front))), len(text)]
    tokens = _markdown.parse(text[len(front) :])
    blocks = []
    header: list[str] = []
    for place, token in enumerate(tokens):
        start, end = (starts[line] for line in token.map or (0, 0))
        if token.type == "heading_open":
            blocks.append(Block(start, end, tokens[place + 1].content, level=int(token.tag[1])))
        elif token.type == "tr_open":
            close = next(later for later in range(place, len(tokens)) if tokens[later].type == "tr_close")
            cells = [cell.content for cell in tokens[place:close] if cell.type == "inline"]
            if tokens[place - 1].type == "thead_open":
                header = cells
            elif words := row_words(header, cells):
                blocks.append(Block(start, end, words))
        elif token.type in ("paragraph_open", "fence", "code_block", "html_block"):
            blocks.append(Block(start, end))
    title = _TITLE.search(front)
    yield Document(text, blocks, title[1] if title else "")


def read_json_lines(content: bytes) -> Iterator[Document]:
    for number, line in enumerate(_LINE_END.split(decode(content)), 1):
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
        yield Document(text, _paragraphs(text), title, url, line=number)
