"""Turns examples into the arrays that the network trains on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askmesh.backends.local.graph import LocalGraph
from askmesh.home import Home
from askmesh.models.signatures import Array
from askmesh.query.nodes import Step
from askmesh_ingest.account import graph_folder
from askmesh_linker.tables import TableLinker
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.grammar.queries import Built
from askmesh_ranker.tables.literals import Literal, read_literals
from askmesh_ranker.tables.model.decisions import cues
from askmesh_ranker.tables.model.features import EncodedQuestion, Featuriser, Inputs
from askmesh_ranker.tables.model.likeness import LabelIndex
from askmesh_ranker.tables.program import Choices, Program, follow, follow_in, parse_program
from askmesh_ranker.tables.schema import Field, Schema
from askmesh_teach.corpora.tables.example import TableExample

# Fewer than when answering, since a step's cost grows with them.
_MOST_FIELDS = 34
_MOST_DECISIONS = 32
_MOST_TOKENS = 56


class Exercise(NamedTuple):
    inputs: Inputs
    roles: Array  # For each decision.
    cues: Array
    choices: Array
    blamed: Array  # For each word.
    sizes: tuple[int, int, int]  # How many of the options are fields, hops and literals.


class Database:
    def __init__(self, home: Path) -> None:
        self.graph = LocalGraph(graph_folder(Home(home).current()))
        self.linker = TableLinker(self.graph)
        self.schema = Schema(self.graph.backend.catalog)
        self._labels = LabelIndex(self.schema)

    def featuriser(self, example: TableExample) -> Featuriser:
        labels = LabelIndex(self.schema, example.renamed) if example.renamed else self._labels
        return Featuriser(self.schema, labels, example.hidden)

    def literals(self, example: TableExample) -> list[Literal]:
        mentions = self.linker.link(example.question, example.today)
        return [
            replace(each, stored={key: one for key, one in each.stored.items() if key not in example.hidden})
            for each in read_literals(example.question, mentions, self.schema)
        ]


opened = lru_cache(maxsize=4)(Database)


def exercises(examples: Iterable[TableExample], dropped: Counter[str]) -> Iterator[Exercise]:
    for example in sorted(examples, key=lambda each: each.home):
        try:
            yield _exercise(example, opened(example.home))
        except DeadEndError as error:
            dropped[" ".join(str(error).split()[-3:])] += 1


def _exercise(example: TableExample, database: Database) -> Exercise:
    literals, program = database.literals(example), parse_program(example.program, example.question)
    needed = (
        _needed(*follow(program, database.schema, literals, example.today), database.schema)
        if program
        else ()
    )
    question = database.featuriser(example).encode(
        example.question, literals, example.today, _MOST_FIELDS, needed
    )
    return exercise_of(question, program, example.blamed)


def _needed(built: Built, choices: Choices, schema: Schema) -> set[Field]:
    """The fields that were chosen, and the references and tables on the way to them."""
    steps = {node.relation.id for node in built.query.walk() if isinstance(node, Step)}
    hops = [hop for each in schema.hops.values() for hop in each if hop.reference.id in steps]
    chosen = {option for _, option in choices if isinstance(option, Field)}
    return chosen | {hop.reference for hop in hops} | {schema.tables[hop.end] for hop in hops}


def exercise_of(
    question: EncodedQuestion, program: Program, blamed: Sequence[tuple[int, int]] = ()
) -> Exercise:
    choices = follow_in(program, question.context)[1] if program else []
    if len(choices) > _MOST_DECISIONS or len(question.inputs.states) > _MOST_TOKENS:
        raise DeadEndError("it is too long")
    chosen = [option for _, option in choices]
    codes = [cues(question, decision, chosen[:place]) for place, (decision, _) in enumerate(choices)]
    is_blamed = [
        any(word.start < end and start < word.end for start, end in blamed) for word in question.words
    ]
    if not program and not any(is_blamed):
        is_blamed = [True] * len(is_blamed)
    return Exercise(
        Inputs(*(each.astype(np.float16) if each.dtype == np.float32 else each for each in question.inputs)),
        np.array([decision.role for decision, _ in choices], np.int64),
        np.array(codes, np.int16).reshape(len(codes), len(question.options)),
        np.array([question.places[option] for option in chosen], np.int64),
        np.array(is_blamed),
        (len(question.context.fields), len(question.hops), len(question.context.literals)),
    )
