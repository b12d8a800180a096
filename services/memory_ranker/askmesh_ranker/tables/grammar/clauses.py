"""Puts a query's clauses together as a tree, working out the groups that nobody spells out."""

from dataclasses import dataclass, field, replace
from itertools import takewhile
from typing import NamedTuple

from askmesh.query import nodes as n
from askmesh.query.scopes import figures, own_nodes, paths, shown
from askmesh.query.tree import Node
from askmesh_ranker.tables.grammar.choices import DeadEndError, Keyword
from askmesh_ranker.tables.grammar.comparisons import all_of, any_of
from askmesh_ranker.tables.grammar.conditions import Test
from askmesh_ranker.tables.grammar.empty_groups import with_empty_groups
from askmesh_ranker.tables.grammar.values import Typed
from askmesh_ranker.tables.schema import Kind

Tests = list[list[Test]]  # Each list must hold, and it does if any of its tests does.


class Segment(NamedTuple):
    """A separate look at the data: what the subject has too, has not, or has alone."""

    keyword: Keyword
    of_row: bool  # The subject is the root's row, and not the first value shown.
    tests: Tests


@dataclass
class Clauses:
    root: str = ""
    shown: list[Typed] = field(default_factory=list)
    is_unique: bool = False
    tests: Tests = field(default_factory=list)
    segments: list[Segment] = field(default_factory=list)
    order: list[tuple[Typed, bool]] = field(default_factory=list)
    places: int = 0
    rank: int = 1
    by: n.Column | None = None

    def add_test(self, test: Test, is_alternative: bool) -> None:
        tests = self.segments[-1].tests if self.segments else self.tests
        if test in tests[-1] if is_alternative else [test] in tests:
            raise DeadEndError("the same test comes twice")
        if test.settles and not is_alternative and any(test.settles == each[-1].settles for each in tests):
            raise DeadEndError("a value cannot be two things at once")
        if is_alternative:
            tests[-1].append(test)
        else:
            tests.append([test])

    @property
    def has_figures(self) -> bool:
        values = (*self.shown, *(value for value, _ in self.order))
        return any(each.is_figure for each in values) or any(t.is_figure for ts in self.tests for t in ts)

    def build(self, as_rows: bool | None = None) -> n.Select:
        """`as_rows` says whether a name or a key stands for its row. By default a name does where it can."""
        where, having = self._conditions(self.tests, self._subject())
        where += [*self._joined(where), *map(self._segment, self.segments)]
        select = n.Select(
            n.Members(n.Term(self.root)),
            tuple(each.node for each in self.shown),
            all_of(where),
            having=all_of(having),
            order=tuple(n.Order(value.node, is_down) for value, is_down in self.order),
            places=self.places,
            rank=self.rank,
        )
        select = with_empty_groups(select)
        if per := self.shown[0].per:
            each_group = replace(select, groups=(per[1],))
            return n.Select(each_group, (n.Figure(per[0], n.Output(0)),))
        if all(each.is_figure for each in self.shown) and not self.by:
            return self._of_picked_rows(select) if having or self.order else select
        columns = tuple(self._displayed(each, select, as_rows) for each in self.shown)
        if not self.has_figures:
            is_set = len(columns) == 1 and self.places < 2 and self.shown[0].kind is not Kind.NUMBER
            by_rows = any(value.kind is Kind.TABLE for value, _ in self.order) or self.rank > 1
            repeats = columns != (n.Column(),) and not by_rows
            return replace(select, columns=columns, distinct=(self.is_unique or is_set) and repeats)
        plain = [column for column, each in zip(columns, self.shown, strict=True) if not each.is_figure]
        plain += [value.node for value, _ in self.order if not value.is_figure]
        groups = _groups([*filter(None, [self.by]), *plain])
        if n.Column() in groups and n.Figure(n.Aggregate.COUNT) in figures(shown(select)):
            raise DeadEndError("each row would count only itself")
        return replace(select, columns=columns, groups=groups)

    def _joined(self, where: list[n.Condition]) -> list[n.Condition]:
        """A step back to several drops the rows that have none. So must one that happens to lead to one."""
        if all(each.is_figure for each in self.shown):
            return []
        # A row with nothing to sort by has no place anyway.
        sorted_by = [value for value, _ in self.order if value.is_figure or not self.places]
        used = paths(each.node for each in (*self.shown, *sorted_by))
        tested = [each.path for each in own_nodes(where) if isinstance(each, n.Column | n.Has)]
        ends = dict.fromkeys(map(_back_to_one, used))
        return [n.Has(end) for end in ends if end and not any(path[: len(end)] == end for path in tested)]

    def _subject(self) -> n.Value:
        first = next((each for each in self.shown if not each.is_figure), None)
        if first:
            return first.node
        counted = [
            each.of for each in figures([self.shown[0].node]) if each.aggregate is n.Aggregate.DISTINCT_COUNT
        ]
        return next(iter(counted), n.Column())

    def _displayed(self, value: Typed, select: n.Select, as_rows: bool | None) -> n.Value:
        """A name is shown as its row, which keeps namesakes apart, unless the names are what is counted."""
        if value.row is None or as_rows is not None:
            return value.row.node if value.row and as_rows else value.node
        if not (value.field and value.field.is_name) or value.kind is not Kind.TEXT or self.is_unique:
            return value.node
        measured = figures([*select.columns, select.having, *(each.value for each in select.order)])
        read = [node.path for node in own_nodes(each.of for each in measured) if isinstance(node, n.Column)]
        own = value.row.node.path
        is_of_others = any(step.many for path in read for step in path[len(_shared([own, path])) :])
        return value.row.node if not measured or is_of_others or self.by == value.row.node else value.node

    def _of_picked_rows(self, select: n.Select) -> n.Select:
        """Figures of the rows that an order or a test of figures picks, as in "how many have over two"."""
        if not select.having and not select.places:
            raise DeadEndError("one row of figures has no order")
        subject = self._subject()
        is_grouped = select.having or any(value.is_figure for value, _ in self.order)
        picked = replace(select, columns=(subject,), groups=(subject,) if is_grouped else ())
        return n.Select(select.source, select.columns, n.In(subject, (picked,)))

    def _conditions(self, tests: Tests, subject: n.Value) -> tuple[list[n.Condition], list[n.Condition]]:
        """Those on rows, and those on groups."""
        where, having = [], []
        for alternatives in tests:
            if all(each.is_figure for each in alternatives):
                having.append(any_of([each.condition for each in alternatives]))
                continue
            where.append(
                any_of(
                    [
                        self._among(subject, None, each.condition) if each.is_figure else each.condition
                        for each in alternatives
                    ]
                )
            )
        return where, having

    def _among(self, subject: n.Value, where: n.Condition | None, having: n.Condition | None) -> n.In:
        groups = (subject,) if having else ()
        select = n.Select(n.Members(n.Term(self.root)), (subject,), where, groups, having)
        return n.In(subject, (with_empty_groups(select),))

    def _segment(self, segment: Segment) -> n.Condition:
        subject = n.Column() if segment.of_row else self._subject()
        where, having = map(all_of, self._conditions(segment.tests, subject))
        found: n.Condition
        if where and not having and subject == n.Column():
            path, found = _from_neighbour(where)
            if segment.keyword is Keyword.ONLY and path:
                return n.Only(path, found)
            found = n.Has(path, found) if path else found
        else:
            found = self._among(subject, where, having)
            if segment.keyword is Keyword.ONLY and where:
                return n.And((found, n.Not(self._among(subject, n.Not(where), None))))
        return n.Not(found) if segment.keyword is Keyword.WITHOUT else found


def _shared(paths: list[n.Path]) -> n.Path:
    alike = takewhile(lambda steps: len(set(steps)) == 1, zip(*paths, strict=False))
    return tuple(steps[0] for steps in alike)


def _back_to_one(path: n.Path) -> n.Path:
    """The path as far as its last step back, if none of its steps leads to several."""
    if any(step.many for step in path):
        return ()
    return path[: max((place + 1 for place, step in enumerate(path) if step.backward), default=0)]


def _groups(values: list[n.Value]) -> tuple[n.Value, ...]:
    """Without the columns of a row that is a group itself."""
    rows = [each.path for each in values if isinstance(each, n.Column)]

    def is_implied(value: n.Value) -> bool:
        return (
            isinstance(value, n.Column)
            and bool(value.path)
            and value.path[:-1] in rows
            and not value.path[-1].many
        )

    return tuple(dict.fromkeys(each for each in values if not is_implied(each)))


def _from_neighbour(condition: n.Condition) -> tuple[n.Path, n.Condition]:
    """The path to the several neighbours that a condition is about, and the condition as seen from one."""
    if isinstance(condition, n.Has):
        return (), condition
    used = [each.path for each in own_nodes([condition]) if isinstance(each, n.Column | n.Has | n.Defined)]
    shared = _shared(used)
    length = max((place + 1 for place, step in enumerate(shared) if step.many), default=0)
    if not length and any(step.many for path in used for step in path):
        return (), n.Has((), condition)

    def moved(node: Node) -> Node:
        if isinstance(node, n.Column | n.Has | n.Defined):
            return replace(node, path=node.path[length:])
        return node if isinstance(node, n.Query) else node.map_children(moved)

    return shared[:length], moved(condition)  # type: ignore[return-value]
