"""Plans the samples of rows that show why a query gives its answers. Such a row is a witness."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any, NamedTuple

from askmesh.catalog.definitions import moved_along
from askmesh.query import nodes as n
from askmesh.query.keys import is_plain, keyed, row_keys, width
from askmesh.query.scopes import At, branches, conjuncts, figures, own_nodes, paths, shown, uses_row
from askmesh.query.tree import Node

_EXTREMES = {n.Aggregate.LEAST: False, n.Aggregate.GREATEST: True}  # Whether each is found from the top.
# For some columns of a query: the place in an answer's values that each must equal.
_Links = Mapping[int, int]


class Witnesses(NamedTuple):
    """Rows that support the answers whose values are their keys. With no keys, they support every answer."""

    rows: n.Select  # Its columns are still to be chosen.
    keys: Mapping[int, n.Value]  # By their places in an answer's values.
    paths: tuple[n.Path, ...]  # The facts along these are shown, in this order.
    own: tuple[n.Path, ...]  # They lead to what one witness is. Any other steps go to its neighbours.
    is_single: bool = False  # Whether one for each answer shows all that there is to show.


def plan_witnesses(query: n.Query, is_empty: bool) -> list[Witnesses]:
    """The query is resolved and unfolded. It `is_empty` if it answers "no", or has a figure of no rows."""
    if is_empty:
        return list(_near_misses(query))
    query = keyed(query)
    places = (
        [query.columns.index(key) for key in row_keys(query)]
        if isinstance(query, n.Select)
        else range(width(query))
    )
    return list(_of_query(query, {place: place for place in places}, is_top=True))


def _of_query(query: n.Query | n.Source, links: _Links, is_top: bool = False) -> Iterator[Witnesses]:
    match query:
        case n.Select():
            yield from _of_select(query, links, is_top)
        case n.Combine(combination, left, right):
            for side in (left,) if combination is n.Combination.EXCEPT else (left, right):
                yield from _of_query(side, links)
        case n.Exists(inner):
            yield from _of_query(inner, {})
        case n.Follow(start, path):
            yield from _of_query(n.Select(start, (n.Column(path),), distinct=True), links)


def _of_select(select: n.Select, links: _Links, is_top: bool) -> Iterator[Witnesses]:
    columns = {place: select.columns[column] for column, place in links.items()}
    keys = {place: each for place, each in columns.items() if isinstance(each, n.Value) and is_plain(each)}
    if any(map(uses_row, filter(None, shown(select)))):
        if isinstance(select.source, n.Members | n.Things) or any(paths([*shown(select), select.where])):
            yield from _of_rows(select, keys, is_top)
        yield from _of_source(select, keys)
    yield from _of_subqueries(select, keys)


def _of_source(select: n.Select, keys: Mapping[int, n.Value]) -> Iterator[Witnesses]:
    """The rows behind a source that is itself a query, if it is known which of them each answer uses."""
    links = {
        key.place if isinstance(key, n.Output) else 0: place
        for place, key in keys.items()
        if isinstance(key, n.Output) or key == n.Column()
    }
    if links or not (keys or select.where or select.places):
        yield from _of_query(select.source, links)


def _of_subqueries(select: n.Select, keys: Mapping[int, n.Value]) -> Iterator[Witnesses]:
    for node in own_nodes(select.columns):
        if isinstance(node, n.Query):
            yield from _of_query(node, {})
    places = {key: place for place, key in keys.items()}
    for condition in conjuncts(select.where):
        match condition:
            case n.In(value, (n.Query() as inner,)) | n.Compare(
                n.Comparator.EQUAL, value, n.Query() as inner
            ):
                if value in places:
                    yield from _of_query(inner, {0: places[value]})
            case n.Compare(_, _, n.Select(groups=()) as inner) if not figures(inner.columns):
                # What every answer was compared with, such as another person's age.
                yield from (each._replace(is_single=True) for each in _of_query(inner, {}))


def _kept(select: n.Select) -> list[n.Condition]:
    """Conditions that leave out the rows behind what the query itself drops, by `having` or by place."""
    whole = keyed(select)
    if not (select.having or select.places or select.rank > 1) or not isinstance(whole, n.Select):
        return []
    return [n.In(key, (n.Select(whole, (n.Output(whole.columns.index(key)),)),)) for key in row_keys(select)]


def _of_rows(select: n.Select, keys: Mapping[int, n.Value], is_top: bool) -> Iterator[Witnesses]:
    joined = branches(paths(shown(select)))
    tests = [] if is_top else _kept(select)
    tests += [_present(n.Column(branch)) for branch in joined if not select.with_empty]
    asked = [*(each.value for each in select.order), select.having, *select.groups, *select.columns]
    # A share's witnesses are of the whole, and show whether they are in its part.
    parts = [node.where for node in own_nodes(asked, filters=False) if isinstance(node, n.Share)]
    read = [*(path for path in paths(parts) if set(branches([path])) <= set(joined)), *paths(asked)]
    needed = list(conjuncts(select.where))
    if is_top and n.Column() in keys.values():
        # The rows are known to pass. Only the conditions that choose among their neighbours are needed again.
        needed = [each for each in needed if branches(paths([each]))]
    for counted in _counted(select):
        filters = [*conjuncts(select.where), *conjuncts(counted.where)]
        where = _all([*needed, counted.where, *tests, counted.has_value])
        rows = n.Select(select.source, (), where, order=counted.order, with_empty=True)
        is_single = bool(counted.order or (keys and not figures(shown(select))))
        own = Witnesses(rows, keys, (*paths(filters), *read), ((), *joined), is_single)
        # Where every row has such a neighbour, the samples of neighbours show the rows as well.
        if not any(isinstance(each, n.Has | n.Only) for each in filters):
            yield own
        yield from _neighbours(own, [*filters, *asked], ())


class _Counted(NamedTuple):
    """The rows that a figure is of."""

    where: n.Condition | None = None
    has_value: n.Condition | None = None
    order: tuple[n.Order, ...] = ()  # If one row decides the figure, this puts it first.


def _counted(select: n.Select) -> list[_Counted]:
    found = []
    for figure in figures(select.columns) or figures(shown(select)):
        # A group may be an answer although none of its rows has a value.
        has_value = _present(figure.of) if figure.of != n.Column() and not select.groups else None
        from_top = _EXTREMES.get(figure.aggregate)
        order = () if from_top is None else (n.Order(figure.of, from_top),)
        found.append(_Counted(figure.where, has_value, order))
    return list(dict.fromkeys(found)) or [_Counted(order=select.order if select.distinct else ())]


def _neighbours(own: Witnesses, nodes: Sequence[Node | None], start: n.Path) -> Iterator[Witnesses]:
    """The same rows again, each with neighbours that a `Has`, `Only` or `Over` among the nodes finds."""
    for node in dict.fromkeys(_affirmed(nodes)):
        path, inner = (node.path, node.node) if isinstance(node, At) else ((), node)
        path = start + path + inner.path
        figure = inner.figure if isinstance(inner, n.Over) else None
        where: Any = inner.where and moved_along(inner.where, path)
        read = [path + each for each in paths([inner.where, figure])]
        order = own.rows.order
        if isinstance(figure, n.Figure) and figure.aggregate in _EXTREMES:
            best: Any = moved_along(figure.of, path)
            order += (n.Order(best, _EXTREMES[figure.aggregate]),)
        # The row's own conditions may pass with other neighbours than those that are shown here.
        passes = own.rows.where if len(own.own) > 1 or start else _apart(own.rows.where, path)
        found = own._replace(
            rows=replace(own.rows, where=_all([passes, _present(n.Column(path)), where]), order=order),
            paths=(path, *read, *(each for each in own.paths if _is_settled(each, own, path, start))),
            is_single=own.is_single and (isinstance(inner, n.Has) or order != own.rows.order),
        )
        yield found
        yield from _neighbours(found, [inner.where], path)


def _apart(where: n.Condition | None, path: n.Path) -> n.Condition | None:
    return n.Has((), where) if _shares_neighbours(paths([where]), path) else where


def _is_settled(shown_path: n.Path, own: Witnesses, path: n.Path, start: n.Path) -> bool:
    """Whether a path of the row still leads to what passed its conditions, once they are tested apart."""
    is_apart = len(own.own) == 1 and not start and _shares_neighbours(paths([own.rows.where]), path)
    return not (is_apart and branches([shown_path]))


def _shares_neighbours(found: list[n.Path], path: n.Path) -> bool:
    return not set(branches(found)).isdisjoint(branches([path]))


def _affirmed(nodes: Sequence[Node | None]) -> Iterator[n.Has | n.Only | n.Over | At]:
    """No fact shows that a neighbour is absent, so those under a `Not` are left out."""
    found = list(own_nodes(nodes, filters=False))
    denied = {id(each) for node in found if isinstance(node, n.Not) for each in own_nodes([node])}
    for node in found:
        if isinstance(node, n.Has | n.Only | n.Over | At) and (
            id(node) not in denied or isinstance(node, n.Over)
        ):
            yield node


def _near_misses(query: n.Query) -> Iterator[Witnesses]:
    """What the data says instead, of the rows that the question is about."""
    select = query.query if isinstance(query, n.Exists) else query
    if not isinstance(select, n.Select) or not isinstance(select.source, n.Members | n.Things):
        return
    tests = list(conjuncts(select.where))
    naming = [each for each in tests if _names_row(each)]
    about = naming or ([] if isinstance(select.source, n.Things) else tests[:1])
    failed = [each for each in tests if each not in about]
    if failed and (about or isinstance(select.source, n.Things)):
        read = [path for each in (*about, *failed) for path in _tested(each)]
        rows = n.Select(select.source, (), _all(about), with_empty=True)
        yield Witnesses(rows, {}, tuple(read), ((),))


def _names_row(condition: n.Condition) -> bool:
    return isinstance(condition, n.In | n.Compare) and n.Column() in condition.children()


def _tested(condition: n.Condition | None) -> list[n.Path]:
    found = paths([condition])
    for node in own_nodes([condition]):
        if isinstance(node, n.Has | n.Only):
            found += [node.path + path for path in ((), *_tested(node.where))]
    return found


def _present(value: n.Value) -> n.Condition:
    return n.Not(n.Missing(value))


def _all(conditions: Sequence[n.Condition | None]) -> n.Condition | None:
    found = tuple(dict.fromkeys(each for condition in conditions for each in conjuncts(condition)))
    return n.And(found) if found else None
