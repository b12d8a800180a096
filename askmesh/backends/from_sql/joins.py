"""Turns the equalities between a SELECT's tables into paths, and its other conditions into `where`."""

from collections.abc import Collection, Iterable, Iterator
from itertools import permutations
from typing import NamedTuple

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.conditions import all_of, present_rows
from askmesh.backends.from_sql.names import NO_WAY, Names, is_many, step
from askmesh.backends.from_sql.scope import AnyNeighbour, OfRow, Row, cell, placed, rows_of
from askmesh.catalog.schema import Relation
from askmesh.query.nodes import Column, Comparator, Compare, Condition, Has, Missing, Not, Output, Path, Step
from askmesh.query.scopes import branches
from askmesh.query.scopes import paths as paths_of


class Link(NamedTuple):
    start: Row
    end: Row
    path: Path
    is_sure: bool = False  # Every row at the start has one at the end.
    can_repeat: bool = False  # It can lead twice from one row to another, through equal pairs.

    @property
    def is_many(self) -> bool:
        return is_many(self.path)

    @property
    def is_closed(self) -> bool:
        return any(each.relation == NO_WAY for each in self.path)

    @property
    def is_backward(self) -> bool:
        return bool(self.path) and self.path[-1].backward


def _closed(many: bool) -> Path:
    return (Step(NO_WAY, many=many),)


def _to_value(column: OfRow) -> Path | None:
    """The path from its row to a column's value."""
    if column.relation and column.row.of:
        return (step(column.relation, as_value=True),)
    return () if column.node in (Column(), Output(0)) and not column.row.of else None


def _is_row_of(column: OfRow, base: str) -> bool:
    of = column.row.of or column.row.thing
    return bool(of and of.base == base and column.heading == of.identity)


def _from_value(column: OfRow) -> Path:
    if column.relation and column.row.of:
        return (step(column.relation, backward=True, as_value=True),)
    return _closed(many=True)


def path_by_reference(names: Names, start: Relation, end: Relation) -> Path:
    """The path between the rows in which two columns are equal, if references lead that way."""
    start_key, end_key = (names.key_of(each) if each.target else None for each in (start, end))
    if start_key is end:
        return (step(start),)
    if end_key is start:
        return (step(end, backward=True),)
    if start_key and start_key is end_key and (start.is_total or end.is_total):
        return (step(start), step(end, backward=True))
    return ()


class Joins:
    """Tables, and links that lead from any of them to any other in exactly one way."""

    def __init__(
        self, names: Names, rows: list[Row], conditions: list[Condition], outer: Row | None = None
    ) -> None:
        self._names, self.rows, self.conditions = names, list(rows), list(conditions)
        self._links: list[Link] = []
        self.keys: dict[OfRow, OfRow] = {}  # For a reference that is joined, the key that it equals.
        for row in rows:
            if row.pairs and row is not outer:
                self._join_pairs(row, row.pairs)
            elif row.copied and row.copied.row in rows:
                path = () if row.thing else _to_value(row.copied)
                self._add(
                    row.copied.row, row, _closed(many=False) if path is None else path, _closed(many=False)
                )
        for row, other in permutations(rows, 2):
            for reference in names.references(row.of) if row.of else ():
                self._join_reference(row, other, reference)
        for condition, one, two in list(self._equalities()):
            if two.row not in self.paths(one.row) and self._join_values(one, two):
                self.conditions.remove(condition)
        if apart := [row for row in self.rows if row not in self.paths(self.rows[0])]:
            raise SqlNotConvertedError(Cause.UNJOINED, apart[0].alias)

    def _equalities(self) -> Iterator[tuple[Condition, OfRow, OfRow]]:
        for condition in self.conditions:
            match condition:
                case Compare(Comparator.EQUAL, OfRow() as one, OfRow() as two) if one.heading and two.heading:
                    if one.row in self.rows and two.row in self.rows:
                        yield condition, one, two

    def _join_reference(self, row: Row, other: Row, reference: Relation) -> None:
        target = other.of or other.thing
        if not target or reference.target != target.base or other in self.paths(row):
            return
        equal = {
            (near.heading, far.heading): condition
            for condition, *sides in self._equalities()
            for near, far in permutations(sides)
            if (near.row, far.row) == (row, other)
        }
        for pairs in (reference.keys, reference.on):
            if pairs and all(pair in equal for pair in pairs):
                self.conditions = [c for c in self.conditions if c not in map(equal.get, pairs)]
                self._link(row, other, reference)
                return

    def _link(self, row: Row, other: Row, reference: Relation) -> None:
        self._add(row, other, (step(reference),), (step(reference, backward=True),), reference.is_total)
        is_table = row.is_whole_table and other.is_whole_table
        if (
            (key := self._names.key_of(reference))
            and is_table
            and not row.is_optional
            and not other.is_optional
        ):
            self.keys[cell(row, reference)] = cell(other, key)

    def _add(
        self, one: Row, two: Row, there: Path, back: Path, is_sure: bool = False, can_repeat: bool = False
    ) -> None:
        for start, end, path, sure in ((one, two, there, is_sure), (two, one, back, False)):
            if (end.of or end.query) and not end.is_whole_table:
                path, sure = _closed(is_many(path)), False
            self._links.append(Link(start, end, path, sure, can_repeat))

    def _join_values(self, one: OfRow, two: OfRow) -> bool:
        if one.is_identity and two.is_identity:
            # A table is joined to a subquery's things to read their columns.
            things, table = (one.row, two.row) if one.row.thing else (two.row, one.row)
            if is_same := bool(things.thing and things.thing is table.of):
                self._add(things, table, (), _closed(many=True))
            return is_same
        first, second = _to_value(one), _to_value(two)
        if first is None or second is None:
            return False
        there, back = first + _from_value(two), second + _from_value(one)
        if one.relation and two.relation and one.row.of and two.row.of:
            there = path_by_reference(self._names, one.relation, two.relation) or there
            back = path_by_reference(self._names, two.relation, one.relation) or back
        self._add(one.row, two.row, there, back)
        return True

    def _take(self, row: Row, heading: str) -> OfRow:
        """Take out the first equality that joins this column, and return its other side."""
        for condition, *sides in self._equalities():
            for near, far in permutations(sides):
                if (near.row, near.heading) == (row, heading) and far.row is not row:
                    self.conditions.remove(condition)
                    return far
        raise SqlNotConvertedError(Cause.UNJOINED, row.alias)

    def _join_pairs(self, row: Row, relation: Relation) -> None:
        """A table of pairs stands for its value if it follows its owner. Otherwise it only joins two rows."""
        owner, forward, backward = self._take(row, relation.pair_owner), step(relation), step(relation, True)
        refusal = SqlNotConvertedError(Cause.JOIN, row.alias)
        if not _is_row_of(owner, relation.owner):
            raise refusal
        if not relation.on and self.rows.index(owner.row) < self.rows.index(row):
            return self._add(owner.row, row, (forward,), _closed(many=False))
        other = self._take(row, row.outputs[1][0])  # The pair's value, or the thing that it refers to.
        if row.is_optional != max(owner.row, other.row, key=self.rows.index).is_optional:
            raise refusal
        if relation.on and _is_row_of(other, relation.target):
            self._add(owner.row, other.row, (forward,), (backward,), can_repeat=True)
        elif not relation.on and (path := _to_value(other)) is not None:
            self._add(
                owner.row, other.row, (forward, *_from_value(other)), (*path, backward), can_repeat=True
            )
        else:
            raise refusal
        return self.rows.remove(row)

    def is_directed(self) -> bool:
        """Whether its rows are not all plain tables, of which any could be the source."""
        return any(link.is_closed or link.can_repeat for link in self._links)

    def settled_by(self, row: Row, outer: Row | None = None) -> set[Row]:
        paths = self.paths(row)
        return {other for other in paths if not is_many(paths[other]) and other is not outer}

    def follow(self, column: OfRow) -> OfRow | None:
        """Join the table that a reference always leads to, which changes no row, and return its key."""
        reference = column.relation
        if reference and reference.target and column.is_always_there and self._names.key_of(reference):
            self.rows.append(Row(reference.label, self._names.target(reference)))
            self._link(column.row, self.rows[-1], reference)
        return self.keys.get(column)

    def remove(self, row: Row, behind: Row | None = None) -> None:
        """Take out a table, and all that lies beyond it as seen from `behind`."""
        gone = self.paths(row, behind) if behind else {row: ()}
        self.rows = [each for each in self.rows if each not in gone]
        self._links = [link for link in self._links if link.start not in gone and link.end not in gone]

    def onward(self, row: Row, behind: Row | None = None) -> list[Link]:
        return [link for link in self._links if link.start is row and link.end is not behind]

    def links(self, row: Row, behind: Row | None = None) -> Iterator[Link]:
        """Every link that leads away from a row, but not back to `behind`; parents first."""
        for link in self.onward(row, behind):
            yield link
            yield from self.links(link.end, row)

    def paths(self, row: Row, behind: Row | None = None) -> dict[Row, Path]:
        paths: dict[Row, Path] = {row: ()}
        for link in self.links(row, behind):
            paths[link.end] = paths[link.start] + link.path
        return paths

    def route(self, start: Row, end: Row) -> list[Link]:
        into = {link.end: link for link in self.links(start)}
        route: list[Link] = []
        while end is not start:
            route.insert(0, into[end])
            end = route[0].start
        return route

    def within(self, rows: Collection[Row], conditions: Iterable[Condition]) -> list[Condition] | None:
        """The conditions on these rows, unless one of them speaks of another row too."""
        touching = [each for each in conditions if not rows_of(each).isdisjoint(rows)]
        return touching if rows_of(*touching) <= set(rows) else None

    def neighbours(self, link: Link, conditions: list[Condition]) -> Has:
        """That the link leads to something that passes the conditions. It skips tables that only lead on."""
        path, tested = link.path, rows_of(*conditions)
        while link.end not in tested and len(onward := self.onward(link.end, link.start)) == 1:
            if onward[0].end.is_optional or self._is_idle(onward[0], tested):
                break
            link = onward[0]
            path += link.path
        return Has(path, self.where(link.end, conditions, behind=link.start))

    def _is_idle(self, link: Link, used: Collection[Row]) -> bool:
        """Whether joining what lies beyond the link neither drops a row nor gives anything."""
        beyond = [link, *self.links(link.end, link.start)]
        return all((each.is_sure or each.end.is_optional) and each.end not in used for each in beyond)

    def where(
        self,
        source: Row,
        conditions: list[Condition],
        used: Collection[Row] = (),
        shown: Collection[Row] = (),
        behind: Row | None = None,
    ) -> Condition | None:
        """The conditions as said of the source's rows, and that the tables of inner joins have a row.

        `used` are the rows that other clauses speak of, and `shown` those that they do outside figures.
        """
        paths, left = self.paths(source, behind), list(conditions)
        present = {row for each in conditions for row in present_rows(each)}
        found: list[Condition] = []
        shared: list[Path] = []

        def visit(link: Link) -> bool:
            """Add what the link calls for, and return whether that implies a row at its start."""
            row, beyond = link.end, self.paths(link.end, link.start)
            own = self.within(beyond, left)
            stands_apart = (
                own is not None and beyond.keys().isdisjoint(used) and not is_many(paths[link.start])
            )
            if stands_apart and own is not None and link.is_backward and not row.is_optional:
                has = self.neighbours(link, own)
                found.append(Has(paths[link.start] + has.path, has.where))
                left[:] = [each for each in left if each not in own]
                return True
            if is_many(paths[row]) and paths[row] in shared:
                raise SqlNotConvertedError(Cause.JOIN, row.alias, "It joins one table twice in the same way.")
            shared.append(paths[row])
            implied = [visit(each) for each in self.onward(row, link.start)]
            if any(implied) or row in present:
                return True
            if row.is_optional or link.is_sure:
                return False
            if not (link.is_many and not beyond.keys().isdisjoint(shown)):
                found.append(Not(Missing(Column(paths[row]))) if is_many(paths[row]) else Has(paths[row]))
            return True

        for link in self.onward(source, behind):
            visit(link)
        taken = set(branches(paths.values()))
        return all_of([*(_placed_apart(each, paths, taken) for each in left), *found])


def _placed_apart(condition: Condition, paths: dict[Row, Path], taken: set[Path]) -> Condition:
    """Paths that begin alike speak of the same neighbour, so each EXISTS needs ones that are not `taken`."""
    if not isinstance(condition, AnyNeighbour):
        return placed(condition, paths)
    start = paths.get(condition.reached[0].row, ())
    own = set(branches(paths_of(placed(each, paths) for each in condition.reached))) - set(branches([start]))
    if own & taken:
        raise SqlNotConvertedError(Cause.CORRELATION, condition.reached[0].row.alias)
    taken |= own
    return placed(condition.passing, paths)
