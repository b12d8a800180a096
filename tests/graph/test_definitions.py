"""Values, figures and conditions that the mapping file names."""

import pytest

from askmesh.backends.from_sql import from_sql
from askmesh.backends.local.backend import LocalBackend
from askmesh.backends.local.graph import LocalGraph
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.questions import Question
from askmesh_cli.account import print_account
from askmesh_ingest.account import graph_folder, stored_account
from askmesh_ingest.definitions import Definitions
from askmesh_ingest.mapping import DefinitionMapping, read_mapping, write_mapping
from askmesh_ingest.sources import apply_mapping
from askmesh_teach.training.lessons import adapt
from askmesh_teach.training.user_examples import train

FILES = {
    "products.csv": 'product_id;name;Unit Price;cost\n1;Anvil;"10,125";5\n2;Bell;"4,5";2\n3;Comb;1;1\n',
    "orders.csv": "order_id,due_date,shipped_date\n"
    "701,2024-03-01,2024-03-04\n702,2024-03-05,2024-03-05\n703,2024-04-01,\n704,2024-04-02,2024-05-01\n"
    "705,2024-04-09,2024-04-03\n",
    "order_lines.csv": "order_id,product_id,quantity\n701,1,3\n701,2,2\n702,2,4\n703,3,7\n704,1,1\n704,1,1\n",
    "fees.csv": "name,charge\nDock,$10\nTow,€20\n",
}
MAPPING = """
[definitions.margin]
of = "order_lines"
is = "100 * (revenue - sum(quantity * product.cost)) / revenue"

[definitions.revenue]
of = "order_lines"
is = "sum(quantity * product.unit_price)"
synonyms = ["turnover"]

[definitions.late]
of = "orders"
is = "shipped_date > due_date"

[definitions.late_units]
of = "order_lines"
is = "sum(quantity) FILTER (WHERE orders.late)"

[definitions.days_late]
of = "orders"
is = "shipped_date - due_date"
label = "delay"

[types.products]
synonyms = ["ware"]

[relations."products.cost"]
synonyms = ["outlay"]

[definitions.doubled]
of = "fees"
is = "2 * charge"
"""


def apply(data, text):
    (file := data.folder / "mapping.toml").write_text(text)
    with data.home.draft() as draft:
        apply_mapping(draft, file)
        adapt(draft, False)
    return data


def backend(data):
    return LocalBackend(graph_folder(data.home.current()))


def rows(data, query):
    opened = backend(data)
    query = from_sql(query, opened.catalog) if isinstance(query, str) else query
    return sorted(row.cells for row in opened.run(query).rows)


@pytest.fixture(scope="module")
def data(imported):
    return apply(imported(FILES), MAPPING)


@pytest.mark.parametrize(
    ("question", "answers"),
    [
        ("What is the total revenue?", ["84.625"]),
        ("What is the total turnover?", ["84.625"]),
        ("How many orders are late?", ["2"]),
        ("Which orders are late?", ["701", "704"]),
        ("Which order has the highest delay?", ["704"]),
        ("What is the average revenue of the order lines?", ["14.1041666666667"]),
        ("What is the margin?", ["48.0059084194978"]),
        ("Which product has the highest margin?", ["Bell"]),
        ("What is the outlay of Bell?", ["2"]),
        ("How many wares are there?", ["3"]),
    ],
)
def test_questions_use_them_at_once(data, question, answers):
    assert data.selected(question) == answers


def test_an_example_s_sql_may_use_them(imported):
    data = apply(imported(FILES), MAPPING)
    example = Question(1, "laggards", sql="SELECT order_id FROM orders WHERE late")
    assert train(data.home, [], "cpu", [example]).learnt == 1
    assert data.selected("laggards") == ["701", "704"]


def test_sql_and_trees_use_them_by_name(data):
    assert rows(data, "SELECT order_id FROM orders WHERE NOT late") == [("702",), ("703",), ("705",)]
    assert rows(data, "SELECT late_units FROM order_lines") == [("7",)]
    by_product = "SELECT name, revenue FROM order_lines JOIN products USING (product_id) GROUP BY name"
    assert rows(data, by_product) == [("Anvil", "50.625"), ("Bell", "27"), ("Comb", "7")]
    assert rows(data, "SELECT sum(revenue) FROM order_lines") == [("84.625",)]
    lines = n.Members(n.Term(backend(data).catalog.definitions["margin"].owner))
    [(margin,)] = rows(data, n.Select(lines, (n.Defined(n.Term("margin")),)))
    assert float(margin) == pytest.approx(100 * (84.625 - 44) / 84.625)


def test_ratios_and_mixed_currencies_are_no_columns_and_the_account_lists_all(data, capsys):
    labels = {relation.label for relation in LocalGraph(data.home.current().folder("graph")).relations}
    assert {"revenue", "late", "delay"} <= labels and not {"margin", "doubled"} & labels
    print_account(stored_account(data.home.current()))
    printed = " ".join(capsys.readouterr().out.split())
    assert "late, of orders: shipped_date > due_date late_units" in printed


def test_the_written_mapping_has_them(data, tmp_path):
    write_mapping(stored_account(data.home.current()).mapping, tmp_path / "written.toml")
    written = read_mapping(tmp_path / "written.toml")
    assert written.definitions == read_mapping(data.folder / "mapping.toml").definitions
    assert "orders.late" not in written.relations


@pytest.mark.parametrize(
    ("entries", "message"),
    [
        ({"x": ("ordrs", "1")}, 'Did you mean "orders"'),
        ({"x": ("order_lines", "sum(quantty)")}, 'Did you mean "quantity"'),
        ({"x": ("order_lines", "quantity * cost")}, r"Did you mean product_id\.cost"),
        ({"x": ("order_lines", "sum(quantity")}, "not one well-formed"),
        ({"x": ("order_lines", "1; DROP TABLE orders")}, "one statement"),
        ({"x": ("order_lines", "read_text('notes.txt')")}, "no such expression"),
        ({"x": ("products", "sum(name)")}, "needs numbers"),
        ({"x": ("order_lines", "quantity + sum(quantity)")}, "groups do not determine"),
        ({"x": ("products", "y + 1"), "y": ("products", "x + 1")}, "by way of itself"),
        ({"y": ("products", "x + 1"), "x": ("products", "weight")}, "`weight`"),
        ({"x": ("products", "cost"), "unit_price": ("products", "cost")}, "already"),
    ],
)
def test_an_error_names_the_entry_and_the_cause(data, entries, message):
    mapped = {name: DefinitionMapping(**{"of": of, "is": sql}) for name, (of, sql) in entries.items()}
    with pytest.raises(BadInputError, match=rf"\[definitions\.(x|unit_price)\].*{message}"):
        Definitions(graph_folder(data.home.current()), mapped, is_strict=True)


def test_they_last_through_imports_and_one_that_stops_fitting_is_named(imported):
    late = '[definitions.late]\nof = "orders"\nis = "shipped_date > due_date"\n'
    data = apply(imported({"orders.csv": FILES["orders.csv"]}), late)
    before = data.home.current().parts
    with pytest.raises(BadInputError, match=r"definitions\.late"):
        apply(data, late.replace("due_date", "promised"))
    assert data.home.current().parts == before

    data.add({"orders.csv": "order_id,Due Date,Shipped Date\n801,2024-06-01,2024-06-02\n802,2024-06-03,\n"})
    assert rows(data, "SELECT order_id FROM orders WHERE late") == [("801",)]

    data.add({"orders.csv": "order_id,due_date\n801,2024-06-01\n802,2024-06-03\n"})
    account = stored_account(data.home.current())
    assert any("late no longer fits" in note and "shipped_date" in note for note in account.notes)
    assert not backend(data).catalog.definitions and "late" in account.mapping.definitions
