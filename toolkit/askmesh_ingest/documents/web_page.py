"""HTML, without its scripts and navigation."""

from collections.abc import Iterator
from itertools import count, takewhile

from lxml import etree

from askmesh.passages import Role
from askmesh_ingest.documents.blocks import (
    LINK_WITHIN_PAGE,
    MINOR_HEADING,
    Block,
    Document,
    code,
    heading,
    laid_out,
    tidy,
)
from askmesh_ingest.documents.plain import decode
from askmesh_ingest.documents.tables import table_blocks

_NOT_CONTENT = (
    "//head | //script | //style | //template | //noscript | //svg | //nav | //select | //*[@hidden]"
    " | //*[@role='navigation' or @role='search'] | //sup[@class='reference'] | //pre//button"
    # The mark that links to a heading, and the numbers beside lines of code.
    " | //a[starts-with(@href, '#') and string-length(translate(normalize-space(), '¶#§🔗\u200b', '')) = 0]"
    " | //*[@class='linenos']"
)
_MAIN = "//main | //*[@role='main']"
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_LISTS = {"ul", "ol"}
_CONTAINERS = {"div", "blockquote", "section", "article", "header", "footer", "main", "details", "aside"}
_BREAKS = {"p", "li", "dl", "dt", "dd", "tr", "pre", "table", "summary", *_LISTS, *_CONTAINERS, *_HEADINGS}
_SPACES = {"br", "td", "th", "caption", "figcaption", "option", "button"}
_WIDEST_SPAN = 100
_LONGEST_TERM = 200


def _words(element: etree._Element) -> str:
    return str(element.xpath("string()"))


def _span(cell: etree._Element, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


def _table(table: etree._Element) -> Iterator[Block]:
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    grid: dict[int, dict[int, str]] = {number: {} for number in range(len(rows))}
    for number, row in enumerate(rows):
        for cell in row:
            first = next(column for column in range(len(grid[number]) + 1) if column not in grid[number])
            for below in range(number, min(number + _span(cell, "rowspan"), len(rows))):
                grid[below] |= dict.fromkeys(range(first, first + _span(cell, "colspan")), _words(cell))
    cells = [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid.values()]
    tags = [[cell.tag for cell in row] for row in rows]
    header_rows = len(list(takewhile(lambda row: set(row) == {"th"}, tags))) or None
    # An infobox has a heading at the start of each row, and none above its columns.
    if all(row == ["th", "td"] for row in tags if len(row) > 1):
        header_rows = 0
    title = " ".join(map(_words, table.iter("caption")))
    return (block for _, block in table_blocks(cells, title, header_rows))


def _holds_data(table: etree._Element) -> bool:
    """Other tables only lay out a page, or some code."""
    is_listing = table.find(".//pre") is not None and len(table.findall(".//tr")) == 1
    return not is_listing and next(table.iterdescendants("table", "h1", "h2"), None) is None


class _Reader:
    def __init__(self) -> None:
        self.blocks: list[Block] = []
        self._pending: list[str] = []
        # The numbers of each open list's items; None for bullets.
        self._lists: list[Iterator[int] | None] = []
        self._marker = ""
        self._definitions = 0
        # The words and the address of the last link.
        self._link = ("", "")

    def read(self, root: etree._Element) -> None:
        walk = etree.iterwalk(root, events=("start", "end"))
        for event, element in walk:
            if element.tag in _BREAKS:
                self._flush()
            if event == "end":
                self._close(element)
                self._pending.append("" if element is root else element.tail or "")
            elif whole := self._whole(element):
                self.blocks += whole
                walk.skip_subtree()
            else:
                self._open(element)
                self._pending.append(element.text or "")
        self._flush()

    def _whole(self, element: etree._Element) -> list[Block]:
        if element.tag in _HEADINGS:
            return [heading(_words(element), _HEADINGS[element.tag])]
        if element.tag == "dt" and len(term := tidy(_words(element))) <= _LONGEST_TERM:
            return [heading(term, MINOR_HEADING + self._definitions)]
        if element.tag == "pre":
            return [code(_words(element))]
        return list(_table(element)) if element.tag == "table" and _holds_data(element) else []

    def _open(self, element: etree._Element) -> None:
        if element.tag in _LISTS:
            start = element.get("start", "")
            self._lists.append(count(int(start) if start.isdecimal() else 1) if element.tag == "ol" else None)
        elif element.tag == "li":
            self._marker = f"{next(numbers)}. " if self._lists and (numbers := self._lists[-1]) else "- "
        elif element.tag == "a" and self._lists:
            self._link = tidy(_words(element)), element.get("href", "")
        self._definitions += element.tag == "dl"

    def _close(self, element: etree._Element) -> None:
        if element.tag in _LISTS:
            self._lists.pop()
        elif element.tag == "li":
            self._marker = ""
        elif element.tag == "dl":
            self.blocks.append(heading("", MINOR_HEADING + self._definitions))
            self._definitions -= 1

    def _flush(self) -> None:
        text = tidy("".join(self._pending))
        self._pending.clear()
        if not text:
            return
        is_link = bool(self._lists) and text == self._link[0]
        if is_link and self._link[1].startswith("#"):
            self.blocks.append(LINK_WITHIN_PAGE)
        else:
            role = Role.LINK if is_link else Role.ITEM if self._lists or self._marker else Role.PARAGRAPH
            self.blocks.append(Block(self._marker + text, role))
        self._marker = ""


def html_document(text: str) -> Document:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(text.encode() or b" ", parser)
    if root is None:
        return Document()
    title = root.findtext(".//title") or ""
    for element in root.xpath(_NOT_CONTENT):  # type: ignore[union-attr]
        element.tag = "script"  # type: ignore[union-attr]
    etree.strip_elements(root, "script", with_tail=False)
    for element in root.iter(*_SPACES, *_BREAKS - {"pre"}):
        if next(element.iterancestors("pre"), None) is None:
            element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
        else:
            element.tail = "\n" + (element.tail or "").removeprefix("\n")
    mains: list[etree._Element] = root.xpath(_MAIN)  # type: ignore[assignment]
    reader = _Reader()
    reader.read(mains[0] if len(mains) == 1 else root)
    return Document(laid_out(reader.blocks), tidy(title))


def read_html(content: bytes) -> Iterator[Document]:
    yield html_document(decode(content))
