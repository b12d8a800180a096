"""HTML, without its scripts and navigation."""

from collections.abc import Iterator

from lxml import etree

from askmesh_ingest.documents.blocks import Document, Extract
from askmesh_ingest.documents.plain import decode

_NOT_CONTENT = (
    "//head | //script | //style | //template | //noscript | //svg | //nav | //select | //*[@hidden]"
    " | //*[@role='navigation'] | //sup[@class='reference']"
)
_HEADINGS = {f"h{level}": level for level in range(1, 7)}
_BREAKS = {
    "p",
    "div",
    "li",
    "dt",
    "tr",
    "pre",
    "blockquote",
    "section",
    "article",
    "header",
    "footer",
    "main",
}
_SPACES = {"br", "td", "th", "dd", "caption", "figcaption", "option", "button", "summary", "aside"}
_WIDEST_SPAN = 100


def _words(element: etree._Element) -> str:
    return str(element.xpath("string()"))


def _span(cell: etree._Element, name: str) -> int:
    value = cell.get(name, "")
    return min(max(int(value), 1), _WIDEST_SPAN) if value.isdecimal() else 1


def _add_table(table: etree._Element, extract: Extract) -> None:
    rows = [[cell for cell in row if cell.tag in ("td", "th")] for row in table.iter("tr")]
    grid: dict[int, dict[int, str]] = {number: {} for number in range(len(rows))}
    for number, row in enumerate(rows):
        for cell in row:
            first = next(column for column in range(len(grid[number]) + 1) if column not in grid[number])
            for below in range(number, min(number + _span(cell, "rowspan"), len(rows))):
                grid[below] |= dict.fromkeys(range(first, first + _span(cell, "colspan")), _words(cell))
    cells = [[row.get(column, "") for column in range(max(row, default=-1) + 1)] for row in grid.values()]
    for caption in table.iter("caption"):
        extract.add(_words(caption))
    # An infobox has a heading at the start of each row, and none above its columns.
    if all([cell.tag for cell in row] == ["th", "td"] for row in rows if len(row) > 1):
        for row_cells in cells:
            extract.add(": ".join(dict.fromkeys(cell.strip(" :") for cell in row_cells)), alone=True)
    else:
        extract.add_table(cells)


def read_html(content: bytes) -> Iterator[Document]:
    parser = etree.HTMLParser(encoding="utf-8", remove_comments=True, remove_pis=True, huge_tree=True)
    root = etree.fromstring(decode(content).encode() or b" ", parser)
    if root is None:
        return
    title = root.findtext(".//title") or ""
    for element in root.xpath(_NOT_CONTENT):  # type: ignore[union-attr]
        element.tag = "script"  # type: ignore[union-attr]
    etree.strip_elements(root, "script", with_tail=False)
    for element in root.iter(*_SPACES, *_BREAKS):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    extract = Extract()
    pending: list[str] = []
    walk = etree.iterwalk(root, events=("start", "end"))
    for event, element in walk:
        if element.tag in _BREAKS or element.tag in _HEADINGS or element.tag == "table":
            extract.add("".join(pending))
            pending.clear()
        if event == "end":
            pending.append(element.tail or "")
        elif element.tag in _HEADINGS:
            extract.add(_words(element), _HEADINGS[element.tag])
            walk.skip_subtree()
        # A table that holds another only lays the page out.
        elif element.tag == "table" and element.find(".//table") is None:
            _add_table(element, extract)
            walk.skip_subtree()
        else:
            pending.append(element.text or "")
    extract.add("".join(pending))
    yield extract.document(title)
