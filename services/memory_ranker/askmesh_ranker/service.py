"""The memory ranker's RPC."""

import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import partial
from itertools import groupby
from pathlib import Path

from askmesh.backends.graph import Graph
from askmesh.backends.served import Served
from askmesh.english.words import split_words
from askmesh.errors import NoDataError
from askmesh.home import Home
from askmesh.limits import answer_limit
from askmesh.models.devices import wants_gpu
from askmesh.models.encoder import shared_encoder
from askmesh.models.labels import Labels
from askmesh.models.signatures import Runner
from askmesh.models.weights import read_weights
from askmesh.v1.common_pb2 import Refusal
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh_ranker.decision import decide
from askmesh_ranker.model.precedents import load_precedents
from askmesh_ranker.model.scorer import compiled, shipped_weights
from askmesh_ranker.readings import Explainer
from askmesh_ranker.reply import write_reply
from askmesh_ranker.search import Search, Searcher
from askmesh_ranker.tables.confidence import shipped_confidence
from askmesh_ranker.tables.model import scorer as table_scorer
from askmesh_ranker.tables.ranking import TableRanker
from askmesh_ranker.taught.answering import TaughtAnswers
from askmesh_ranker.taught.questions import read_taught


def rank_all(
    searcher: Searcher, requests: Sequence[RankRequest], explainer: Explainer | None = None
) -> Iterator[RankResponse]:
    started = time.perf_counter()
    worded = [request for request in requests if split_words(request.question)]
    questions = searcher.read_all([(request.question, request.mentions) for request in worded])
    encoded = time.perf_counter()
    searches = iter(searcher.search_all(questions))
    shared = {"encode": encoded - started, "beam": time.perf_counter() - encoded}
    for request in requests:
        if any(request is one for one in worded):
            yield _reply(next(searches), request, explainer, shared)
        else:
            yield RankResponse(
                refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="The question has no words.")
            )


def _reply(
    search: Search, request: RankRequest, explainer: Explainer | None, seconds: dict[str, float]
) -> RankResponse:
    started = time.perf_counter()
    decision = decide(search, request.min_confidence if request.HasField("min_confidence") else None)
    reply = write_reply(search.space.graph, decision, answer_limit(request.max_answers), explainer)
    for word, weight in zip(search.question.words, search.attention.tolist(), strict=True):
        reply.attention.add(span={"start": word.start, "end": word.end}, weight=weight)
    for stage, taken in (seconds | {"execute": time.perf_counter() - started}).items():
        reply.timings.add(stage=stage, milliseconds=1000 * taken)
    return reply


_Rank = Callable[[Sequence[RankRequest]], Iterable[RankResponse]]
# Between two refusals, one that understood the question says more.
_NOT_UNDERSTOOD = (Refusal.REASON_UNKNOWN_NAME, Refusal.REASON_NOT_UNDERSTOOD)


def _merit(reply: RankResponse) -> tuple[float, bool]:
    return reply.confidence, reply.refusal.reason not in _NOT_UNDERSTOOD


class Ranker:
    """Tables and graphs each have a search. Where the data has both, the surer reply is given."""

    def __init__(self, home: Home, device: str = "auto") -> None:
        self._on_gpu = wants_gpu(device)
        self._is_warming = False  # A server prepares each version ahead; a single question need not.
        self._served = Served(home, self._load)

    def _load(self, graph: Graph, lessons: Path) -> tuple[TaughtAnswers, list[_Rank]]:
        catalog = graph.backend.catalog
        ranks = [self._of_tables(graph, lessons)] if catalog.has_tables else []
        if not catalog.has_only_tables:
            ranks.append(self._of_graph(graph, Labels.load(lessons), lessons))
        return TaughtAnswers(graph.backend, read_taught(lessons)), ranks

    def _of_tables(self, graph: Graph, lessons: Path) -> _Rank:
        weights = read_weights(table_scorer.SHIPPED_WEIGHTS, lessons)
        runner = table_scorer.compiled(weights)
        if self._on_gpu:
            from askmesh_ranker.tables.model.gpu import tables_on_gpu

            runner = tables_on_gpu(weights, fallback=runner)
        return partial(map, TableRanker(graph.backend, runner, shipped_confidence()).rank)

    def _of_graph(self, graph: Graph, labels: Labels, lessons: Path) -> _Rank:
        weights = read_weights(shipped_weights(graph.profile), lessons)
        runner = compiled(weights)
        encoder: Runner = shared_encoder()
        if self._on_gpu:
            # Imported here, since on a CPU the ranker needs no torch.
            from askmesh_ranker.model.gpu import encoder_on_gpu, network_on_gpu

            encoder, runner = encoder_on_gpu(), network_on_gpu(weights, fallback=runner)
        searcher = Searcher(graph, labels, encoder, runner, load_precedents(graph, lessons))
        if self._is_warming:
            graph.explorer.warm()
        return partial(rank_all, searcher, explainer=Explainer(graph))

    def warm(self) -> None:
        self._is_warming = True
        with suppress(NoDataError):
            self.rank(RankRequest(question="Is everything loaded?"))

    def rank(self, request: RankRequest) -> RankResponse:
        return next(self.rank_batch([request]))

    def rank_batch(self, requests: Sequence[RankRequest]) -> Iterator[RankResponse]:
        for snapshot, run in groupby(requests, lambda request: request.snapshot):
            taught, ranks = self._served.get(snapshot)[1]
            # On a CPU, keeping searches in step saves nothing and makes the first wait for the last.
            for batch in [list(run)] if self._on_gpu else ([request] for request in run):
                known = [taught.reply(request) for request in batch]
                others = [request for request, reply in zip(batch, known, strict=True) if reply is None]
                searched = zip(*(rank(others) for rank in ranks), strict=True)
                yield from (reply or max(next(searched), key=_merit) for reply in known)
