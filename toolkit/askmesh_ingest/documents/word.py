"""Word documents."""

import io
import re
from collections import Counter
from collections.abc import Iterator
from functools import cache
from typing import Any

import docx
from docx.document import Document as WordFile
from docx.enum.style import WD_STYLE_TYPE
from docx.table import Table

from askmesh.passages import Role
from askmesh_ingest.documents.blocks import Block, Document, UnreadableError, code, heading, laid_out, tidy
from askmesh_ingest.documents.tables import table_blocks

# Word wraps an encrypted document in the container of its older format.
_COMPOUND_FILE = b"\xd0\xcf\x11\xe0"
_HEADING = re.compile(r"Title|Heading (\d)")
_CODE = re.compile(r"(?i)\bcode\b|preformatted|verbatim|macro")
# Unlike a paragraph's own text, this includes tracked insertions and content controls.
_RUNS = ".//w:r[not(ancestor::w:moveFrom)]"
_CONTENT = "./w:p | ./w:tbl | ./w:sdt/w:sdtContent/w:p | ./w:sdt/w:sdtContent/w:tbl"


def _text(paragraph: Any) -> str:
    return "".join(run.text for run in paragraph.xpath(_RUNS))


def _is_numbered(file: WordFile, number: int, depth: int) -> bool:
    numbering = file.part.numbering_part.element
    scheme = f"//w:num[@w:numId={number}]/w:abstractNumId/@w:val"
    level = f"//w:abstractNum[@w:abstractNumId={scheme}]/w:lvl[@w:ilvl={depth}]"
    return bool(numbering.xpath(f"{level}/w:numFmt[@w:val!='bullet']"))


def _blocks(file: WordFile) -> Iterator[Block]:
    @cache
    def style(identifier: str | None) -> Any:
        return file.part.get_style(identifier, WD_STYLE_TYPE.PARAGRAPH)

    steps: Counter[tuple[int, int]] = Counter()
    for element in file.element.body.xpath(_CONTENT):
        if element.tag.endswith("}tbl"):
            rows = Table(element, file).rows
            cells = ([" ".join(map(_text, cell._tc.xpath(".//w:p"))) for cell in row.cells] for row in rows)
            yield from (block for _, block in table_blocks(cells))
            continue
        text, own = _text(element), style(element.style)
        name = (own and own.name) or ""
        lists = element.xpath("./w:pPr/w:numPr") or (own.element.xpath("./w:pPr/w:numPr") if own else [])
        if match := _HEADING.fullmatch(name):
            steps.clear()
            yield heading(text, int(match[1] or 0) + 1)
        elif _CODE.search(name):
            yield code(text)
        elif text.strip() and lists and lists[0].numId is not None and lists[0].numId.val:
            key = lists[0].numId.val, 0 if lists[0].ilvl is None else lists[0].ilvl.val
            steps[key] += 1
            # The steps within a step start again.
            steps[key[0], key[1] + 1] = 0
            yield Block((f"{steps[key]}. " if _is_numbered(file, *key) else "- ") + tidy(text), Role.ITEM)
        else:
            yield Block(tidy(text))


def read_docx(content: bytes) -> Iterator[Document]:
    if content.startswith(_COMPOUND_FILE):
        raise UnreadableError("is encrypted, or in Word's older format. Save a .docx without a password.")
    try:
        blocks = laid_out(_blocks(docx.Document(io.BytesIO(content))))
    except Exception as error:  # Damage surfaces as errors of zipfile, zlib, lxml or docx.
        raise UnreadableError("is damaged, or is not a Word document. Save it again from Word.") from error
    if not any(block.text for block in blocks):
        raise UnreadableError("holds no text. If it holds scans, run OCR on them.")
    yield Document(blocks)
