"""Times `askmesh import --no-teach` on a tab-separated triple file, against pyoxigraph's bulk load of it.

    python benchmarks/import_speed.py ../shared/data/freebase/graph.tsv.gz [--copies 10]

Each side runs in a process of its own and writes to disk. pyoxigraph reads plain N-Triples, whose
conversion is not timed.
"""

import argparse
import gzip
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

BULK_LOAD = "import sys, pyoxigraph; pyoxigraph.Store(sys.argv[2]).bulk_load(path=sys.argv[1])"


def triples(path: Path, copies: int) -> Iterator[tuple[str, str, str]]:
    """The file's triples, then copies of them between other nodes."""
    for copy in range(copies):
        mark = f"_{copy}" if copy else ""
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                subject, relation, target = line.rstrip("\n").split("\t")
                yield subject + mark, relation, target + mark


def measure(name: str, *command: object) -> float:
    started = time.perf_counter()
    with subprocess.Popen([sys.executable, *map(str, command)], stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    seconds = time.perf_counter() - started
    if status:
        sys.exit(f"{name} failed")
    peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024) / 1e9
    print(
        f"{name:22} {seconds:6.1f} s  {usage.ru_utime + usage.ru_stime:6.1f} s of CPU  {peak:5.2f} GB at most"
    )
    return seconds


def main() -> None:
    parser = argparse.ArgumentParser(
        description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter
    )
    parser.add_argument("graph", type=Path)
    parser.add_argument("--copies", type=int, default=1, help="make the graph this many times larger")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, graph = Path(scratch), arguments.graph
        with (folder / "graph.nt").open("w") as file:
            for triple in triples(graph, arguments.copies):
                file.write(" ".join(f"<urn:x:{quote(term)}>" for term in triple) + " .\n")
        if arguments.copies > 1:
            graph = folder / "graph.tsv"
            with graph.open("w", encoding="utf-8") as file:
                file.writelines(
                    "\t".join(triple) + "\n" for triple in triples(arguments.graph, arguments.copies)
                )
        theirs = measure("pyoxigraph bulk load", "-c", BULK_LOAD, folder / "graph.nt", folder / "store")
        ours = measure(
            "askmesh import", "-m", "askmesh_cli", "import", graph, "--no-teach", "--home", folder / "home"
        )
    print(f"ratio {ours / theirs:.2f}")


if __name__ == "__main__":
    main()
