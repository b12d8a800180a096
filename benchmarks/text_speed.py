"""Times askmesh's text reader beside Haystack's extractive reader, on the same questions and model.

    python -m venv /tmp/haystack && /tmp/haystack/bin/pip install torch haystack-ai transformers-haystack
    python benchmarks/text_speed.py ../shared/data/snippets/qacc-test.jsonl.gz /tmp/haystack/bin/python
    python benchmarks/text_speed.py ../shared/data/manuals/aws/test.jsonl /tmp/haystack/bin/python \\
        --documents build/manuals/aws/docs --home build/manuals/homes/aws

With documents, which the home must have indexed, Haystack's BM25 retriever finds ten passages for its reader.
Each side is warm, is timed inside its own process, and answers one question at a time on all the cores.
They take turns in blocks, so that a busy moment of the machine falls on both.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

BLOCK = 8
FIGURES = ("hits1", "mrr5", "exact", "right_when_replied", "calibration_error")
Reader = Callable[[str, list[dict[str, str]]], list[dict[str, Any]]]


def haystack(documents: str) -> Reader:
    os.environ["HAYSTACK_TELEMETRY_ENABLED"] = "False"
    from haystack import Document
    from haystack.components.preprocessors import DocumentSplitter
    from haystack.components.retrievers.in_memory import InMemoryBM25Retriever
    from haystack.document_stores.in_memory import InMemoryDocumentStore
    from haystack.document_stores.types import DuplicatePolicy
    from haystack_integrations.components.readers.transformers import TransformersExtractiveReader

    reader = TransformersExtractiveReader("deepset/tinyroberta-squad2", top_k=5, no_answer=False)
    reader.warm_up()
    store = InMemoryDocumentStore()
    if documents:
        files = sorted(Path(documents).rglob("*.md"))
        pages = [Document(content=file.read_text(encoding="utf-8")) for file in files]
        # The splitter's own default: 200 words a passage.
        store.write_documents(DocumentSplitter().run(pages)["documents"], DuplicatePolicy.SKIP)
    retriever = InMemoryBM25Retriever(store)

    def read(question: str, snippets: list[dict[str, str]]) -> list[dict[str, Any]]:
        given = [Document(content=each.get("text", "")) for each in snippets]
        answers = reader.run(question, given or retriever.run(question)["documents"])["answers"]
        return [
            {"text": answer.data, "confidence": answer.score, "selected": place == 0}
            for place, answer in enumerate(answers)
        ]

    return read


def askmesh(home: str) -> Reader:
    from askmesh.home import Home
    from askmesh.settings import Settings
    from askmesh.v1.web_qa_pb2 import ReadRequest
    from askmesh_web.answering import load_models
    from askmesh_web.service import WebQa

    load_models()
    service = WebQa(Home(Path(home) if home else Path(tempfile.gettempdir(), "unused")), Settings())

    def read(question: str, snippets: list[dict[str, str]]) -> list[dict[str, Any]]:
        answers = service.read(ReadRequest(question=question, snippets=snippets)).answers
        return [
            {"text": each.text, "confidence": each.confidence, "selected": each.selected} for each in answers
        ]

    return read


def serve(read: Reader) -> None:
    for line in sys.stdin:
        request = json.loads(line)
        wall, cpu = time.perf_counter(), time.process_time()
        answers = read(*request)
        print(json.dumps([answers, time.perf_counter() - wall, time.process_time() - cpu]), flush=True)


def compare(path: Path, haystack_python: Path, limit: int | None, documents: str, home: str) -> None:
    from google.protobuf.json_format import MessageToDict

    from askmesh.questions import Question, read_questions
    from askmesh.v1.common_pb2 import Answer
    from askmesh_teach.evaluation.scoring import judge, summarise

    def ask(side: subprocess.Popen[str], question: Question) -> Any:
        assert side.stdin and side.stdout
        snippets = [MessageToDict(snippet) for snippet in question.snippets or ()]
        print(json.dumps([question.question, snippets]), file=side.stdin, flush=True)
        return json.loads(side.stdout.readline())

    questions = read_questions(path)[:limit]
    sides = {
        name: subprocess.Popen(
            [python, __file__, name, data], stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
        )
        for name, python, data in (
            ("askmesh", sys.executable, home),
            ("haystack", haystack_python, documents),
        )
    }
    replies: dict[str, list[Any]] = {name: [] for name in sides}
    for side in sides.values():
        ask(side, questions[-1])
    for first in range(0, len(questions), BLOCK):
        for name, side in sides.items():
            replies[name] += [ask(side, question) for question in questions[first : first + BLOCK]]
    times = {}
    for name, side in sides.items():
        side.communicate()
        answers, walls, cpus = zip(*replies[name], strict=True)
        figures = summarise(
            [judge(q, [Answer(**each) for each in a]) for q, a in zip(questions, answers, strict=True)]
        )
        times[name] = [statistics.median(walls), statistics.fmean(walls), statistics.fmean(cpus)]
        print(
            "{:9} median {:.0f} ms, mean {:.0f} ms, CPU {:.0f} ms;".format(
                name, *(1000 * each for each in times[name])
            ),
            ", ".join(f"{figure} {figures[figure]}" for figure in FIGURES),
        )
    ratios = [theirs / ours for ours, theirs in zip(times["askmesh"], times["haystack"], strict=True)]
    print(
        "askmesh is {:.1f}× as fast by the median, {:.1f}× by the mean, {:.1f}× by CPU time".format(*ratios)
    )


if __name__ == "__main__":
    if sys.argv[1:2] in (["askmesh"], ["haystack"]):
        serve((askmesh if sys.argv[1] == "askmesh" else haystack)(sys.argv[2]))
    else:
        parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
        parser.add_argument("questions", type=Path)
        parser.add_argument("haystack_python", type=Path)
        parser.add_argument("--limit", type=int, help="use only the first questions")
        parser.add_argument("--documents", default="", help="a folder of Markdown, for Haystack")
        parser.add_argument("--home", default="", help="a home that has indexed it, for askmesh")
        arguments = parser.parse_args()
        compare(
            arguments.questions,
            arguments.haystack_python,
            arguments.limit,
            arguments.documents,
            arguments.home,
        )
