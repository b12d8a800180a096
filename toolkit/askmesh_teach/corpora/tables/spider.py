"""Examples from Spider's questions and their rewordings, kept where a program gives their SQL's rows."""

import json
import tarfile
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from functools import cache, partial
from pathlib import Path
from random import Random

from askmesh.backends.from_sql import SqlNotConvertedError, from_sql
from askmesh.english.stems import root
from askmesh.english.words import split_words
from askmesh.models.encoder import shared_encoder
from askmesh.questions import Question, read_questions
from askmesh.vectors import Vectors
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.program import Named, Said, parse_program, write_program
from askmesh_teach.corpora.tables.asked import roots_of
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.expansion import Corpus
from askmesh_teach.corpora.tables.explaining import Explainer

_SPOILT_SHARE = 0.3  # Of the questions that can be made unanswerable.
_SYNONYMOUS = 0.5  # The cosine from which another column might stand in for a hidden one.


def spider_files(data: Path, work: Path, split: str) -> list[Path]:
    """The databases of a split, each with its questions beside it."""
    if not (folder := work / "spider" / split).exists():
        with tarfile.open(data / "spider" / f"{split}.tar.xz") as archive:
            archive.extractall(folder.parent, filter="data")
    return sorted(folder.glob("*.sqlite"))


def spider_questions(data: Path, work: Path, split: str) -> Iterator[tuple[DataSet, list[Question]]]:
    """Each database, imported. A rewording is a question of its own, of the kind `reworded`."""
    for file in spider_files(data, work, split):
        questions = read_questions(path := file.with_suffix(".jsonl"))
        others = (json.loads(line).get("reworded") for line in path.read_text().splitlines())
        pairs = zip(questions, others, strict=True)
        reworded = [replace(each, question=other, kind="reworded") for each, other in pairs if other]
        yield DataSet.of_database(file, work / "spider" / "homes"), questions + reworded


def spider_corpus(data: Path, work: Path, split: str) -> Corpus:
    examples, dropped, random = list[TableExample](), Counter[str](), Random(0)
    for tables, questions in spider_questions(data, work, split):
        explainer = Explainer(tables)
        tree_of = cache(partial(from_sql, catalog=tables.schema.catalog, dialect="sqlite"))
        for each in questions:
            example = TableExample(home=tables.home, question=each.question)
            try:
                literals = tables.literals(each.question, example.today)
                program = explainer.program(tree_of(each.sql or ""), literals, example.today)
            except (SqlNotConvertedError, DeadEndError) as error:
                dropped["SQL not converted" if isinstance(error, SqlNotConvertedError) else str(error)] += 1
                continue
            examples.append(example.model_copy(update={"program": write_program(program)}))
            if random.random() < _SPOILT_SHARE and (spoilt := _without_a_column(examples[-1], tables)):
                examples.append(spoilt)
    return Corpus(examples, dropped=dropped)


def _without_a_column(example: TableExample, tables: DataSet) -> TableExample | None:
    """The same question, to a schema that lacks a column which it spells."""
    program, fields = parse_program(example.program), tables.schema.fields
    words = split_words(example.question)
    for place, token in enumerate(program):
        column = fields[token.id] if isinstance(token, Named) else None
        if not column or not column.relation or column.is_name or column.is_key or column.relation.target:
            continue
        others = [each for each in fields.values() if each is not column]
        own = roots_of(column.labels[0]).difference(*(roots_of(each.labels[0]) for each in others))
        blamed = [(word.start, word.end) for word in words if root(word.key) in own]
        vector, *rest = (_vector(each.labels[0]) for each in (column, *others))
        if blamed and max(float(vector @ each) for each in rest) < _SYNONYMOUS:
            blamed += [each for each in program[max(place - 1, 0) : place] if isinstance(each, Said)]
            return TableExample(
                home=example.home, question=example.question, blamed=tuple(blamed), hidden=(column.id,)
            )
    return None


def _vector(label: str) -> Vectors:
    return shared_encoder().word(label)
