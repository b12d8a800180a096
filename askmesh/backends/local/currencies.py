"""Finds where a query would add or compare amounts in different currencies."""

from itertools import takewhile

import numpy as np

from askmesh.backends.local.executor import apply, walk
from askmesh.backends.local.moves import Compare, Extreme, Linked, Measure, Members, Query, Result, Total
from askmesh.backends.local.snapshot import Snapshot


def mixed_currencies(graph: Snapshot, query: Query, result: Result) -> dict[str, float]:
    """The total in each currency, at the first move that measures several. Empty if none does."""
    if graph.node_currencies is None:
        return {}
    for index, move in enumerate(query):
        if not isinstance(move, Total | Extreme | Compare) or move.measure is Measure.COUNT:
            continue
        nodes = result.sets[index - 1]
        if isinstance(move, Compare):
            if move.own is not None:  # The two values are of one row, and so of one currency.
                continue
            # "Over 100 in EUR" means the same whichever condition comes first.
            for later in takewhile(lambda each: isinstance(each, Linked | Members), query[index + 1 :]):
                nodes = apply(graph, nodes, later)
            if move.rival is not None:
                nodes = np.append(nodes, move.rival)
        ends = walk(graph, nodes, move.path, move.where if isinstance(move, Extreme) else None)[1]
        currencies = graph.node_currencies[ends]
        if len(found := np.unique(currencies[currencies > 0])) > 1:
            return {graph.currencies[n - 1]: graph.magnitudes[ends[currencies == n]].sum() for n in found}
    return {}
