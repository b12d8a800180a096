"""Estimates how many rows a query would work through, and refuses one whose joins multiply them too far."""

import math
from collections.abc import Iterable

from askmesh.catalog.schema import Catalog
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.scopes import At, branches, is_grouped, own_nodes, paths, shown
from askmesh.query.tree import Node

# A query may work through this many rows, and also through the largest class this many times.
MAX_ROWS = 200_000_000
MAX_PASSES = 100
_PAIRS_A_ROW = 3  # The catalog does not count pairs.
_LISTED = (n.Text, n.Number, n.Things)
_TESTS = (n.Compare, n.Between, n.In, n.Matches, n.Missing)


class Cost:
    def __init__(self, catalog: Catalog) -> None:
        self._catalog = catalog

    def rows(self, source: n.Query | n.Source) -> float:
        """About how many rows it gives, if only equalities remove any."""
        match source:
            case n.Select():
                return self._select(source)
            case n.Members():
                return self._catalog.classes[source.of.id].size
            case n.Things():
                return len(source.things)
            case n.Stored():
                return len(source.texts)
            case n.Follow():
                return self._spread(self.rows(source.start), branches([source.path]))
            case n.Combine():
                return self.rows(source.left) + self.rows(source.right)
            case n.Exists():
                return min(self.rows(source.query), 1)
        raise BadInputError(f"The cost of a {type(source).__name__} is unknown.")

    def _select(self, select: n.Select) -> float:
        joined = branches(paths(parts := shown(select)))
        rows = self._spread(self._narrowed(self.rows(select.source), select.where), joined)
        self._within([*parts, select.where], rows, joined)
        if not select.groups and is_grouped(select):
            return 1
        return min(rows, select.places or rows)

    def _narrowed(self, rows: float, where: n.Condition | None) -> float:
        match where:
            case n.And():
                return min(self._narrowed(rows, each) for each in where.conditions)
            case n.Compare(n.Comparator.EQUAL, n.Column() as column, option):
                return self._narrowed(rows, n.In(column, (option,)))
            case n.In(n.Column(path), options) if all(isinstance(each, _LISTED) for each in options):
                listed = sum(len(each.things) if isinstance(each, n.Things) else 1 for each in options)
                if not path:
                    return min(rows, listed)
                if not path[-1].backward:
                    return min(rows, max(1, rows * listed / max(1, self._different(path[-1]))))
        return rows

    def _different(self, step: n.Step) -> float:
        """How many different things or values a relation holds."""
        relation, classes = self._catalog.relations[step.relation.id], self._catalog.classes
        if relation.target:
            return classes[relation.target].size
        return (
            math.sqrt(classes[relation.owner].size) if relation.is_many_back else classes[relation.owner].size
        )

    def _within(self, parts: Iterable[Node | None], rows: float, joined: list[n.Path]) -> None:
        """Check the subqueries that these values and conditions need for each of so many rows."""
        for node in own_nodes(parts):
            inner = node.node if isinstance(node, At) else node
            if isinstance(inner, n.Query):
                self.rows(inner)
            elif isinstance(inner, _TESTS):
                self._visit(rows, [each for each in branches(paths([inner])) if each not in joined])
            elif isinstance(inner, n.Has | n.Only | n.Over):
                figure = inner.figure if isinstance(inner, n.Over) else None
                own = branches(paths([figure]))
                reached = self._spread(self._visit(rows, branches([inner.path])), own)
                self._within([figure, inner.where], reached, own)

    def _visit(self, rows: float, found: list[n.Path]) -> float:
        """A database runs a subquery once for each different row or value that it starts from."""
        return self._spread(min(rows, self._starts(found[0])), found) if found else rows

    def _starts(self, branch: n.Path) -> float:
        """How many different things or values the branch's last step can start from."""
        step = branch[-1]
        if not step.backward:
            return self._catalog.classes[self._catalog.relations[step.relation.id].owner].size
        # Where two columns are joined, the one with more different values sets how many rows meet.
        is_joined = len(branch) > 1 and not branch[-2].backward and branch[-2].kind != "thing"
        return max(self._different(step), self._different(branch[-2]) if is_joined else 0)

    def _spread(self, rows: float, found: list[n.Path]) -> float:
        for branch in found:
            step = branch[-1]
            relation = self._catalog.relations[step.relation.id]
            pairs = self._catalog.classes[relation.owner].size * (_PAIRS_A_ROW if relation.is_many else 1)
            rows *= max(1, pairs / max(1, self._starts(branch)))
            if rows > MAX_ROWS and rows > MAX_PASSES * max(c.size for c in self._catalog.classes.values()):
                raise BadInputError(
                    f"The query is too costly: following {relation.id!r} would make about {rows:,.0f} rows. "
                    "Start from fewer things, or follow fewer relations that lead to several."
                )
        return rows
