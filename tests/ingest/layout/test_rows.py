"""Totals, notes, units and sections."""

import random

import pytest
from openpyxl.styles import Alignment

from askmesh.errors import BadInputError

HEAD = "shop,area,sales"
EAST, WEST = "Ely,East,110 / Diss,East,240", "Wells,West,55 / Frome,West,75"
PLAIN = f"{HEAD} / {EAST} / {WEST}"

DRESSED = {
    "total": f"{PLAIN} / Total,,480",
    "total and note": f"{PLAIN} / Total,,480 / Source: the ledger,,",
    "notes with too few fields": f"{PLAIN} / Total,,480 /  / Source: the ledger, 2024 / Ask Ona for more",
    "footnotes": f"{PLAIN} / * shut in May,, / Figures were rounded by the head office,,",
    "signature": f"{PLAIN} / ,, / Prepared by,Ona,",
    "signed and dated": f"{PLAIN} /  / Checked by,Ona, / Date,2023-06-01,",
    "longer label": f"{PLAIN} / Total sales,,480",
    "any label": f"{PLAIN} / Whole firm,,480",
    "another language": f"{PLAIN} / Gesamt,,480",
    "label in another column": f"{PLAIN} / ,TOTAL:,480",
    "every cell filled": f"{PLAIN} / All shops,All,480",
    "no label": f"{PLAIN} / ,,480",
    "above": f"{HEAD} / Total,,480 / {EAST} / {WEST}",
    "above and below": f"{HEAD} / Total,,480 / {EAST} / {WEST} / Total,,480",
    "subtotals": f"{HEAD} / {EAST} / Total,East,350 / {WEST} / Total,West,130 / Grand Total,,480",
    "named subtotals": f"{HEAD} / {EAST} / East total,,350 / {WEST} / West total,,130",
    "unlabelled subtotals": f"{HEAD} / {EAST} / ,,350 / {WEST} / ,,130 / ,,480",
    "subtotals above": f"{HEAD} / East,,350 / {EAST} / West,,130 / {WEST} / Total,,480",
    "total above subtotals": f"{HEAD} / Firm,,480 / {EAST} / Subtotal,,350 / {WEST} / Subtotal,,130",
    "subtotals named for their group": f"{HEAD} / {EAST} / East,,350 / {WEST} / West,,130",
    "summary": f"{PLAIN} /  / Summary / Shops,4, / Best,Diss,240",
    "a rate": f"{PLAIN} / ,, / Tax rate,,20%",
    "fenced": f"```csv / {PLAIN} / ```",
    "one subtotal": f"{HEAD} / {EAST} / {WEST} / Total,West,130",
    "subtotals at the end": f"{PLAIN} / Total East,,350 / Total West,,130 / Total,,480",
    "statistics": f"{PLAIN} / Total,,480 / Average,,120 / Median,,92.5 / Max,,240 / Count,,4",
    "uncomputed": f"{HEAD} / {EAST} / Subtotal,, / {WEST} / Subtotal,, / Total,,",
    "stale": f"{PLAIN} / Total,,455",
    "with a currency": f'{PLAIN} / Total,,"€480.00"',
    "count": f"{PLAIN} / Total,4 shops,480",
    "dashes": f"{HEAD} / -,-,- / {EAST} / {WEST} / ,,===== / Total,,480",
    "units": f"{HEAD} / -,-,£000 / {EAST} / {WEST}",
    "titles": f"Sales,, / Printed on,2024-05-01, / Author:,Ona, / ,, / {PLAIN}",
    "pages": f"Sales / {HEAD} / {EAST} / Page 1 / Sales / {HEAD} / {WEST} / Page 2",
}


@pytest.mark.parametrize("way", DRESSED)
def test_only_records_are_kept_and_the_rest_is_named(read, way):
    result = read(DRESSED[way])
    assert result.text == PLAIN
    for number, line in enumerate(DRESSED[way].split(" / "), 1):
        if line.strip(",") and line not in PLAIN.split(" / "):
            assert f"line {number} (" in result.notes


@pytest.mark.parametrize(
    ("records", "total"),
    [
        ("shop;sales / Ely;1.100,50 € / Diss;240,25 €", "Summe;1.340,75 €"),
        ("shop;sales / Ely;1.100 / Diss;240", "Total;1.340"),
        ('shop,sales / Ely,"$1,100.50" / Diss,(40)', 'Total,"$1,060.50"'),
        ("shop,share / Ely,33.3% / Diss,33.3% / Wells,33.3%", "Total,100%"),
        ("shop,sales / Ely,104 / Diss,208 / Wells,57", "Total,370"),
        ("shop,sales / Ely,10 / Diss,20", "Average,15"),
        ("shop,sales / Ely,110 / Diss,240 / Wells,57", ",135.67"),
        ("name,hours / Ona,1:30 / Bram,2:45", "Total,4:15"),
        ("name,town / Ona,Ely / Bram,Diss", "Total,2"),
        ("shop,sales / Ely,0 / Diss,0", "Σ,0"),
        ("shop,sales / Ely,10", "Total,10"),
        ("shop,area,sales / Ely,East,10 / Diss,East,20", "East,,30"),
        ("year,sales / 2022,10 / 2023,20", ",30"),
        ("id,shop,price,sold / 1,Ely,2.5,10 / 2,Diss,4,20", "Total,,3.25,30"),
        ("land,people,farms / Avon,1203,41 / Brel,877,30 / Cair,2310,12", "World,4390,83"),
        ("shop,area,owner / Ely,East,Ona / Diss,East,Bram", "Total: 2 shops,,"),
    ],
)
def test_totals_however_their_figures_are_written(read, records, total):
    assert read(f"{records} / {total}").rows == read(records).rows
    assert len(read(records).rows) == records.count(" / ") + 1


def test_a_total_shows_up_subtotals_that_look_like_any_record(read):
    text = "place,people / Ely,113 / Diss,241 / East,354 / Wells,57 / Frome,75 / West,132 / Total,486"
    result = read(text)
    assert [row[0] for row in result.rows[1:]] == ["Ely", "Diss", "Wells", "Frome"]
    assert "--all-rows" in result.notes


RECORDS = {
    "a firm among words": "firm,land,city / Aral,Germany,Bochum / Total,France,Paris",
    "a firm among figures": "firm,land,staff / Aral,Germany,40 / Eni,Italy,70 / Total,France,300",
    "a smaller firm": "firm,staff / Aral,40 / Eni,70 / Total,55",
    "a film": "film,gross / Up,40 / It,70 / Total Recall,95",
    "a song": "year,song,rank,disc / 1996,Rain,4,One / 1997,Sun,-,One / 1997,All Day,-,One / 1998,Fog,6,Two",
    "a person": "name,town,score / Ona,Ely,40 / Bram,Diss,70 / Max,,90",
    "a category": "day,eclipse,span / Mon,Total,2 / Tue,Part,1 / Wed,Total,4 / Thu,Total,3 / Fri,Total,9",
    "a rating": "cafe,rating,seats / Oak,Good,10 / Elm,Poor,30 / Ash,Average,20",
    "a sum by chance": "shop,sales / Ely,10 / Diss,20 / Wells,30",
    "an exact sum": "shop,sales,staff / Ely,1137,12 / Diss,2418,9 / Wells,554,4 / Bath,4109,25",
    "a fixed price": "ticket,buyer,seats,paid / T1,Ann,1,8.45 / T2,Bob,1,8.45 / T3,Cy,2,16.90",
    "a fixed price and no town": "buyer,town,paid / Ann,Ely,8.45 / Bob,Ely,8.45 / Di,Ely,8.45 / Cy,,25.35",
    "a key and no name": "ticket_id,buyer,paid / 71,Ann,11.37 / 72,Bob,24.18 / 73,,35.55",
    "a pattern": "fare,paid / Bus,2.35 / Bus,2.35 / Train,4.70 / Bus,2.35 / Bus,2.35 / Train,4.70",
    "the largest first": "buyer,paid / Ann,25.35 / Bob,8.45 / Cy,8.45 / Di,8.45",
    "only a key": "ticket,buyer,paid / ,Ann,8 / ,Bob,9 / T3,,",
    "a column of totals": "shop,Q1,Q2,Total / Ely,1,2,3 / Diss,4,5,9",
    "only a name": f"{HEAD} / {EAST} / Bath,, / {WEST} / Dover,,",
    "no name": f"{HEAD} / {EAST} / ,West,55",
    "unknown values": f"{HEAD} / Bath,West,n/a / {EAST}",
}


@pytest.mark.parametrize("way", RECORDS)
def test_records_that_look_like_something_else_stay(read, way):
    result = read(RECORDS[way])
    assert (result.text, result.notes) == (RECORDS[way], "")


@pytest.mark.parametrize("last", ["Total,410", "Total,900"])
def test_a_doubtful_row_stops_the_import_until_it_is_settled(read, last):
    records = "shop,sales / Ely,110 / Diss,240 / Wells,55"
    text = f"{records} / {last}"
    with pytest.raises(BadInputError, match=rf'shops.csv, line 5: "{last[:5]}.*--doubtful-rows keep'):
        read(text)
    assert read(text, doubtful_rows="drop").text == records
    kept = read(text, doubtful_rows="keep")
    assert kept.text == text
    assert "line 5" in kept.notes


@pytest.mark.parametrize("seed", range(4))
def test_plain_tables_never_lose_a_row_or_stop(read, seed):
    """Each row keeps a text and one more cell: figures alone can be a total, and a name a section."""
    rng = random.Random(seed)
    names = ["Ann Rook", "Bob Teal", "Cy Wren", "Di Lark", "Ed Coot"]
    for _ in range(15):
        prices = rng.choice([[8.45], [25], [2.5, 5, 14.99]])
        header = rng.sample(["ticket", "day", "buyer"], rng.randint(1, 3))
        header += rng.sample(["seats", "paid", "rating"], rng.randint(1, 3))
        blanks, rows = rng.choice([0, 0.1, 0.3]), []
        for number in range(rng.randint(2, 12)):
            seats = rng.choice([1, 1, 1, 2, 2, 3, 4])
            cells = {
                "ticket": f"T{number}",
                "day": f"2023-06-{rng.randint(10, 30)}",
                "buyer": rng.choice(names),
                "seats": str(seats),
                "paid": f"{seats * rng.choice(prices):.2f}",
                "rating": str(rng.randint(0, 5)),
            }
            kept = {
                rng.choice([h for h in header if h in ("ticket", "day", "buyer")]),
                rng.choice(header[1:]),
            }
            kept |= {header[-1]} if len(kept) == 1 else set()
            row = [cells[h] if h in kept or rng.random() > blanks else "" for h in header]
            rows.append(rng.choice(rows) if rows and rng.random() < 0.2 else row)
        result = read(" / ".join(map(",".join, [header, *rows])))
        assert (result.rows, result.notes) == ([header, *rows], "")


@pytest.mark.parametrize(
    ("footer", "place"),
    [
        ("Total,,480 / Last year,,455", 'line 7: "Last year'),
        ("Total,,480 /  / Aim,,500 / Before,,455 / Gap,,25", 'line 8: "Aim'),
        ("Total,,480 / Duty,,96 / Total with duty,,576", 'line 7: "Duty'),
        ("Firm,,480 / Before,,455", 'line 6: "Firm'),
        (" / Tax year,,2023", 'line 7: "Tax year'),
    ],
)
def test_rows_below_the_table_are_doubtful(read, footer, place):
    with pytest.raises(BadInputError, match=f"{place}.*could be a record or.*--doubtful-rows"):
        read(f"{PLAIN} / {footer}")
    assert read(f"{PLAIN} / {footer}", doubtful_rows="drop").text == PLAIN


def test_a_stray_empty_line_makes_no_footer(read):
    assert read(f"{HEAD} / {EAST} /  / {WEST}").text == PLAIN


def test_indented_rows_are_parts_of_the_row_that_adds_them_up(read, book):
    expected = "shop,sales,section / Ely,10,East / Diss,20,East / Wells,9,West"
    assert read("shop,sales / East,30 /   Ely,10 /   Diss,20 / West,9 /   Wells,9").text == expected
    workbook = book(
        [("shop", "sales"), ("East", 30), ("Ely", 10), ("Diss", 20), ("West", 9), ("Wells", 9), ("Total", 39)]
    )
    for cell in ("A3", "A4", "A6"):
        workbook.active[cell].alignment = Alignment(indent=1)
    assert read(workbook).text == expected
    below = read("shop,sales /   Ely,10 /   Diss,20 / East,30 /   Wells,9 / West,9")
    assert below.text == "shop,sales / Ely,10 / Diss,20 / Wells,9"


def test_indented_rows_that_do_not_add_up(read):
    assert len(read("name,pay / Ann,70 /   Bob,40 /   Cy,45 / Di,60 /   Ed,35").rows) == 6
    with pytest.raises(BadInputError, match=r'line 2: "East, 30" could be a record or a total'):
        read("shop,sales / East,30 /   Ely,10 /   Diss,20 / West,14 /   Wells,9 /   Frome,4")


@pytest.mark.parametrize(
    "rows",
    [
        "East,Ely,1 / ,Diss,2 / East Total,,3 / West,Wells,4 / ,Frome,8 / West Total,,12",
        "East,Ely,1 / ,Diss,2 / West,Wells,4 / ,Frome,8 / Grand Total,,15",
    ],
)
def test_a_pivot_table_names_each_group_once(read, rows):
    result = read(f"area,shop,sales / {rows}")
    assert result.text == "area,shop,sales / East,Ely,1 / East,Diss,2 / West,Wells,4 / West,Frome,8"
    assert "area is given once for each group" in result.notes


def test_all_rows_can_be_kept(read):
    assert read(DRESSED["subtotals"], all_rows=True).text == DRESSED["subtotals"]


FRUIT, ROOTS = "Fig,2,30 / Plum,1,45", "Beet,3,12 / Yam,4,16"
SECTIONS = {
    "plain": f"crop,price,stock / Fruit,, / {FRUIT} / Root,, / {ROOTS}",
    "short lines": f"crop,price,stock / Fruit / {FRUIT} /  / Root / {ROOTS}",
    "subtotals": f"crop,price,stock / Fruit,, / {FRUIT} / Total,,75 / Root,, / {ROOTS} / Total,,28",
    "captions": f"Fruit / crop,price,stock / {FRUIT} /  / Root / crop,price,stock / {ROOTS}",
}


@pytest.mark.parametrize("way", SECTIONS)
def test_sections_become_a_column(read, way):
    result = read(SECTIONS[way])
    assert (
        result.text
        == "crop,price,stock,section / Fig,2,30,Fruit / Plum,1,45,Fruit / Beet,3,12,Root / Yam,4,16,Root"
    )
    assert "became the column section" in result.notes


def test_sections_in_a_column_of_their_own_or_on_two_levels(read):
    own = read("kind,crop,stock / Ann's,, / ,Fig,3 / Root,, / ,Yam,4")
    assert own.text == "kind,crop,stock / Ann's,Fig,3 / Root,Yam,4"
    nested = read(
        "crop,price,stock / Food,, / Fruit,, / Fig,2,3 / Root,, / Yam,4,5 / Fuel,, / Wood,, / Ash,1,9"
    )
    assert [row[3:] for row in nested.rows[1:]] == [["Food", "Fruit"], ["Food", "Root"], ["Fuel", "Wood"]]


def test_sections_of_two_columns_need_a_further_sign(read, book):
    rows = [["crop", "stock"], ["Fruit"], ["Fig", 3], ["Plum", 8], ["Root"], ["Beet", 5], ["Yam", 1]]
    with pytest.raises(BadInputError, match=r'cell A2: "Fruit" could be a record or the name of a section'):
        read(book(rows))
    merged = read(book(rows, merged=["A2:B2", "A5:B5"]))
    assert merged.rows == read(book(rows), doubtful_rows="drop").rows
    assert merged.rows[-1] == ["Yam", "1", "Root"]


def test_a_long_table_with_many_subtotals(read):
    lines = [HEAD]
    for area in range(300):
        lines += [f"s{area}-{shop},a{area},{area + shop}" for shop in range(9)] + [
            f"Total,a{area},{9 * area + 36}"
        ]
    result = read(" / ".join(lines))
    assert len(result.rows) == 2701
    assert "and 292 more" in result.notes


def test_each_file_loses_its_own_totals_and_other_formats_lose_none(load):
    lines = '{"shop": "Ely", "sales": 1}\n{"shop": "Diss", "sales": 2}\n{"shop": "Total", "sales": 3}'
    text = DRESSED["total"].replace(" / ", "\n")
    notes = load({"shops-1.csv": text, "shops-2.csv": text, "stalls.jsonl": lines}).account.notes
    assert [note.split()[3] for note in notes if "as totals" in note] == ["shops-1.csv,", "shops-2.csv,"]
