"""Times every feature through every interface, on a small and a large generated data set.

    python benchmarks/interfaces.py FOLDER [--sizes start small large]

`start` is the cold start on the demo. Each data set stays in FOLDER, with a question file, for other scripts.
A command's peak memory is never reported below this script's own, about 0.15 GB.
"""

import argparse
import json
import os
import socket
import statistics
import sys
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import NamedTuple

import httpx
import mcp
from anyio.from_thread import start_blocking_portal
from generated_graph import GRAPH_KINDS, questions, write_documents, write_examples, write_graph
from measuring import ASKMESH, Usage, against, milliseconds, run_askmesh, run_python, served

from askmesh.client import Client


class Size(NamedTuple):
    triples: int
    examples: int
    # Self-teaching takes about as long at any size, so it is timed once.
    teaches: bool


SIZES = {"small": Size(10_000, 20, teaches=True), "large": Size(1_000_000, 200, teaches=False)}
CALLS = 15
COLD_RUNS = 5
FILE_QUESTIONS = 300
Asker = Callable[[str], object]


def show(name: str, usage: Usage, note: str = "") -> None:
    print(f"{name:34}{usage}  {note}".rstrip(), flush=True)


def typical(*runs: Callable[[], Usage]) -> list[Usage]:
    """Each command's median run. They take turns, after a round that fills the caches on disk."""
    _, *rounds = [[run() for run in runs] for _ in range(COLD_RUNS + 1)]
    return [statistics.median_low(usages) for usages in zip(*rounds, strict=True)]


def time_start() -> None:
    torch, helped, graph, text = typical(
        partial(run_python, "-c", "import torch"),
        partial(run_askmesh, "--help"),
        partial(run_askmesh, "ask", "--demo", "What is the capital of France?"),
        partial(run_askmesh, "ask", "--demo", "Who invented the telephone?"),
    )
    show('python -c "import torch"', torch)
    show("askmesh --help", helped)
    show("ask --demo, from the graph", graph, against(graph.seconds / torch.seconds, 2.5))
    show("ask --demo, from documents", text)


class DataSet:
    def __init__(self, folder: Path, size: Size) -> None:
        folder.mkdir(parents=True)
        self._folder, self._size = folder, size
        self._home = ("--home", folder / "home")
        self._starts = count(0, FILE_QUESTIONS)

    def _fresh(self, number: int, kinds: Sequence[str] = GRAPH_KINDS) -> list[str]:
        return questions(number, self._size.triples, kinds, next(self._starts))

    def _run(self, name: str, *arguments: object) -> None:
        show(name, run_askmesh(*arguments, *self._home))

    def time_commands(self) -> None:
        size = self._size
        graph, documents, examples, asked = (
            self._folder / name
            for name in ("graph.tsv", "documents.jsonl", "examples.jsonl", "questions.jsonl")
        )
        write_graph(graph, size.triples)
        write_documents(documents, size.triples)
        write_examples(examples, size.examples)
        asked.write_text(
            "".join(f"{json.dumps({'question': each})}\n" for each in self._fresh(FILE_QUESTIONS))
        )
        self._run(f"import --no-teach, {size.triples:,}", "import", graph, "--no-teach")
        if size.teaches:
            self._run("import, with self-teaching", "import", graph)
        self._run(f"index, {len(documents.read_bytes().splitlines()):,} passages", "index", documents)
        self._run(f"train, {size.examples} examples", "train", examples)
        self._run(f"eval, {size.examples} questions", "eval", examples, "--source", "graph")
        self._run("suggest", "suggest")
        self._run("ask, cold, from the graph", "ask", *self._fresh(1))
        self._run("ask, cold, from documents", "ask", *self._fresh(1, ["text"]))
        self._run(
            f"ask --questions, {FILE_QUESTIONS}", "ask", "--questions", asked, "--json", "--source", "graph"
        )

    def time_server(self) -> None:
        with socket.create_server(("127.0.0.1", 0)) as probe:
            http_port = probe.getsockname()[1]
        with ExitStack() as stack:
            address = stack.enter_context(served(*self._home, "--http-port", http_port))
            client = stack.enter_context(Client(address))
            web = stack.enter_context(httpx.Client(base_url=f"http://127.0.0.1:{http_port}", trust_env=False))
            askers: dict[str, Asker] = {
                "gRPC": client.ask,
                "HTTP": lambda question: web.post("/v1/ask", json={"question": question}).raise_for_status(),
                "MCP": stack.enter_context(as_agent(address)),
            }
            for ask in askers.values():
                milliseconds(ask, self._fresh(3, ["chain", "text"]))
            (warm,) = typical(partial(run_askmesh, "ask", "--server", address, *self._fresh(1)))
            show("ask --server", warm)
            print(
                f"{'median ms, route auto':34}"
                + "".join(f"{name:>8}" for name in askers)
                + "   batch  answered"
            )
            for kind in (*GRAPH_KINDS, "text"):
                medians = [
                    statistics.median(milliseconds(ask, self._fresh(CALLS, [kind])))
                    for ask in askers.values()
                ]
                batch, started = self._fresh(CALLS, [kind]), time.perf_counter()
                replies = client.ask_batch(batch, timeout=60)
                medians.append(1000 * (time.perf_counter() - started) / CALLS)
                answered = sum(
                    any(each.selected for each in getattr(reply, "answers", ())) for reply in replies
                )
                print(
                    f"  {kind:32}" + "".join(f"{each:8.1f}" for each in medians) + f"{answered:5}/{CALLS}",
                    flush=True,
                )


@contextmanager
def as_agent(address: str) -> Iterator[Asker]:
    arguments = [*ASKMESH, "mcp", "--server", address]
    command = mcp.StdioServerParameters(command=sys.executable, args=arguments, env=dict(os.environ))
    with start_blocking_portal() as portal, portal.wrap_async_context_manager(mcp.Client(command)) as agent:

        def ask(question: str) -> None:
            if (result := portal.call(agent.call_tool, "ask", {"question": question})).is_error:
                sys.exit(f"MCP failed: {result.content}")

        yield ask


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--sizes", nargs="+", choices=["start", *SIZES], default=["start", *SIZES])
    arguments = parser.parse_args()
    for name in arguments.sizes:
        print(f"\n== {name}", flush=True)
        if name == "start":
            time_start()
        else:
            data = DataSet(arguments.folder / name, SIZES[name])
            data.time_commands()
            data.time_server()


if __name__ == "__main__":
    main()
