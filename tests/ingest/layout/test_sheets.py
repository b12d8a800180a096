"""Headers, several tables on a sheet, and broken lines."""

import csv
import io
import random

import pytest

from askmesh.errors import BadInputError

BODY = "Ely,110,150,5,6 / Diss,240,120,7,8"
HEADINGS = ["Shop", "Sales 2023", "Sales 2024", "Staff 2023", "Staff 2024"]


@pytest.mark.parametrize(
    "header",
    [
        "Shop,Sales,,Staff, / ,2023,2024,2023,2024",
        ",Sales,,Staff, / Shop,2023,2024,2023,2024",
        "Shop,Sales,Sales,Staff,Staff / ,2023,2024,2023,2024",
        "Report,,,, / ,,,, / Shop,Sales,,Staff, / Shop,2023,2024,2023,2024",
    ],
)
def test_two_rows_make_one_header(read, header):
    result = read(f"{header} / {BODY} / {header.split(',,,, / ')[-1]} / {BODY}")
    assert result.rows[0] == HEADINGS
    assert result.rows[1:] == 2 * [line.split(",") for line in BODY.split(" / ")]


def test_other_headers_of_several_rows(read, book):
    rows = [["Shop", "Sales", None, "Staff", None, "Owner"], [None, 2023, 2024, 2023, 2024]]
    rows += [["Ely", 110, 150, 5, 6, "Ona"], ["Diss", 240, 120, 7, 8, "Bram"]]
    assert read(book(rows, merged=["A1:A2", "B1:C1", "D1:E1", "F1:F2"])).rows[0] == [*HEADINGS, "Owner"]
    three = read(f",2023,,, / Shop,Sales,,Staff, / ,Q1,Q2,Q1,Q2 / {BODY}")
    assert three.rows[0] == ["Shop", "2023 Sales Q1", "2023 Sales Q2", "2023 Staff Q1", "2023 Staff Q2"]
    grouped = read("Details,,Price, / name,maker,low,high / Awl,Oak,3,4 / Saw,Elm,15,19")
    assert grouped.rows[0] == ["name", "maker", "Price low", "Price high"]
    words = read("Shop,Owner,,Town / ,first,last, / Oak,Ona,Quill,Ely / Elm,Bram,Marsh,Diss")
    assert words.rows[0] == ["Shop", "Owner first", "Owner last", "Town"]


def test_a_missing_heading_takes_no_record(read):
    assert len(read("shop,,town / Oak,big,Ely / Elm,small,Diss / Ash,big,Ely", layout="table").rows) == 4
    assert len(read("shop,sales,,town / Oak,2010,1999,Ely / Elm,35,4,Diss / Ash,7,9,Ely").rows) == 4


TOOLS = [["tool", "price", "stock"], ["Awl", "4", "12"], ["Saw", "19", "3"], ["File", "6", "8"]]
MAKERS = [["maker", "rating", "staff"], ["Oak Ltd", "4", "300"], ["Elm Ltd", "5", "120"]]
OWNERS = [["name", "town"], ["Ona", "Ely"], ["Bram", "Diss"]]


def as_csv(rows, is_padded=True):
    width, text = max(map(len, rows)) * is_padded, io.StringIO()
    csv.writer(text).writerows([*row, *[""] * (width - len(row))] for row in rows)
    return text.getvalue()


def beside(left, right):
    width, height = max(map(len, left)) + 1, max(len(left), len(right))
    pairs = zip([*left, *[[]] * height], [*right, *[[]] * height], strict=False)
    return [[*a, *[""] * (width - len(a)), *b] for a, b in pairs][:height]


SEVERAL = {
    "below": ([*TOOLS, [], *MAKERS], {"shops": TOOLS, "maker": MAKERS}),
    "captions": (
        [["Table 1: Tools"], *TOOLS, ["Total", "", "23"], [], ["Makers"], *MAKERS, ["Owners:"], *OWNERS],
        {"Tools": TOOLS, "Makers": MAKERS, "Owners": OWNERS},
    ),
    "narrow first": ([*OWNERS, [], *TOOLS], {"shops": OWNERS, "tool": TOOLS}),
    "one header": ([["Buyers"], *OWNERS, [], ["Sellers"], *OWNERS], {"Buyers": OWNERS, "Sellers": OWNERS}),
    "beside": (beside(TOOLS, MAKERS), {"shops": TOOLS, "maker": MAKERS}),
    "beside, with captions": (
        beside([["Tools"], *TOOLS[:3]], [["Makers"], *MAKERS]),
        {"Tools": TOOLS[:3], "Makers": MAKERS},
    ),
    "beside and below": (
        [*beside(OWNERS, TOOLS), [], *MAKERS],
        {"shops": OWNERS, "tool": TOOLS, "maker": MAKERS},
    ),
}


@pytest.mark.parametrize("way", SEVERAL)
def test_several_tables(read, book, way):
    rows, tables = SEVERAL[way]
    for content in [as_csv(rows), book(rows), *([] if "beside" in way else [as_csv(rows, is_padded=False)])]:
        result = read(content)
        assert result.tables == tables
        assert "several tables" in result.notes


def test_a_gap_within_one_table_does_not_part_it(read):
    assert read(as_csv([*TOOLS[:2], [], *TOOLS[2:]])).rows == TOOLS
    assert read(as_csv([*TOOLS, [], ["Adze", "free", "n/a"], TOOLS[1]])).rows[4][0] == "Adze"
    assert len(read("shop,,Q1,Q2,,Q3,Q4 / Ely,,1,2,,3,4 / Diss,,5,6,,7,8").rows) == 3


def test_tables_of_one_height_side_by_side_need_the_option(read, book):
    content = book(beside(TOOLS[:3], MAKERS))
    with pytest.raises(BadInputError, match=r'cell E1: "maker".*--tables several or --tables one'):
        read(content)
    assert read(content, tables="several").tables == {"shops": TOOLS[:3], "maker": MAKERS}
    assert len(read(content, tables="one").rows) == 3


def test_a_header_with_no_gap_above_it_stops_the_import(read):
    with pytest.raises(BadInputError, match=r"line 5.*put an empty row above it"):
        read(as_csv([*TOOLS, *MAKERS]))


@pytest.mark.parametrize("later", ['Hoe,"5",1', 'Hoe,5,1"', "Hoe,5,1"])
def test_an_open_quotation_mark_costs_one_line(read, later):
    text = f'tool,price,stock / Awl,4,12 / "Saw,19,3 / File,6,8 / {later} / "Two\nlines",1,2 / Adze'
    with pytest.raises(BadInputError, match="line 3: a quotation mark"):
        read(text)
    result = read(text, skip_broken=True)
    assert [row[0] for row in result.rows[1:]] == ["Awl", "File", "Hoe", "Two\nlines"]


def dressed(chance):
    """A random table, and the same with whatever people add for the eye."""

    def word():
        return "".join(chance.choices("bdfgklprvz", k=5)).title()

    def maybe(*rows):
        return list(rows) * (chance.random() < 0.4)

    width, decimals = chance.randint(1, 3), chance.choice([0, 2])
    spelling = chance.choice(["{}", "${}", "{} €"])
    has_sections, has_subtotals, are_above = (chance.random() < share for share in (0.3, 0.5, 0.25))

    def written(figures):
        return [spelling.format(f"{figure:,.{decimals}f}") for figure in figures]

    def total(labels, figures):
        return [*labels, *written(map(sum, zip(*figures, strict=True)))]

    header = ["shop", "area", *["sales", "costs", "tax"][:width]]
    plain, rows, everything = [header + ["section"] * has_sections], [], []
    pattern = chance.choice([("Total", "{}"), ("Subtotal", ""), ("{} total", ""), ("", "{}"), ("", "Sum")])
    for _ in range(chance.randint(2, 4)):
        area, section = word(), word()
        figures = [
            [round(chance.uniform(10, 5000), decimals) for _ in range(width)]
            for _ in range(chance.randint(2, 5))
        ]
        records = [[word(), area, *written(each)] for each in figures]
        subtotal = [total([label.format(area) for label in pattern], figures)] * has_subtotals
        rows += (
            [[section]] * has_sections + (subtotal + records if are_above else records + subtotal) + maybe([])
        )
        plain += [record + [section] * has_sections for record in records]
        everything += figures
    labels = chance.choice([("Total", ""), ("", "Grand total"), ("Whole firm", ""), ("", "")])
    rows = [
        *maybe(["Sales by shop"], *maybe(["Printed:", "2024-05-01"]), *maybe([])),
        header,
        *maybe(["", "", *["EUR"] * width]),
        *maybe(["---"] * len(header)),
        *rows,
        *maybe(total(labels, everything)),
        *maybe(*maybe([]), ["Source: the ledger"], *maybe(["Ask the office"])),
    ]
    margin = [""] * chance.randint(0, 1)
    return plain, [margin + row for row in rows]


@pytest.mark.parametrize("seed", range(4))
def test_a_table_in_any_layout_gives_its_plain_records(read, book, seed):
    chance = random.Random(seed)
    for _ in range(15):
        plain, rows = dressed(chance)
        assert read(book(rows) if seed % 2 else as_csv(rows)).rows == plain, as_csv(rows)


def test_a_header_alone_is_no_triple(read):
    result = read("buyer,paid,town")
    assert not result.tables
    assert "a header with no rows" in result.notes


def test_triples_without_objects_are_refused(read):
    with pytest.raises(BadInputError, match="third column is empty"):
        read("Ann\tknows\t / Bob\tknows\t / Cy\tlives in\t", name="facts.tsv")
    assert (
        read("shop\tsales\t / Ely\t3\t / Diss\t4\t", name="shops.tsv").text == "shop,sales / Ely,3 / Diss,4"
    )


def test_the_account_says_when_a_file_is_not_utf_8(read):
    text = "shop,sales\nBrontë,3\n"
    assert "read as Windows-1252" in read(text.encode() + b"Caf\xe9,4\n").notes
    assert not read(text.encode()).notes
