"""Excel and OpenDocument workbooks, with each cell as it is shown."""

import re
import struct
import warnings
import zipfile
from collections import defaultdict
from collections.abc import Callable, Iterator
from datetime import timedelta
from functools import cache, partial
from io import BytesIO
from typing import Any

import xlrd
from lxml import etree
from python_calamine import CalamineWorkbook, CellError, SheetTypeEnum, SheetVisibleEnum

from askmesh_ingest import limits
from askmesh_ingest.layout.cells import YEAR
from askmesh_ingest.layout.lines import NumberedRow
from askmesh_ingest.layout.places import Places, column_letters, quoted
from askmesh_ingest.layout.splitting import is_heading_word
from askmesh_ingest.readers.grid import stage_grid
from askmesh_ingest.readers.number_formats import plain_number, writer_for
from askmesh_ingest.readers.records import cell_text, note_names
from askmesh_ingest.readers.sheet_looks import Cell, Looks, XlsLooks, XlsxLooks, ods_looks
from askmesh_ingest.readers.staging import Staging

_UNNAMED = {"sheet", "tabelle", "feuil", "hoja", "data"}
_ABOUT_THE_DATA = re.compile(r"(?i)read ?me|notes?|about|info|cover|instructions|contents|help")


class _Shown(str):
    """A number that has been written as its format shows it."""


def read_workbook(staging: Staging) -> None:
    with staging.open() as file:
        content = file.read(limits.WORKBOOK_BYTES + 1)
    size = len(content)
    if archive := zipfile.ZipFile(BytesIO(content)) if content.startswith(b"PK") else None:
        size = sum(part.file_size for part in archive.infolist())
    limits.check_limit(staging.path, size, limits.WORKBOOK_BYTES, "bytes when unpacked")
    workbook = CalamineWorkbook.from_filelike(BytesIO(content))
    sheets = [sheet for sheet in workbook.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]
    hidden = [sheet.name for sheet in sheets if sheet.visible != SheetVisibleEnum.Visible]
    note_names(staging, "hidden sheets were left out", hidden)
    opened_slowly = cache(partial(_open_for_streaming, content))
    try:
        looks_of = _looks_reader(staging, content, archive)
        for name in (sheet.name for sheet in sheets if sheet.name not in hidden):
            looks = looks_of(name) if looks_of else None
            grid = (
                _streamed(opened_slowly()[name])
                if looks and looks.needs_streaming
                else _whole(workbook, name, looks)
            )
            _stage(staging, name, grid, looks or Looks())
    except (etree.XMLSyntaxError, xlrd.XLRDError, xlrd.compdoc.CompDocError, struct.error) as error:
        raise ValueError(error) from error


def _looks_reader(
    staging: Staging, content: bytes, archive: zipfile.ZipFile | None
) -> Callable[[str], Looks] | None:
    if not archive:
        return XlsLooks(content)
    if "content.xml" in archive.namelist():
        return ods_looks(archive).__getitem__
    if part := next((name for name in archive.namelist() if name.endswith("workbook.xml")), None):
        return XlsxLooks(archive, part)
    staging.source.notes.append(
        f"{staging.path.name}: the formats of an .xlsb file cannot be read, so 15% is 0.15, codes lose their "
        "leading zeros, and hidden columns are imported. Save it as .xlsx to have cells as they are shown."
    )
    return None


class _Grid:
    """The rows that are in use, by their number from 0, and from the column `left` on."""

    def __init__(self, rows: dict[int, list[Any]], left: int) -> None:
        self.rows, self.left = rows, left

    def span(self, row: int, start: int, stop: int) -> list[Any]:
        return self.rows.get(row, [])[max(start - self.left, 0) : max(stop - self.left, 0)]

    def get(self, row: int, column: int) -> Any:
        cells, place = self.rows.get(row, ()), column - self.left
        return cells[place] if 0 <= place < len(cells) else ""

    def put(self, row: int, column: int, value: object) -> None:
        cells = self.rows[row]
        cells += [""] * (column - self.left + 1 - len(cells))
        cells[column - self.left] = value

    def used(self, row: int) -> list[Any]:
        return [cell for cell in self.rows.get(row, ()) if cell != ""]

    def heading(self, column: int) -> str:
        """The first text of a column that is not alone in its row, as a title is."""
        texts = (
            cell
            for row in self.rows
            if type(cell := self.get(row, column)) is str and cell and self.used(row)[1:]
        )
        return next(texts, "")

    def texts(self) -> Iterator[NumberedRow]:
        last = -1
        for number, cells in self.rows.items():
            if number > last + 1:
                yield number, []
            yield number + 1, [cell if type(cell) is str else _text(cell) for cell in cells]
            last = number


def _text(cell: object) -> str:
    if isinstance(cell, float):
        return plain_number(cell)
    if isinstance(cell, timedelta):
        minutes, seconds = divmod(round(abs(cell.total_seconds()), 3), 60)
        whole = f"{'-' * (cell < timedelta())}{minutes // 60:.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
        return whole.removesuffix(".000")
    return cell.value if isinstance(cell, CellError) else cell_text(cell)


def _whole(workbook: CalamineWorkbook, name: str, looks: Looks | None) -> _Grid:
    sheet = workbook.get_sheet_by_name(name, load_merged_cells=not looks)
    top, left = sheet.start or (0, 0)
    grid = _Grid(dict(enumerate(sheet.to_python(preserve_errors=True), top)), left)
    if not looks:
        _unmerge(grid, sheet.merged_cell_ranges or [])
    for row, column, write in looks.writers if looks else ():
        if type(number := grid.get(row, column)) in (float, int):
            grid.rows[row][column - left] = _Shown(write(float(number)))
    return grid


def _open_for_streaming(content: bytes) -> Any:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):  # Of features that would be lost on saving.
        return openpyxl.load_workbook(BytesIO(content), read_only=True, data_only=True)


def _streamed(sheet: Any) -> _Grid:
    """Slower for each cell, but empty space costs nothing."""

    def shown(cell: Any) -> object:
        if type(cell.value) not in (float, int):
            return "" if cell.value is None else cell.value
        write = writer_for(cell.number_format or "")
        return _Shown(write(float(cell.value))) if write else float(cell.value)

    with warnings.catch_warnings(action="ignore"):
        sheet.reset_dimensions()
        return _Grid({number: [*map(shown, cells)] for number, cells in enumerate(sheet.rows) if cells}, 0)


def _stage(staging: Staging, name: str, grid: _Grid, looks: Looks) -> None:
    places = Places(staging.path.name, name)
    notes = staging.source.notes
    if _ABOUT_THE_DATA.fullmatch(name) and not any(grid.used(row)[1:] for row in grid.rows):
        note_names(staging, "a sheet of remarks was left out", [name])
        return
    for row, column, indent in looks.indents:
        if type(text := grid.get(row, column)) is str and text:
            grid.put(row, column, " " * indent + text)
    if single := _unmerge(grid, looks.merged):
        row, column = single[0]
        notes.append(
            f"In {places.title}, a figure that is merged down several rows, as at "
            f"{places.name(row + 1, column)}, belongs to the first alone, so that sums are right."
        )
    width = grid.left + max(map(len, grid.rows.values()), default=0)
    for column in (column for columns in looks.hidden_columns for column in columns if column < width):
        if heading := grid.heading(column):
            notes.append(
                f"In {places.title}, the hidden column {column_letters(column)} was imported. "
                f"To leave it out, add {quoted(heading)} to the table's `ignore` in the mapping file "
                "(`askmesh schema --write FILE`)."
            )
    uncomputed = defaultdict(list)
    for row, column in looks.uncomputed:
        if grid.get(row, column) != "":
            grid.put(row, column, "")
        uncomputed[column].append(f"{column_letters(column)}{row + 1}")
    if uncomputed:
        shown = ", ".join(
            cells[0]
            + (f" and {len(cells) - 1:,} more" if len(cells) > 1 else "")
            + f" under {quoted(grid.heading(column))}"
            for column, cells in list(uncomputed.items())[:8]
        )
        notes.append(
            f"In {places.title}, formulas that were saved without their values are empty: {shown}. "
            "Open the file in a spreadsheet program, save it, and import it again."
        )
    is_unnamed = name.rstrip("0123456789 ").lower() in _UNNAMED
    stage_grid(staging, staging.stem if is_unnamed else name, grid.texts(), name, grid.left)


def _is_figure(cell: object) -> bool:
    return isinstance(cell, float | int | _Shown) and not YEAR.fullmatch(_text(cell))


def _unmerge(grid: _Grid, merged: list[tuple[Cell, Cell]]) -> list[Cell]:
    """Repeat merged labels in the cells that they cover. Gives the figures, which are not repeated."""
    single = []
    first_column = min((left for (_, left), _ in merged), default=0)
    for (top, left), (bottom, right) in sorted(merged):
        if (value := grid.get(top, left)) == "":
            continue
        is_first = left == first_column and not any(cell != "" for cell in grid.span(top, 0, left))
        if bottom > top and _is_figure(value) and not is_first and not is_heading_word(grid.heading(left)):
            single.append((top, left))
            continue
        for row in range(top + 1, bottom + 1):
            if grid.used(row):
                grid.put(row, left, value)
        used = grid.used(top)
        is_banner = len(used) == 1 and is_first and isinstance(value, str)
        if is_banner and right == left + 1:
            # The same text twice could be a record, so a colon marks it as a label.
            grid.put(top, left, f"{value.rstrip(':')}:")
        elif is_banner or (
            len({*grid.span(bottom + 1, left, right + 1)} - {""}) > 1 and not any(map(_is_figure, used))
        ):
            for column in range(left + 1, min(right + 1, left + limits.COLUMNS)):
                grid.put(top, column, value)
    return single
