"""Examples from questions that come with SQL, each kept only if its program gives the SQL's rows."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from datetime import date
from functools import cache
from pathlib import Path

from askmesh.backends.from_sql import SqlNotConvertedError, from_sql
from askmesh.errors import BadInputError
from askmesh.query.nodes import Query
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Program, follow, write_program
from askmesh_teach.corpora.tables.example import TableExample
from askmesh_teach.corpora.tables.from_tree import programs_for
from askmesh_teach.evaluation.long_answers import table_precision_and_f1
from askmesh_teach.training.tables.exercises import Database

_MOST_TRIED = 8
_MOST_ROWS = 1000


class Explainer:
    def __init__(self, database: Database) -> None:
        self._database = database
        self._rows = cache(self._rows_of)

    def _rows_of(self, query: Query) -> list[tuple[str, ...]] | None:
        try:
            return [row.cells for row in self._database.graph.backend.run(query, limit=_MOST_ROWS).rows]
        except BadInputError:
            return None

    def program(self, tree: Query, literals: Sequence[Literal], today: date) -> Program:
        """Raises DeadEndError, with the cause, if none gives the tree's rows."""
        schema, cause, wanted = self._database.schema, "other rows", self._rows(tree)
        for program, _ in zip(programs_for(tree, schema, literals), range(_MOST_TRIED), strict=False):
            try:
                rows = self._rows(follow(program, schema, literals, today)[0].query)
            except DeadEndError as error:
                cause = "not in the grammar: " + " ".join(str(error).split()[-4:])
                continue
            if rows is not None and wanted is not None and _are_same(rows, wanted):
                return program
            cause = "other rows" if rows is not None else "refused"
        raise DeadEndError(cause)


def _are_same(rows: list[tuple[str, ...]], wanted: list[tuple[str, ...]]) -> bool:
    if rows and wanted and len(rows[0]) > len(wanted[0]):  # The groups that the SQL hides are shown.
        rows = [row[-len(wanted[0]) :] for row in rows]
    if not any(map(any, wanted)):
        return not any(map(any, rows))
    return table_precision_and_f1(wanted, None, rows)[1] == 1


def sql_examples(home: Path, questions: Path, dropped: Counter[str]) -> Iterator[TableExample]:
    database = Database(home)
    explainer, tree_of = (
        Explainer(database),
        cache(lambda sql: from_sql(sql, database.schema.catalog, "sqlite")),
    )
    for line in map(json.loads, questions.read_text().splitlines()):
        for question in filter(None, (line["question"], line.get("reworded"))):
            example = TableExample(home=home, question=question)
            try:
                program = explainer.program(tree_of(line["sql"]), database.literals(example), example.today)
            except SqlNotConvertedError:
                dropped["SQL not converted"] += 1
            except DeadEndError as error:
                dropped[str(error)] += 1
                if question == line["question"]:
                    print("DROP", error, "|", question, "|", line["sql"].replace('"', ""))
            else:
                yield example.model_copy(update={"program": write_program(program)})
