"""What the gateway counts beside the metrics that every process has."""

from functools import cache

from prometheus_client import Counter

from askmesh.v1.common_pb2 import Mention, Refusal
from askmesh.v1.gateway_pb2 import AskResponse

ROUTES = Counter("askmesh_routes_total", "Replies, by the sources that were used.", ("route",))
REFUSALS = Counter("askmesh_refusals_total", "Replies that select nothing, by reason.", ("reason",))
UNREACHABLE = Counter("askmesh_unreachable_total", "Failed sources in partial replies.", ("source",))
PARTIAL = Counter("askmesh_partial_replies_total", "Replies for which some source failed.")
LINK_FAILURES = Counter("askmesh_link_failures_total", "Questions that did not link, by reason.", ("reason",))

_route = cache(ROUTES.labels)
_REASONS = {number: name.removeprefix("REASON_").lower() for name, number in Refusal.Reason.items()}


def count(reply: AskResponse) -> None:
    stages = {timing.stage for timing in reply.timings}
    _route("both" if {"link", "read"} <= stages else "text" if "read" in stages else "graph").inc()
    if reply.HasField("refusal"):
        REFUSALS.labels(_REASONS.get(reply.refusal.reason, "unspecified")).inc()
    for failure in reply.unreachable:
        UNREACHABLE.labels(failure.source).inc()
    if reply.unreachable:
        PARTIAL.inc()
    if any(mention.kind == Mention.KIND_UNKNOWN_NAME for mention in reply.mentions):
        LINK_FAILURES.labels("unknown_name").inc()
    elif "rank" in stages and not reply.mentions:
        LINK_FAILURES.labels("no_mention").inc()
