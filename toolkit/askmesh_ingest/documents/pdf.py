"""PDF, page by page."""

import io
import logging
from collections.abc import Iterator
from contextlib import closing
from functools import cache
from typing import TYPE_CHECKING

import pypdfium2
import pypdfium2.raw

from askmesh_ingest.documents.blocks import Document, Extract, UnreadableError

if TYPE_CHECKING:
    from pdfplumber.page import Page
    from pdfplumber.pdf import PDF

# What PDFium leaves where it joined a word that was split at the end of a line.
_SOFT_HYPHENS = dict.fromkeys([0x02, 0xFFFE])
_ENCRYPTED = (pypdfium2.raw.FPDF_ERR_PASSWORD, pypdfium2.raw.FPDF_ERR_SECURITY)


def _add_tables(layout: "Page", extract: Extract) -> bool:
    """Add the page as its ruled tables and the text around them, if it has any."""
    tables = [table for table in layout.find_tables() if len(table.rows) > 1 and len(table.columns) > 1]
    rest = layout
    for table in tables:
        rest = rest.outside_bbox(table.bbox, strict=False)
    if tables:
        extract.add(rest.extract_text(use_text_flow=True, x_tolerance=1.5))
    for table in tables:
        extract.add_table([cell or "" for cell in row] for row in table.extract())
    layout.close()
    return bool(tables)


def _pages(content: bytes) -> Iterator[Document]:
    @cache
    def layouts() -> "PDF":
        import pdfplumber

        logging.getLogger("pdfminer").setLevel(logging.ERROR)
        return pdfplumber.open(io.BytesIO(content))

    with closing(pypdfium2.PdfDocument(content)) as pdf:
        for number, page in enumerate(pdf):
            extract = Extract()
            # Finding tables is far slower than reading text, and only a page with lines can have any.
            is_ruled = any(page.get_objects([pypdfium2.raw.FPDF_PAGEOBJ_PATH]))
            if not (is_ruled and _add_tables(layouts().pages[number], extract)):
                extract.add(page.get_textpage().get_text_range().translate(_SOFT_HYPHENS))
            yield extract.document(pdf.get_metadata_value("Title"), page=number + 1)


def read_pdf(content: bytes) -> Iterator[Document]:
    try:
        pages = list(_pages(content))
    except Exception as error:  # Damage surfaces as errors of PDFium or of pdfminer.
        if getattr(error, "err_code", None) in _ENCRYPTED:
            raise UnreadableError("is encrypted. Save a copy without the password.") from error
        raise UnreadableError("is damaged, or is not a PDF. Export it again.") from error
    if not any(page.blocks for page in pages):
        raise UnreadableError("holds only images. Run OCR on it, with ocrmypdf for example.")
    yield from pages
