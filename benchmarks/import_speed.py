"""Times `askmesh import --no-teach` on a tab-separated triple file, against pyoxigraph's bulk load of it.

    python benchmarks/import_speed.py ../shared/data/freebase/graph.tsv.gz [--copies 10]

Each side runs in a process of its own and writes to disk. pyoxigraph reads plain N-Triples, whose
conversion is not timed.
"""

import argparse
import gzip
import tempfile
from collections.abc import Iterator
from pathlib import Path
from urllib.parse import quote

from measuring import run_askmesh, run_python

BULK_LOAD = "import sys, pyoxigraph; pyoxigraph.Store(sys.argv[2]).bulk_load(path=sys.argv[1])"


def triples(path: Path, copies: int) -> Iterator[tuple[str, str, str]]:
    """The file's triples, then copies of them between other nodes."""
    for copy in range(copies):
        mark = f"_{copy}" if copy else ""
        with (gzip.open if path.suffix == ".gz" else open)(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                subject, relation, target = line.rstrip("\n").split("\t")
                yield subject + mark, relation, target + mark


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
        theirs = run_python("-c", BULK_LOAD, folder / "graph.nt", folder / "store")
        ours = run_askmesh("import", graph, "--no-teach", "--home", folder / "home")
    print(f"pyoxigraph bulk load {theirs}\naskmesh import       {ours}")
    print(f"ratio {ours.seconds / theirs.seconds:.2f}")


if __name__ == "__main__":
    main()
