"""Cells are read as a spreadsheet shows them."""

import datetime
import io
import re
import zipfile

import pytest
import xlwt

from askmesh_study.review.intake import read_arguments

SHOWN = [
    (0.15, "0%", "15%"),
    (0.07125, "0.0%", "7.125%"),
    (-3, "0%;[Red]-0%", "-300%"),
    (15, '0"%"', "15%"),
    (1234, "00000", "01234"),
    (12345678, "000\\-00\\-0000", "012-34-5678"),
    (7, '"INV-"000', "INV-007"),
    (90, '"€"#,##0.00', "€90"),
    (-90.255, "#,##0.00\\ [$€-407];[Red]\\-#,##0.00", "-€90.255"),
    (5, '_("$"* #,##0_)', "$5"),
    (5, "[$CHF] 0.00", "CHF 5"),
    (1234.5678, "[$-409]#,##0.0", "1234.5678"),
    (0.1 + 0.2, "General", "0.3"),
    (datetime.date(2024, 3, 14), "dd/mm/yyyy", "2024-03-14"),
    (datetime.datetime(2024, 3, 14, 9, 30), "dd/mm/yyyy hh:mm", "2024-03-14 09:30:00"),
    (datetime.time(9, 30), "hh:mm", "09:30:00"),
    (1.125, "[h]:mm", "27:00:00"),
]
ROWS = [["tool", "price"], ["Awl", "4"], ["Saw", "19"]]


@pytest.mark.parametrize("far_cell", [None, "XFD1048576"])
def test_cells_as_shown_with_or_without_a_far_off_cell(read, book, far_cell):
    workbook = book([["name", "value"], *([f"n{n}", value] for n, (value, _, _) in enumerate(SHOWN))])
    for row, (_, code, _) in enumerate(SHOWN, 2):
        workbook.active.cell(row, 2).number_format = code
    if far_cell:
        workbook.active[far_cell] = "x"
    result = read(workbook)
    assert [value for _, value in result.rows[1:]] == [shown for _, _, shown in SHOWN]
    assert bool(far_cell) == ('cell XFD1048576 ("x")' in result.notes)


def test_the_old_excel_format(read):
    workbook, saved = xlwt.Workbook(), io.BytesIO()
    sheet = workbook.add_sheet("tools")
    for row, (value, code, _) in enumerate([("value", "General", ""), *SHOWN]):
        sheet.write(row, 0, f"n{row}" if row else "name")
        sheet.write(row, 1, value, xlwt.easyxf(num_format_str=code))
    sheet.col(1).hidden = True
    workbook.save(saved)
    result = read(saved.getvalue(), "tools.xls")
    assert [value for _, value in result.rows[1:]] == [shown for _, _, shown in SHOWN]
    assert "hidden column B" in result.notes


def test_open_document(read):
    def cell(text, kind="string", value=""):
        number = f' office:value="{value}"' if value else ""
        return (
            f'<table:table-cell office:value-type="{kind}"{number}><text:p>{text}</text:p></table:table-cell>'
        )

    rows = [
        [cell(heading) for heading in ("tool", "cut", "price", "code")],
        [
            cell("Awl"),
            cell("15 %", "percentage", 0.15),
            cell("4,00 €", "currency", 4),
            cell("007", "float", 7),
        ],
    ]
    spaces = " ".join(
        f'xmlns:{n}="urn:oasis:names:tc:opendocument:xmlns:{n}:1.0"' for n in ("office", "table", "text")
    )
    with zipfile.ZipFile(saved := io.BytesIO(), "w") as archive:
        archive.writestr("mimetype", "application/vnd.oasis.opendocument.spreadsheet")
        archive.writestr("META-INF/manifest.xml", "<manifest/>")
        archive.writestr(
            "content.xml",
            f"<office:document-content {spaces}><office:body><office:spreadsheet>"
            '<table:table table:name="tools"><table:table-column table:number-columns-repeated="3"/>'
            '<table:table-column table:visibility="collapse"/>'
            + "".join(f"<table:table-row>{''.join(row)}</table:table-row>" for row in rows)
            + "</table:table></office:spreadsheet></office:body></office:document-content>",
        )
    result = read(saved.getvalue(), "tools.ods")
    assert result.rows[1] == ["Awl", "15%", "€4", "007"]
    assert "hidden column D" in result.notes


def edited(workbook, pattern, replacement):
    workbook.save(saved := io.BytesIO())
    with zipfile.ZipFile(saved) as source, zipfile.ZipFile(result := io.BytesIO(), "w") as target:
        for name in source.namelist():
            target.writestr(name, re.sub(pattern, replacement, source.read(name)))
    return result.getvalue()


def test_cells_without_addresses(read, book):
    workbook = book([["tool", "cut"], ["Awl", 0.15], ["Saw", "#DIV/0!"]])
    workbook.active["B2"].number_format = "0%"
    bare = read(edited(workbook, rb'<c r="\w+"', b"<c"), "tools.xlsx")
    assert bare.text == read(workbook).text == "tool,cut / Awl,15% / Saw,#DIV/0!"


@pytest.mark.parametrize(("awaits_computing", "shown"), [(True, ""), (False, "0")])
def test_zeros_that_only_stand_in_for_values(read, book, awaits_computing, shown):
    workbook = book([["name", "price", "tax"], ["Awl", 4, "=B2/5"], ["Saw", 0, "=B3/5"]])
    workbook.calculation.fullCalcOnLoad = awaits_computing
    result = read(edited(workbook, rb"</f><v ?(/>|></v>)", b"</f><v>0</v>"), "tools.xlsx")
    assert result.rows[1:] == [["Awl", "4", shown], ["Saw", "0", shown]]
    assert awaits_computing == ("without their values" in result.notes)


def test_what_is_hidden_is_named(read, book):
    workbook = book([["Price list"], *ROWS])
    workbook.active.column_dimensions["B"].hidden = True
    workbook.active.row_dimensions[3].hidden = True
    workbook.create_sheet("Costs").sheet_state = "hidden"
    workbook["Costs"].append(["secret", "sums"])
    result = read(workbook)
    assert result.rows == ROWS
    assert re.search(r'hidden sheets were left out: Costs.*hidden column B.*"price".*ignore', result.notes)


def test_a_sheet_of_remarks_is_no_table(read, book):
    workbook = book(ROWS)
    remarks = workbook.create_sheet("Read me", 0)
    remarks["A1"], remarks["A2"] = "Made by Ona", "Prices change in May"
    result = read(workbook)
    assert result.rows == ROWS
    assert "Read me" in result.notes


def test_formulas_without_values_are_named(read, book):
    rows = [["tool", "price", "tax"], ["Awl", 4, "=B2/5"], ["Saw", 19, "=B3/5"], ["Total", "=SUM(B2:B3)"]]
    result = read(book(rows))
    assert [row[:2] for row in result.rows] == ROWS
    assert 'C2 and 1 more under "tax", B4 under "price"' in result.notes
    assert "as totals: cell A4" in result.notes


def test_cells_beside_a_table_are_named(read, book):
    workbook = book([[], *([None, None, *row] for row in ROWS)])
    workbook.active["H2"], workbook.active["A3"], workbook.active["G4"] = "draft", "see me", 12
    result = read(workbook)
    assert result.rows == ROWS
    assert all(f"cell {cell} (" in result.notes for cell in ("H2", "A3", "G4"))


def test_a_merged_figure_counts_once(read, book):
    rows = [["order", "tool", "postage"], [71, "Awl", 5], [None, "Saw"], [72, "File", 3]]
    result = read(book(rows, merged=["A2:A3", "C2:C3"]))
    assert result.text == "order,tool,postage / 71,Awl,5 / 71,Saw, / 72,File,3"
    assert "cell C2" in result.notes


def test_a_review_takes_every_sheet_that_has_its_columns(book, tmp_path):
    workbook = book(ROWS)
    for name, claim in [("tea", "Claim"), ("rail", "Topic")]:
        sheet = workbook.create_sheet(name)
        sheet.append([claim, "Premise"])
        sheet.append([f"Tax {name}", "It is dear"])
    workbook.save(tmp_path / "arguments.xlsx")
    assert [each.claim for each in read_arguments(tmp_path / "arguments.xlsx").arguments] == [
        "Tax tea",
        "Tax rail",
    ]
