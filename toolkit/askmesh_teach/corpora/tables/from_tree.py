"""The programs that may say what a tree says, plainest first. Only running them tells which does."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain, product
from typing import NamedTuple

from askmesh.query import nodes as n
from askmesh.query.scopes import figures
from askmesh_ranker.tables.grammar.choices import DeadEndError
from askmesh_ranker.tables.grammar.choices import Keyword as K
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.program import Named, Program, Said
from askmesh_ranker.tables.schema import Kind, Schema
from askmesh_teach.corpora.tables.tree_tests import OPERATORS, Sayings, Spelt, text_of

_FIGURES = {
    n.Aggregate.COUNT: K.COUNT,
    n.Aggregate.DISTINCT_COUNT: K.DISTINCT,
    n.Aggregate.STANDARD_DEVIATION: K.DEVIATION,
}
_COMBINATIONS = {
    n.Combination.BOTH: K.INTERSECT,
    n.Combination.EITHER: K.UNION,
    n.Combination.EXCEPT: K.EXCEPT,
}
_MIRRORED = {K.ABOVE: K.BELOW, K.BELOW: K.ABOVE, K.ATLEAST: K.ATMOST, K.ATMOST: K.ATLEAST}
_Tests = list[list[Program]]  # Each list must hold, and it does if any of its tests does.


class _Style(NamedTuple):
    """What a program may spell out, if the plainer one gives other rows."""

    whole_queries: bool
    joins: bool  # Those that only filter.
    by_value: bool
    groups: bool
    routes: bool


def programs_for(query: n.Query, schema: Schema, literals: Sequence[Literal]) -> Iterator[Program]:
    """Raises DeadEndError, with the cause, if there is none."""
    seen, failure = set[Program](), DeadEndError("no program")
    for flags in sorted(product((False, True), repeat=len(_Style._fields)), key=sum):
        try:
            program = _Writer(schema, Sayings(literals), _Style(*flags)).query(query)
        except DeadEndError as error:
            failure = failure if any(flags) else error
            continue
        if program not in seen:
            seen.add(program)
            yield program
    if not seen:
        raise failure


@dataclass
class _Parts:
    shown: list[Spelt] = field(default_factory=list)
    tests: _Tests = field(default_factory=list)
    segments: list[Program] = field(default_factory=list)
    ending: Program = ()

    def program(self) -> Program:
        shown = chain.from_iterable((K.SHOW, *each.tokens) for each in self.shown)
        return (*list(shown)[1:], *_clauses(self.tests), *chain(*self.segments), *self.ending)


def _place(test: Program) -> int:
    return test[0].start if isinstance(test[0], Said) else 10**6


def _clauses(tests: _Tests) -> Program:
    """In the order of the question."""
    once = dict.fromkeys(tuple(sorted(dict.fromkeys(each), key=_place)) for each in tests)
    ordered = sorted(once, key=lambda each: _place(each[0]))
    return tuple(
        token
        for each in ordered
        for place, test in enumerate(each)
        for token in (K.OR if place else K.WHERE, *test)
    )


class _Writer:
    def __init__(self, schema: Schema, sayings: Sayings, style: _Style) -> None:
        self._schema, self._sayings, self._style = schema, sayings, style
        self._source = ""
        self._root: tuple[str, n.Path] | None = None  # The program's, and the tree's path to it.
        self._parts = _Parts()
        self._counted_for: n.Path | None = None

    def _another(self) -> "_Writer":
        return _Writer(self._schema, self._sayings, self._style)

    def query(self, query: n.Query) -> Program:
        if isinstance(query, n.Exists):
            return (K.EXISTS, *self.query(query.query))
        if not isinstance(query, n.Combine):
            return self._select(query).program()
        if self._style.whole_queries:
            return (
                *self.query(query.left),
                _COMBINATIONS[query.combination],
                *self._another().query(query.right),
            )
        left, right = self._select(query.left), self._another()._select(query.right, needs_test=True)
        if left.shown != right.shown or right.segments:
            raise DeadEndError("the sides of a combination differ")
        own = [each for each in right.tests if each not in left.tests]
        if query.combination is n.Combination.EITHER:
            rest = [each for each in left.tests if each not in right.tests]
            if len(own) != 1 or len(rest) != 1:
                raise DeadEndError("a union of several tests")
            rest[0] += own[0]
        elif query.combination is n.Combination.EXCEPT:
            left.segments.append(self._segment(K.WITHOUT, own, left))
        elif all(K.COUNT in test or K.SUM in test for each in own for test in each):
            left.tests += own
        else:
            shared = [each for each in right.tests if each not in own]
            left.segments.append(self._segment(K.ALSO, own + shared * self._style.joins, left))
        left.ending = left.ending or right.ending
        return left.program()

    def _segment(self, keyword: K, tests: _Tests, of: _Parts | None = None) -> Program:
        if not tests:
            raise DeadEndError("a segment has no test")
        # A name or a key stands for its row, and any other column for its values.
        first = of.shown[0].field if of else None
        names = first is None or first.is_name or first.is_key or first.kind is Kind.TABLE
        is_apart = of is None or any(
            self._schema.fields[token.id].table != first.table
            for each in tests
            for token in chain(*each)
            if first and isinstance(token, Named)
        )
        is_of_row = (names and is_apart) != (self._style.by_value and of is not None)
        return (keyword, K.ROW if is_of_row else K.VALUE, *_clauses(tests)[1:])

    def _select(self, select: n.Query, needs_test: bool = False) -> _Parts:
        if not isinstance(select, n.Select):
            raise DeadEndError("a combination of combinations")
        if isinstance(select.source, n.Query):
            return self._of_query(select, select.source)
        if not isinstance(select.source, n.Members):
            raise DeadEndError("the source is no table")
        self._source, parts = select.source.of.id, self._parts
        plain = [each for each in select.columns if not _is_figure(each)]
        # A breakdown is no use without its groups, so they are taught as shown.
        is_hidden = not plain and not select.places and not select.having
        shown = [
            *(select.groups if is_hidden else plain),
            *(each for each in select.columns if each not in plain),
        ]
        parts.shown = self._everything([self._value(each, ()) for each in dict.fromkeys(shown)])
        for condition in (select.where, select.having):
            parts.tests += self._tests(condition, ())
        if select.distinct and len(parts.shown) > 1:
            parts.shown[-1] = Spelt((*parts.shown[-1].tokens, K.UNIQUE))
        ending = [
            t for each in select.order for t in (K.SORT, *self._value(each.value, ()).tokens, _way(each))
        ]
        ending += self._limit(select)
        assert self._root
        if any(
            isinstance(each, n.Over) for each in select.walk()
        ):  # Its figure needs the related rows anyway.
            parts.tests = [each for each in parts.tests if each[0][0] is not K.HAS]
        if self._root[1] and ((self._style.joins and not select.groups) or (needs_test and not parts.tests)):
            parts.tests.append([(K.HAS, self._named(self._source, ()))])
        rows = [each.path for each in select.groups if isinstance(each, n.Column) and each not in shown]
        rows += [] if self._counted_for is None else [self._counted_for]
        if self._style.groups and rows:
            key = self._column(rows[0])
            ending += [K.BY, self._named(key.field.table, self._to_row(rows[0]))] if key.field else []
        parts.ending = tuple(ending)
        return parts

    def _of_query(self, select: n.Select, inner: n.Query) -> _Parts:
        """A figure of another query's rows."""
        figure = select.columns[0]
        if len(select.columns) > 1 or not isinstance(figure, n.Figure) or select.where or select.groups:
            raise DeadEndError("a query of a query")
        if isinstance(inner, n.Select):
            parts = self._select(inner)
        else:
            program = self.query(inner)
            parts = _Parts(self._parts.shown[:1], ending=program[len(self._parts.shown[0].tokens) :])
        first = parts.shown[0]
        if figure.aggregate not in (n.Aggregate.COUNT, n.Aggregate.DISTINCT_COUNT):
            return _Parts(
                [Spelt((K(figure.aggregate), *first.tokens))], parts.tests, parts.segments, parts.ending
            )
        if not first.field:
            raise DeadEndError("a query of a query")
        is_row = (
            first.field.is_key or first.field.is_name or first.field.kind is Kind.TABLE
        ) != self._style.by_value
        counted = (K.COUNT, Named(first.field.table)) if is_row else (K.DISTINCT, *first.tokens)
        return _Parts([Spelt(counted)], parts.tests, parts.segments, parts.ending)

    def _everything(self, shown: list[Spelt]) -> list[Spelt]:
        first = shown[0].field
        if (
            first
            and len(shown) > 3
            and {each.field for each in shown} == set(self._schema.columns[first.table])
        ):
            return [Spelt((K.EVERYTHING, Named(first.table)))]
        return shown

    def _limit(self, select: n.Select) -> Program:
        if select.places == select.rank == 1 or not select.places:
            return (K.FIRST,) * select.places
        if said := self._sayings.number(max(select.rank, select.places)):
            return (K.NTH if select.rank > 1 else K.TOP, said)
        raise DeadEndError("a limit is not in the question")

    def _to_row(self, path: n.Path) -> n.Path:
        last = self._schema.fields.get(path[-1].relation.id) if path else None
        is_value = last and not path[-1].backward and (last.kind is not Kind.REFERENCE or path[-1].as_value)
        return path[:-1] if is_value else path

    def _column(self, path: n.Path) -> Spelt:
        to_row, key = self._to_row(path), self._source
        if path:
            relation = self._schema.catalog.relations[path[-1].relation.id]
            key = relation.id if to_row != path else relation.owner if path[-1].backward else relation.target
        if key not in self._schema.fields:
            raise DeadEndError("a field is of no table")
        return Spelt((self._named(key, to_row),), self._schema.fields[key])

    def _named(self, key: str, path: n.Path) -> Named:
        table = self._schema.fields[key].table
        self._root = root, to_root = self._root or (table, path)
        while path and to_root and path[0] == to_root[0]:
            path, to_root = path[1:], to_root[1:]
        steps = [(each.relation.id, not each.backward) for each in reversed(to_root)]
        steps += [(each.relation.id, each.backward) for each in path]
        routes = [
            [(hop.reference.id, hop.step.backward) for hop in each]
            for each in self._schema.routes(root, table)
        ]
        # Between routes that are as short, the tree's is taught even where the other gives the same rows.
        if steps in routes[1:] and (self._style.routes or len(steps) == len(routes[0]) or root == table):
            return Named(key, tuple("~" * is_back + name for name, is_back in steps))
        return Named(key)

    def _value(self, value: n.Value | n.Query, at: n.Path) -> Spelt:
        match value:
            case n.Column(path):
                return self._column(at + path)
            case n.Figure(aggregate, of, None):
                return Spelt((_FIGURES.get(aggregate) or K(aggregate), *self._value(of, at).tokens))
            case n.Over(path, figure, where):
                self._counted_for = at
                self._parts.tests += self._tests(where, at + path)
                return self._value(figure, at + path)
            case n.Arithmetic(operation, left, right):
                keyword = K.DIVIDE if operation is n.Operation.DIVIDED_BY else K(operation)
                return Spelt((keyword, *self._value(left, at).tokens, *self._value(right, at).tokens))
            case n.Period(unit, of) | n.DatePart(unit, of) if unit.value in tuple(K):
                return Spelt((K(unit), *self._value(of, at).tokens))
            case n.Elapsed(unit, start, end) if f"{unit}s" in tuple(K):
                return Spelt((K(f"{unit}s"), *self._value(start, at).tokens, *self._value(end, at).tokens))
        raise DeadEndError(f"a {type(value).__name__} as a value")

    def _tests(self, condition: n.Condition | None, at: n.Path) -> _Tests:
        match condition:
            case None:
                return []
            case n.And(conditions):
                tests, paths = _Tests(), set[n.Path]()
                for each in conditions:
                    if isinstance(each, n.Has) and each.where and each.path in paths:
                        self._parts.segments.append(self._segment(K.ALSO, self._tests(each, at)))
                    else:
                        tests += self._tests(each, at)
                        paths |= {each.path} if isinstance(each, n.Has) else set()
                single = self._sayings.joined_names(
                    [t for [t, *rest] in tests if not rest], self._schema.fields
                )
                return [*([each] for each in single), *(each for each in tests if len(each) > 1)]
            case n.Or(conditions):
                ways = [self._tests(each, at) for each in conditions]
                return [list(chain(*each)) for each in product(*ways)]
            case n.Has(path, None) if not self._style.joins and (
                self._parts.tests or self._is_used(at + path)
            ):
                return []
            case n.Has(path, where):
                return self._tests(where, at + path) or [[(K.HAS, *self._column(at + path).tokens)]]
            case n.Not(n.Compare(_, n.Over()) as compared):
                self._parts.segments.append(self._segment(K.WITHOUT, self._tests(compared, at)))
                return []
            case n.Not(n.Has(path, where)):
                inner = self._tests(where, at + path) or [[(K.HAS, *self._column(at + path).tokens)]]
                self._parts.segments.append(self._segment(K.WITHOUT, inner))
                return []
            case n.In(value, options) if text_of(options[0]) is not None:
                return [[self._test(n.Compare(n.Comparator.EQUAL, value, each), at) for each in options]]  # type: ignore[arg-type]
            case n.Between(value, low, high):
                if said := self._sayings.range(text_of(low) or "", text_of(high) or ""):
                    return [[(said, *self._value(value, at).tokens, K.IS)]]
                ends = (n.Comparator.AT_LEAST, low), (n.Comparator.AT_MOST, high)
                return [[self._test(n.Compare(comparator, value, end), at)] for comparator, end in ends]
        return [[self._test(condition, at)]]

    def _is_used(self, path: n.Path) -> bool:
        return bool(self._root and self._root[1][: len(path)] == path) or not path[-1].backward

    def _test(self, condition: n.Condition, at: n.Path, is_denied: bool = False) -> Program:
        match condition:
            case n.Not(inner):
                return self._test(inner, at, not is_denied)
            case n.Missing(value):
                return (K.PRESENT if is_denied else K.MISSING, *self._value(value, at).tokens)
            case n.Matches(matching, value, text):
                if said := self._sayings.words(text):
                    return (said, *self._value(value, at).tokens, K.LACKS if is_denied else K(matching))
                raise DeadEndError("a literal is not in the question")
            case n.In(value, (n.Query() as query,)):
                return self._compared(value, K.ISNT if is_denied else K.IS, query, at)
            case n.Compare(comparator, left, right) if not is_denied or comparator is n.Comparator.EQUAL:
                operator = K.ISNT if is_denied else OPERATORS[comparator]
                if text_of(left) is not None or isinstance(left, n.Query):
                    left, right, operator = right, left, _MIRRORED.get(operator, operator)
                if (said_text := text_of(right)) is None:
                    return self._compared(left, operator, right, at)
                is_year = isinstance(left, n.Period | n.DatePart) and left.unit is n.TimeUnit.YEAR
                return self._sayings.test(self._value(left.of if is_year else left, at), operator, said_text)  # type: ignore[union-attr]
        raise DeadEndError(f"a {type(condition).__name__} as a test")

    def _compared(
        self, left: n.Value | n.Query, operator: K, right: n.Value | n.Query, at: n.Path
    ) -> Program:
        start = (K.COMPARE, *self._value(left, at).tokens, operator)
        if isinstance(right, n.Query):
            return (*start, K.SUB, *self._another().query(right), K.END)
        return (*start, *self._value(right, at).tokens)


def _is_figure(value: n.Value | n.Query) -> bool:
    return isinstance(value, n.Over) or bool(figures([value]))


def _way(order: n.Order) -> K:
    return K.DOWN if order.descending else K.UP
