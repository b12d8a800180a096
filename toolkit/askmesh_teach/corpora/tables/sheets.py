"""Examples from single tables whose questions come with answers alone."""

import tarfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from askmesh.errors import BadInputError
from askmesh.questions import Question, read_questions
from askmesh_ranker.tables.program import write_program
from askmesh_teach.corpora.tables.asked import Asked, runner
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.expansion import Corpus
from askmesh_teach.corpora.tables.from_answers import explain, read_sheets
from askmesh_teach.evaluation.scoring import Gold

# An import costs more than all of its questions, so only the tables with most questions are taken.
_MOST_TABLES = 570


def sheet_questions(
    data: Path, work: Path, split: str, dropped: Counter[str] | None = None
) -> Iterator[tuple[DataSet, list[Question]]]:
    """Each table, imported. Imports are kept in `work`, so that a stopped run goes on."""
    with tarfile.open(data / "sheets" / "sheets.tar.xz") as archive:
        members = (each for each in archive if Path(each.name).is_relative_to(split))
        archive.extractall(work / "sheets", members, filter="data")
    files = sorted((work / "sheets" / split).glob("*/questions.jsonl"))
    asked, dropped = (
        {file.parent: read_questions(file) for file in files},
        Counter() if dropped is None else dropped,
    )
    for place, (folder, questions) in enumerate(sorted(asked.items(), key=lambda each: -len(each[1]))):
        if place >= _MOST_TABLES:
            dropped["its table has too few questions"] += len(questions)
            continue
        try:
            tables = DataSet.of_database(folder / "table.csv", work / "sheets" / "homes", folder.name)
        except BadInputError:
            dropped["its table cannot be imported"] += len(questions)
        else:
            yield tables, questions


def sheets_corpus(data: Path, work: Path, split: str) -> Corpus:
    corpus = Corpus()
    for tables, questions in sheet_questions(data, work, split, corpus.dropped):
        add_answered(corpus, tables, questions)
    return corpus


def add_answered(corpus: Corpus, tables: DataSet, questions: list[Question]) -> None:
    sheets, run = read_sheets(tables.schema, tables.backend), runner(tables.backend)
    for question in questions:
        example = TableExample(home=tables.home, question=question.question)
        literals = tables.literals(example.question, example.today)
        asked = Asked(example.question, tables.schema, literals, example.today)
        found = explain(asked, Gold(question), sheets, run)
        if found.cause:
            corpus.dropped[found.cause] += 1
        else:
            update = {"program": write_program(found.program), "blamed": found.blamed}
            corpus.examples.append(example.model_copy(update=update))
