"""Turns examples into the arrays that the network trains on."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from askmesh.models.signatures import Array
from askmesh.query.nodes import Step
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.grammar.queries import Built
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.model.decisions import cues
from askmesh_ranker.tables.model.features import EncodedQuestion, Featuriser, Inputs
from askmesh_ranker.tables.model.likeness import LabelIndex
from askmesh_ranker.tables.program import Choices, Program, follow, follow_in, parse_program
from askmesh_ranker.tables.schema import Field, Schema
from askmesh_teach.corpora.tables.data_set import DataSet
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


@lru_cache(maxsize=4)
def opened(home: Path) -> DataSet:
    return DataSet(home)


@lru_cache(maxsize=4)
def _own_labels(home: Path) -> LabelIndex:
    return LabelIndex(opened(home).schema)


def literals_of(example: TableExample) -> list[Literal]:
    return [
        replace(each, stored={key: one for key, one in each.stored.items() if key not in example.hidden})
        for each in opened(example.home).literals(example.question, example.today)
    ]


def featuriser_of(example: TableExample) -> Featuriser:
    schema = opened(example.home).schema
    labels = LabelIndex(schema, example.renamed) if example.renamed else _own_labels(example.home)
    return Featuriser(schema, labels, example.hidden)


def exercises(examples: Iterable[TableExample], dropped: Counter[str]) -> Iterator[Exercise]:
    for example in sorted(examples, key=lambda each: each.home):
        try:
            yield _exercise(example)
        except DeadEndError as error:
            dropped[" ".join(str(error).split()[-3:])] += 1


def _exercise(example: TableExample) -> Exercise:
    schema, literals = opened(example.home).schema, literals_of(example)
    program = parse_program(example.program, example.question)
    needed = _needed(*follow(program, schema, literals, example.today), schema) if program else ()
    question = featuriser_of(example).encode(example.question, literals, example.today, _MOST_FIELDS, needed)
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
