"""Word documents."""

import io
import re
from collections.abc import Iterator

import docx
from docx.table import Table

from askmesh_ingest.documents.blocks import Document, Extract, UnreadableError

# Word wraps an encrypted document in the container of its older format.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HEADING = re.compile(r"Title|Heading (\d)")
# Unlike a paragraph's own text, this includes tracked insertions and content controls.
_RUNS = ".//w:r[not(ancestor::w:moveFrom)]"


def read_docx(content: bytes) -> Iterator[Document]:
    if content.startswith(_COMPOUND_FILE):
        raise UnreadableError("is encrypted, or in Word's older format. Save a .docx without a password.")
    extract = Extract()
    try:
        for item in docx.Document(io.BytesIO(content)).iter_inner_content():
            if isinstance(item, Table):
                extract.add_table([cell.text for cell in row.cells] for row in item.rows)
            else:
                heading = _HEADING.fullmatch((item.style and item.style.name) or "")
                text = "".join(run.text for run in item._p.xpath(_RUNS))
                extract.add(text, int(heading[1] or 0) + 1 if heading else 0)
    except Exception as error:  # Damage surfaces as errors of zipfile, zlib, lxml or docx.
        raise UnreadableError("is damaged, or is not a Word document. Save it again from Word.") from error
    document = extract.document()
    if not document.blocks:
        raise UnreadableError("holds no text. If it holds scans, run OCR on them.")
    yield document
