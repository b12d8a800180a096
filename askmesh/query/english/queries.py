"""Sources and whole queries as noun phrases."""

from collections.abc import Sequence
from dataclasses import replace

from askmesh.english.nouns import indefinite, plural
from askmesh.english.numbers import number_word, ordinal_word
from askmesh.query import nodes
from askmesh.query.english.conditions import counting
from askmesh.query.english.describe import clause_for, phrase_for, value_of
from askmesh.query.english.labels import conjugated
from askmesh.query.english.neighbours import counted_only, from_named, rebased, where_clauses
from askmesh.query.english.paths import follow, label_of
from askmesh.query.english.per_group import per_group
from askmesh.query.english.phrases import Clause, Phrase, joined, listed, that, whose
from askmesh.query.english.values import as_set, figure_of, filtered, is_plural, named, superlative
from askmesh.query.nodes import Column, Combination, Figure, Order, Query, Select, Step, Value
from askmesh.query.tree import Node

_COMBINATIONS = {
    Combination.BOTH: "both among {}, and also among {}",
    Combination.EITHER: "{}, together with {}",
    Combination.EXCEPT: "{}, except for {}",
}
_Columns = Sequence[Value | Query]


@phrase_for.register
def _members(source: nodes.Members) -> Phrase:
    return Phrase(source.of.name or "thing", many=True)


@phrase_for.register
def _things(source: nodes.Things) -> Phrase:
    names = tuple(thing.name or thing.id for thing in source.things)
    return Phrase(many=len(names) > 1, names=names or ("nothing",))


@phrase_for.register
def _stored(source: nodes.Stored) -> Phrase:
    names = tuple(f"“{text}”" for text in source.texts)
    return Phrase(source.relation.name or "value", len(names) > 1, "text", names or ("nothing",))


@phrase_for.register
def _follow(source: nodes.Follow) -> Phrase:
    return follow(phrase_for(source.start), source.path)


@phrase_for.register
def _combine(query: nodes.Combine) -> Phrase:
    left, right = as_set(query.left), as_set(query.right)
    sides = [
        f"({rows.definite()})" if isinstance(side, nodes.Combine) else rows.definite()
        for side, rows in ((query.left, left), (query.right, right))
    ]
    words, rows = _COMBINATIONS[query.combination].format(*sides), replace(left.emptied(), many=True)
    if query.combination is Combination.BOTH:
        return rows.narrowed([that("is", words, is_open=True)])
    return _standing(words, rows)


@phrase_for.register
def _exists(query: nodes.Exists) -> Phrase:
    answer = Phrase("answer", kind="boolean")
    return _standing(f"whether {_claim(query.query)}", replace(answer, columns=(answer,)))


def _claim(query: Query) -> str:
    """That the query has a row."""
    match query:
        case Select(columns=(Column(()),), where=nodes.Condition() as where, groups=(), places=0):
            rows = phrase_for(query.source)
            if not rows.many:
                return joined(where_clauses(where, rows)).about(rows.definite())
            parts = where.conditions if isinstance(where, nodes.And) else (where,)
            for part in parts:
                match part:
                    case nodes.In(Column(()), (nodes.Things() as things,)):
                        others = nodes.And(tuple(other for other in parts if other is not part))
                        rows = rows.narrowed(where_clauses(others, rows.emptied()))
                        return f"{phrase_for(things).any()} is {rows.any()}"
    rows = phrase_for(query)
    return f"the data has {rows.definite()}" if rows.names else f"there is {indefinite(rows.bare())}"


@phrase_for.register
def _select(query: Select) -> Phrase:
    query = from_named(query)
    source = phrase_for(query.source)
    if result := per_group(query, source):
        return result
    if len(source.columns) > 1:
        source = Phrase("row", many=True, tail=f"of ({source.definite()})", columns=source.columns)
    shown = (*query.columns, *query.groups, *query.order)
    row = replace(source.emptied(), joins=frozenset(step for node in shown for step in _first_steps(node)))
    where, counted = counted_only(query, row)
    rows = source.narrowed(where_clauses(where, row))
    if query.groups and query.groups != (Column(),):
        result, notes = _grouped(query, rows)
    elif not query.groups and any(map(_has_figure, query.columns)):
        result, notes = _figures(query.columns, rows), []
        if query.having:
            notes.append(f"if {clause_for(query.having, row).about('these')}")
    else:
        result, notes = _listed(query, _ranked(query, filtered(rows, query.having), row), row), counted
    if query.order and not query.places:
        notes.append(f"sorted by {_ordering(query.order, row)}")
    if query.distinct and len(query.columns) > 1:
        notes.append("without repeats")
    if query.with_empty:
        notes.append("including those with none")
    if notes:
        result = _standing(", ".join([result.definite(), *notes]), result)
    return replace(result, columns=tuple(value_of(column, row) for column in query.columns))


def _standing(words: str, like: Phrase) -> Phrase:
    """Words that take no article, for the same sort of thing."""
    return replace(like.emptied(), names=(words,), is_nested=True)


def _of_row(node: Node) -> list[Node]:
    return list(node.walk(stop=lambda each: isinstance(each, Query | nodes.Over)))


def _first_steps(node: Node) -> list[Step]:
    if isinstance(node, Query | nodes.Over):
        return []
    return [each.path[0] for each in _of_row(node) if isinstance(each, Column) and each.path]


def _has_figure(node: Node) -> bool:
    return not isinstance(node, Query | nodes.Over) and any(isinstance(n, Figure) for n in _of_row(node))


def _table(columns: _Columns, row: Phrase, words: str, many: bool) -> Phrase:
    sort = value_of(columns[0], row) if len(columns) == 1 else Phrase("row")
    return _standing(words, replace(sort, many=many))


def _headings(columns: _Columns, row: Phrase) -> str:
    """Such as "the name and area". Each has its own "the" once one is long enough to run into the next."""
    values = [value_of(column, row) for column in columns]
    names = [named(column, row) for column in columns]
    if all(value.is_plain and " " not in value.noun for value in values):
        return f"the {listed(names)}"
    are_bare = (bool(value.names) or name.startswith("(") for name, value in zip(names, values, strict=True))
    return listed(name if is_bare else f"the {name}" for name, is_bare in zip(names, are_bare, strict=True))


def _listed(query: Select, rows: Phrase, row: Phrase) -> Phrase:
    """One result row for each of these rows."""
    match query.columns:
        case (Column(()),):
            return rows
        case (nodes.Output(0),) if len(rows.columns) == 1:
            return rows
        case (Column(path),):
            return _followed(rows, path, query.distinct)
        case (nodes.Over(path, Figure() as figure, where),) if not rows.many:
            return figure_of(figure, filtered(replace(follow(rows, path), many=True), where))
    return _shown(query.columns, rows, row, query.distinct)


def _followed(rows: Phrase, path: nodes.Path, distinct: bool) -> Phrase:
    owners, last = follow(rows, path[:-1]), path[-1]
    end = follow(rows, path)
    if end.kind == "thing" or not end.tail:
        return end
    label = label_of(last, owners)
    if label.verb and (end.kind == "boolean" or not owners.is_open):
        asking = "whether" if end.kind == "boolean" else "when"
        return _standing(f"{asking} {owners.each()} {conjugated(label.verb, many=False)}", end)
    unit = f" in {end.unit}" if end.unit else ""
    if distinct and owners.many:
        return replace(end, noun=f"different {end.noun}", tail=f"{unit} {end.tail}".lstrip())
    if not owners.many:
        return replace(end, many=False, tail=f"{unit} {end.tail}".lstrip())
    return _standing(f"the {end.noun}{unit} of {owners.each()}", end)


def _shown(columns: _Columns, rows: Phrase, row: Phrase, distinct: bool = False) -> Phrase:
    others = [column for column in columns if column != Column()]
    one = replace(row, many=False)
    if not others:
        return rows
    headings = _headings(others, one)
    if len(others) < len(columns):
        words = f"{rows.each()}, with {headings}"
    elif all(isinstance(column, Column) and value_of(column, one).is_plain for column in columns):
        words = f"{headings} of {rows.each()}"
    else:
        # A definition may be a figure, which gives one row for them all.
        is_defined = all(isinstance(column, nodes.Defined) for column in columns)
        words = f"{headings} of {rows.definite()}" if is_defined else f"{headings}, for {rows.each()}"
    return _table(columns, one, words + ", without repeats" * (distinct and len(columns) == 1), rows.many)


def _figures(columns: _Columns, rows: Phrase) -> Phrase:
    row = replace(rows.emptied(), many=True)
    if len(columns) == 1 and isinstance(figure := columns[0], Figure):
        path = figure.of.path if isinstance(figure.of, Column) else ()
        if path and not figure.where and not rows.many:
            return figure_of(replace(figure, of=Column()), follow(rows, path))
        if any(step.many for step in path[:-1]) and not figure.where:
            return figure_of(replace(figure, of=Column(path[-1:])), follow(rows, path[:-1]))
        return figure_of(figure, rows)
    if step := _shared_step(columns):
        return _figures([rebased(column, (), 1) for column in columns], follow(rows, (step,)))
    is_simple = all(isinstance(c, Figure) and value_of(c, row).is_plain for c in columns)
    words = _headings(columns, row)
    if is_simple:
        words += f" of {rows.definite()}"
    elif not (rows.is_plain and plural(rows.noun) in words):
        words += f", among {rows.definite()}"
    return _table(columns, row, words, many=False)


def _shared_step(columns: _Columns) -> Step | None:
    """The step to several that leads to the rows of all these figures, if there is one."""
    paths = [
        each.of.path if isinstance(each, Figure) and isinstance(each.of, Column) and not each.where else ()
        for each in columns
    ]
    return paths[0][0] if all(path and path[0].many and path[0] == paths[0][0] for path in paths) else None


def _grouped(query: Select, rows: Phrase) -> tuple[Phrase, list[str]]:
    """The result, and a note of the rows that were grouped if it does not name them."""
    row = replace(rows.emptied(), many=True)
    keys = [value_of(group, row) for group in query.groups]
    group = Phrase(f"combination of {listed(key.bare() for key in keys)}") if keys[1:] else keys[0]
    if group.is_open or group.names or group.tail:
        group = Phrase(named(query.groups[0], row), kind=group.kind)
    groups = replace(group, many=True).narrowed([clause_for(query.having, row)] if query.having else [])
    groups = _ranked(query, groups, row)
    asked = [column for column in query.columns if column not in query.groups]
    figures = [column for column in asked if _has_figure(column) or isinstance(column, nodes.Defined)]
    others = [column for column in query.columns if column not in figures]
    if figures:
        each = f"each {listed(key.bare() for key in keys)}" if groups.is_plain else groups.each()
        # Each figure is of its own group's rows, and so not "of all orders".
        words = _figures(figures, rows).definite().replace(" of all ", " of the ", rows.is_plain)
        extra = [column for column in asked if column not in figures]
        words += f", for {each}" + (f", with {_about_group(extra, query, row)}" if extra else "")
        return _table(query.columns, row, words, groups.many), []
    if not rows.is_plain:
        notes = [f"counting only {rows.definite()}"]
    else:
        notes = [] if plural(rows.noun) in groups.definite() else [f"across {rows.definite()}"]
    if set(others) == set(query.groups):
        return groups, notes
    return _table(others, row, f"{_headings(others, row)}, for {groups.each()}", groups.many), notes


def _about_group(columns: _Columns, query: Select, row: Phrase) -> str:
    """Such as "its name and code", where the group is a thing and those are its own."""
    match query.groups:
        case (Column(path) as group,) if all(
            isinstance(each, Column) and each.path[: len(path)] == path for each in columns
        ):
            return (
                f"its {listed(named(rebased(each, (), len(path)), value_of(group, row)) for each in columns)}"
            )
    return _headings(columns, row)


def _ranked(query: Select, rows: Phrase, row: Phrase) -> Phrase:
    if not query.places:
        return rows
    amount = number_word(query.places) if query.places > 1 else ""
    row = replace(row, many=bool(amount))
    if len(query.order) == 1 and not (amount and query.rank > 1):
        return rows.picked(_superlative(query.order[0], row, query.rank), amount)
    last = query.rank + query.places - 1
    places = f"places {query.rank} to {last}" if amount else f"{ordinal_word(query.rank)} place"
    by = f" by {_ordering(query.order, row)}" if query.order else ""
    return rows.picked(that("is in", places + by, is_open=True), amount)


def _superlative(order: Order, row: Phrase, rank: int) -> Clause:
    place = f"{ordinal_word(rank)} " if rank > 1 else ""
    if clause := counting(order.value, row, f"the {place}{'most' if order.descending else 'fewest'}"):
        return clause
    value = value_of(order.value, row)
    end = superlative(value, order.descending)
    if end in ("first", "last"):
        end = place.strip() if end == "first" and place else place + end
        return that("comes", f"{end} by {value.bare()}")
    if is_plural(value) and value.kind == "number":
        end = "most" if order.descending else "fewest"
    owner, own = "", value.bare()
    if isinstance(order.value, Column) and order.value.path[1:] and value.is_plain:
        owner, _, own = own.rpartition("'s ")
    # What has several values is ranked by its best one, which needs no saying.
    words = f"the {place}{end} {own.removeprefix(f'{end} ')}"
    return whose(owner, "has", words) if owner else that("has", words, is_open=value.is_open)


def _ordering(orders: Sequence[Order], row: Phrase) -> str:
    def direction(order: Order) -> str:
        end = superlative(value_of(order.value, row), order.descending)
        return {"first": "", "last": " in reverse"}.get(end, f" ({end} first)")

    return ", then by ".join(value_of(order.value, row).bare() + direction(order) for order in orders)
