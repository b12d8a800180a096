import random
import sqlite3
from contextlib import closing

import pytest

from askmesh.errors import BadInputError
from askmesh_ingest.english import heading_words

SHOP = {
    "clients.csv": """clientID,contactName,companyName,country
ACME,Ann Lee,Acme Tools,Spain
BRIN,Bo Ray,Brindle Works,Spain
""",
    "workers.csv": """workerID,lastName,firstName,title,reportsTo
1,Quill,Ona,Director,
2,Lind,Eva,Clerk,1
3,Marsh,Tom,Clerk,1
""",
    "couriers.csv": "courierID,companyName,phone\n1,Swift Post,555-0101\n2,Slow Boat,555-0102\n",
    "parts.csv": "partID,partName,sku,weight\n1,Bolt,BT-10,2\n2,Nut,NT-20,1\n3,Cog,CG-30,3\n",
    "orders.csv": """orderID,clientID,takenBy,courVia,deliveryName,boxes
7001,ACME,2,1,Front desk,1
7002,acme,3.0,2,Yard,2
7003,BRIN,2,1,Gate,2
""",
    "order_lines.csv": "id,orderID,partID,quantity\n1,7001,1,40\n2,7001,2,3\n3,7002,1,2\n",
    "favourite_parts.csv": "workerID,partID,updated_at\n1,3,2024-01-05\n1,2,2024-01-05\n2,3,2024-01-06\n",
    "part_sizes.csv": "partID,length\n1,30\n2,8\n",
}


def test_a_folder_of_tables_is_understood(load):
    data = load(SHOP)
    assert data.facts >= {
        ("Acme Tools", "contact name", "Ann Lee"),
        ("Eva Lind", "reports to", "Ona Quill"),
        ("order 7002", "client", "Acme Tools"),
        ("order 7002", "taken by", "Tom Marsh"),
        ("order 7002", "cour via", "Slow Boat"),
        ("order 7002", "boxes", "2"),
        ("Ona Quill", "favourite part", "Cog"),
        ("Bolt", "length", "30"),
        ("Bolt", "weight", "2"),
    }
    assert {"id": "1", "order": "order 7001", "part": "Bolt", "quantity": "40"} in data.records()
    assert {each.label for each in data.graph.types} == {
        "client",
        "worker",
        "courier",
        "part",
        "order",
        "order line",
        "favourite part",
        "part size",
    }
    assert not data.labels & {"company name", "part name", "name"}
    for key, name in {"7001": "order 7001", "bt 10": "Bolt", "acme": "Acme Tools", "spain": "Spain"}.items():
        assert data.called(key) == [name]
    assert data.called("1") == []
    assert data.graph.find(["parts/1", "clients.country=Spain"]).keys() == {
        "parts/1",
        "clients.country=Spain",
    }


def test_tables_imported_apart_still_join(load):
    first = load({"orders.csv": SHOP["orders.csv"]})
    assert ("order 7003", "client id", "BRIN") in first.facts
    assert ("order 7003", "client", "Brindle Works") in load(
        {"clients.csv": SHOP["clients.csv"]}, first.home
    ).facts


def test_keys_are_found_from_values_alone(load):
    data = load(
        {
            "crew.csv": "badge,name,floor\n501,Ann,1\n502,Bo,2\n503,Cy,2\n",
            "boats.csv": "reg,name,skipper,masts\nB7,Tern,503,1\nB8,Gull,501,2\nB9,Auk,502,2\n",
            "docks.csv": "id,name,moored\n1,North,B9\n2,South,B7\n",
        }
    )
    assert data.facts >= {
        ("Tern", "skipper", "Cy"),
        ("North", "moored", "Auk"),
        ("Gull", "masts", "2"),
        ("Bo", "floor", "2"),
    }


def test_a_reference_to_a_missing_row_is_kept_but_not_counted(load):
    data = load(
        {
            "teams.csv": "id,name\n1,Reds\n2,Blues\n",
            "players.csv": "id,name,team_id,age\n1,Ann,1,20\n2,Bo,9,30\n",
        }
    )
    assert ("Bo", "team", "team 9") in data.facts
    assert data.members("team") == ["Blues", "Reds"]
    assert "players.team_id" in data.account.notes[0]


def test_keyless_tables_whose_names_repeat(load):
    data = load(
        {
            "shire.csv": "shire_name,seat\nNorth,Newton\nSouth,Newton\nWest,Oakby\n",
            "town.csv": "town_name,people,shire_name\nNewton,10,North\nNewton,20,South\n"
            "Oakby,5,West\nElm,6,West\nAsh,7,West\n",
            "canal.csv": "canal_name,miles,crosses\nCut,40,North\nCut,40,South\nLode,9,West\n",
            "harvest.csv": "farm,owner,year,tonnes\nHill,Ann,2020,5\nHill,Ann,2021,6\n"
            "Dale,Bo,2020,7\nDale,Bo,2021,9\n",
        }
    )
    assert data.members("canal") == ["Cut", "Lode"]
    assert data.members("town").count("Newton") == 2
    seats = {data.nodes[s].name: o for s, label, o in data.edges if label == "seat"}
    assert [
        data.nodes[o].name for s, label, o in data.edges if s == seats["South"] and label == "people"
    ] == ["20"]
    assert data.members("farm") == ["Dale", "Hill"]
    assert ("Hill", "owner", "Ann") in data.facts
    assert {"farm": "Dale", "year": "2021", "tonnes": "9"} in data.records()


def test_files_for_each_year_are_one_table_and_a_copy_adds_nothing(load):
    rows = "amount,note\n5,tea\n5,tea\n"
    data = load(
        {"sales_2023.csv": rows, "copy/sales_2023.csv": rows, "sales_2024.csv": "amount,note\n7,jam\n"}
    )
    assert len(data.members("sale")) == 3


def test_a_list_of_edges_joins_a_table_of_nodes(load):
    data = load(
        {"people.csv": "id,name\n1,Ann\n2,Bo\n", "edges.csv": "source,relation,target\n1,mentors,2\n"}
    )
    assert ("Ann", "mentors", "Bo") in data.facts


def test_sqlite_keys_are_followed_as_declared(load, tmp_path):
    with closing(sqlite3.connect(tmp_path / "a b?.db")) as database:
        database.executescript("""
            CREATE TABLE "odd ""one" (k INTEGER PRIMARY KEY, name, scan BLOB);
            CREATE TABLE pet (k INTEGER PRIMARY KEY, name, x REFERENCES "odd ""one", weight REAL);
            CREATE TABLE a (k PRIMARY KEY REFERENCES b, v); CREATE TABLE b (k PRIMARY KEY REFERENCES a, w);
            CREATE VIRTUAL TABLE search USING fts5(body); CREATE VIEW pets AS SELECT * FROM pet;
            INSERT INTO "odd ""one" VALUES (1, 'Ann', x'00ff'), (2, 'Bo', NULL);
            INSERT INTO pet VALUES (1, 'Rex', 2, 12.0);
            INSERT INTO a VALUES (1, 5); INSERT INTO b VALUES (1, 6);
            INSERT INTO search VALUES ('words')""")
    data = load([tmp_path / "a b?.db"])
    assert data.facts >= {("Rex", "x", "Bo"), ("Rex", "weight", "12")}
    assert data.account.mapping.tables.keys() == {'odd "one', "pet", "a", "b"}
    assert "scan" not in data.labels


@pytest.mark.parametrize("seed", range(8))
def test_any_tables_compile_to_a_typed_graph(load, seed):
    rng = random.Random(seed)
    nouns = ["cat", "order", "team", "data"]
    headings = ["id", "name", "title", "code", "", "date", "first name", "last name", "tags", "parent", "x'y"]
    headings += [f"{noun}{ending}" for noun in nouns for ending in ("", "_id", " name")]
    pools = [
        ["1", "2", "3", "4"],
        ["Ann", "Bo", "Cy", ""],
        ["A1", "B2", "a;b", "NULL"],
        ["2020-01-05", "7", "NA", "y"],
    ]
    files = {}
    for noun in nouns:
        header = [
            "id" if rng.random() < 0.4 else f"{rng.choice(nouns)}_id",
            *rng.sample(headings, rng.choice([1, 3, 4])),
        ]
        columns = [
            (rng.sample if rng.random() < 0.5 else rng.choices)(rng.choice(pools), k=4) for _ in header
        ]
        files[f"{noun}.csv"] = "\n".join(",".join(row) for row in [header, *zip(*columns, strict=True)])
    graph = load(files).graph
    assert (graph.node_types[graph.kinds <= 1] >= 0).all()


def test_a_list_of_names_alone_is_refused(load):
    with pytest.raises(BadInputError, match="no facts"):
        load({"people.csv": "name\nAnn\nBo\n"})


def test_numbers_are_a_reference_if_their_rows_refer_back(load):
    shires = "".join(f"S{n},Shire {n},{n + 7},{n}\n" for n in range(1, 7))
    towns = "".join(f"{n},Town {n},S{(n - 2) % 6 + 1}\n" for n in range(1, 21))
    data = load({"shire.csv": "code,name,seat,parks\n" + shires, "town.csv": "id,name,shire\n" + towns})
    assert data.facts >= {("Shire 1", "seat", "Town 8"), ("Shire 1", "parks", "1")}


@pytest.mark.parametrize("heading", ["InvoiceDate", "INVOICEDATE", "invoice_dt"])
def test_headings_are_put_into_words(heading):
    assert heading_words(heading) == "invoice date"
