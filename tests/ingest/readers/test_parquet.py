import datetime
import uuid
from decimal import Decimal

import duckdb
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from askmesh.errors import BadInputError
from askmesh_ingest.readers.formats import find_files
from askmesh_ingest.readers.records import BATCH_ROWS

KEY = uuid.UUID(int=2**90)
NOON = 1_700_049_600  # 2023-11-15 12:00 UTC
WRITTEN = {
    "nanoseconds": (pa.timestamp("ns"), NOON * 10**9 + 120_000_001, "2023-11-15 12:00:00.120000001"),
    "milliseconds": (pa.timestamp("ns"), NOON * 10**9 + 120_000_000, "2023-11-15 12:00:00.12"),
    "midnight": (pa.timestamp("us"), 0, "1970-01-01"),
    "zone": (pa.timestamp("ns", "Asia/Kolkata"), NOON * 10**9, "2023-11-15 17:30:00+05:30"),
    "UTC": (pa.timestamp("ms", "UTC"), 0, "1970-01-01 00:00:00+00:00"),
    "time": (pa.time64("ns"), 3_610 * 10**9, "01:00:10"),
    "duration": (pa.duration("ns"), 90 * 10**9, "0:01:30"),
    "zero": (pa.decimal128(38, 18), Decimal(0), "0"),
    "hundred": (pa.decimal128(38, 18), Decimal(100), "100"),
    "tiny": (pa.decimal128(38, 18), Decimal("1e-9"), "0.000000001"),
    "money": (pa.decimal128(9, 2), Decimal("12.50"), "12.50"),
    "float32": (pa.float32(), 19.99, "19.99"),
    "large": (pa.float64(), 123456789012.0, "123456789012"),
    "category": (pa.dictionary(pa.int8(), pa.string()), "red", "red"),
    "uuid": (pa.uuid(), KEY.bytes, str(KEY)),
}


@pytest.mark.parametrize("case", WRITTEN)
def test_values_are_shown_as_written_at_any_depth(stage, tmp_path, case):
    kind, value, text = WRITTEN[case]
    cells = pa.array([value, None], kind)
    inner = pa.StructArray.from_arrays([cells], ["v"])
    listed = pa.ListArray.from_arrays([0, 1, 2], inner)
    pq.write_table(pa.table({"v": cells, "in": inner, "all": listed}), tmp_path / "t.parquet")
    assert stage("t.parquet").rows == {
        "t": [{"v": text, "in.v": text}, {}],
        "all": [{"v": text, "^": 0}, {"^": 1}],
    }


def test_maps_lists_and_binary_data(stage, tmp_path):
    columns = {
        "sizes": pa.array([[("waist", 30), ("leg", 32)], None], pa.map_(pa.string(), pa.int32())),
        "basket": pa.array([[(7, 1.5)], [(8, 2.0)]], pa.map_(pa.int32(), pa.float32())),
        "marks": [[3, 3, None], []],
        "photo": [b"\x89PNG", None],
        "shopper_id": [b"\x01", None],
        "mean": [float("nan"), 2.0],
    }
    pq.write_table(pa.table(columns), tmp_path / "t.parquet")
    staged = stage("t.parquet")
    assert staged.rows == {
        "t": [
            {"sizes.waist": "30", "sizes.leg": "32", "marks": ["3", "3"], "shopper_id": "01"},
            {"mean": "2"},
        ],
        "basket": [{"key": "7", "value": "1.5", "^": 0}, {"key": "8", "value": "2", "^": 1}],
    }
    assert "binary data was left out: photo." in staged.notes


def test_nested_and_flat_columns_stay_in_step_across_batches(stage, tmp_path):
    numbers = range(BATCH_ROWS + 2)
    columns = {"n": numbers, "same": [[n] for n in numbers], "lines": [[{"m": n}] * (n % 2) for n in numbers]}
    pq.write_table(pa.table(columns), tmp_path / "t.parquet", row_group_size=7_001)
    rows = stage("t.parquet").rows
    assert rows["t"] == [{"n": str(n), "same": str(n)} for n in numbers]
    assert rows["lines"] == [{"m": str(n), "^": n} for n in numbers if n % 2]


def test_old_spark_times_beyond_the_range_of_nanoseconds(stage, tmp_path):
    table = pa.table({"until": [datetime.datetime(9999, 12, 31)]})
    pq.write_table(table, tmp_path / "t.parquet", use_deprecated_int96_timestamps=True, store_schema=False)
    assert stage("t.parquet").rows == {"t": [{"until": "9999-12-31"}]}


SALES = [
    {"item": "fan", "price": "5", "country": "Côte d'Ivoire/West", "year": "2023"},
    {"item": "fan", "price": "5", "country": "Spain", "year": "2023"},
    {"item": "fan", "price": "5", "country": "Spain", "year": "2024"},
    {"item": "hat", "price": "7", "year": "2024"},
]


@pytest.mark.parametrize("writer", ["arrow", "parquet", "csv"])
def test_a_partitioned_folder_is_one_table_with_its_folders_as_columns(stage, tmp_path, writer):
    sales = pa.Table.from_pylist(SALES)
    if writer == "arrow":
        pq.write_to_dataset(sales, tmp_path / "sales", ["country", "year"])
    else:
        with duckdb.connect() as database:
            database.execute(
                f"COPY sales TO '{tmp_path}/sales' (FORMAT {writer}, PARTITION_BY (country, year))"
            )
    staged = stage("sales")
    assert list(staged.rows) == ["sales"]
    assert sorted(staged.rows["sales"], key=str) == SALES


@pytest.mark.parametrize("ending", ["snappy.parquet", "csv", "json"])
def test_sparks_parts_are_one_table(load, tmp_path, ending):
    folder = tmp_path / "lake/fees.parquet"
    (folder / "_temporary").mkdir(parents=True)
    (folder / "_SUCCESS").touch()
    (tmp_path / "lake/boats.csv").write_text("name,length\nTern,9\n")
    for name, fee in [("part-00000", 4), ("part-00001", 6), ("_temporary/part-00002", 9)]:
        with duckdb.connect() as database:
            database.execute(
                f"COPY (SELECT 'f{fee}' AS name, {fee} AS cost) TO '{folder}/{name}-{KEY}-c000.{ending}'"
            )
    assert find_files(tmp_path / "lake")[1] == []
    assert load([tmp_path / "lake"]).members("fee") == ["f4", "f6"]


def test_a_delta_table_with_deleted_rows_is_refused(stage, tmp_path):
    (tmp_path / "fees/_delta_log").mkdir(parents=True)
    pq.write_table(pa.table({"fee": [4]}), tmp_path / "fees/part-00000-a.parquet")
    (tmp_path / "fees/_delta_log/0.json").write_text('{"add":{"path":"part-00000-a.parquet"}}')
    assert stage("fees").rows == {"fees": [{"fee": "4"}]}
    (tmp_path / "fees/_delta_log/1.json").write_text('{"remove":{"path":"part-00000-a.parquet"}}')
    with pytest.raises(BadInputError, match="Delta table"):
        stage("fees")


def test_files_and_folders_that_only_resemble_a_writers_keep_their_names(stage, tmp_path):
    (tmp_path / "books/sales-journal").mkdir(parents=True)
    for name in ["sales-journal/march.csv", "data_1_staff.csv"]:
        (tmp_path / "books" / name).write_text("name,amount\nAnn,4\n")
    assert set(stage("books").tables) == {"march", "data_1_staff"}
