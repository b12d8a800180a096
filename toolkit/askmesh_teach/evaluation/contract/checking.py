"""Sends a service the probes, and holds its replies to the rules."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any, Literal, NamedTuple

from grpc import StatusCode

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import backend_of
from askmesh.channels import Connection
from askmesh.endpoints import LINKER, RANKER, RUN_QUERY, Endpoint
from askmesh.errors import AskmeshError, NoDataError
from askmesh.home import Home
from askmesh.status import CallError, status_of
from askmesh_teach.evaluation.contract import probes, rules
from askmesh_teach.evaluation.contract.running import findings_of_run

_NOT_ANSWERING = (
    StatusCode.UNAVAILABLE,
    StatusCode.DEADLINE_EXCEEDED,
    StatusCode.UNAUTHENTICATED,
    StatusCode.UNIMPLEMENTED,
)
_SIDE_BY_SIDE = 4
_HEALTH_SECONDS = 10


class Outcome(NamedTuple):
    # A warning is about something that the gateway can do without, and "absent" about an optional part.
    status: Literal["ok", "failed", "warning", "untested", "absent"]
    check: str
    detail: str = ""


def check_service(endpoint: Endpoint[Any, Any], connection: Connection, home: Home) -> Iterator[Outcome]:
    """`home` should hold the service's data, since the questions are made from its graph."""
    requests, expectations = _plan(endpoint, home)

    send = partial(_send, connection, endpoint)
    first = next(iter(requests.values()))[0]
    # One line about the address says more than the same failure under every check.
    if isinstance(error := send(first), NoDataError):
        raise NoDataError(f"The {endpoint.name} has no data, so it cannot be tested. Give it some first.")
    if isinstance(error, CallError) and error.code in _NOT_ANSWERING:
        raise error

    exchanges = []
    for name, batch in requests.items():
        replies = [(request, send(request)) for request in batch]
        exchanges += [(request, reply) for request, reply in replies if not isinstance(reply, AskmeshError)]
        yield _judged(f"replies to {name}", [(request, *_replied(reply)) for request, reply in replies])
    with ThreadPoolExecutor(_SIDE_BY_SIDE) as threads:
        together = threads.map(send, [first] * _SIDE_BY_SIDE)
        yield _judged("replies to calls side by side", [(first, *_replied(reply)) for reply in together])
    optional = rules.OPTIONAL_FOR_RANKER if endpoint is RANKER else {}
    for name, rule in (expectations | optional).items():
        findings = [(request, *found) for request, reply in exchanges for found in rule(request, reply)]
        if findings or name not in optional:
            yield _judged(name, findings)
    if endpoint is RANKER:
        yield from _check_run(connection, home)

    refused = _code(send(endpoint.request())) == StatusCode.INVALID_ARGUMENT
    yield _advised(refused, "an empty question gets INVALID_ARGUMENT", "the gateway never sends one")
    serving = connection.is_ready(_HEALTH_SECONDS)
    yield _advised(serving, "the health service says SERVING", "probes need it, and the gateway does not")


def _send(connection: Connection, endpoint: Endpoint[Any, Any], request: Any) -> Any:
    try:
        return connection.call(endpoint, request)
    except AskmeshError as error:
        return error


def _check_run(connection: Connection, home: Home) -> Iterator[Outcome]:
    send = partial(_send, connection, RUN_QUERY)
    if _code(send(RUN_QUERY.request())) == StatusCode.UNIMPLEMENTED:
        yield Outcome("absent", "Run", "not implemented; Ask works, and the gateway's Run gets UNIMPLEMENTED")
        return
    manifest = home.current()
    for name, findings in findings_of_run(
        send, backend_of(manifest)() if "graph" in manifest.parts else None
    ):
        yield _judged(name, [(None, *found) for found in findings])


def _plan(endpoint: Endpoint[Any, Any], home: Home) -> tuple[probes.Probes, rules.Rules]:
    if endpoint not in (LINKER, RANKER):
        return probes.for_web(), rules.FOR_WEB
    manifest = home.current()
    graph = LocalGraph(folder) if (folder := manifest.folder("graph")) else None
    samples = probes.samples_of(graph) if graph else []
    if endpoint is LINKER:
        return probes.for_linker(samples), rules.for_linker(graph, manifest.id)
    return probes.for_ranker(samples), rules.FOR_RANKER


def _code(reply: Any) -> StatusCode:
    return status_of(reply)[0] if isinstance(reply, AskmeshError) else StatusCode.OK


def _replied(reply: Any) -> tuple[bool, str]:
    code = _code(reply)
    return (True, "") if code == StatusCode.OK else (False, f"{code.name} ({reply})")


def _judged(check: str, findings: list[tuple[Any, bool, str]]) -> Outcome:
    for request, holds, seen in findings:
        if not holds:
            asked = "" if request is None else f"asked {request.question[:80]!r}: "
            return Outcome("failed", check, asked + seen[:300])
    return Outcome("ok" if findings else "untested", check)


def _advised(holds: bool, check: str, consequence: str) -> Outcome:
    return Outcome("ok", check) if holds else Outcome("warning", check, f"not so; {consequence}")
