"""Finds a program that gives the same rows as a tree."""

from collections.abc import Sequence
from datetime import date

from askmesh.query.nodes import Query
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Program, follow
from askmesh_teach.corpora.tables.asked import Cells, runner
from askmesh_teach.corpora.tables.data_set import DataSet
from askmesh_teach.corpora.tables.from_tree import programs_for
from askmesh_teach.evaluation.long_answers import table_precision_and_f1

_MOST_TRIED = 8
_MOST_ROWS = 1000


class Explainer:
    def __init__(self, data: DataSet) -> None:
        self._data = data
        self._rows = runner(data.backend, _MOST_ROWS)

    def program(self, tree: Query, literals: Sequence[Literal], today: date) -> Program:
        """Raises DeadEndError, with the cause, if none gives the tree's rows."""
        schema, cause, wanted = self._data.schema, "other rows", self._rows(tree)
        for program, _ in zip(programs_for(tree, schema, literals), range(_MOST_TRIED), strict=False):
            try:
                rows = self._rows(follow(program, schema, literals, today)[0].query)
            except DeadEndError:
                cause = "not in the grammar"
                continue
            if rows is not None and wanted is not None and _are_same(rows, wanted):
                return program
            cause = "other rows" if rows is not None else "refused"
        raise DeadEndError(cause)


def _are_same(rows: Cells, wanted: Cells) -> bool:
    if rows and wanted and len(rows[0]) > len(wanted[0]):  # The groups that the SQL hides are shown.
        rows = [row[-len(wanted[0]) :] for row in rows]
    if not any(map(any, wanted)):
        return not any(map(any, rows))
    return table_precision_and_f1(wanted, None, rows)[1] == 1
