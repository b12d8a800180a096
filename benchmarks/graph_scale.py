"""Imports a generated graph and one ten times as large, then asks both the same questions over gRPC.

    python benchmarks/graph_scale.py FOLDER [--triples 3800000]

The homes stay in FOLDER, and a later run only asks. Imports skip self-teaching, whose fixed cost would
flatter the ratio. Both servers run at once and take turns, so that a busy moment falls on both.
"""

import argparse
import json
import statistics
from contextlib import ExitStack
from pathlib import Path

from generated_graph import questions, write_graph
from measuring import Usage, against, milliseconds, run_askmesh, served

from askmesh.client import Client

GROWTH = 10
QUESTIONS = 240
# These read every member of a class, so their work grows with the graph.
SWEEPS = ("How many books are there?", "Which company has the highest revenue?", "Who is the oldest person?")


def imported(home: Path, triples: int) -> Usage:
    record = home.with_suffix(".json")
    if not record.exists():
        graph = home.with_suffix(".tsv")
        write_graph(graph, triples)
        record.write_text(json.dumps(run_askmesh("import", graph, "--no-teach", "--home", home)))
        graph.unlink()
    usage = Usage(*json.loads(record.read_text()))
    print(f"import {triples:>11,} triples {usage}", flush=True)
    return usage


def compare_questions(homes: list[Path], asked: list[str]) -> None:
    with ExitStack() as stack:
        clients = [stack.enter_context(Client(stack.enter_context(served("--home", home)))) for home in homes]
        selected: list[set[str]] = []

        def times(question: str) -> list[float]:
            def ask(client: Client) -> None:
                answers = client.ask(question, source="graph").answers
                selected.append({answer.text for answer in answers if answer.selected})

            return milliseconds(ask, clients)

        small, large = map(statistics.median, zip(*map(times, asked), strict=True))
        print(
            f"median of {len(asked)} questions {small:.1f} and {large:.1f} ms: {against(large / small, 1.5)}"
        )
        pairs = list(zip(selected[::2], selected[1::2], strict=True))
        print(
            f"answered {sum(bool(one) for one, _ in pairs)} and {sum(bool(other) for _, other in pairs)}, "
            f"with the same reply to {sum(one == other for one, other in pairs)}"
        )
        for question in SWEEPS:
            print("{} {:.0f} and {:.0f} ms".format(question, *times(question)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--triples", type=int, default=3_800_000, help="in the smaller graph")
    arguments = parser.parse_args()
    arguments.folder.mkdir(parents=True, exist_ok=True)
    homes = {arguments.folder / str(size): size for size in (arguments.triples, arguments.triples * GROWTH)}
    small, large = [imported(home, size) for home, size in homes.items()]
    for name, before, after in zip(("time", "CPU", "memory"), small, large, strict=True):
        print(f"import {name} {against(after / before, GROWTH)}", flush=True)
    compare_questions(list(homes), questions(QUESTIONS, arguments.triples))


if __name__ == "__main__":
    main()
