"""Gives each part of a query its type, and refuses what has none. Definitions must be unfolded."""

from collections.abc import Mapping
from typing import NamedTuple, NoReturn

from askmesh.backends.base import Thing
from askmesh.catalog import kinds
from askmesh.catalog.kinds import BOOLEAN, NUMBER, TEXT, Type
from askmesh.catalog.schema import Catalog, ValueKind
from askmesh.errors import BadInputError
from askmesh.query import nodes as n
from askmesh.query.moments import Precision
from askmesh.query.scopes import At, figures, is_grouped, uses_row
from askmesh.query.tree import Node
from askmesh.query.units import conversion

_COUNTS = (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT)
_EXTREMES = (n.Aggregate.LEAST, n.Aggregate.GREATEST)
_OF_NUMBERS = (n.Aggregate.SUM, n.Aggregate.MEAN, n.Aggregate.MEDIAN, n.Aggregate.STANDARD_DEVIATION)
_EQUALITIES = (n.Comparator.EQUAL, n.Comparator.UNEQUAL)
_ORDERED = (ValueKind.TEXT, ValueKind.NUMBER, ValueKind.DATE, ValueKind.TIME)


class Scope(NamedTuple):
    """What the paths of a value start from."""

    columns: tuple[Type, ...]  # One, unless the source is a query.
    is_query: bool = False
    groups: tuple[n.Value, ...] | None = None  # Set where values are of groups, and not of rows.

    @property
    def rows(self) -> "Scope":
        return Scope(self.columns, self.is_query)


def _refuse(message: str) -> NoReturn:
    raise BadInputError(message)


def _describe(node: Node) -> str:
    if isinstance(node, n.Column) and node.path:
        return repr(node.path[-1].relation.id)
    return "the row itself" if node == n.Column() else f"a {type(node).__name__}"


class Typer:
    def __init__(
        self, catalog: Catalog, things: Mapping[str, Thing] | None, uses: Mapping[int, n.Defined]
    ) -> None:
        """`uses` tells which nodes are the bodies of definitions, as `unfold` found."""
        self._catalog, self._things, self._uses = catalog, things, uses

    def query(self, query: n.Query) -> tuple[Type, ...]:
        match query:
            case n.Select():
                return self._select(query)
            case n.Combine():
                left, right = self.query(query.left), self.query(query.right)
                if len(left) != len(right):
                    _refuse(f"Queries of {len(left)} and of {len(right)} columns cannot be combined.")
                return tuple(map(_shared, left, right))
            case n.Exists():
                self.query(query.query)
                return (BOOLEAN,)
        _refuse(f"{type(query).__name__} is not a query that can be checked.")

    def _select(self, select: n.Select) -> tuple[Type, ...]:
        source = select.source
        scope = (
            Scope(self.query(source), True) if isinstance(source, n.Query) else Scope((self._source(source),))
        )
        if not select.columns:
            _refuse("A Select needs at least one column.")
        if select.rank < 1:
            _refuse("A rank counts from 1.")
        if (select.places or select.rank > 1) and not select.order:
            _refuse("A Select that keeps some places needs an order.")
        if select.having and not select.groups and not figures(select.columns):
            _refuse("`having` needs groups or figures. Put a condition on rows in `where`.")
        self.condition(select.where, scope)
        for group in select.groups:
            self.value(group, scope)
        if not all(map(uses_row, (*select.groups, *(order.value for order in select.order)))):
            _refuse("A group or an order must depend on the rows.")
        if is_grouped(select):
            scope = scope._replace(groups=select.groups)
        self.condition(select.having, scope)
        for order in select.order:
            found = self.value(order.value, scope)
            if select.distinct and order.value not in select.columns and found.kind not in _ORDERED:
                _refuse(f"Distinct rows can be sorted by {found} only if it is one of their columns.")
        return tuple(self.value(column, scope) for column in select.columns)

    def _source(self, source: n.Source) -> Type:
        match source:
            case n.Members():
                return Type(ValueKind.THING, self._catalog.classes[source.of.id].base)
            case n.Things():
                bases = {self._things[each.id].of if self._things else "" for each in source.things}
                if len(bases) != 1:
                    _refuse("Things needs at least one thing, and all of one class.")
                return Type(ValueKind.THING, bases.pop())
            case n.Stored():
                found = kinds.stored_type(self._catalog.relations[source.relation.id])
                if found != TEXT or not source.texts:
                    _refuse(f"Stored needs a relation of text and at least one text; this one holds {found}.")
                return found
            case n.Follow():
                return self._end(self._single(source.start), source.path)
        _refuse(f"{type(source).__name__} is not a source that can be checked.")

    def _single(self, query: n.Query) -> Type:
        columns = self.query(query)
        if len(columns) != 1:
            _refuse(f"A query that stands for values must have one column, not {len(columns)}.")
        return columns[0]

    def _end(self, at: Type, path: n.Path) -> Type:
        for step in path:
            relation = self._catalog.relations[step.relation.id]
            owner = Type(ValueKind.THING, relation.owner)
            is_followed = kinds.is_followed(step, relation)
            held = Type(ValueKind.THING, relation.target) if is_followed else kinds.stored_type(relation)
            start, end = (held, owner) if step.backward else (owner, held)
            if (at.kind is ValueKind.THING) != (start.kind is ValueKind.THING) or not kinds.are_comparable(
                at, start
            ):
                way = "back from" if step.backward else "from"
                _refuse(f"The relation {relation.id!r} leads {way} {start}, not {way} {at}.")
            at = end
        return at

    def _at(self, path: n.Path, scope: Scope, node: Node) -> Type:
        """The type at the end of a path from the row. In a group, all the rows must agree on it."""
        if len(scope.columns) != 1:
            _refuse("The source has several columns. Choose one with Output.")
        if scope.groups is not None and not self._is_determined(path, scope.groups):
            _refuse(f"The groups do not determine {_describe(node)}. Group by it, or ask for a figure of it.")
        return self._end(scope.columns[0], path)

    def _is_determined(self, path: n.Path, groups: tuple[n.Value, ...]) -> bool:
        anchors: list[n.Path] = [() for group in groups if isinstance(group, n.Output)]
        for key in (group.path for group in groups if isinstance(group, n.Column)):
            anchors.append(key)
            if key and not key[-1].backward:
                relation = self._catalog.relations[key[-1].relation.id]
                if relation.is_total and not relation.is_many and not relation.is_many_back:
                    anchors.append(key[:-1])
        return any(
            path[: len(each)] == each and not any(s.many for s in path[len(each) :]) for each in anchors
        )

    def _check_owner(self, node: Node | None, scope: Scope) -> None:
        if use := self._uses.get(id(node)):
            definition, at = self._catalog.definitions[use.definition.id], self._at(use.path, scope.rows, use)
            base = self._catalog.classes[definition.owner].base
            if at.kind is not ValueKind.THING or at.base not in (base, ""):
                _refuse(f"The definition {definition.id!r} is of a row of {base}, not of {at}.")

    def value(self, node: n.Value | n.Query, scope: Scope) -> Type:
        self._check_owner(node, scope)
        if scope.groups and node in scope.groups:
            scope = scope.rows
        match node:
            case n.Column():
                return self._at(node.path, scope, node)
            case n.Text():
                return TEXT
            case n.Number():
                return NUMBER
            case n.Boolean():
                return BOOLEAN
            case n.Moment():
                return kinds.moment_type(node.text)
            case n.Figure():
                return self._figure(node, scope)
            case n.Query():
                return self._single(node)
            case n.Output():
                if not scope.is_query or node.place >= len(scope.columns):
                    _refuse(f"Output {node.place} needs a query as the source, with a column at that place.")
                return self._at((), scope, node) if scope.groups is not None else scope.columns[node.place]
            case n.Arithmetic():
                self._number(node.left, scope, "Arithmetic")
                return self._number(node.right, scope, "Arithmetic")
            case n.Convert():
                conversion(node.unit, node.into)
                return self._number(node.of, scope, "Convert")
            case n.Elapsed() | n.DatePart() | n.Period():
                return self._of_dates(node, scope)
            case n.Share():
                return self._share(node, scope)
            case n.Over():
                inner = Scope((self._end(self._at((), scope, node), node.path),))
                if not node.path or not figures([node.figure]):
                    _refuse("Over needs a path, and a figure of what it leads to.")
                self.condition(node.where, inner)
                return self.value(node.figure, inner._replace(groups=()))
            case At(path, n.Over() as over):
                return self.value(over, Scope((self._at(path, scope, over),)))
        _refuse(f"A {type(node).__name__} cannot stand where a value is needed.")

    def _number(self, node: n.Value | n.Query, scope: Scope, user: str) -> Type:
        found = self.value(node, scope)
        if not found.is_numeric:
            _refuse(f"{user} needs numbers, but {_describe(node)} is {found}.")
        return NUMBER

    def _of_dates(self, node: n.Elapsed | n.DatePart | n.Period, scope: Scope) -> Type:
        name, precision = type(node).__name__, kinds.precision_of(node.unit)
        operands = (node.start, node.end) if isinstance(node, n.Elapsed) else (node.of,)
        found = [self.value(operand, scope) for operand in operands]
        if node.unit is n.TimeUnit.WEEKDAY and not isinstance(node, n.DatePart):
            _refuse(f"{name} cannot be in weekdays. Use days, or DatePart.")
        if isinstance(node, n.Elapsed):
            precision = min(precision, Precision.DAY)
        for operand, each in zip(operands, found, strict=True):
            if each.kind is ValueKind.TIME and not isinstance(node, n.Period):
                is_known = kinds.precision_of(node.unit) > Precision.DAY and each.kind is found[0].kind
            else:
                is_known = each.kind is found[0].kind is ValueKind.DATE and each.precision >= precision
            if not is_known:
                _refuse(f"{name} in {node.unit}s needs dates that exact, but {_describe(operand)} is {each}.")
        return Type(ValueKind.DATE, precision=precision) if isinstance(node, n.Period) else NUMBER

    def _figure(self, figure: n.Figure, scope: Scope) -> Type:
        if scope.groups is None:
            _refuse(
                "A figure cannot stand in a condition on rows, in a group or in another figure. "
                "Use `having`, Over or a query."
            )
        rows, name = scope.rows, f"The {figure.aggregate}"
        self.condition(figure.where, rows)
        if figure.aggregate in _COUNTS:
            if figure.aggregate is not n.Aggregate.COUNT or figure.of != n.Column():
                self.value(figure.of, rows)
            return NUMBER
        if not uses_row(figure.of):
            _refuse(f"{name} needs a value that depends on the rows.")
        if figure.aggregate in _OF_NUMBERS:
            return self._number(figure.of, rows, name)
        if figure.aggregate in _EXTREMES:
            found = self.value(figure.of, rows)
            if found.kind not in _ORDERED:
                _refuse(f"{name} needs values that have an order, but {_describe(figure.of)} is {found}.")
            return found
        _refuse(f"{name} is not a figure that can be checked.")

    def _share(self, share: n.Share, scope: Scope) -> Type:
        if share.of.aggregate not in (*_COUNTS, n.Aggregate.SUM):
            _refuse(f"A share is of a count or a sum, not of a {share.of.aggregate}.")
        self._figure(share.of, scope)
        if not share.where and not scope.groups:
            _refuse("A share needs a condition or groups, to say which part is meant.")
        self.condition(share.where, scope.rows)
        return NUMBER

    def condition(self, node: n.Condition | None, scope: Scope) -> None:
        self._check_owner(node, scope)
        match node:
            case None:
                pass
            case n.And() | n.Or():
                if not node.conditions:
                    _refuse(f"{type(node).__name__} needs at least one condition.")
                for each in node.conditions:
                    self.condition(each, scope)
            case n.Not():
                self.condition(node.condition, scope)
            case n.Compare():
                self._compare(node.left, (node.right,), scope, node.comparator not in _EQUALITIES)
            case n.Between():
                self._compare(node.value, (node.low, node.high), scope, True)
            case n.In():
                self._compare(node.value, node.options, scope, False)
            case n.Matches() | n.Missing():
                self.value(node.value, scope)
            case n.Has() | n.Only():
                self.condition(node.where, Scope((self._end(self._at((), scope, node), node.path),)))
            case At(path, n.Has() | n.Only() as inner):
                self.condition(inner, Scope((self._at(path, scope, inner),)))
            case _:
                _refuse(f"A {type(node).__name__} cannot stand where a condition is needed.")

    def _compare(
        self,
        left: n.Value | n.Query,
        others: tuple[n.Value | n.Query | n.Things, ...],
        scope: Scope,
        by_order: bool,
    ) -> None:
        if not others:
            _refuse("In needs at least one option.")
        own = self.value(left, scope)
        for right in others:
            other = self._source(right) if isinstance(right, n.Things) else self.value(right, scope)
            if not kinds.are_comparable(own, other):
                hint = " Write a date as a Moment." if ValueKind.DATE in (own.kind, other.kind) else ""
                _refuse(f"The query compares {_describe(left)}, which is {own}, with {other}.{hint}")
            if by_order and own.kind is other.kind and own.kind not in _ORDERED:
                _refuse(f"The query asks which is greater, but {_describe(left)} is {own}.")
            for literal, against in ((left, other), (right, own)):
                if (
                    isinstance(literal, n.Text)
                    and against == NUMBER
                    and kinds.number_in(literal.text) is None
                ):
                    _refuse(f"The query compares a number with the text {literal.text[:40]!r}.")


def _shared(left: Type, right: Type) -> Type:
    """The type of a column that two queries both give."""
    if not kinds.are_comparable(left, right) or {left.kind, right.kind} == {ValueKind.DATE, ValueKind.TIME}:
        _refuse(f"A column that is {left} cannot be combined with one that is {right}.")
    if left.kind is right.kind:
        return Type(left.kind, left.base or right.base, min(left.precision, right.precision))
    return TEXT if TEXT in (left, right) else NUMBER
