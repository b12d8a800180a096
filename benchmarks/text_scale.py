"""Times the same questions over 100,000 passages and over a million.

    python benchmarks/text_scale.py ../shared/data build/text-scale

Each collection is the real articles among generated passages, whose words are as frequent as in Wikipedia.
The first run indexes both, which takes about 2 minutes and 1 GB; later runs take a minute.
"""

import argparse
import gzip
import json
import statistics
import tempfile
import time
from collections import Counter, defaultdict
from pathlib import Path

import numpy as np
from measuring import against

from askmesh.home import Home
from askmesh.questions import read_questions
from askmesh.settings import Settings
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_ingest.documents.indexer import index_documents
from askmesh_teach.evaluation.scoring import judge, summarise
from askmesh_web.service import WebQa

SIZES = (100_000, 1_000_000)
TARGET = 2
FILE_PASSAGES = 50_000
PASSAGE_WORDS = 60
# Or an article's own subject would be as common as "year".
MOST_USES_IN_AN_ARTICLE = 5
# Invented words keep the vocabulary growing with the collection, as names do.
INVENTED_WORDS, INVENTED_SHARE = 1_000_000, 0.08


def vocabulary(data: Path) -> tuple[np.ndarray, np.ndarray]:
    """Words, and their cumulative probabilities."""
    articles: dict[str, Counter[str]] = defaultdict(Counter)
    for name in ("wikipedia/articles.jsonl.gz", "both/passages.jsonl.gz"):
        for line in gzip.decompress((data / name).read_bytes()).splitlines():
            document = json.loads(line)
            articles[document["title"]].update(filter(str.isalnum, document["text"].split()))
    counts: Counter[str] = Counter()
    for article in articles.values():
        counts.update({word: min(count, MOST_USES_IN_AN_ARTICLE) for word, count in article.items()})
    real, invented = np.array(list(counts.values())), 1 / np.arange(1_000, 1_000 + INVENTED_WORDS)
    shares = np.concatenate(
        [real / real.sum() * (1 - INVENTED_SHARE), invented / invented.sum() * INVENTED_SHARE]
    )
    words = [*counts, *(f"Q{number:x}" for number in range(INVENTED_WORDS))]
    return np.array(words, dtype=object), shares.cumsum()


def build(data: Path, home: Home, size: int) -> None:
    words, bounds = vocabulary(data)
    chance = np.random.default_rng(0)
    with tempfile.TemporaryDirectory() as scratch:
        for number in range(size // FILE_PASSAGES):
            rows = words[bounds[:-1].searchsorted(chance.random((FILE_PASSAGES, PASSAGE_WORDS)))]
            lines = (json.dumps({"text": " ".join(row) + "."}) for row in rows.tolist())
            Path(scratch, f"{number}.jsonl").write_text("\n".join(lines))
        started = time.process_time()
        index_documents(home, [Path(scratch), data / "wikipedia/articles.jsonl.gz"])
    print(f"{size:,} passages indexed in {time.process_time() - started:.0f} CPU seconds", flush=True)


def main(data: Path, folder: Path, count: int) -> None:
    services = {}
    for size in SIZES:
        home = Home(folder / str(size))
        if not home.current().parts:
            build(data, home, size)
        services[size] = WebQa(home, Settings())
        services[size].warm()
    questions = read_questions(data / "wikipedia/dev.jsonl")[-count:]
    # The sizes take turns, so that a busy moment of the machine falls on both.
    replies = [
        [service.read(ReadRequest(question=each.question)) for service in services.values()]
        for each in questions
    ]
    medians = []
    for size, own in zip(SIZES, zip(*replies, strict=True), strict=True):
        medians.append(statistics.median(sum(stage.milliseconds for stage in each.timings) for each in own))
        search = statistics.median(each.timings[0].milliseconds for each in own)
        hits = summarise([judge(q, reply.answers) for q, reply in zip(questions, own, strict=True)])["hits1"]
        print(f"{size:9,} passages: median {medians[-1]:.0f} ms, search {search:.1f} ms, hits1 {hits}")
    print(f"ten times the passages: {against(medians[1] / medians[0], TARGET)}")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("folder", type=Path, help="where the two homes are kept between runs")
    parser.add_argument("--questions", type=int, default=100)
    arguments = parser.parse_args()
    main(arguments.data, arguments.folder, arguments.questions)
