"""Answers one linked question from a back end's tables."""

import time
from collections.abc import Mapping, Sequence
from datetime import date

from askmesh.backends.base import Backend
from askmesh.english.words import split_words
from askmesh.errors import MixedCurrenciesError
from askmesh.limits import answer_limit
from askmesh.models.signatures import Runner
from askmesh.today import read_today
from askmesh.v1.common_pb2 import Mention, Refusal
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh_ranker.tables.accounting import word_uses
from askmesh_ranker.tables.decision import LEAST_CONFIDENCE, candidates_of, decide, unknown_names
from askmesh_ranker.tables.literals import read_literals
from askmesh_ranker.tables.model.features import EncodedQuestion, Featuriser, question_words
from askmesh_ranker.tables.reply import Tried, write_reply
from askmesh_ranker.tables.schema import Schema
from askmesh_ranker.tables.search import search
from askmesh_ranker.tables.topics import unknown_topics, with_topics


class TableRanker:
    def __init__(self, backend: Backend, runner: Runner, confidence: Mapping[str, float]) -> None:
        self.backend, self.runner, self.confidence = backend, runner, confidence
        self.schema = Schema(backend.catalog)
        self._featuriser = Featuriser(self.schema)

    def encode(self, question: str, mentions: Sequence[Mention], today: date) -> EncodedQuestion:
        question, mentions = with_topics(question, mentions, self.backend)
        return self._featuriser.encode(question, read_literals(question, mentions, self.schema), today)

    def rank(self, request: RankRequest) -> RankResponse:
        if not split_words(request.question):
            return RankResponse(
                refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message="The question has no words.")
            )
        if unknown := unknown_topics(request.mentions):
            return RankResponse(refusal=unknown_names(unknown))
        times, limit = [time.perf_counter()], answer_limit(request.max_answers)
        today = read_today(request.today)
        question = self.encode(request.question, request.mentions, today)
        times.append(time.perf_counter())
        found = search(question, self.runner)
        times.append(time.perf_counter())
        least = request.min_confidence if request.HasField("min_confidence") else LEAST_CONFIDENCE
        try:
            candidates, refusal = decide(
                found, candidates_of(found, self.backend, limit), self.confidence, least
            )
        except MixedCurrenciesError as error:
            candidates, refusal = [], Refusal(reason=Refusal.REASON_AMBIGUOUS, message=str(error))
        tried = [Tried(each.query, each.page, each.confidence, each.unused) for each in candidates]
        reply = write_reply(self.backend, tried, refusal, limit)
        if candidates:
            # The words after the question's own are the names of given topics.
            own = question.words[: len(question_words(request.question))]
            for word, use in zip(own, word_uses(found, candidates[0].reading), strict=False):
                reply.attention.add(
                    span={"start": word.start, "end": word.end}, weight=use.weight, part=use.part
                )
        times.append(time.perf_counter())
        for stage, start, end in zip(("encode", "beam", "execute"), times, times[1:], strict=False):
            reply.timings.add(stage=stage, milliseconds=1000 * (end - start))
        return reply
