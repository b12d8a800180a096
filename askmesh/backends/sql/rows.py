"""Values and conditions of rows, whose paths become joins and subqueries."""

from collections.abc import Sequence

from sqlglot import exp

from askmesh.backends.sql import syntax
from askmesh.backends.sql.cells import Cell
from askmesh.backends.sql.groups import Groups
from askmesh.backends.sql.joins import Block, Place, Subquery
from askmesh.backends.sql.syntax import Sql
from askmesh.backends.sql.values import Level
from askmesh.catalog.schema import ValueKind
from askmesh.query import nodes as n
from askmesh.query.scopes import At, branches, conjuncts, figures, paths


class Rows(Level):
    def __init__(
        self, block: Block, root: Place, outputs: Sequence[Cell] = (), is_present: bool = True
    ) -> None:
        """Paths start at `root`, which `is_present` in every row unless told otherwise."""
        super().__init__(block.context)
        self.block, self.root, self._outputs, self._is_present = block, root, outputs, is_present
        self.holder = root  # The row that a figure counts once, if its value takes no step to several.
        self.joined: dict[n.Path, Place] = {}

    @classmethod
    def of_subquery(cls, subquery: Subquery, cells: Sequence[Cell]) -> "Rows":
        root = Place(subquery.block, cells[0], [subquery.join], is_numbered=True)
        subquery.block.multipliers.append(root)
        return cls(subquery.block, root, cells, is_present=False)

    def select(self, columns: Sequence[Sql]) -> exp.Select:
        return self.block.select(columns)

    def select_unchecked(self, columns: Sequence[Sql]) -> exp.Select:
        return self.block.select_unchecked(columns)

    def at(self, path: n.Path) -> Place:
        place = self.root
        for end, step in enumerate(path, 1):
            place = self.joined[path[:end]] if step.many else place.follow(step)
        return place

    def join(self, found: Sequence[n.Path], keep_empty: bool) -> None:
        """Give a row for each neighbour at the end of these branches."""
        for branch in found:
            self.joined[branch] = self.at(branch[:-1]).join(branch[-1], self.block)
            if not keep_empty:
                self.block.require(self.joined[branch])

    def own_value(self, node: n.Value) -> Cell | None:
        match node:
            case n.Column():
                return self.at(node.path).cell
            case n.Output():
                return self._outputs[node.place]
            case n.Over():
                return self._over(self.root, node)
            case At(path, n.Over() as over):
                return self._over(self.at(path), over)
        return None

    def restrict(self, condition: n.Condition | None) -> None:
        """Keep the rows that pass."""
        for part in self._independent(list(conjuncts(condition))):
            # Where a missing neighbour fails the condition anyway, a plain join says the same.
            for path in sorted(_needed(part), key=_ids):
                if all(branch in self.joined for branch in branches([path])):
                    self.block.require(self.at(path))
            match part:
                case n.Not(n.Missing(n.Column(path))) if (
                    not self._free(part) and self.at(path).is_in_every_row
                ):
                    continue
            checks = len(self.context.currency_checks)
            written = self.passes(part)
            is_checked = len(self.context.currency_checks) > checks
            (self.block.late_conditions if is_checked else self.block.conditions).append(written)

    def passes(self, condition: n.Condition) -> Sql:
        """Whether any choice of the neighbours that are not joined makes the condition true."""
        free = self._free(condition)
        if not free:
            return self.condition(condition)
        if isinstance(condition, n.Or):
            return syntax.any_of([self.passes(each) for each in condition.conditions])
        if len(parts := self._independent(list(conjuncts(condition)))) > 1:
            return syntax.all_of([self.passes(each) for each in parts])
        inner = Rows(Block(self.context, self.block), self.root, self._outputs, self._is_present)
        inner.joined.update(self.joined)
        inner.join(free, keep_empty=True)
        inner.restrict(condition)
        return _exists(inner.block)

    def _free(self, condition: n.Condition) -> list[n.Path]:
        return [branch for branch in branches(paths([condition])) if branch not in self.joined]

    def _independent(self, conditions: list[n.Condition]) -> list[n.Condition]:
        """The conditions, with those that speak of the same unjoined neighbour put together."""
        parts: list[tuple[set[n.Path], list[n.Condition]]] = []
        for condition in conditions:
            free, together = set(self._free(condition)), [condition]
            for part in [part for part in parts if part[0] & free]:
                parts.remove(part)
                free, together = free | part[0], part[1] + together
            parts.append((free, together))
        return [together[0] if len(together) == 1 else n.And(tuple(together)) for _, together in parts]

    def neighbours(self, node: n.Has | n.Only | At) -> Sql:
        start, test = (self.at(node.path), node.node) if isinstance(node, At) else (self.root, node)
        if isinstance(test, n.Only):
            failing = self._has(start, test.path, n.Not(n.Has((), test.where)))
            return syntax.all_of([self._has(start, test.path, None), syntax.negated(failing)])
        return self._has(start, test.path, test.where)

    def _has(self, start: Place, path: n.Path, where: n.Condition | None) -> Sql:
        if branches([path]):
            inner = self._reach(start, path, where)
            inner.restrict(where)
            return _exists(inner.block)
        end = Rows(self.block, start).at(path)
        is_present = (end is self.root and self._is_present) or (where is not None and bool(_needed(where)))
        tests = [] if is_present else [syntax.is_present(end.cell.value)]
        return syntax.all_of([*tests, Rows(self.block, end).passes(where)] if where else tests)

    def _reach(self, start: Place, path: n.Path, where: n.Condition | None) -> "Rows":
        """The rows of a subquery that finds what the path leads to."""
        way = Rows(Block(self.context, self.block), start)
        way.join(branches([path]), keep_empty=False)
        end = way.at(path)
        is_thing = end.cell.type.kind is ValueKind.THING
        if end.block is not way.block:
            # SQL would take a figure of the outer row's columns for one of the outer query.
            copy = Subquery(self.context, Block(self.context).select)
            copy.block.parent = self.block
            way = Rows.of_subquery(copy, [end.cell.map(copy.lift)])
            end, is_thing = way.root, False
        way.block.require(end)
        if not is_thing and not (where and _needed(where)):
            way.block.conditions.append(syntax.is_present(end.cell.value))
        rows = Rows(way.block, end)
        if end.parent and not is_thing and not end.is_numbered:
            rows.holder = end.parent
        return rows

    def _over(self, start: Place, over: n.Over) -> Cell:
        rows = self._reach(start, over.path, over.where)
        rows.join(branches(paths([over.figure])), keep_empty=True)
        rows.restrict(over.where)
        groups = Groups(rows, (), figures([over.figure]), is_checked=False)
        cell = groups.value(over.figure)

        def subquery(part: Sql) -> Sql:
            return exp.Subquery(this=groups.select([part]))

        if groups.unchecked:
            self.check_currencies(subquery(groups.unchecked), across_rows=False)
        return cell.map(subquery)


def _ids(path: n.Path) -> list[tuple[str, bool]]:
    return [(step.relation.id, step.backward) for step in path]


def _exists(block: Block) -> Sql:
    return exp.Exists(this=block.select([syntax.number(1)]))


def _needed(node: n.Condition | n.Value | n.Query) -> set[n.Path]:
    """Paths that must lead somewhere, or else the condition is false, or the value missing."""
    match node:
        case n.Column():
            return {node.path}
        case n.And():
            return set().union(*map(_needed, node.conditions))
        case n.Or():
            return set.intersection(*map(_needed, node.conditions))
        case n.Compare() | n.Arithmetic():
            return _needed(node.left) | _needed(node.right)
        case n.Between() | n.In() | n.Matches():
            return _needed(node.value)
        case n.DatePart() | n.Period() | n.Convert():
            return _needed(node.of)
        case n.Not(n.Missing(value)):
            return _needed(value)
        case At(path, n.Has() | n.Only()):
            return {path}
    return set()
