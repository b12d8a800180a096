"""Chooses the source of a SELECT that has been read, and so gives it its paths."""

from dataclasses import dataclass, replace

from askmesh.backends.from_sql.causes import Cause, SqlNotConvertedError
from askmesh.backends.from_sql.conditions import conjuncts
from askmesh.backends.from_sql.counting import REPEAT_PROOF, Counting
from askmesh.backends.from_sql.derived import with_one_column
from askmesh.backends.from_sql.idioms import with_first_place, with_shares
from askmesh.backends.from_sql.joins import Joins
from askmesh.backends.from_sql.names import Names
from askmesh.backends.from_sql.scope import (
    OfRow,
    Once,
    Row,
    cells,
    figures,
    parts,
    placed,
    rewritten,
    rows_of,
)
from askmesh.query.nodes import (
    Aggregate,
    Column,
    Comparator,
    Compare,
    Condition,
    Figure,
    Has,
    Members,
    Missing,
    Not,
    Number,
    Order,
    Over,
    Select,
    Share,
    Source,
    Term,
    Value,
)
from askmesh.query.tree import Node

UNCHOSEN = Source()


@dataclass
class Shaping:
    """`draft` has every clause but its source and `where`, which `joins` has."""

    names: Names
    joins: Joins
    draft: Select
    keeps_repeats: bool  # Whether it matters how often a join repeats a row.

    def select(self) -> Select:
        if self.joins.is_directed() or any(isinstance(each, Once) for each in parts(self._clauses())):
            return self._from_first()
        self._prefer_keys()
        self._lacking_neighbours()
        self._follow_group()
        thing = self._group_by_thing()
        self._check_grouping(thing)
        source = self._source()
        return with_first_place(
            self.names, (thing and self._as_things(thing, source)) or self._finished(source)
        )

    def _from_first(self) -> Select:
        """The source is the first table from which paths lead to all the others, and figures must fit it."""
        rows = [row for row in self.joins.rows if (row.of or row.query) and not row.is_optional]
        source = next((row for row in rows if not any(k.is_closed for k in self.joins.links(row))), None)
        if not source:
            raise SqlNotConvertedError(
                Cause.JOIN, self.joins.rows[-1].alias, "Use the subquery with IN, or in a comparison."
            )
        counting = Counting(self.joins, source, self.draft.groups, self._keyed_rows())
        self.draft = self.draft.map_children(counting.checked)
        if self.keeps_repeats and not self.draft.groups and not figures(*self._clauses()):
            counting.check_repeats(rows_of(*self._clauses()))
        self._check_grouping(self._group_by_thing())
        return self._finished(source, is_counted=True)

    def _clauses(self) -> list[Node]:
        return list(self.draft.children())

    def _change(self, changes: dict[OfRow, OfRow]) -> None:
        def change(node: Node) -> Node | None:
            return changes.get(node) if isinstance(node, OfRow) else None

        self.draft = self.draft.map_children(lambda clause: rewritten(clause, change))
        self.joins.conditions = [rewritten(each, change) for each in self.joins.conditions]

    def _prefer_keys(self) -> None:
        """Speak of a customer's id, and not of an order's customer id, where they are joined."""
        for _ in self.joins.keys:  # A key may itself be a reference.
            self._change(self.joins.keys)

    def _lacking_neighbours(self) -> None:
        """`LEFT JOIN orders ... WHERE orders.id IS NULL` as "has no order"."""
        for place, condition in enumerate(self.joins.conditions):
            match condition:
                case Missing(OfRow(row, relation=relation)) if (
                    row.is_optional and relation and relation.is_total
                ):
                    others = [each for each in self.joins.conditions if each is not condition]
                    [link, *more] = self.joins.onward(row)
                    if not more and row not in rows_of(*self._clauses(), *others):
                        path = self.joins.paths(link.end)[row]
                        self.joins.conditions[place] = Not(OfRow(link.end, Has(path)))
                        self.joins.remove(row)

    def _follow_group(self) -> None:
        """To group orders by their customer id is to group them by customer."""
        match self.draft.groups:
            case (OfRow() as group,) if figures(*self._clauses()) and not self._is_key(group):
                if key := self.joins.follow(group):
                    self._change({group: key})

    def _keyed_rows(self) -> list[Row]:
        return [each.row for each in self.draft.groups if isinstance(each, OfRow) and self._is_key(each)]

    def _group_by_thing(self) -> Row | None:
        """The table whose rows are the groups, if a key or name among the groups settles all the others."""
        grouped = rows_of(*self.draft.groups)
        return next((row for row in self._keyed_rows() if grouped <= self.joins.settled_by(row)), None)

    def _is_key(self, column: OfRow) -> bool:
        is_identifying = column.relation and column.is_own_column and self.names.identifies(column.relation)
        return (
            bool(column.row.of and (is_identifying or column.node == Column())) and not column.row.is_optional
        )

    def _ungrouped(self) -> list[OfRow]:
        """The columns that are used outside both figures and groups."""
        blank = Number(0)
        clauses = [
            rewritten(
                each,
                lambda node: blank if node in self.draft.groups or isinstance(node, Figure | Share) else None,
            )
            for each in self._clauses()
        ]
        return [each for each in cells(*clauses) if not each.is_figure]

    def _check_grouping(self, thing: Row | None) -> None:
        if not self.draft.groups and not figures(*self._clauses()):
            return
        settled = {row for each in self._keyed_rows() for row in self.joins.settled_by(each)}
        for column in self._ungrouped():
            if column.row not in settled:
                raise SqlNotConvertedError(Cause.UNGROUPED, column.heading or column.row.alias)
        if not thing:
            self.draft = replace(
                self.draft, groups=tuple(dict.fromkeys([*self.draft.groups, *self._ungrouped()]))
            )

    def _source(self) -> Row:
        found = figures(*self._clauses())
        candidates = [row for row in self.joins.rows if not row.is_optional]
        if (self.keeps_repeats and not found and not self.draft.groups) or any(
            not isinstance(each, Figure) or each.aggregate not in REPEAT_PROOF for each in found
        ):
            return finest(self.joins, candidates, rows_of(*(getattr(each, "of", each) for each in found)))
        wanted = [each.row for each in cells(*found, *self._clauses()) if each.row in self.joins.rows]

        def cost(row: Row) -> tuple[int, ...]:
            links = {link for end in wanted for link in self.joins.route(row, end)}
            many, backward = (
                sum(link.is_many for link in links),
                sum(link.is_backward for link in links),
            )
            return many, len(links), backward, [*wanted, row].index(row)

        return min(candidates, key=cost)

    def _finished(self, source: Row, is_counted: bool = False) -> Select:
        draft, paths = self.draft, self.joins.paths(source)
        if (thing := self._group_by_thing()) and (thing is not source or self._ungrouped()):
            draft = replace(draft, groups=(OfRow(thing, Column()),))
        found = figures(*self._clauses())
        if not found and not draft.having and set(draft.groups) == set(draft.columns):
            draft = replace(draft, groups=(), distinct=True)
        used = rows_of(*self._clauses())
        shown = {each.row for each in parts(self._clauses(), stop=(Figure, Share)) if isinstance(each, OfRow)}
        optional = [link.end for link in self.joins.links(source) if link.is_many and link.end.is_optional]
        summed = (
            each.of for each in found if isinstance(each, Figure) and each.aggregate not in REPEAT_PROOF
        )
        if (
            optional
            and not is_counted
            and not all(any(row.is_optional for row in rows_of(each)) for each in summed)
        ):
            advice = "After a LEFT JOIN, count or add up only the columns of the joined table."
            raise SqlNotConvertedError(Cause.JOIN, optional[0].alias, advice)
        with_empty = any(
            paths[row][: len(paths[end])] == paths[end] for end in optional for row in used & paths.keys()
        )
        # A cell that holds a list gives a row for each item, and SQL keeps the rows whose list is empty.
        with_empty |= any(each.relation and each.relation.is_many for each in cells(*self._clauses()))
        draft = draft.map_children(lambda clause: placed(self._plain_counts(clause, source), paths))
        select = replace(
            draft,
            source=source.query or Members(Term(source.of.id if source.of else "")),
            where=self.joins.where(source, self.joins.conditions, used, set() if with_empty else shown),
            with_empty=with_empty,
        )
        return with_shares(with_one_column(self.names, select))

    def _plain_counts(self, clause: Node, source: Row) -> Node:
        """To count a column that is always there, or the distinct keys of the source, is to count rows."""

        def change(node: Node) -> Node | None:
            match node:
                case Figure(Aggregate.COUNT, OfRow() as of, where) if of.row is source and of.is_always_there:
                    return Figure(Aggregate.COUNT, where=where)
                case Figure(Aggregate.DISTINCT_COUNT, OfRow() as of, where) if (
                    of.row is source and self._is_key(of)
                ):
                    return Figure(Aggregate.COUNT, where=where)
            return None

        return rewritten(clause, change)

    def _as_things(self, thing: Row, counted: Row) -> Select | None:
        """Groups that are only picked or sorted by their figures, as things that have those figures."""
        draft, found = self.draft, figures(*self._clauses())
        has_share = any(isinstance(each, Share) for each in parts(self._clauses()))
        if thing is counted or not found or figures(*draft.columns) or has_share:
            return None
        if not (reached := neighbours(self.joins, thing, counted, found)):
            return None
        has, inside = reached

        def change(node: Node) -> Node | None:
            if node not in found or not isinstance(node, Value):
                return None
            return OfRow(thing, over(self.joins, thing, counted, has, self._plain_counts(node, counted)))

        changed = draft.map_children(lambda clause: rewritten(clause, change))
        conditions = [each for each in self.joins.conditions if each not in inside] + conjuncts(
            changed.having
        )
        if not _implies_a_row(draft, has):
            conditions.append(OfRow(thing, has))
        self.joins.remove(self.joins.route(thing, counted)[0].end, behind=thing)
        self.joins.conditions, self.draft = conditions, replace(changed, groups=(), having=None)
        return self._finished(thing)


def finest(joins: Joins, candidates: list[Row], holders: set[Row]) -> Row:
    """The table with a row for each row of the join; failing that, one whose values are wanted."""

    def cost(row: Row) -> tuple[bool, bool, bool, int, int]:
        links = [link for link in joins.links(row) if link.end in candidates]
        many = sum(link.is_many for link in links)
        is_repeated = any(link.is_many and len(link.path) == 1 for link in links if link.start is row)
        return (
            many > 0,
            is_repeated,
            row not in holders,
            many,
            sum(link.path[0].backward for link in links if link.path),
        )

    return min(candidates, key=cost)


def neighbours(joins: Joins, start: Row, end: Row, found: list[Node]) -> tuple[Has, list[Condition]] | None:
    """How to reach the rows of `end`, and the conditions that this takes over, if figures need no others."""
    route = joins.route(start, end)
    beyond = joins.paths(end, route[-1].start)
    inside = joins.within(joins.paths(route[0].end, start), joins.conditions)
    is_straight = all(len(joins.onward(link.end, link.start)) == 1 for link in route[:-1])
    if inside is None or not is_straight or not rows_of(*found, *inside) <= beyond.keys():
        return None
    where = joins.where(end, inside, rows_of(*found), behind=route[-1].start)
    return Has(joins.paths(start)[end], where), inside


def over(joins: Joins, start: Row, end: Row, has: Has, figure: Node) -> Over:
    assert isinstance(figure, Value)
    return Over(has.path, placed(figure, joins.paths(end, joins.route(start, end)[-1].start)), has.where)


def _implies_a_row(draft: Select, has: Has) -> bool:
    """Whether a thing with no neighbours, which the join drops, fails `having` or is never first anyway."""
    for condition in conjuncts(draft.having):
        match condition:
            case Compare(comparator, Figure(aggregate), Number(number)):
                is_above_zero = (comparator is Comparator.ABOVE and number >= 0) or (
                    comparator in (Comparator.AT_LEAST, Comparator.EQUAL) and number > 0
                )
                if is_above_zero or _is_missing_without_rows(aggregate):
                    return True
    match draft.order:
        case (Order(Figure(aggregate), descending), *_) if draft.places:
            is_most = descending and draft.places == draft.rank == 1 and not has.where and not draft.having
            return _is_missing_without_rows(aggregate) or (is_most and aggregate is not Aggregate.SUM)
    return False


def _is_missing_without_rows(aggregate: Aggregate) -> bool:
    return aggregate not in (Aggregate.COUNT, Aggregate.DISTINCT_COUNT)
