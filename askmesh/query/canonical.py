"""One form for queries that say the same, so that they compare equal. It keeps a query's rows."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import fields, replace
from typing import Any, TypeVar

from askmesh.query import nodes as n
from askmesh.query.scopes import figures, own_nodes, uses_row
from askmesh.query.tree import Node

_Node = TypeVar("_Node", bound=Node)
_LITERALS = (n.Text, n.Number, n.Boolean, n.Moment)
_MIRRORED = {
    n.Comparator.BELOW: n.Comparator.ABOVE,
    n.Comparator.ABOVE: n.Comparator.BELOW,
    n.Comparator.AT_MOST: n.Comparator.AT_LEAST,
    n.Comparator.AT_LEAST: n.Comparator.AT_MOST,
}


def canonical(query: _Node) -> _Node:
    """It is for comparing: texts in conditions lose their capitals, and the parts may change places."""
    simplest: _Node = query.transform(_simplified)
    return simplest


def _key(value: Any) -> str:
    """Equal nodes have equal keys, whatever names they carry."""
    if isinstance(value, Node):
        parts = (_key(getattr(value, field.name)) for field in fields(value) if field.compare)
        return f"{type(value).__name__}({','.join(parts)})"
    if isinstance(value, tuple):
        return f"({','.join(map(_key, value))})"
    if isinstance(value, float) and value.is_integer():
        value = int(value)
    return repr(value)


def _sorted(nodes: Iterable[Any]) -> tuple[Any, ...]:
    return tuple(sorted(dict.fromkeys(nodes), key=_key))


def _lower(text: str) -> str:
    # Python and the databases differ on the lower case of some other letters.
    return text.lower() if text.isascii() else text


def _uncased(node: Any) -> Any:
    return n.Text(_lower(node.text)) if isinstance(node, n.Text) else node


def _simplified(node: Node) -> Node:
    match node:
        case n.And() | n.Or():
            return _joined(type(node), node.conditions)
        case n.Not():
            return _negated(node.condition)
        case n.Compare():
            return _comparison(node.comparator, _uncased(node.left), _uncased(node.right))
        case n.Between(value, low, high):
            ends = ((n.Comparator.AT_LEAST, low), (n.Comparator.AT_MOST, high))
            return _joined(n.And, [_comparison(way, _uncased(value), _uncased(end)) for way, end in ends])
        case n.In(value, options):
            value = _uncased(value)
            return _joined(n.Or, [_equality(value, _uncased(option)) for option in options])
        case n.Matches():
            return replace(node, text=_lower(node.text))
        case n.Has(path, n.Has() as inner):
            return n.Has(path + inner.path, inner.where)
        case n.Things():
            return n.Things(_sorted(node.things))
        case n.Stored():
            return n.Stored(node.relation, _sorted(map(_lower, node.texts)))
        case n.Arithmetic(n.Operation.PLUS | n.Operation.TIMES) | n.Combine(
            n.Combination.BOTH | n.Combination.EITHER
        ):
            left, right = sorted((node.left, node.right), key=_key)
            return replace(node, left=left, right=right)  # type: ignore[arg-type]
        case n.Select():
            return _select(node)
    return node


def _select(select: n.Select) -> n.Select:
    order: dict[n.Value, n.Order] = {}
    for each in select.order:
        order.setdefault(each.value, each)
    select = replace(select, groups=_sorted(select.groups), order=tuple(order.values()))
    columns, groups = set(select.columns), set(select.groups)
    if groups == columns and not select.having and columns >= set(order):
        return replace(select, groups=(), distinct=True)
    if (groups <= columns if groups else figures(select.columns)) and columns >= set(order):
        return replace(select, distinct=False)  # Its rows differ anyway.
    return select


def _is_fixed(node: Node) -> bool:
    """Whether it is the same for every row. A definition is not."""
    return not uses_row(node) and not any(isinstance(each, n.Defined) for each in own_nodes([node]))


def _comparison(comparator: n.Comparator, left: Any, right: Any) -> n.Condition:
    def place(side: Node) -> tuple[bool, bool, bool, str]:
        return isinstance(side, n.Query), isinstance(side, _LITERALS), _is_fixed(side), _key(side)

    if place(left) > place(right):
        comparator, left, right = _MIRRORED.get(comparator, comparator), right, left
    if comparator is n.Comparator.EQUAL and isinstance(right, n.Query) and not isinstance(left, n.Query):
        return n.In(left, (right,))
    return n.Compare(comparator, left, right)


def _equality(value: n.Value, option: Node) -> n.Condition:
    if isinstance(option, n.Things):
        return n.In(value, (option,))
    return _comparison(n.Comparator.EQUAL, value, option)


def _negated(condition: n.Condition) -> n.Condition:
    """A comparison is not turned round, since it and its opposite are both false of a missing value."""
    if isinstance(condition, n.And | n.Or):
        return _joined(n.Or if isinstance(condition, n.And) else n.And, map(_negated, condition.conditions))
    return condition.condition if isinstance(condition, n.Not) else n.Not(condition)


def _joined(kind: type[n.And | n.Or], conditions: Iterable[n.Condition]) -> n.Condition:
    flat = [each for one in conditions for each in (one.conditions if isinstance(one, kind) else (one,))]
    plain = [each for each in flat if not isinstance(each, n.Not)]
    negated = [each.condition for each in flat if isinstance(each, n.Not)]
    # "Not a and not b" is "not (a or b)", so negated conditions merge as they would under the other kind.
    merge, merge_negated = (_ranges, _lists) if kind is n.And else (_lists, _ranges)
    merged = _sorted([*merge(plain), *map(n.Not, merge_negated(negated))])
    return merged[0] if len(merged) == 1 else kind(merged)


def _lists(alternatives: list[n.Condition]) -> Iterator[n.Condition]:
    """Equalities of one value become one `In`."""
    options: dict[n.Value, list[Any]] = defaultdict(list)
    for each in alternatives:
        match each:
            case n.In():
                options[each.value] += each.options
            case n.Compare(n.Comparator.EQUAL, n.Value() as value, option):
                options[value].append(option)
            case _:
                yield each
    for value, found in options.items():
        things = _sorted(thing for each in found if isinstance(each, n.Things) for thing in each.things)
        others = [each for each in found if not isinstance(each, n.Things)]
        merged = _sorted([*others, n.Things(things)] if things else others)
        yield _equality(value, merged[0]) if len(merged) == 1 else n.In(value, merged)


def _ranges(demands: list[n.Condition]) -> Iterator[n.Condition]:
    """One lower and one upper bound of a value become a `Between`."""
    bounds: dict[n.Value, set[tuple[n.Comparator, Any]]] = defaultdict(set)
    for each in demands:
        match each:
            case n.Between(value, low, high):
                bounds[value] |= {(n.Comparator.AT_LEAST, low), (n.Comparator.AT_MOST, high)}
            case n.Compare(n.Comparator.AT_LEAST | n.Comparator.AT_MOST as way, n.Value() as value, bound):
                bounds[value].add((way, bound))
            case _:
                yield each
    for value, found in bounds.items():
        if len(found) == len(ends := dict(found)) == 2:
            yield n.Between(value, ends[n.Comparator.AT_LEAST], ends[n.Comparator.AT_MOST])
        else:
            yield from (n.Compare(way, value, bound) for way, bound in found)
