import json

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askmesh.errors import BadInputError
from askmesh_ingest.staged import Layout

ORDERS = [
    {
        "id": 1,
        "tags": ["gift", "gift", "rush"],
        "items": [{"sku": "a", "qty": 2, "parts": [{"n": 1}, {"n": 1}]}, {"qty": 5}],
    },
    {"id": 2, "items": []},
    {},
    {"id": 4, "items": {"sku": "b", "parts": [{"n": 3}]}},
]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("orders.json", json.dumps(ORDERS, indent=1)),
        ("orders.jsonl", "\n".join(map(json.dumps, ORDERS))),
        ("orders.json", "\r\n".join(map(json.dumps, ORDERS))),
        ("orders.json", "\n".join(json.dumps(order, indent=1) for order in ORDERS)),
        ("orders.jsonl", json.dumps(ORDERS, indent=1)),
        ("orders.json", json.dumps({"data": {"rows": ORDERS}})),
    ],
    ids=["list", "lines", "lines under .json", "one after another", "list under .jsonl", "wrapped"],
)
def test_each_list_of_objects_is_a_table(stage, name, content):
    staged = stage(name, content)
    assert staged.rows == {
        "orders": [{"id": "1", "tags": ["gift", "gift", "rush"]}, {"id": "2"}, {}, {"id": "4"}],
        "items": [{"sku": "a", "qty": "2", "^": 0}, {"qty": "5", "^": 0}, {"sku": "b", "^": 3}],
        "parts": [{"n": "1", "^": 0}, {"n": "1", "^": 0}, {"n": "3", "^": 2}],
    }
    assert staged.tables["items"].parent == staged.tables["orders"].file
    assert staged.tables["parts"].parent == staged.tables["items"].file


PETS = [{"name": "Rex", "age": "3"}, {"name": "Tib", "age": "5"}]
LAYOUTS = {
    "keyed by name": {"Rex": {"age": 3}, "Tib": {"age": 5}},
    "columns": {"name": ["Rex", "Tib"], "age": [3, 5]},
    "pandas": {"name": {"0": "Rex", "1": "Tib"}, "age": {"0": 3, "1": 5}},
    "split": {"columns": ["name", "age"], "index": [0, 1], "data": [["Rex", 3], ["Tib", 5]]},
    "described columns": {"columns": [{"name": "name"}, {"name": "age"}], "rows": [["Rex", 3], ["Tib", 5]]},
    "grid": [["name", "age"], ["Rex", 3], ["Tib", 5]],
    "wrapped grid": {"values": [["name", "age"], ["Rex", "3"], ["Tib", "5"]]},
    "named": {"reply": {"pets": {"data": PETS}}},
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_the_layouts_of_one_table(stage, layout):
    assert stage("pets.json", json.dumps(LAYOUTS[layout])).rows == {"pets": PETS}


DOCUMENTS = {
    "members beside the list": (
        {"count": 1, "page": {"next": "b"}, "results": [{"age": 3}]},
        {"file summary": [{"count": "1", "page.next": "b"}], "pets": [{"age": "3", "^": 0}]},
    ),
    "a single object": (
        {"name": "Rex", "jabs": [{"dose": 2}]},
        {"pets": [{"name": "Rex"}], "jabs": [{"dose": "2", "^": 0}]},
    ),
    "keyed by id": (
        {"p1": {"name": "Rex"}, "p2": {"legs": 3}},
        {"pets": [{"key": "p1", "name": "Rex"}, {"key": "p2", "legs": "3"}]},
    ),
    "lists keyed by year": (
        {"2023": [{"fee": 2}, {"fee": 2}], "2024": [{"fee": 3}]},
        {"pets": [{"key": "2023", "fee": "2"}, {"key": "2023", "fee": "2"}, {"key": "2024", "fee": "3"}]},
    ),
    "two like lists": (
        {"cats": [{"age": 1}], "dogs": [{"age": 2}]},
        {"cats": [{"age": "1"}], "dogs": [{"age": "2"}]},
    ),
    "a dictionary in each record": (
        [{"n": 1, "meals": {"f1": 2}}, {"n": 2, "meals": {"f2": 4}}],
        {
            "pets": [{"n": "1"}, {"n": "2"}],
            "meals": [{"key": "f1", "value": "2", "^": 0}, {"key": "f2", "value": "4", "^": 1}],
        },
    ),
    "lists of lists": (
        [{"n": 1, "walk": [[1, 2], [3, 4]], "sets": [[1], [2, 2]]}],
        {
            "pets": [{"n": "1"}],
            "walk": [{"value 1": "1", "value 2": "2", "^": 0}, {"value 1": "3", "value 2": "4", "^": 0}],
            "sets": [{"value": "1", "^": 0}, {"value": ["2", "2"], "^": 0}],
        },
    ),
    "a member of two kinds": (
        [{"vet": "Ona"}, {"vet": {"name": "Bo"}}, 7],
        {"pets": [{"vet": "Ona"}, {"vet.name": "Bo"}, {"value": "7"}]},
    ),
    "lists of one name": (
        {"sales": [{"items": [{"n": 1}]}], "returns": [{"items": [{"n": 2}]}]},
        {
            "sales": [{"row number": "1"}],
            "sales.items": [{"n": "1", "^": 0}],
            "returns": [{"row number": "1"}],
            "returns.items": [{"n": "2", "^": 0}],
        },
    ),
    "an @id without a context": (
        [{"@id": "p1", "name": "Rex", "note": '"@context"'}],
        {"pets": [{"@id": "p1", "name": "Rex", "note": '"@context"'}]},
    ),
}


@pytest.mark.parametrize("case", DOCUMENTS)
def test_nothing_in_a_document_is_dropped(stage, case):
    document, rows = DOCUMENTS[case]
    assert stage("pets.json", json.dumps(document)).rows == rows


def test_what_is_not_read_is_named(stage):
    staged = stage("pets.json", '{"pet": {"age": 1, "age": 2, "toys": {}}, "pet": {"age": 3}, "vets": []}')
    assert staged.rows == {"pet": [{"age": "2"}, {"age": "3"}]}
    assert "only its last value was read: age." in staged.notes
    assert "always empty were left out: pet.toys, pets.vets." in staged.notes


def test_records_are_triples_only_if_no_member_is_lost(stage):
    edge = {"head": "Rex", "relation": "chases", "tail": "Tib"}
    assert stage("a.jsonl", json.dumps(edge)).tables["a"].layout == Layout.TRIPLES
    assert stage("b.jsonl", json.dumps(edge | {"times": "4"})).rows == {"b": [edge | {"times": "4"}]}


def test_a_broken_first_line_can_be_skipped(stage):
    content = '{"name": "Re\n{"name": "Tib"}\n'
    with pytest.raises(BadInputError, match="line 1"):
        stage("pets.json", content)
    assert stage("pets.json", content, skip_broken=True).rows == {"pets": [{"name": "Tib"}]}


KEYS = st.sampled_from(["a", "b", "data", "k1", "k2", "name", "value", "key", "a.b"])
VALUES = st.recursive(
    st.integers(100, 103) | st.none(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=12,
)


def numbers_in(value):
    if isinstance(value, dict | list):
        return [
            n for item in (value.values() if isinstance(value, dict) else value) for n in numbers_in(item)
        ]
    return [int(value)] if str(value).isdigit() and int(value) >= 100 else []


@settings(
    max_examples=150,
    deadline=None,
    derandomize=True,
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(st.lists(VALUES, max_size=3) | st.dictionaries(KEYS, VALUES, max_size=3))
def test_every_value_of_any_document_is_staged_once(stage, document):
    assert sorted(numbers_in(stage("d.json", json.dumps(document)).rows)) == sorted(numbers_in(document))
