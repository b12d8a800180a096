"""The FROM and WHERE of one SELECT, and the joins that a path needs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field

from sqlglot import exp

from askmesh.backends.sql.cells import Cell, compared
from askmesh.backends.sql.context import Context
from askmesh.backends.sql.syntax import Sql, all_of, is_present, number, when, window
from askmesh.catalog import kinds
from askmesh.catalog.kinds import TEXT, Type
from askmesh.catalog.schema import Class, Relation, Table, ValueKind
from askmesh.query.nodes import Comparator, Step

_ROW_NUMBER = "askmesh_row"
_TEXT_TYPES = ("VARCHAR", "TEXT", "CHAR", "STRING")


@dataclass(eq=False)
class Join:
    table: Callable[[], Sql]  # A subquery's columns are not all known until the statement is written.
    alias: str
    on: list[Sql] = field(default_factory=list)
    is_inner: bool = False
    is_numbered: bool = False

    def source(self) -> Sql:
        table = self.table()
        if self.is_numbered:
            numbers = exp.alias_(window(exp.RowNumber()), _ROW_NUMBER, copy=False)
            rows = exp.From(this=_aliased(table, self.alias))
            table = exp.Subquery(this=exp.Select(expressions=[exp.Star(), numbers], from_=rows))
        return _aliased(table, self.alias)


def _aliased(table: Sql, alias: str) -> Sql:
    return type(table)(this=table.this, alias=exp.TableAlias(this=exp.Identifier(this=alias, quoted=False)))


class Block:
    """With a parent, it is a subquery that may use the parent's columns."""

    def __init__(self, context: Context, parent: "Block | None" = None) -> None:
        self.context, self.parent = context, parent
        self.joins: list[Join] = []
        self.conditions: list[Sql] = []
        self.late_conditions: list[Sql] = []  # Those that may compare amounts in different currencies.
        self.multipliers: list[Place] = []  # Each row is a different choice of one row from each of these.

    def add(self, table: Table) -> Join:
        self.joins.append(Join(lambda: self.context.sql.table(table), self.context.alias(table.name)))
        return self.joins[-1]

    def start(self, of: Class) -> "Place":
        """Read a class's rows."""
        join = self.add(of.table)
        join.is_inner = True
        self.multipliers.append(Place.of_row(self, of, join))
        return self.multipliers[-1]

    def require(self, place: "Place | None") -> None:
        """Drop the rows whose path does not reach this place."""
        while place is not None:
            if place.block is self:
                for join in place.joins:
                    join.is_inner = True
            place = place.parent

    def select(self, columns: Sequence[Sql]) -> exp.Select:
        return self._select(columns, self.joins, [*self.conditions, *self.late_conditions])

    def select_unchecked(self, columns: Sequence[Sql]) -> exp.Select:
        """Its rows before any amounts are compared, for all the rows of its parents."""
        joins: list[Join] = []
        conditions: list[Sql] = []
        block: Block | None = self
        while block is not None:
            joins, conditions, block = block.joins + joins, block.conditions + conditions, block.parent
        return self._select(columns, joins, conditions)

    def _select(self, columns: Sequence[Sql], joins: list[Join], conditions: list[Sql]) -> exp.Select:
        first: Sql | None = None
        if joins and joins[0].is_inner:
            first, conditions, joins = joins[0].source(), joins[0].on + conditions, joins[1:]
        elif joins:
            one_row = exp.Subquery(this=exp.Select(expressions=[number(1)]))
            first = _aliased(one_row, self.context.alias("one"))
        return exp.Select(
            expressions=list(columns),
            from_=first and exp.From(this=first),
            joins=[
                exp.Join(this=j.source(), on=all_of(j.on), side=None if j.is_inner else "LEFT") for j in joins
            ],
            where=exp.Where(this=all_of(conditions)) if conditions else None,
        )


@dataclass(eq=False)
class Place:
    """The thing or value at the end of a path."""

    block: Block
    cell: Cell
    joins: list[Join] = field(default_factory=list)  # Those of the last step.
    alias: str = ""  # Of the thing's own table, once that is joined.
    parent: "Place | None" = None
    fixes_parent: bool = False  # Whether only one parent can lead here.
    is_numbered: bool = False  # Whether it is a row of a table that has no identity.
    can_repeat: bool = False  # Whether the last step can reach it twice from one parent.
    _followed: dict[Step, "Place"] = field(default_factory=dict)

    @staticmethod
    def of_row(block: Block, of: Class, join: Join) -> "Place":
        sql = block.context.sql
        name, *others = (sql.column(join.alias, column) for column in of.names or (of.identity,))
        for other in others:
            name = sql("spaced", name, other)
        cell = Cell(Type(ValueKind.THING, of.base), sql.column(join.alias, of.identity), name)
        return Place(block, cell, [join], join.alias)

    @property
    def is_in_every_row(self) -> bool:
        """Whether it is a thing that no row of its block lacks."""
        return bool(self.alias) and not self.is_numbered and all(join.is_inner for join in self.joins)

    def identity(self) -> Sql:
        if not self.is_numbered:
            return self.cell.value
        self.joins[0].is_numbered = True
        return self.block.context.sql.column(self.joins[0].alias, _ROW_NUMBER)

    def fixed(self) -> Iterator["Place"]:
        """This place, and those before it that it determines."""
        yield self
        # Numbered rows can hold the same value, so what follows from that value does not tell them apart.
        if self.parent and self.fixes_parent and not self.parent.is_numbered:
            yield from self.parent.fixed()

    def follow(self, step: Step) -> "Place":
        """A step to one. It changes no row, so all who take it share its join."""
        if step not in self._followed:
            self._followed[step] = self.join(step, self.block)
        return self._followed[step]

    def join(self, step: Step, block: Block) -> "Place":
        relation = block.context.catalog.relations[step.relation.id]
        is_followed = kinds.is_followed(step, relation)
        place = (self._backward if step.backward else self._forward)(relation, is_followed, block)
        place.parent = self
        place.fixes_parent = not (relation.is_many if step.backward else relation.is_many_back)
        if relation.is_total and not (step.backward or step.many) and self.is_in_every_row:
            block.require(place)  # It drops no row, and a plain join is several times as quick.
        if step.many:
            block.multipliers.append(place)
            is_value = place.cell.type.kind is not ValueKind.THING
            place.is_numbered = is_value and bool(relation.pairs)
            place.fixes_parent |= is_value
            place.can_repeat = not is_value and bool(relation.pairs)
        return place

    def _forward(self, relation: Relation, is_followed: bool, block: Block) -> "Place":
        classes, sql = block.context.catalog.classes, block.context.sql
        joins = []
        if relation.pairs:
            joins.append(pairs := block.add(relation.pairs))
            pairs.on = [_equal(sql.column(pairs.alias, relation.pair_owner), self.cell.value)]
        holder = joins[0].alias if joins else self.row()
        if not is_followed:
            return Place(block, _stored(block.context, relation, holder), joins)
        target = block.add(classes[relation.target].table)
        target.on = _references(block.context, relation, holder, target.alias)
        place = Place.of_row(block, classes[relation.target], target)
        place.joins[:0] = joins
        return place

    def _backward(self, relation: Relation, is_followed: bool, block: Block) -> "Place":
        context, owner = block.context, block.context.catalog.classes[relation.owner]
        own = self.row() if is_followed else ""
        holder = block.add(relation.pairs or owner.table)
        if is_followed:
            holder.on = _references(context, relation, holder.alias, own)
        else:
            held = _stored(context, relation, holder.alias)
            holder.on = [context.cells.compare(Comparator.EQUAL, held, self.cell)]
        if not relation.pairs:
            return Place.of_row(block, owner, holder)
        place = Place.of_row(block, owner, join := block.add(owner.table))
        join.on = [_equal(place.cell.value, context.sql.column(holder.alias, relation.pair_owner))]
        place.joins.insert(0, holder)
        return place

    def row(self) -> str:
        """The alias of the thing's table. A subquery gives only a thing's identity and name."""
        if not self.alias:
            of = self.block.context.catalog.classes[self.cell.type.base]
            join = self.block.add(of.table)
            join.on = [_equal(self.block.context.sql.column(join.alias, of.identity), self.cell.value)]
            self.alias = join.alias
        return self.alias


def _equal(left: Sql, right: Sql) -> Sql:
    return compared(Comparator.EQUAL, left, right)


def _references(context: Context, relation: Relation, holder: str, target: str) -> list[Sql]:
    column = context.sql.column
    return [_equal(column(holder, near), column(target, far)) for near, far in relation.on]


def _stored(context: Context, relation: Relation, alias: str) -> Cell:
    found, stored, sql = kinds.stored_type(relation), relation.value, context.sql
    assert stored is not None
    value, is_integer = sql.column(alias, stored.column), found == TEXT and kinds.is_integer(stored.type)
    if found == TEXT and not is_integer and not stored.type.upper().startswith(_TEXT_TYPES):
        return Cell(TEXT, sql.column(alias, stored.written) if stored.written else sql("as text", value))
    has_currency = stored.currency and context.is_executed
    return Cell(
        found,
        value,
        written=sql.column(alias, stored.written) if stored.written and context.with_written else None,
        utc=sql.column(alias, stored.utc) if stored.utc else None,
        currency=when(is_present(value), sql.column(alias, stored.currency)) if has_currency else None,
        is_integer=is_integer,
    )


class Subquery:
    """A SELECT that another reads from. It gives the columns that are asked of it."""

    def __init__(self, context: Context, selector: Callable[[Sequence[Sql]], Sql]) -> None:
        self._sql, self._selector = context.sql, selector
        self.block = Block(context)
        self.join = Join(self._table, context.alias("t"), is_inner=True)
        self.block.joins.append(self.join)
        self.columns: list[Sql] = []
        self._names: set[str] = set()
        self._lifted: dict[int, Sql] = {}

    def lift(self, value: Sql, name: str = "value") -> Sql:
        """The column that gives this value to the outer SELECT."""
        if id(value) not in self._lifted:
            stem = name = value.name if isinstance(value, exp.Column) else name
            while name.lower() in self._names:
                name = f"{stem}_{len(self._names)}" if name == stem else f"{name}_"
            self._names.add(name.lower())
            self.columns.append(self._sql.named(value, name))
            self._lifted[id(value)] = self._sql.column(self.join.alias, name)
        return self._lifted[id(value)]

    def _table(self) -> Sql:
        return exp.Subquery(this=self._selector(self.columns or [number(1)]))
