"""Answers a taught question, or one that differs only in its values, from today's rows."""

import time
from collections import Counter
from collections.abc import Iterable
from contextlib import suppress
from functools import cached_property

from askmesh.backends.base import Backend
from askmesh.errors import BadInputError
from askmesh.limits import answer_limit
from askmesh.query.nodes import Query, Term, Things
from askmesh.query.tree import Node
from askmesh.today import read_today
from askmesh.v1.common_pb2 import Mention, Refusal
from askmesh.v1.memory_ranker_pb2 import RankRequest, RankResponse
from askmesh_ranker.tables.decision import LEAST_CONFIDENCE
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.literals import Literal, read_literals
from askmesh_ranker.tables.program import Said, follow, parse_program
from askmesh_ranker.tables.reply import Tried, answer_rows, try_reading, write_reply
from askmesh_ranker.tables.schema import Schema
from askmesh_ranker.taught.matching import Match, TaughtIndex
from askmesh_ranker.taught.questions import Taught, places_of, sorts_of, tokens_of

# A query may have fitted its example by chance, and is then wrong for other values.
_WITH_OTHER_VALUES = 0.9
_SURE_NAME = 0.6


class TaughtAnswers:
    def __init__(self, backend: Backend, taught: Iterable[Taught]) -> None:
        self._backend, self._index = backend, TaughtIndex(taught)

    @cached_property
    def _schema(self) -> Schema:
        return Schema(self._backend.catalog)

    def reply(self, request: RankRequest) -> RankResponse | None:
        """None if the question is left to the search."""
        # A topic that the caller gave, and that the words do not spell, makes it another question.
        if not self._index or any(each.span.end <= each.span.start for each in request.mentions):
            return None
        started = time.perf_counter()
        with suppress(DeadEndError, BadInputError):  # The search has its own reply or error for these.
            if reply := self._to_same(request) or self._to_alike(request):
                reply.timings.add(stage="execute", milliseconds=1000 * (time.perf_counter() - started))
                return reply
        return None

    def _to_same(self, request: RankRequest) -> RankResponse | None:
        match = self._index.same(tokens_of(request.question))
        if match is None:
            return None
        if not (match.taught.program or match.taught.tree):
            message = "An example says that the data has no answer to this question."
            return RankResponse(refusal=Refusal(reason=Refusal.REASON_NO_SUCH_FACT, message=message))
        return self._written(self._tried(self.query_of(match, request), 1, request), request)

    def _to_alike(self, request: RankRequest) -> RankResponse | None:
        tokens = tokens_of(request.question)
        values = dict.fromkeys(places_of(tokens, each.span.start, each.span.end) for each in request.mentions)
        votes: Counter[tuple[Query, bool]] = Counter()
        for match in self._index.alike(tokens, values):
            with suppress(DeadEndError):
                votes[self.query_of(match, request), bool(match.taught.tree)] += 1
        if not votes:
            return None
        (query, is_tree), count = votes.most_common(1)[0]
        confidence = _WITH_OTHER_VALUES * count / votes.total()
        if confidence < max(request.min_confidence, LEAST_CONFIDENCE):
            return None
        tried = self._tried(query, confidence, request)
        # In a graph any thing fits a blank, so only finding something shows that it is of the right sort.
        if is_tree and all(row.cells in (("0",), ("no",)) for row in answer_rows(tried.page)):
            return None
        return self._written(tried, request)

    def _tried(self, query: Query, confidence: float, request: RankRequest) -> Tried:
        return Tried(*try_reading(self._backend, query, answer_limit(request.max_answers)), confidence)

    def _written(self, tried: Tried, request: RankRequest) -> RankResponse:
        return write_reply(self._backend, [tried], None, answer_limit(request.max_answers))

    def query_of(self, match: Match, request: RankRequest) -> Query:
        """Raises DeadEndError if the question's values, or the schema, do not fit what was taught."""
        return self._followed(match, request) if match.taught.program else _with_things(match, request)

    def _followed(self, match: Match, request: RankRequest) -> Query:
        question, tokens = request.question, match.tokens
        literals = read_literals(question, request.mentions, self._schema)

        def said(taught: Said) -> Said:
            places = match.moved(*taught)
            if not places:
                raise DeadEndError("a literal has no words")
            found = [each for each in literals if places_of(tokens, each.start, each.end) == places]
            if not found:  # As when the quotes or capitals that marked it are left out.
                start, end = tokens[places[0]].start, tokens[places[-1]].end
                literals.extend(found := [Literal(start, end, question[start:end])])
            best = min(found, key=lambda each: each.is_bare)
            return Said(best.start, best.end)

        program = tuple(
            said(each) if isinstance(each, Said) else each for each in parse_program(match.taught.program)
        )
        built, choices = follow(program, self._schema, literals, read_today(request.today))
        used = {
            places_of(tokens, each.start, each.end): each for _, each in choices if isinstance(each, Literal)
        }
        for blank, fill in zip(match.taught.blanks, match.fills, strict=False):
            if fill not in used or set(blank.sorts).isdisjoint(sorts_of(used[fill], choices)):
                raise DeadEndError("a value is of another sort")
        return built.query


def _with_things(match: Match, request: RankRequest) -> Query:
    others: dict[str, Term] = {}
    for blank, fill in zip(match.taught.blanks, match.fills, strict=False):
        named = [
            Term(candidate.id)
            for mention in request.mentions
            if mention.kind == Mention.KIND_ENTITY
            and places_of(match.tokens, mention.span.start, mention.span.end) == fill
            for candidate in mention.candidates
            if candidate.probability >= _SURE_NAME
        ]
        if len(set(named)) != 1:
            raise DeadEndError("a name is not surely of one thing")
        others[blank.thing] = named[0]

    def replaced(node: Node) -> Node:
        if isinstance(node, Things):
            return Things(tuple(others.get(each.id, each) for each in node.things))
        return node

    query: Query = match.taught.query.transform(replaced)
    return query
