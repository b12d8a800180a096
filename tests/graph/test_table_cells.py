"""Programs on a sheet as people keep one, with no network: lists, blanks, percentages and partial names."""

import csv
from datetime import date

import pytest

from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.program import follow, parse_program
from askmesh_teach.corpora.tables.data_set import DataSet

TODAY = date(2024, 4, 10)
GIVEN_NAMES = ["Jo", "Ann", "Ines", "Petra", "Oswald", "Matilda", "Benedict", "Alexandra", "Wilhelmina"]


@pytest.fixture(scope="module")
def sales(tmp_path_factory):
    folder = tmp_path_factory.mktemp("sales")
    with (folder / "sales.csv").open("w", newline="") as file:
        sheet = csv.writer(file)
        sheet.writerow(["id", "buyer", "item", "discount", "fee", "gift", "paid", "tags", "rest_min", "2021"])
        for row in range(120):
            sheet.writerow(
                [
                    row + 1,
                    f"{GIVEN_NAMES[row % 9]} {'Quill' if row < 30 else 'Quillon'}",
                    f"Model {row} {'Anvil' if row < 100 else 'Tongs'}",
                    (0.07, 0.15, 0.3)[row % 3],
                    ("0.5%", "0.9%")[row % 2],
                    "" if row % 4 else "Yes",
                    ("Yes", "No", "")[row % 3],
                    ("rush; fragile", "rush", "bulk; eco", "")[row % 4],
                    (30, 90)[row % 2],
                    1000 + 7 * row,
                ]
            )
    return DataSet.of_database(folder / "sales.csv", folder / "homes")


def count(sales, said, test):
    question = f"What about {said}?"
    program = parse_program(f"count sales where {test}", question)
    built, _ = follow(program, sales.schema, sales.literals(question, TODAY), TODAY)
    [row] = sales.backend.run(built.query).rows
    return int(row.cells[0])


@pytest.mark.parametrize(
    ("said", "test", "expected"),
    [
        ("15%", '"15%" sales.discount above', 40),
        ("7 percent", '"7" sales.discount is', 40),
        ("20%", '"20%" greatest sales.discount above', 40),
        ("0.6%", '"0.6%" sales.fee above', 60),
        ("an hour", '"an hour" sales.rest_min above', 60),
        ("", "false sales.gift", 90),
        ("", "false sales.paid", 40),
        ("fragile", '"fragile" sales.tags isnt', 90),
        ("fragile", '"fragile" sales.tags lacks', 90),
        ("Quill", '"Quill" sales.buyer is', 30),
        ("Anvils", '"Anvils" sales.item is', 100),
        ("Anvils", '"Anvils" sales.item isnt', 20),
    ],
)
def test_a_test_picks_its_rows(sales, said, test, expected):
    assert count(sales, said, test) == expected


def test_a_year_that_heads_a_column_is_not_looked_for_in_it(sales):
    with pytest.raises(DeadEndError, match="heading"):
        count(sales, "2021", '"2021" sales.2021 is')


def test_words_are_not_ordered_against_a_number(sales):
    with pytest.raises(DeadEndError, match="neither above nor below"):
        count(sales, "over 1", '"1" sales.tags above')
