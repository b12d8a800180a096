"""Routes a question to the graph and to text, and makes one reply of what comes back."""

import asyncio
import time
from collections.abc import Awaitable, Callable, Coroutine, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from grpc import StatusCode

from askmesh import limits
from askmesh.calls import current_call, remaining_seconds
from askmesh.errors import AskmeshError, BadInputError, NoDataError
from askmesh.rows import complete_rows, confidence_of
from askmesh.status import CallError, status_of
from askmesh.today import read_today
from askmesh.v1 import common_pb2, gateway_pb2
from askmesh.v1.common_pb2 import Refusal, Timing
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse
from askmesh.v1.gateway_pb2 import AskRequest, AskResponse
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse, RunRequest, RunResponse
from askmesh.v1.web_qa_pb2 import ReadRequest, ReadResponse
from askmesh_gateway.merging import Merger
from askmesh_gateway.min_confidence import apply_min_confidence
from askmesh_gateway.refusals import unknown_names
from askmesh_gateway.warrants import add_warrants

_NO_DATA = {
    (True, False): "There is no graph to ask. Add one with `askmesh import PATH`, or try --demo.",
    (False, True): "There is no text to read. Add documents with `askmesh index PATH`, send snippets, "
    "configure a search service, or try --demo.",
    (True, True): "There is no data to answer from. Add a graph or tables with `askmesh import PATH` or "
    "documents with `askmesh index PATH`, ask a running server with --server, or try --demo.",
}
# Merging needs the runners-up even when the caller wants one answer.
_FEWEST_TO_MERGE = 20
_MERGE_SECONDS = 0.2


@dataclass
class _Outcome:
    """What one route gave, as far as it got."""

    reply: AskResponse = field(default_factory=AskResponse)
    error: AskmeshError | None = None

    @contextmanager
    def calling(self, service: str, stage: str) -> Iterator[None]:
        started = time.perf_counter()
        try:
            yield
        except NoDataError as error:
            self.error = error
            return
        except AskmeshError as error:
            self.error = error
            self.reply.unreachable.add(source=service, reason=status_of(error)[1])
        self.reply.timings.append(_since(started, stage))

    def take(self, response: RankResponse | ReadResponse, stage: str) -> None:
        self.reply.answers.extend(response.answers)
        if response.HasField("refusal"):
            self.reply.refusal.CopyFrom(response.refusal)
        for timing in response.timings:
            self.reply.timings.add(stage=f"{stage}.{timing.stage}", milliseconds=timing.milliseconds)


class _Deferred:
    """A route that may never be needed. Until it starts, it costs the event loop no turn."""

    def __init__(self, route: Callable[[], Coroutine[Any, Any, _Outcome]]) -> None:
        self._route = route
        self._task: asyncio.Task[_Outcome] | None = None
        self._timer: asyncio.TimerHandle | None = None

    def start(self) -> asyncio.Task[_Outcome]:
        self._task = self._task or asyncio.create_task(self._route())
        return self._task

    def start_after(self, seconds: float) -> None:
        self._timer = asyncio.get_running_loop().call_later(seconds, self.start)

    def cancel(self) -> None:
        for pending in (self._timer, self._task):
            if pending:
                pending.cancel()


@dataclass(frozen=True)
class Gateway:
    link: Callable[[LinkRequest], Awaitable[LinkResponse]]
    rank: Callable[[RankRequest], Awaitable[RankResponse]]
    read: Callable[[ReadRequest], Awaitable[ReadResponse]]
    run_query: Callable[[RunRequest], Awaitable[RunResponse]]
    merger: Merger = field(default_factory=Merger.shipped)

    async def ask(self, request: AskRequest) -> AskResponse:
        started = time.perf_counter()
        with keeping_time_to_merge():
            graph, text = await self._route(request)
        merge_started = time.perf_counter()
        reply = self._combine(graph, text)
        if request.HasField("min_confidence"):
            apply_min_confidence(reply, request.min_confidence)
        complete_rows(reply)
        _cut(reply, limits.answer_limit(request.max_answers))
        add_warrants(request, reply)
        reply.timings.extend([_since(merge_started, "merge"), _since(started, "total")])
        return reply

    async def run(self, request: RunRequest) -> RunResponse:
        started = time.perf_counter()
        try:
            page = await self.run_query(request)
        except CallError as error:
            # It is the gateway's token that the ranker refused, so another from the caller would not help.
            if error.code == StatusCode.UNAUTHENTICATED:
                raise CallError(StatusCode.UNAVAILABLE, str(error)) from None
            raise
        for timing in page.timings:
            timing.stage = f"run.{timing.stage}"
        page.timings.append(_since(started, "run"))
        return page

    async def _route(self, request: AskRequest) -> tuple[_Outcome | None, _Outcome | None]:
        source = _source(request)
        if source == gateway_pb2.SOURCE_GRAPH:
            return await self._ask_graph(request), None
        if source == gateway_pb2.SOURCE_TEXT:
            return None, await self._ask_text(request)
        text = _Deferred(partial(self._ask_text, request))
        if source == gateway_pb2.SOURCE_BOTH:
            text.start()
        elif remaining := remaining_seconds():
            # A stalled graph must not use up the time that text needs. Any sooner, and a graph that is
            # only busy would set the costlier reader to work on every question.
            text.start_after(remaining / 2)
        try:
            graph = await self._ask_graph(request)
            is_enough = (
                self.merger.is_enough(graph.reply) and confidence_of(graph.reply) >= request.min_confidence
            )
            # The reply must not depend on how long the graph took.
            if source != gateway_pb2.SOURCE_BOTH and is_enough:
                return graph, None
            return graph, await text.start()
        finally:
            text.cancel()

    async def _ask_graph(self, request: AskRequest) -> _Outcome:
        outcome = _Outcome()
        # Settled here, since the services may be in other time zones.
        today = read_today(request.today).isoformat()
        with outcome.calling("linker", "link"):
            linked = await self.link(
                LinkRequest(question=request.question, topics=request.topics, today=today)
            )
        if outcome.error:
            return outcome
        outcome.reply.mentions.extend(linked.mentions)
        with outcome.calling("ranker", "rank"):
            ranked = await self.rank(
                RankRequest(
                    question=request.question,
                    mentions=linked.mentions[: limits.MENTIONS],
                    snapshot=linked.snapshot,
                    today=today,
                    min_confidence=request.min_confidence if request.HasField("min_confidence") else None,
                    max_answers=_answers_to_fetch(request),
                )
            )
            outcome.reply.mentions.extend(unknown_names(request.question, ranked.refusal, linked.mentions))
            outcome.reply.readings.extend(ranked.readings)
            outcome.reply.attention.extend(ranked.attention)
            outcome.reply.columns.extend(ranked.columns)
            outcome.reply.confidence = ranked.confidence
            outcome.take(ranked, "rank")
        return outcome

    async def _ask_text(self, request: AskRequest) -> _Outcome:
        outcome = _Outcome()
        with outcome.calling("web", "read"):
            read = await self.read(
                ReadRequest(
                    question=request.question,
                    snippets=request.snippets,
                    max_answers=_answers_to_fetch(request),
                    form=request.form if request.HasField("form") else None,
                    reader=request.reader,
                )
            )
            outcome.reply.unreachable.extend(read.unreachable)
            outcome.take(read, "read")
        return outcome

    def _combine(self, graph: _Outcome | None, text: _Outcome | None) -> AskResponse:
        used = [
            outcome for outcome in (graph, text) if outcome and not isinstance(outcome.error, NoDataError)
        ]
        if not used:
            raise NoDataError(_NO_DATA[graph is not None, text is not None])
        if all(outcome.error for outcome in used):
            for outcome in used:
                # Bad input and unreadable data are the caller's to put right, not an outage.
                if outcome.error and not isinstance(outcome.error, CallError):
                    raise outcome.error
            used[0].reply.refusal.CopyFrom(
                Refusal(reason=Refusal.REASON_UNREACHABLE, message="No source replied.")
            )
        reply = self.merger.merge(used[0].reply, used[1].reply) if len(used) == 2 else used[0].reply
        if any(answer.selected for answer in reply.answers):
            reply.ClearField("refusal")
        elif not reply.HasField("refusal"):
            reply.refusal.CopyFrom(
                Refusal(reason=Refusal.REASON_LOW_CONFIDENCE, message="No answer is likely enough.")
            )
        return reply


def _source(request: AskRequest) -> int:
    if request.source not in gateway_pb2.Source.values():
        raise BadInputError(f"There is no source {request.source}. Choose auto, graph, text or both.")
    if request.HasField("form") or request.reader not in (
        common_pb2.READER_UNSPECIFIED,
        common_pb2.READER_NEURAL,
    ):
        if request.source == gateway_pb2.SOURCE_GRAPH:
            raise BadInputError(
                "A form or a reader works on text, and the source is the graph. Leave one out."
            )
        return gateway_pb2.SOURCE_TEXT
    return request.source


def _answers_to_fetch(request: AskRequest) -> int:
    # One more than is wanted shows whether the list was cut.
    return min(max(limits.answer_limit(request.max_answers) + 1, _FEWEST_TO_MERGE), limits.MAX_ANSWERS)


def _cut(reply: AskResponse, limit: int) -> None:
    dropped = {answer.reading for answer in reply.answers[limit:] if answer.HasField("reading")}
    selected = {answer.reading for answer in reply.answers if answer.selected and answer.HasField("reading")}
    reply.truncated = len(reply.answers) > limit
    del reply.answers[limit:]
    for index, reading in enumerate(reply.readings):
        reading.truncated |= index in dropped
        reply.truncated |= reading.truncated and index in selected


@contextmanager
def keeping_time_to_merge() -> Iterator[None]:
    """End the inner calls early enough for a partial reply to reach the caller."""
    if call := current_call.get():
        kept = min(_MERGE_SECONDS, (remaining_seconds() or 0) / 5)
        call = call._replace(deadline=call.deadline - kept)
    token = current_call.set(call)
    try:
        yield
    finally:
        current_call.reset(token)


def _since(started: float, stage: str) -> Timing:
    return Timing(stage=stage, milliseconds=(time.perf_counter() - started) * 1000)
