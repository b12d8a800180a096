"""Markdown, as it is rendered. Each block's offset is where it starts in the file."""

import re
import textwrap
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import count

from markdown_it import MarkdownIt
from markdown_it.token import Token

from askmesh.passages import Role
from askmesh_ingest.documents.blocks import (
    LINK_WITHIN_PAGE,
    MINOR_HEADING,
    Block,
    Document,
    code,
    heading,
    tidy,
)
from askmesh_ingest.documents.plain import LINE_END, decode
from askmesh_ingest.documents.tables import table_blocks
from askmesh_ingest.documents.web_page import html_document

_FRONT_MATTER = re.compile(r"---\s*?[\r\n].*?[\r\n]---\s*?[\r\n]", re.DOTALL)
_TITLE = re.compile(r"[\r\n]title:[ \"']*([^\r\n]*?)[ \"']*[\r\n]")
# MkDocs indents a note or a tab under its marker, which CommonMark would read as code.
_INDENTED_BOX = re.compile(
    r'^( *)(?:!!!|\?\?\?\+?|===) +(?=[\w"])([^"\n]*)(?:"(.*)")? *\n((?:\1    .*\n| *\n)*)', re.MULTILINE
)
_FENCED_BOX = re.compile(r"^ *:::+(?:[ {]?\w.*)?$", re.MULTILINE)
_ALERT = re.compile(r"^\[!([A-Z]+)\]")
_ANCHOR = re.compile(r" *\{:? ?#[^{}]*\}$")
_LINE_BREAK = re.compile(r"<(?:br|/?p|/?li)\b", re.IGNORECASE)
# Prose often holds a placeholder such as <name>, which is no tag.
_TAG = re.compile(
    r"<!--|</?(?:a|abbr|b|br|center|code|del|details|div|em|font|i|img|ins|kbd|li|mark|ol|p|pre|s|samp|small"
    r"|span|strong|sub|summary|sup|tt|u|ul|var|wbr)[\s/>]",
    re.IGNORECASE,
)
_NOTICE = re.compile(r"(?i)(?:note|important|warning|caution|tip|example|danger|attention)s?:?")
_LONGEST_HEADING = 120
_markdown = MarkdownIt("commonmark").enable("table")
# Addresses are thrown away, so tidying them would be wasted.
_markdown.normalizeLink = lambda url: url  # type: ignore[method-assign]


def _unboxed(text: str) -> str:
    """With notes and tabs as plain paragraphs, on the lines where they were."""

    def opened(box: re.Match[str]) -> str:
        label = box[3] or box[2].strip().capitalize()
        return f"{box[1]}{label}:\n{textwrap.indent(_unboxed(textwrap.dedent(box[4])), box[1])}"

    return _INDENTED_BOX.sub(opened, text)


def _rendered(inline: Token) -> str:
    def words(token: Token) -> str:
        if token.type == "html_inline" and _TAG.match(token.content):
            return " " if _LINE_BREAK.match(token.content) else ""
        return " " if token.type.endswith("break") else "" if token.type == "image" else token.content

    return _ALERT.sub(
        lambda alert: f"{alert[1].capitalize()}:", tidy("".join(map(words, inline.children or ())))
    )


def _wrapper(inline: Token, name: str) -> Token | None:
    """The opening token, if all the words lie inside one element of this name."""
    tokens = [each for each in inline.children or () if each.content.strip() or each.nesting]
    tokens = [each for each in tokens if each.type != "html_inline"]
    closings = [place for place, each in enumerate(tokens) if each.type == f"{name}_close"]
    return tokens[0] if closings == [len(tokens) - 1] and tokens[0].type == f"{name}_open" else None


def _defined_term(inline: Token) -> str:
    """Markdown has no definition lists, so people put the term as code on a line of its own."""
    first, *rest = inline.children or [inline]
    return tidy(first.content) if first.type == "code_inline" and rest and rest[0].type == "hardbreak" else ""


def _paragraph(inline: Token, marker: str | None) -> Block:
    """`marker` is None outside a list, and empty for an item's later paragraphs."""
    text = _rendered(inline)
    if marker is None:
        is_heading = len(text) <= _LONGEST_HEADING and not (text.endswith(".") or _NOTICE.fullmatch(text))
        if defined := _defined_term(inline):
            return Block(f"- {defined}:{text.removeprefix(defined)}", Role.ITEM)
        return heading(text, MINOR_HEADING) if is_heading and _wrapper(inline, "strong") else Block(text)
    if link := _wrapper(inline, "link"):
        return (
            LINK_WITHIN_PAGE if str(link.attrs["href"]).startswith("#") else Block(marker + text, Role.LINK)
        )
    return Block(text and marker + text, Role.ITEM)


def _table(tokens: Sequence[Token], first: int) -> Iterator[tuple[Token, Block]]:
    rows: list[tuple[Token, list[str]]] = []
    for place in count(first):
        if (token := tokens[place]).type == "table_close":
            break
        if token.type == "tr_open":
            rows.append((token, []))
        elif token.type == "inline":
            rows[-1][1].append(_rendered(token))
    for number, block in table_blocks([cells for _, cells in rows], header_rows=1):
        yield rows[number][0], block


def _blocks(tokens: Sequence[Token]) -> Iterator[tuple[Token, Block]]:
    """Each block, with the token that says which lines it is on."""
    # The numbers of each open list's items; None for bullets.
    lists: list[Iterator[int] | None] = []
    marker = ""
    for place, token in enumerate(tokens):
        match token.type:
            case "bullet_list_open":
                lists.append(None)
            case "ordered_list_open":
                lists.append(count(int(token.attrs.get("start", 1))))
            case "bullet_list_close" | "ordered_list_close":
                lists.pop()
            case "list_item_open":
                marker = f"{next(lists[-1])}. " if lists[-1] else "- "
            case "heading_open":
                yield token, heading(_ANCHOR.sub("", _rendered(tokens[place + 1])), int(token.tag[1]))
            case "paragraph_open":
                yield token, _paragraph(tokens[place + 1], marker if lists else None)
                marker = ""
            case "fence" | "code_block":
                yield token, code(token.content)
            case "html_block":
                yield from ((token, block) for block in html_document(token.content).blocks)
            case "table_open":
                yield from _table(tokens, place)


def read_markdown(content: bytes) -> Iterator[Document]:
    text = decode(content)
    front = match[0] if (match := _FRONT_MATTER.match(text)) else ""
    starts = [len(front), *(end.end() for end in LINE_END.finditer(text, len(front))), len(text), len(text)]
    body = _FENCED_BOX.sub("", _unboxed(LINE_END.sub("\n", text[len(front) :]) + "\n"))
    blocks = []
    for token, block in _blocks(_markdown.parse(body)):
        start, end = (starts[line] for line in token.map or (0, 0))
        written = text[start:end].strip()
        # Without markup, a paragraph is kept as it was written, so that offsets inside it are exact.
        is_bare = not block.level and block.role == Role.PARAGRAPH and tidy(written) == block.text
        if is_bare:
            block, start = replace(block, text=written), text.index(written, start)
        blocks.append(replace(block, start=start))
    title = _TITLE.search(front)
    yield Document(blocks, title[1] if title else "", source=text)
