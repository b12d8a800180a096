"""Mean scores and agreement, by method and topic."""

import sqlite3
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, variance

from askmesh.v1.review_pb2 import ReportResponse, ReportRow
from askmesh_gateway.review.work import METHODS

_ORDER = [*METHODS.values(), "generated", "imported"]


def ordinal_alpha(units: Iterable[Sequence[int]]) -> float | None:
    """Krippendorff's alpha, from each unit's values. None if the values that can be paired are all equal."""
    pairable = [values for values in units if len(values) > 1]
    counts = Counter(value for values in pairable for value in values)
    if len(counts) < 2:
        return None
    # The ordinal distance is the squared difference of mid-ranks, so disagreements are variances of ranks.
    ranks = {value: sum(counts[low] for low in counts if low < value) + counts[value] / 2 for value in counts}
    observed = sum(len(values) * variance(map(ranks.__getitem__, values)) for values in pairable)
    return 1 - observed / (counts.total() * variance(map(ranks.__getitem__, counts.elements())))


def make_report(database: sqlite3.Connection) -> ReportResponse:
    groups: dict[str, dict[str, list[list[int]]]] = defaultdict(lambda: defaultdict(list))
    for method, topic, points in database.execute(
        "SELECT method, topic, group_concat(points, '') FROM warrants "
        "JOIN arguments ON arguments.id = argument_id LEFT JOIN scores ON warrant_id = warrants.id "
        "GROUP BY warrants.id ORDER BY topic"
    ):
        groups[method][topic].append([int(digit) for digit in points or ""])
    arguments, judgements, needed = database.execute(
        "SELECT (SELECT count(*) FROM arguments), count(*), sum(needed) FROM judgements"
    ).fetchone()
    report = ReportResponse(arguments=arguments, judgements=judgements, needed=needed)
    for method in sorted(groups, key=_ORDER.index):
        topics = groups[method]
        report.rows.extend(_row(method, topic, units) for topic, units in topics.items())
        report.rows.append(_row(method, "", [unit for units in topics.values() for unit in units]))
    return report


def _row(method: str, topic: str, units: list[list[int]]) -> ReportRow:
    scores = [points for unit in units for points in unit]
    return ReportRow(
        method=method,
        topic=topic,
        warrants=len(units),
        scores=len(scores),
        mean=fmean(scores) if scores else None,
        alpha=ordinal_alpha(units),
    )
