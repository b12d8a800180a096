"""Importing again: what has left is gone, nothing counts twice, and what was hidden stays hidden."""

import shutil

import pytest

from askmesh.errors import BadInputError
from askmesh_ingest.account import stored_account
from askmesh_ingest.mapping import write_mapping
from askmesh_ingest.sources import add_sources, apply_mapping, remove_sources

ORDERS = "order_id,town,amount\n7001,Leeds,100\n7002,York,20\n7003,Hull,15\n"
WAGES = "name,wage,town\nAnn Lee,91000,Leeds\nBo Ray,52000,York\n"


def folder_of(path, files):
    path.mkdir(parents=True)
    for name, text in files.items():
        (path / name).write_text(text)
    return path


def total(data):
    return data.sql("SELECT sum(amount) FROM orders")[0][0]


def test_files_that_have_left_a_folder_are_dropped(load, tmp_path):
    shop = folder_of(tmp_path / "shop", {"orders.csv": ORDERS, "wages.csv": WAGES})
    (tmp_path / "pets.csv").write_text("name,age\nRex,3\n")
    (shop / "pets.csv").symlink_to(tmp_path / "pets.csv")
    home = load([shop]).home
    (shop / "wages.csv").unlink()
    (shop / "pets.csv").unlink()
    data = load([shop], home)
    assert data.catalog.sources == ["orders.csv"]
    assert data.account.notes == ["Removed, as they have left shop: pets.csv, wages.csv."]


def test_a_moved_folder_replaces_itself(load, tmp_path):
    files = {"orders.csv": ORDERS, "wages.csv": WAGES, "pets.csv": "name,age\nRex,3\n"}
    home = load([folder_of(tmp_path / "v1", files)]).home
    moved = (tmp_path / "v1").rename(tmp_path / "v2")
    (moved / "orders.csv").write_text(ORDERS.replace(",100", ",110"))
    (moved / "wages.csv").unlink()
    data = load([moved], home)
    assert (total(data), data.catalog.sources) == (145, ["orders.csv", "pets.csv"])


def test_a_file_with_many_of_an_earlier_ones_rows_needs_a_choice(load, tmp_path):
    home = load([folder_of(tmp_path / "a", {"orders.csv": ORDERS})]).home
    moved = (tmp_path / "a").rename(tmp_path / "b")
    (moved / "orders.csv").write_text(ORDERS.replace(",100", ",110"))
    with pytest.raises(
        BadInputError, match=r"b/orders.csv may be a copy of .*a/orders.csv.*--copies replace"
    ):
        load([moved], home)
    shutil.copytree(home.path, other := tmp_path / "other")
    assert total(load([moved], home, copies="replace")) == 145
    assert total(load([moved], type(home)(other), copies="keep")) == 280


SALES = "town,amount\nLeeds,100\nYork,20\n"


@pytest.mark.parametrize(
    ("first", "second", "is_first_kept"),
    [
        (("a/sales.csv", SALES), ("b/sales.csv", "Place,Sum\nLEEDS,100.00\n"), False),
        (("a/orders.csv", ORDERS), ("b/orders-2024.csv", ORDERS.replace("0\n", "1\n")), False),
        (("a/orders.csv", ORDERS), ("b/orders.csv", ORDERS.replace("0\n", "1\n")), True),
        (("north/sales.csv", SALES), ("south/sales.csv", SALES), True),
    ],
)
def test_what_may_be_a_copy_stops_the_import(load, tmp_path, first, second, is_first_kept):
    home = load(dict([first])).home
    if not is_first_kept:
        (tmp_path / first[0]).unlink()
    with pytest.raises(BadInputError, match="--copies"):
        load(dict([second]), home)


def test_another_periods_rows_add_up(load, tmp_path):
    home = load({"jan/sales.csv": SALES, "feb/sales.csv": SALES}).home
    load({"2023/sales.csv": SALES + "Hull,5\n"}, home)
    shutil.rmtree(tmp_path / "jan")
    assert load({"may/sales.csv": "town,amount\nBath,1\n"}, home).sql("SELECT sum(amount) FROM sales") == [
        (366,)
    ]


def test_an_emptied_folder_leaves_nothing(load, tmp_path):
    home = load([shop := folder_of(tmp_path / "shop", {"wages.csv": WAGES})]).home
    (shop / "wages.csv").unlink()
    with home.draft() as draft:
        assert "wages.csv" in add_sources(draft, [shop]).notes[0]
    assert home.current().parts == {}


def test_an_exact_copy_counts_once_but_another_years_file_counts(load):
    copied = load({"orders.csv": ORDERS, "orders (1).csv": ORDERS})
    assert total(copied) == 135 and "orders (1).csv" in copied.account.notes[0]
    assert total(load({"2023/orders.csv": ORDERS, "2024/orders.csv": ORDERS})) == 270


@pytest.fixture
def hidden(load, tmp_path):
    """A home whose mapping ignores the wages, and gives the table and a column other words."""
    (tmp_path / "m.toml").write_text(
        '[tables.crew-2023]\nignore = ["wage"]\n[relations."crew-2023.town"]\nlabel = "port"'
    )
    return load({"crew-2023.csv": WAGES}, mapping=tmp_path / "m.toml").home


def shows_no_wage(data):
    stored = {column.heading.lower() for table in data.catalog.tables for column in table.columns}
    return stored == {"name", "town"} and not any("000" in value for _, _, value in data.facts)


def test_corrections_hold_when_another_year_renames_the_table(hidden, load, reopen, tmp_path):
    data = load({"crew-2024.csv": "Name,WAGE,Town\nCy Holt,45000,Bath\n"}, hidden)
    assert shows_no_wage(data) and ("Cy Holt", "port", "Bath") in data.facts
    write_mapping(stored_account(hidden.current()).mapping, tmp_path / "again.toml")
    with hidden.draft() as draft:
        apply_mapping(draft, tmp_path / "again.toml")
        remove_sources(draft, ["crew-2023.csv"])
    assert shows_no_wage(reopen(hidden))


def test_ignore_holds_when_the_heading_is_respelt_or_the_file_renamed(hidden, load, tmp_path):
    assert shows_no_wage(load({"crew-2023.csv": WAGES.replace("wage", "Wages (EUR)")}, hidden))
    data = load([(tmp_path / "crew-2023.csv").rename(tmp_path / "sailors.csv")], hidden)
    assert shows_no_wage(data) and data.catalog.sources == ["sailors.csv"]
    assert shows_no_wage(load({"hands.csv": "name,gross_wage,town\nDi Holt,7000,Ely\n"}, hidden))
    with pytest.raises(BadInputError, match="may be the same"):
        load({"sailors.csv": WAGES.replace("wage", "pay")}, hidden)


def test_a_new_column_in_an_ignored_ones_place_stops_the_import(hidden, load):
    with pytest.raises(BadInputError, match=r'ignores "wage".*"pay" may be the same'):
        load({"crew-2023.csv": WAGES.replace("wage", "pay")}, hidden)


def test_a_mapping_that_stops_ignoring_says_so(hidden, load, tmp_path):
    (tmp_path / "m.toml").write_text("")
    with hidden.draft() as draft:
        assert "crew-2023.wage is no longer ignored" in apply_mapping(draft, tmp_path / "m.toml").notes[0]


USERS = {
    "users.csv": "name,Password,apiKey,h,password_changed,has_password\n"
    f"Ann,hunter-two,k-77421,$2b$12${'N' * 53},2024-01-05,yes\n",
    "links.tsv": "Bo\tpassword\tswordfish\nBo\tknows\tAnn\nCy\tknows\tBo\n",
}


def test_secrets_are_not_stored_unless_asked_for(load):
    data = load(USERS)
    assert data.labels == {"password changed", "has password", "knows"}
    stored = b"".join(file.read_bytes() for file in data.home.path.rglob("*") if file.is_file())
    assert not any(secret in stored for secret in (b"hunter-two", b"k-77421", b"$2b$12$", b"swordfish"))
    assert any("Password, apiKey, h" in note and "--keep-secrets" in note for note in data.account.notes)
    assert ("Ann", "password", "hunter-two") in load(USERS, keep_secrets=True).facts


def test_secrets_are_told_from_what_only_sounds_like_them(load):
    data = load(
        {
            "medics.csv": "name,credentials,pass,user_pass,old_password,note\n"
            f"Ann,MD,yes,5f4dcc3b5aa7,plum,sk_live_{'4' * 24}\nBo,PhD,no,e10adc3949ba,pear,late\n",
            "apps.json": '[{"name": "Till", "api_keys": [{"label": "Shop", "key": "k-1"}]}]',
        }
    )
    assert {label for _, label, _ in data.facts} == {"credentials", "pass", "note", "app"}
    assert data.values("note") == {"late"}
