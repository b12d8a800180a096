"""Puts a query into plain words: "Nile, country, highest population"."""

from askmesh.backends.local.moves import (
    Comparator,
    Compare,
    Exists,
    Extreme,
    Follow,
    Linked,
    Measure,
    Members,
    Move,
    Path,
    Query,
    Start,
    Total,
)
from askmesh.backends.local.snapshot import NO_TYPE, Graph, Kind
from askmesh.backends.local.times import written
from askmesh.backends.local.wire import Terms

_COMPARATORS = {
    Comparator.WITHIN: ("equal to", "in"),
    Comparator.ABOVE: ("over", "after"),
    Comparator.BELOW: ("under", "before"),
    Comparator.AT_LEAST: ("at least", "from"),
    Comparator.AT_MOST: ("at most", "up to"),
}
_MEASURES = {Measure.VALUE: "", Measure.COUNT: "count of ", Measure.SUM: "total ", Measure.MEAN: "average "}


def in_words(terms: Terms, query: Query) -> str:
    wording = _Wording(terms)
    return ", ".join(wording.move(move, index == 0) for index, move in enumerate(query))


def type_name(graph: Graph, node_type: int) -> str:
    return "" if node_type == NO_TYPE else graph.types[node_type].label


def answer_text(graph: Graph, node: int, node_id: str, name: str) -> str:
    """As the data has it: a row that we named "order 7001", for want of a name, is answered as 7001."""
    table, _, key = node_id.partition("/")
    is_our_name = ":" not in table and name == f"{type_name(graph, int(graph.node_types[node]))} {key}"
    return key if is_our_name else name


class _Wording:
    def __init__(self, terms: Terms) -> None:
        self._terms = terms
        self._graph = terms.graph

    def move(self, move: Move, first: bool) -> str:
        match move:
            case Start():
                return " or ".join(map(self._start, move.nodes))
            case Members():
                return f"{'every' if first else 'of type'} {type_name(self._graph, move.type) or 'thing'}"
            case Follow():
                return self._path((move.step,))
            case Linked():
                return self._link(move)
            case Compare():
                return ("not " if move.negated else "") + self._comparison(move)
            case Extreme():
                place = (
                    f"{move.places} "
                    if move.places > 1
                    else f"number {move.rank} by "
                    if move.rank > 1
                    else ""
                )
                end = "highest" if move.highest else "lowest"
                where = f" ({self.move(move.where, False)})" if move.where else ""
                return f"{place}{end} {_MEASURES[move.measure]}{self._path(move.path)}{where}"
            case Total():
                return _MEASURES[move.measure] + self._path(move.path) if move.path else "count"
            case Exists():
                return "yes or no"

    def _name(self, node: int) -> str:
        return self._terms.nodes[node].name

    def _start(self, node: int) -> str:
        node_type = type_name(self._graph, int(self._graph.node_types[node]))
        name = self._name(node)
        return f"{name} ({node_type})" if node_type and node_type not in name.lower() else name

    def _path(self, path: Path) -> str:
        return " > ".join(map(self._step, path))

    def _step(self, step: int) -> str:
        relation = self._graph.relations[step >> 1]
        if not step & 1:
            return relation.label
        usual = int(self._graph.node_types[self._graph.usual_ends[step]])
        subject = (
            relation.owner
            or type_name(self._graph, [usual, *self._graph.broader_types(usual)][-1])
            or "anything"
        )
        return f"{subject} with that as “{relation.label}”"

    def _link(self, move: Linked) -> str:
        names = " or ".join(map(self._name, move.nodes))
        if not move.path:
            return f"{'except' if move.negated else 'is'} {names}"
        if not names:
            return f"with {'no' if move.negated else 'some'} {self._path(move.path)}"
        return f"{self._path(move.path)} {'not ' if move.negated else ''}{names}"

    def _comparison(self, move: Compare) -> str:
        kind = int(self._graph.kinds[self._graph.usual_ends[move.path[-1]]])
        measured = _MEASURES[move.measure] + self._path(move.path)
        if kind == Kind.BOOLEAN:
            return measured
        comparator = _COMPARATORS[move.comparator][kind == Kind.DATE]
        if move.rival is not None:
            return f"{measured} {comparator} that of {self._name(move.rival)}"
        if move.own is not None:
            return f"{measured} {comparator} its {self._step(move.own)}"
        low, high = (f"{bound:.15g}" for bound in (move.low, move.high))
        if kind == Kind.DATE:
            low, high = _dates(move.low, move.high)
        if low == high:
            return f"{measured} {comparator} {low}"
        return f"{measured} {'from' if move.comparator is Comparator.WITHIN else comparator} {low} to {high}"


def _dates(low: float, high: float) -> tuple[str, str]:
    """Both ends, as exact as the first was given."""
    parts = 1 if low % 10_000 == 0 else 2 if low % 100 == 0 else 3
    return written(low, parts), written(high, parts)
