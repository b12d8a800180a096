"""What calamine does not tell of a sheet: number formats, hidden columns, and formulas without a value."""

import posixpath
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache, cached_property
from io import BytesIO, StringIO
from typing import TypeVar
from zipfile import ZipFile

import xlrd
from lxml import etree

from askmesh_ingest.readers.number_formats import Writer, writer_for

Cell = tuple[int, int]  # Row and column, from 0.
_T = TypeVar("_T")
_LARGEST_EMPTY_AREA = 2_000_000
_WIDEST_SHEET = 16_384


@dataclass
class Looks:
    writers: Iterable[tuple[int, int, Writer]] = ()
    indents: Iterable[tuple[int, int, int]] = ()
    merged: list[tuple[Cell, Cell]] = field(default_factory=list)
    hidden_columns: list[range] = field(default_factory=list)
    uncomputed: list[Cell] = field(default_factory=list)
    # Calamine holds every cell between the first and the last, so one far-off cell can take gigabytes.
    needs_streaming: bool = False


@cache
def _column(letters: bytes) -> int:
    return (_column(letters[:-1]) + 1) * 26 + letters[-1] - ord("A") if letters else -1


def _parsed(archive: ZipFile, part: str) -> etree._Element:
    return etree.fromstring(archive.read(part), etree.XMLParser(resolve_entities=False))


class XlsxLooks:
    """A sheet's XML is searched rather than parsed, which is many times quicker."""

    def __init__(self, archive: ZipFile, workbook_part: str) -> None:
        self._archive = archive
        folder, name = posixpath.split(workbook_part)
        links = _parsed(archive, posixpath.join(folder, "_rels", f"{name}.rels"))
        parts = {link.get("Id"): posixpath.join(folder, link.get("Target", "")).lstrip("/") for link in links}
        self._styles_part = next((part for part in parts.values() if part.endswith("styles.xml")), "")
        workbook = _parsed(archive, workbook_part)
        self._awaits_computing = workbook.find("{*}calcPr[@fullCalcOnLoad='1']") is not None
        self._sheet_parts = {
            sheet.get("name"): parts[str(value)]
            for sheet in workbook.iter("{*}sheet")
            for key, value in sheet.items()
            if str(key).endswith("}id")
        }

    @cached_property
    def _styles(self) -> etree._Element:
        has_styles = self._styles_part in self._archive.namelist()
        return _parsed(self._archive, self._styles_part) if has_styles else etree.Element("styleSheet")

    @cached_property
    def _indents(self) -> dict[bytes, int]:
        """By the number of the cell style."""
        alignments = (style.find("{*}alignment") for style in self._styles.iterfind("{*}cellXfs/*"))
        indents = ("" if each is None else each.get("indent", "") for each in alignments)
        return {b"%d" % n: int(each) for n, each in enumerate(indents) if re.fullmatch(r"[1-9]\d?", each)}

    @cached_property
    def _writers(self) -> dict[bytes, Writer]:
        """By the number of the cell style."""
        from openpyxl.styles.numbers import BUILTIN_FORMATS

        styles = self._styles
        codes = {str(number): code for number, code in BUILTIN_FORMATS.items()}
        codes |= {f.get("numFmtId", ""): f.get("formatCode", "") for f in styles.iterfind("{*}numFmts/*")}
        used = [codes.get(style.get("numFmtId", ""), "") for style in styles.iterfind("{*}cellXfs/*")]
        return {b"%d" % number: writer for number, code in enumerate(used) if (writer := writer_for(code))}

    def __call__(self, sheet: str) -> Looks:
        xml = self._archive.read(self._sheet_parts[sheet])
        start = re.search(rb"<(\w+:)?sheetData", xml)
        tag = b"<" + (start[1] or b"" if start else b"")
        looks = Looks(
            _styled(xml, self._writers),
            _styled(xml, self._indents),
            needs_streaming=bool(re.search(tag + rb"c[\s>]", xml)) and not _is_compact(xml),
        )
        for column in re.findall(tag + rb"col\s[^>]*>", xml[: start.start() if start else 0]):
            settings = dict(re.findall(rb"""(\w+)=["'](.*?)["']""", column))
            if settings.get(b"hidden") in (b"1", b"true"):
                looks.hidden_columns.append(range(int(settings[b"min"]) - 1, int(settings[b"max"])))
        ranges = re.compile(tag + rb"""mergeCell ref=["']([A-Z]+)(\d+):([A-Z]+)(\d+)""")
        for left, top, right, bottom in ranges.findall(xml, max(xml.rfind(b"sheetData>"), 0)):
            looks.merged.append(((int(top) - 1, _column(left)), (int(bottom) - 1, _column(right))))
        looks.uncomputed = list(self._uncomputed(xml, tag))
        return looks

    def _uncomputed(self, xml: bytes, tag: bytes) -> Iterator[Cell]:
        formula = tag + rb"f\b(?:[^>]*/>|[^>]*>[^<]*</[^>]*>)\s*"
        # XlsxWriter saves 0 as the value of every formula, and asks for them to be computed on opening.
        are_zeros_false = self._awaits_computing and not re.search(formula + tag + rb"v>(?!0?<)", xml)
        no_value = rb"(?:%bv ?/>|%bv>%b</[^>]*>)?\s*</" % (tag, tag, b"0?" * are_zeros_false)
        for match in re.finditer(formula + no_value, xml):
            cell = xml[xml.rfind(tag + b"c ", 0, match.start()) : match.start()]
            place = re.search(rb"""\br=["']([A-Z]+)(\d+)""", cell)
            if place and b't="str"' not in cell:  # That is a formula whose value is an empty text.
                yield int(place[2]) - 1, _column(place[1])


def _styled(xml: bytes, by_style: dict[bytes, _T]) -> Iterator[tuple[int, int, _T]]:
    """The row and column of each cell that has one of these styles, and what goes with its style."""
    if by_style:
        for cell in re.finditer(rb'<c r="([A-Z]+)(\d+)"[^>]*? s="(%b)"' % b"|".join(by_style), xml):
            yield int(cell[2]) - 1, _column(cell[1]), by_style[cell[3]]


def _is_compact(xml: bytes) -> bool:
    """Whether the cells are written in the usual way, each with its address, and lie close together."""
    cells = xml.count(b'<c r="')
    last = re.compile(rb'<c r="[A-Z]+(\d+)').match(xml, max(xml.rfind(b'<c r="'), 0))
    if not last or cells != xml.count(b"<c ") or b"<c>" in xml:
        return False
    columns = (_LARGEST_EMPTY_AREA + 4 * cells) // int(last[1])
    # Some programs write a wrong <dimension>, so the cells themselves are asked.
    if columns >= _WIDEST_SHEET or (columns >= 26 and not re.search(rb'<c r="[A-Z]{2}', xml)):
        return True
    return max(map(_column, set(re.findall(rb'<c r="([A-Z]+)', xml)))) < columns


class XlsLooks:
    def __init__(self, content: bytes) -> None:
        self._book = book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, on_demand=True, ragged_rows=True, logfile=StringIO()
        )
        self._writers = [writer_for(book.format_map[xf.format_key].format_str or "") for xf in book.xf_list]

    def __call__(self, name: str) -> Looks:
        sheet = self._book.sheet_by_name(name)
        return Looks(
            writers=[
                (row, column, writer)
                for row in range(sheet.nrows)
                for column, cell in enumerate(sheet.row(row))
                if (writer := self._writers[cell.xf_index])
            ],
            merged=[
                ((top, left), (bottom - 1, right - 1)) for top, bottom, left, right in sheet.merged_cells
            ],
            hidden_columns=[range(i, i + 1) for i, column in sheet.colinfo_map.items() if column.hidden],
        )


def ods_looks(archive: ZipFile) -> dict[str, Looks]:
    """By sheet. An OpenDocument cell says what kind of number it holds, and how it is shown."""
    sheets: dict[str, Looks] = {}
    writers: list[tuple[int, int, Writer]] = []
    looks, row, declared = Looks(writers), 0, 0
    tags = ["{*}table", "{*}table-column", "{*}table-row"]
    content = BytesIO(archive.read("content.xml"))
    for _, element in etree.iterparse(content, tag=tags, resolve_entities=False):
        settings = _settings(element)
        if element.tag.endswith("table"):
            sheets[settings.get("name", "")] = looks
            writers = []
            looks, row, declared = Looks(writers), 0, 0
        elif element.tag.endswith("column"):
            columns = range(declared, declared := declared + int(settings.get("number-columns-repeated", 1)))
            if settings.get("visibility") == "collapse":
                looks.hidden_columns.append(columns)
        else:
            rows = range(row, row := row + int(settings.get("number-rows-repeated", 1)))
            _read_ods_row(element, rows, looks, writers)
        element.clear()
    return sheets


def _settings(element: etree._Element) -> dict[str, str]:
    return {str(key).rpartition("}")[2]: str(value) for key, value in element.items()}


def _read_ods_row(
    row: etree._Element, rows: range, looks: Looks, writers: list[tuple[int, int, Writer]]
) -> None:
    column = 0
    for cell in row:
        settings = _settings(cell)
        columns = range(column, column := column + int(settings.get("number-columns-repeated", 1)))
        kind, shown = settings.get("value-type"), cell.findtext("{*}p") or ""
        code = ""
        if kind == "percentage":
            code = "0%"
        elif kind == "currency":
            code = '"{}"#'.format(re.sub(r"[-−()\d.,\s]", "", shown) or settings.get("currency", ""))
        elif kind == "float" and re.fullmatch(r"0\d[-\d ]*", shown):
            code = re.sub(r"\d", "0", shown)
        if writer := writer_for(code):
            writers += [(each, place, writer) for each in rows for place in columns]
        if "formula" in settings and not kind and not len(cell):
            looks.uncomputed.append((rows[0], columns[0]))
        height, width = (int(settings.get(f"number-{way}-spanned", 1)) for way in ("rows", "columns"))
        if height * width > 1:
            looks.merged.append(((rows[0], columns[0]), (rows[0] + height - 1, columns[0] + width - 1)))
