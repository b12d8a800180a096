"""Finds the query behind each of the user's examples. It needs no torch."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cached_property, lru_cache
from pathlib import Path

from askmesh.backends.from_sql import from_sql
from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.local.moves import scoped
from askmesh.catalog.checking import thing_ids
from askmesh.errors import BadInputError
from askmesh.limits import MAX_ANSWERS
from askmesh.models.encoder import shared_encoder
from askmesh.models.labels import Labels
from askmesh.models.weights import Weights, read_weights
from askmesh.query.nodes import Moment, Query
from askmesh.questions import Question
from askmesh.today import read_today
from askmesh.v1.common_pb2 import Mention
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh_linker.linking import DataLinker
from askmesh_ranker.model import scorer as graph_scorer
from askmesh_ranker.model.precedents import load_precedents
from askmesh_ranker.model.slots import Slot
from askmesh_ranker.search import Searcher
from askmesh_ranker.tables.accounting import left_out
from askmesh_ranker.tables.confidence import shipped_confidence
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.literals import Literal, read_literals
from askmesh_ranker.tables.model import scorer
from askmesh_ranker.tables.program import Choices, follow, program_of, write_program
from askmesh_ranker.tables.ranking import TableRanker
from askmesh_ranker.tables.search import Beam, search
from askmesh_ranker.taught.answering import TaughtAnswers
from askmesh_ranker.taught.matching import Match
from askmesh_ranker.taught.questions import Blank, Taught, sorts_of, tokens_of
from askmesh_teach.corpora.gold import as_answers, is_right
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.explaining import Explainer
from askmesh_teach.evaluation.scoring import Gold
from askmesh_teach.training.graph.discovery import exercise_from_answers
from askmesh_teach.training.progress import tracked

_BEAMS = (Beam(6, 8), Beam(20, 14), Beam(80, 24))
# A wider beam is tried while its width, times the examples that are left, is within this.
_WIDENING_BUDGET = 2000
_NEEDED = 0.8  # From this probability that the right reading uses a literal, one without it fits by chance.
_OTHER_DAY = "2001-02-03"
_FEW_ROWS = 1000


class Explanations:
    """Each method that explains gives None, or leaves the example out, where no query gives its answers."""

    def __init__(self, graph: LocalGraph, lessons: Path) -> None:
        self.graph, self.lessons, self._backend = graph, lessons, graph.backend
        self._answers = TaughtAnswers(graph.backend, ())
        self._rows = lru_cache(maxsize=500)(self._rows_of)

    @cached_property
    def _linker(self) -> DataLinker:
        return DataLinker(self.graph, self.lessons)

    @cached_property
    def tables(self) -> DataSet:
        return DataSet.of_graph(self.graph)

    @cached_property
    def ranker(self) -> TableRanker:
        runner = scorer.compiled(read_weights(scorer.SHIPPED_WEIGHTS, self.lessons))
        return TableRanker(self._backend, runner, shipped_confidence())

    def use(self, weights: Weights) -> None:
        """Search the tables with these from now on."""
        self.ranker.runner = scorer.compiled(weights)

    def request(self, question: str, today: str = "", topics: Sequence[str] = ()) -> RankRequest:
        mentions = self._linker.link(question, topics, read_today(today))
        return RankRequest(question=question, mentions=mentions, today=today)

    def query_of(self, taught: Taught) -> Query | None:
        """What the question now comes to. None if it is unanswerable, or no longer fits the data."""
        if not (taught.program or taught.tree):
            return None
        request = self.request(taught.question) if taught.program else RankRequest()
        try:
            query = self._answers.query_of(Match(taught, tokens_of(taught.question)), request)
            return self._backend.resolve(query)
        except (DeadEndError, BadInputError):
            return None

    def without_search(self, example: Question) -> Taught | None:
        """From its SQL, or from its having no answer."""
        with suppress(BadInputError):
            if example.sql and self._gives(tree := from_sql(example.sql, self._backend.catalog), example):
                return self._of_sql(example, tree)
        return None if Gold(example).answerable else Taught(question=example.question)

    def _of_sql(self, example: Question, tree: Query) -> Taught | None:
        if not self._backend.catalog.has_tables:
            return Taught.of_tree(example.question, tree)
        literals, today = self.literals(example.question, example.today), read_today(example.today)
        with suppress(DeadEndError):
            program = Explainer(self.tables).program(tree, literals, today)
            return _of_choices(example.question, follow(program, self.tables.schema, literals, today)[1])
        # The SQL has fixed dates, so it would go on saying the same month for "last month".
        elsewhen = self.literals(example.question, _OTHER_DAY)
        is_relative = [each.dates for each in literals] != [each.dates for each in elsewhen]
        if is_relative and any(isinstance(node, Moment) for node in tree.walk()):
            return None
        return Taught.of_tree(example.question, tree)

    def literals(self, question: str, today: str) -> list[Literal]:
        return read_literals(question, self.request(question, today).mentions, self.tables.schema)

    def on_tables(self, examples: Sequence[Question], widens: bool = True) -> Iterator[Taught]:
        for beam in _BEAMS if widens else _BEAMS[:1]:
            if beam is not _BEAMS[0] and beam.width * len(examples) > _WIDENING_BUDGET:
                break
            found = [self._searched(each, beam) for each in tracked(examples, "Explaining examples")]
            yield from filter(None, found)
            examples = [each for each, taught in zip(examples, found, strict=True) if not taught]

    def _searched(self, example: Question, beam: Beam) -> Taught | None:
        mentions = self.request(example.question, example.today).mentions
        question = self.ranker.encode(example.question, mentions, read_today(example.today))
        found = search(question, self.ranker.runner, beam)
        for reading in found.readings:
            # Among many readings, one that ignores a part of the question will give any small number.
            is_whole = not reading.built.unknown and not any(
                chance > _NEEDED and not literal.is_bare for literal, chance in left_out(found, reading)
            )
            if (is_whole or reading is found.readings[0]) and self._gives(reading.built.query, example):
                return _of_choices(example.question, [(one.decision, one.option) for one in reading.choices])
        return None

    @cached_property
    def _searcher(self) -> Searcher:
        graph, lessons = self.graph, self.lessons
        runner = graph_scorer.compiled(read_weights(graph_scorer.shipped_weights(graph.profile), lessons))
        return Searcher(
            graph, Labels.load(lessons), shared_encoder(), runner, load_precedents(graph, lessons)
        )

    def on_graph(self, examples: Sequence[Question]) -> Iterator[Taught]:
        for example in tracked(examples, "Explaining examples"):
            mentions = self.request(example.question, example.today, example.topics).mentions
            linked = self._searcher.read(example.question, mentions)
            found = exercise_from_answers(self._searcher, linked, as_answers(example))
            if found and found.exact and (taught := self.of_slot(example.question, found.exact, mentions)):
                yield taught

    def of_slot(self, question: str, slot: Slot, mentions: Sequence[Mention] = ()) -> Taught | None:
        """The things that it takes from the mentions become blanks."""
        try:
            tree = self._backend.resolve(self.graph.as_tree(scoped(slot.query)))
        except BadInputError:
            return None
        named = [(one.probability, one.id, each.span) for each in mentions for one in each.candidates]
        likeliest = {key: span for _, key, span in sorted(named, key=lambda each: each[0])}
        spans = {key: likeliest[key] for key in thing_ids(tree) if key in likeliest}
        return Taught.of_tree(
            question, tree, sorted(Blank(s.start, s.end, (), key) for key, s in spans.items())
        )

    def _gives(self, query: Query, example: Question) -> bool:
        # Rows may repeat, so a right reading can have many more than the example lists.
        is_short = len(example.rows or example.answers or ()) < _FEW_ROWS / 10
        rows = self._rows(query, _FEW_ROWS if is_short else MAX_ANSWERS)
        return rows is not None and is_right(example, rows)

    def _rows_of(self, query: Query, most: int) -> list[tuple[str, ...]] | None:
        try:
            page = self._backend.run(query, limit=most)
        except BadInputError:
            return None
        return [row.cells for row in page.rows] if page.total <= most else None


def _of_choices(question: str, choices: Choices) -> Taught:
    options = [option for _, option in choices]
    sorts = {each: sorts_of(each, choices) for each in options if isinstance(each, Literal)}
    blanks = sorted(Blank(each.start, each.end, own) for each, own in sorts.items() if own)
    return Taught(question=question, program=write_program(program_of(options)), blanks=tuple(blanks))
