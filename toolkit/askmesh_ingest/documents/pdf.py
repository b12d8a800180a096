"""PDF: its headings, paragraphs, steps and code are told by their type, and its tables go on over pages."""

import io
import logging
import re
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass, replace
from functools import cache
from itertools import islice
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw

from askmesh.passages import Role
from askmesh_ingest.documents.blocks import (
    MINOR_HEADING,
    Block,
    Document,
    UnreadableError,
    code,
    heading,
    laid_out,
)
from askmesh_ingest.documents.pdf_layout import MARKER, Line, reading_order
from askmesh_ingest.documents.pdf_words import Grid, joined, page_words, ruled_grids
from askmesh_ingest.documents.tables import table_blocks

if TYPE_CHECKING:
    from pdfplumber.pdf import PDF

_ENCRYPTED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)
# What programs write where the author gave no title.
_NO_TITLE = re.compile(r"(?i)untitled|\(anonymous\)|.*\.\w{3,4}")
_SENTENCE_END = re.compile(r"[.!?:][\"”’)]?$")
# The share of a page's height, at its top and at its foot, where running headers and page numbers are.
_MARGIN = 0.09
# In sizes of the font: a heading's beside the text's, and the most between the lines of a paragraph.
_HEADING_SIZE = 1.15
_LINE_GAP = 1.65
_LONGEST_HEADING = 120
# In points, how far a table may shift from one page to the next.
_SHIFT = 40
_MOST_BETWEEN = 40


@dataclass
class _Placed:
    item: Line | Grid
    page: int
    # For a line in the margin: its words without their numbers, which are the same on every page.
    running: str | None = None


def _items(pdf: pypdfium2.PdfDocument, content: bytes) -> Iterator[_Placed]:
    @cache
    def layouts() -> "PDF":
        import pdfplumber

        logging.getLogger("pdfminer").setLevel(logging.ERROR)
        return pdfplumber.open(io.BytesIO(content))

    for number, page in enumerate(pdf):
        words = page_words(page)
        # Finding tables is far slower than reading text, and only a page with lines can have any.
        is_ruled = words and any(islice(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]), 1))
        ruled = list(ruled_grids(layouts().pages[number], words)) if is_ruled else []
        for item in reading_order(words, ruled):
            placed = _Placed(item, number + 1)
            if isinstance(item, Line) and not _MARGIN < item.middle / page.get_height() < 1 - _MARGIN:
                placed.running = re.sub(rf"\b{number + 1}\b|^\d+\b|\b\d+$", "", item.text).strip()
            yield placed


def _without_running_lines(items: Sequence[_Placed]) -> Iterator[_Placed]:
    """A line that is in the margin of many pages is kept once, and a bare page number never."""
    pages = Counter(running for running, _ in {(each.running, each.page) for each in items})
    seen = {""}
    for each in items:
        is_running = each.running is not None and (
            not each.running or 2 * pages[each.running] > items[-1].page
        )
        if not is_running or each.running not in seen:
            yield each
        if is_running:
            seen.add(each.running or "")


def _goes_on(before: Line, line: Line) -> bool:
    if abs(line.size - before.size) > 0.5 or _style(line) != _style(before):
        return False
    if line.words[0].is_code and _style(line)[1]:
        return True
    is_finished = bool(_SENTENCE_END.search(before.text))
    if MARKER.fullmatch(line.words[0].text) and (
        is_finished or not line.text[0].isalnum() or line.text[1:3] == ". "
    ):
        return False
    # A sentence goes on at the top of the next column, and in text that is double-spaced.
    is_next = 0 <= line.middle - before.middle < _LINE_GAP * line.size
    return is_next or (not is_finished and (line.text[0].islower() or line.middle < before.middle))


def _style(line: Line) -> tuple[bool, bool]:
    return all(word.is_bold for word in line.words), all(word.is_code for word in line.words)


class _Typography:
    """Tells a paragraph's role by how its type differs from the body's."""

    def __init__(self, lines: Sequence[Line]) -> None:
        sizes: Counter[float] = Counter()
        for line in lines:
            sizes[line.size] += len(line.text)
        self._body = max(sizes, key=sizes.__getitem__, default=0)
        self._larger = sorted((size for size in sizes if size >= _HEADING_SIZE * self._body), reverse=True)
        self._is_typed = 2 * sum(_style(line)[1] for line in lines) > len(lines)

    def block(self, lines: Sequence[Line]) -> Block:
        first = lines[0]
        text = joined([word for line in lines for word in line.words])
        is_bold, is_code = _style(first)
        if is_code and not self._is_typed:
            return code("\n".join(line.text for line in lines))
        if len(text) <= _LONGEST_HEADING and not text.endswith(".") and re.search(r"[^\W\d]{2}", text):
            if first.size in self._larger:
                return heading(text, min(self._larger.index(first.size) + 1, MINOR_HEADING - 1))
            if is_bold:
                return heading(text, MINOR_HEADING)
        marker = first.words[0].text
        if MARKER.fullmatch(marker):
            return Block(text if len(marker) > 1 else f"-{text[1:]}", Role.ITEM)
        return Block(text)


def _belongs(last: _Placed, placed: _Placed) -> bool:
    """Whether it is the next line of the same paragraph, or the next page of the same table."""
    before, item = last.item, placed.item
    if isinstance(before, Grid) and isinstance(item, Grid):
        is_aligned = all(abs(before.box[side] - item.box[side]) < _SHIFT for side in (0, 2))
        return last.page < placed.page and is_aligned and len(before.rows[-1]) == len(item.rows[0])
    return (
        isinstance(before, Line)
        and isinstance(item, Line)
        and last.page == placed.page
        and _goes_on(before, item)
    )


def _broken_off(groups: Sequence[list[_Placed]], placed: _Placed) -> list[_Placed] | None:
    """The paragraph whose sentence this line finishes, after footnotes or the end of a page came between."""
    if not isinstance(line := placed.item, Line) or placed.running is not None:
        return None
    for group in reversed(groups[-_MOST_BETWEEN:]):
        if isinstance(last := group[-1].item, Line) and last.size == line.size:
            is_open = last.text.endswith("-") or (
                line.text[0].islower() and not _SENTENCE_END.search(last.text)
            )
            # The rest of the paragraph is cited by its own page.
            return group if is_open and not _has_ended_on_new_page(group) else None
    return None


def _has_ended_on_new_page(group: Sequence[_Placed]) -> bool:
    last = group[-1]
    return last.page > group[0].page and isinstance(last.item, Line) and ". " in f"{last.item.text} "


def _blocks(items: Sequence[_Placed]) -> Iterator[Block]:
    typography = _Typography([each.item for each in items if isinstance(each.item, Line)])
    groups: list[list[_Placed]] = []
    for each in items:
        # A table goes on past what is in the margins.
        earlier = (
            group for group in reversed(groups) if isinstance(each.item, Line) or group[0].running is None
        )
        if (last := next(earlier, None)) and _belongs(last[-1], each) and not _has_ended_on_new_page(last):
            last.append(each)
        elif broken := _broken_off(groups, each):
            broken.append(each)
        else:
            groups.append([each])
    for group in groups:
        if lines := [each.item for each in group if isinstance(each.item, Line)]:
            yield replace(typography.block(lines), page=group[0].page)
            continue
        rows = [(each.page, row) for each in group if isinstance(each.item, Grid) for row in each.item.rows]
        for number, block in table_blocks(row for _, row in rows):
            yield replace(block, page=rows[number][0])


def read_pdf(content: bytes) -> Iterator[Document]:
    try:
        with closing(pypdfium2.PdfDocument(content)) as pdf:
            items, title = list(_items(pdf, content)), pdf.get_metadata_value("Title")
    except Exception as error:  # Damage surfaces as errors of PDFium or of pdfminer.
        if getattr(error, "err_code", None) in _ENCRYPTED:
            raise UnreadableError("is encrypted. Save a copy without the password.") from error
        raise UnreadableError("is damaged, or is not a PDF. Export it again.") from error
    if not items:
        raise UnreadableError("holds only images. Run OCR on it, with ocrmypdf for example.")
    blocks = laid_out(_blocks(list(_without_running_lines(items))))
    yield Document(blocks, "" if _NO_TITLE.fullmatch(title) else title)
