"""A table saved another ordinary way means the same."""

import unicodedata
from datetime import date, datetime

import pytest

from askmesh.backends.elements import Kind
from askmesh.errors import BadInputError

HEADER = "staffID,lastName,firstName,city,hireDate,salary\n"
BODY = """1,Quill,Ona,Málaga,2019-03-14,52000.5
2,Sørlund,Bram,Leeds,2020-11-02,1250.75
3,Lind,Eva,Leeds,2021-07-23,38000
4,Marsh,Tom,Leeds,2021-07-23,38000
"""
CLEAN = HEADER + BODY
MEANING = {
    (name, label, value)
    for key, name, city, day, salary in [
        ("1", "Ona Quill", "Málaga", 20190314, 52000.5),
        ("2", "Bram Sørlund", "Leeds", 20201102, 1250.75),
        ("3", "Eva Lind", "Leeds", 20210723, 38000),
        ("4", "Tom Marsh", "Leeds", 20210723, 38000),
    ]
    for label, value in [
        ("id", key),
        *zip(("first name", "last name"), name.split(), strict=True),
        ("city", city),
        ("hire date", (Kind.DATE, day)),
        ("salary", (Kind.NUMBER, salary)),
    ]
}


def with_dates(first, second, third):
    return CLEAN.replace("2019-03-14", first).replace("2020-11-02", second).replace("2021-07-23", third)


SAVED = {
    "clean": CLEAN,
    "from a spreadsheet": "\ufeffStaff list;;;;;\r\n;;;;;\r\n"
    + CLEAN.replace(",", ";").replace(".", ",").replace("\n", "\r\n;;;;;\r\n"),
    "windows": CLEAN.encode("cp1252"),
    "utf-16": CLEAN.replace(",", "\t").encode("utf-16"),
    "accents apart": unicodedata.normalize("NFD", CLEAN),
    "capitals": HEADER.upper() + BODY.replace("Leeds", "LEEDS", 1),
    "money": CLEAN.replace("52000.5", '"$52,000.50"').replace("1250.75", '"$1,250.75"'),
    "units and totals": HEADER + ",,,,,EUR\n" + BODY + "Total,,,,,129251.25\n",
    "day first": with_dates("14/03/2019", "02/11/2020", "23/07/2021"),
    "month first": with_dates("3/14/19 0:00", "11/2/20 0:00", "7/23/21 0:00"),
    "dates in words": with_dates("14th March 2019", '"Mon, Nov 2, 2020"', "23-Jul-21"),
    "serial dates": with_dates("43538", "44137", "44400"),
    "index column": "," + HEADER + "".join(f"{n},{line}\n" for n, line in enumerate(BODY.splitlines())),
}


@pytest.mark.parametrize("way", SAVED)
def test_the_same_table(load, way):
    assert load({"staff.csv": SAVED[way]}).meaning() == MEANING


def test_dates_that_could_be_either_way_round_need_the_option(load):
    files = {"staff.csv": with_dates("01/02/2019", "02/11/2020", "03/07/2021")}
    with pytest.raises(BadInputError, match=r"staff\.csv.*01/02/2019.*--dates"):
        load(files)
    assert (Kind.DATE, 20190201) in load(files, day_first=True).values("hire date")


def test_a_guess_at_the_decimal_mark_is_told(load):
    files = {"parts.csv": "name;price\nBolt;1,250\nNut;2,500\n"}
    data = load(files)
    assert (Kind.NUMBER, 1250) in data.values("price")
    assert "--decimal comma" in data.account.notes[0]
    assert (Kind.NUMBER, 1.25) in load(files, decimal_comma=True).values("price")


def test_another_files_decimal_commas_do_not_reach_a_file_parted_by_commas(load):
    data = load({"nuts.csv": "name;price\nHazel;1,5\n", "bolts.csv": "name,weight\nHex,30.375\nEye,9\n"})
    assert data.values("weight") == {(Kind.NUMBER, 30.375), (Kind.NUMBER, 9)}


def test_kinds_of_value(load):
    data = load(
        {
            "parts.csv": """name,code,postcode,country,weight,sold,stock,built,picture
"12"" pipe",007,10115,NA,1.5,1,0,1961,0x{0}
Miller's Row,012,20095,DE,NA,0,1,1975,0x{0}
Bolt,113,80331,NULL,2,0,1,,
Nut,114,80331,DE,about 3,0,1,#DIV/0!,
""".format("AB" * 80)
        }
    )
    assert ('12" pipe', "code", "007") in data.facts
    assert data.values("postcode") == {"10115", "20095", "80331"}
    assert data.values("country") == {"NA", "DE"}
    assert data.values("weight") == {(Kind.NUMBER, 1.5), (Kind.NUMBER, 2), "about 3"}
    assert data.values("sold") == {(Kind.BOOLEAN, 0), (Kind.BOOLEAN, 1)}
    assert data.values("stock") == {(Kind.NUMBER, 0), (Kind.NUMBER, 1)}
    assert data.values("built") == {(Kind.DATE, 19610000), (Kind.DATE, 19750000)}
    assert "picture" not in data.labels
    missing, others = data.account.notes
    assert "country (1, such as NULL)" in missing and '"about 3"' in others


def test_one_padded_number_does_not_make_codes(load):
    data = load({"bins.csv": "name,stock,bay,ticket\nAsh,100,7,0042\nElm,05,08,1077\nOak,015,12,0930\n"})
    assert data.values("stock") == {(Kind.NUMBER, 100), (Kind.NUMBER, 5), (Kind.NUMBER, 15)}
    assert data.values("bay") == {(Kind.NUMBER, 7), (Kind.NUMBER, 8), (Kind.NUMBER, 12)}
    assert data.values("ticket") == {"0042", "1077", "0930"}


def test_two_digit_years_put_no_birth_in_the_future(load):
    soon = date.today().year + 2
    data = load(
        {"cards.csv": f"name,born,expires\nAnn,03/14/{soon % 100},03/14/{soon % 100}\nBo,07/21/85,\n"}
    )
    assert data.values("born") == {(Kind.DATE, (soon - 100) * 10_000 + 314), (Kind.DATE, 19850721)}
    assert data.values("expires") == {(Kind.DATE, soon * 10_000 + 314)}


def test_times_and_zones(load):
    in_utc = {
        "2020-01-02+02:00": "2020-01-02 00:00",
        "2020-01-02T10:30:00+02:00[Europe/Athens]": "2020-01-02 08:30",
        "2020-07-02 10:30 Europe/Stockholm": "2020-07-02 08:30",
        "2 Jan 2020 11:30 PM EST": "2020-01-03 04:30",
        "2020-01-02 10:30:00.250-0330": "2020-01-02 14:00:00.250",
        "2020-01-02T10:30Z": "2020-01-02 10:30",
        "2020-01-02 12:05 am": "2020-01-02 00:05",
    }
    rows = "".join(f"Log {n},{text},{1577961000 + n}000,{1577961000 + n}\n" for n, text in enumerate(in_utc))
    data = load({"logs.csv": "name,sent,created_at,views\n" + rows})
    assert data.sql('SELECT "sent (UTC)" FROM logs') == [
        (datetime.fromisoformat(each),) for each in in_utc.values()
    ]
    assert data.sql("SELECT created_at, views FROM logs")[1] == (datetime(2020, 1, 2, 10, 30, 1), 1577961001)


def test_amounts_with_their_currencies(load):
    amounts = {"US$5": 5, "$(40)": -40, "-$1.5": -1.5, "USD 1,200": 1200, "($7)": -7, "8 USD": 8, "$-2": -2}
    data = load(
        {"bills.tsv": "name\tamount\n" + "".join(f"Bill {n}\t{text}\n" for n, text in enumerate(amounts))}
    )
    assert data.sql("SELECT amount FROM bills") == [(each,) for each in amounts.values()]
    assert data.graph.currencies == []


@pytest.mark.parametrize(
    ("files", "currencies"),
    [
        ({"fees-1.csv": "name,amount ($)\nAnn,5\n", "fees-2.csv": "name,amount (EUR)\nBo,6\n"}, ["$", "€"]),
        ({"fees.csv": "name,price,unit\nAnn,5,USD\nBo,6,CHF\n"}, ["$", "CHF"]),
        (
            {
                "banks.csv": "bank_id,name,currency\nB1,Fjord,NOK\nB2,Alp,CHF\n",
                "fees.csv": "fee_id,bank_id,amount\nF1,B1,5\nF2,B2,5\n",
            },
            ["CHF", "NOK"],
        ),
        ({"lands.csv": "name,currency,total_area,discount\nPeru,PEN,12,5%\nChile,CLP,7,10%\n"}, []),
    ],
)
def test_where_currencies_come_from(load, files, currencies):
    data = load(files)
    assert data.graph.currencies == currencies
    for column in (each for table in data.catalog.tables for each in table.columns if each.currency):
        assert data.sql(f'SELECT "{column.currency}" FROM fees ORDER BY 1') == [
            (each,) for each in currencies
        ]


def test_a_company_called_total_is_kept(load):
    assert ("Total", "staff", "90") in load({"firms.csv": "name,staff\nAcme,10\nShell,70\nTotal,90\n"}).facts


def test_lists_in_a_cell_are_split_but_addresses_are_not(load):
    data = load({"films.csv": 'title,genres,place\nUp,Comedy|Drama,"Leeds, UK"\nIt,Horror,"York, UK"\n'})
    assert data.values("genres") == {"Comedy", "Drama", "Horror"}
    assert data.values("place") == {"Leeds, UK", "York, UK"}


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (
            HEADER + '1,"Quill\nJr",Ona,Hull,2019-03-14,5\n2,Lind,Eva,Leeds, UK,2019-03-14,5\n',
            "line 4: 7 fields",
        ),
        (HEADER + '1,"Quill,Ona,Hull,2019-03-14,5\n' + BODY, "line 2: a quotation mark"),
        (BODY, "line 1: .* names the columns"),
        (HEADER, "holds no records"),
        ("", "holds no records"),
        (bytes(range(256)), "is not text"),
    ],
    ids=["ragged", "open quote", "no header", "header only", "empty", "binary"],
)
def test_a_table_that_cannot_be_trusted_is_refused(load, content, message):
    with pytest.raises(BadInputError, match=message):
        load({"staff.csv": content})
