"""Checks that a tree's figures count the rows that the SQL's do, when the source cannot be chosen to fit.

SQL counts each row of the join. A tree counts once each row that holds the value.
"""

from dataclasses import dataclass, replace

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.joins import Joins
from askmesh.backends.from_sql.scope import OfRow, Once, Row, rewritten, rows_of
from askmesh.query.nodes import Aggregate, Column, Figure, Value
from askmesh.query.tree import Node

# How often a join repeats a row does not change these.
REPEAT_PROOF = (Aggregate.LEAST, Aggregate.GREATEST, Aggregate.DISTINCT_COUNT)


@dataclass
class Counting:
    joins: Joins
    source: Row
    groups: tuple[Value, ...]
    keyed: list[Row]  # The tables of which each group has one row.
    behind: Row | None = None  # The outer row, in a subquery.

    def checked(self, clause: Node) -> Node:
        return rewritten(clause, self._figure)

    def check_repeats(self, shown: set[Row]) -> None:
        """A tree repeats a row only for the neighbours that it shows."""
        repeating = {
            link for row in shown & set(self.joins.rows) for link in self.joins.route(self.source, row)
        }
        if any(link.is_many and link not in repeating for link in self.joins.links(self.source)):
            raise self._refusal()

    def _refusal(self) -> SqlNotConvertedError:
        return SqlNotConvertedError(Cause.JOIN, self.source.alias, "It counts a row several times.")

    def _figure(self, node: Node) -> Node | None:
        match node:
            case Once(Figure() as figure, alike):
                own = [each for each in alike if each not in self.groups]
                is_by_rows = all(
                    isinstance(each, OfRow) and (each.is_identity or each.is_numbering) for each in own
                )
                if is_by_rows and self._fixed(rows_of(*own)) == self._fixed(self._holders(figure)):
                    return figure
            case Figure(Aggregate.COUNT, Column()):
                for row in (self.source, *self.joins.rows):
                    counted = node if row is self.source else replace(node, of=OfRow(row, Column()))
                    if row is not self.behind and not row.is_optional and self._is_never_repeated(counted):
                        return counted
            case Figure(aggregate) if aggregate not in REPEAT_PROOF:
                if self._is_never_repeated(node):
                    return node
            case _:
                return None
        raise self._refusal()

    def _holders(self, figure: Figure) -> set[Row]:
        routes = (self.joins.route(self.source, row) for row in rows_of(figure.of) & set(self.joins.rows))
        ends = ([self.source, *(link.end for link in route if link.is_many)][-1] for route in routes)
        return set(ends) or {self.source}

    def _fixed(self, rows: set[Row]) -> set[Row]:
        return {other for row in (*rows, *self.keyed) for other in self.joins.settled_by(row, self.behind)}

    def _is_never_repeated(self, figure: Figure) -> bool:
        repeats = any(link.can_repeat for link in self.joins.links(self.source))
        return not repeats and self._fixed(self._holders(figure)) == set(self.joins.rows) - {self.behind}
