"""Times a grouped sum through `Run` over gRPC, against DuckDB's own time on the same stored rows.

    python benchmarks/run_speed.py FOLDER [--rows 10000000]

The home stays in FOLDER, and a later run only asks. The sides take turns, so a busy moment falls on both.
"""

import argparse
import math
import statistics
import sys
from pathlib import Path

import duckdb
from measuring import milliseconds, run_askmesh, served
from traffic import verdict

from askmesh.catalog.tables import ROWS_FILE
from askmesh.client import Client
from askmesh.home import Home

GROUPS = 50
TURNS = 21
SQL = "SELECT region, sum(amount) FROM sales GROUP BY region"
REGION, AMOUNT = ({"column": {"path": [{"relation": f"sales.{name}"}]}} for name in ("region", "amount"))
TREE = {
    "select": {
        "source": {"members": {"of": "sales"}},
        "columns": [REGION, {"figure": {"aggregate": "sum", "of": AMOUNT}}],
        "groups": [REGION],
    }
}


def imported(home: Path, rows: int) -> Path:
    """The database that holds the rows."""
    if "graph" not in Home(home).current().parts:
        table = home.with_name("sales.parquet")
        duckdb.sql(f"""
            SELECT 'Region ' || chr(65 + place // 26) || chr(97 + place % 26) AS region,
                hash(n, 1) % 100000 / 100 AS amount
            FROM (SELECT n, (hash(n) % {GROUPS})::INT AS place FROM range({rows}) AS numbers(n))
        """).write_parquet(str(table))
        print(
            f"import {rows:,} rows {run_askmesh('import', table, '--no-teach', '--home', home)}", flush=True
        )
        table.unlink()
    folder = Home(home).current().folder("graph")
    assert folder
    return folder / ROWS_FILE


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--rows", type=int, default=10_000_000)
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    home = arguments.folder / str(arguments.rows)
    database = duckdb.connect(imported(home, arguments.rows), read_only=True)
    with served("--home", home) as address, Client(address, timeout=60) as client:
        page, sums = client.run(TREE), dict(database.execute(SQL).fetchall())
        ours = {answer.cells[0]: float(answer.cells[1]) for answer in page.answers}
        if ours.keys() != sums.keys() or not all(math.isclose(ours[key], sums[key]) for key in sums):
            sys.exit("Run and DuckDB give different sums.")
        sides = (lambda: client.run(TREE), lambda: database.execute(SQL).fetchall())
        turns = [milliseconds(lambda side: side(), sides) for _ in range(TURNS)]
        stages = ", ".join(f"{each.stage} {each.milliseconds:.1f}" for each in client.run(TREE).timings)
    run, own = map(statistics.median, zip(*turns, strict=True))
    target = 2 * own + 20
    print(f"{page.coverage.rows:,} rows in {page.total} groups, median of {TURNS} calls")
    print(f"DuckDB {own:.1f} ms, Run {run:.1f} ms (target {target:.1f} ms: {verdict(run <= target)})")
    print(f"The stages of one more call, in ms: {stages}")


if __name__ == "__main__":
    main()
