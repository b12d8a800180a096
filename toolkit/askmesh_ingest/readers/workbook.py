"""Excel and OpenDocument workbooks."""

import zipfile
from typing import Any

from python_calamine import CalamineSheet, CalamineWorkbook, SheetVisibleEnum

from askmesh_ingest import limits
from askmesh_ingest.readers.grid import stage_grid
from askmesh_ingest.readers.records import cell_text
from askmesh_ingest.readers.staging import Staging


def read_workbook(staging: Staging) -> None:
    with staging.open() as file:
        if zipfile.is_zipfile(file):
            unpacked = sum(part.file_size for part in zipfile.ZipFile(file).infolist())
            limits.check_limit(staging.path, unpacked, limits.WORKBOOK_BYTES, "bytes when unpacked")
        file.seek(0)
        workbook = CalamineWorkbook.from_filelike(file)
    for sheet in workbook.sheets_metadata:
        if sheet.visible == SheetVisibleEnum.Visible:
            cells = _unmerged(workbook.get_sheet_by_name(sheet.name, load_merged_cells=True))
            # A spreadsheet shows 15 digits; the rest is the noise of its arithmetic.
            rows = (
                [cell_text(float(f"{c:.15g}") if isinstance(c, float) else c) for c in row] for row in cells
            )
            is_unnamed = sheet.name.rstrip("0123456789 ").lower() in {
                "sheet",
                "tabelle",
                "feuil",
                "hoja",
                "data",
            }
            stage_grid(staging, staging.stem if is_unnamed else sheet.name, enumerate(rows, 1))


def _unmerged(sheet: CalamineSheet) -> list[list[Any]]:
    """A cell that is merged down several rows belongs to each of them."""
    cells: list[list[Any]] = sheet.to_python(skip_empty_area=False)
    for (top, column), (bottom, last_column) in sheet.merged_cell_ranges or []:
        if column == last_column and cells and column < len(cells[0]):
            for row in cells[top + 1 : bottom + 1]:
                row[column] = cells[top][column]
    return [row[sheet.start[1] :] for row in cells] if sheet.start else []
