"""The serving runtime, around handlers that the tests control, called through the generated stubs."""

import asyncio
import threading
import urllib.error
from types import SimpleNamespace

import grpc
import pytest
from grpc import StatusCode
from grpc_health.v1.health_pb2 import HealthCheckRequest, HealthCheckResponse
from grpc_health.v1.health_pb2_grpc import HealthStub
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import ProtoReflectionDescriptorDatabase

from askmesh import limits
from askmesh.calls import Call, remaining_seconds
from askmesh.endpoints import LINKER
from askmesh.errors import BadInputError, NoDataError, StorageError
from askmesh.serving import workers
from askmesh.serving.workers import Batched
from askmesh.v1.common_pb2 import InfoRequest
from askmesh.v1.common_pb2_grpc import AboutStub
from askmesh.v1.entity_linker_pb2 import LinkRequest, LinkResponse

QUESTION = LinkRequest(question="who founded Brindle Works?")


def raising(error):
    def handler(_):
        raise error

    return handler


def test_each_burst_admits_the_limit_and_health_still_answers(host, gate, eventually):
    server = host(lambda _: gate.wait() and LinkResponse(), max_calls=2)
    for _ in range(3):
        gate.clear()
        calls = [server.link.future(QUESTION) for _ in range(10)]
        eventually(lambda calls=calls: sum(call.done() for call in calls) == 8)
        assert server.health() == HealthCheckResponse.SERVING
        gate.set()
        codes = [call.code() for call in calls]
        assert (codes.count(StatusCode.OK), codes.count(StatusCode.RESOURCE_EXHAUSTED)) == (2, 8)


def test_a_late_call_keeps_its_place_until_its_thread_ends(host, gate, eventually):
    server = host(lambda _: gate.wait() and LinkResponse(), max_calls=1)
    assert server.link.future(QUESTION, timeout=0.5).code() == StatusCode.DEADLINE_EXCEEDED
    assert server.link.future(QUESTION).code() == StatusCode.RESOURCE_EXHAUSTED
    gate.set()
    eventually(lambda: server.link.future(QUESTION).code() == StatusCode.OK)


def test_queued_work_is_dropped_when_its_caller_has_gone(host, gate, eventually, scrape):
    seen = []
    server = host(
        lambda request: seen.append(request.question) or (gate.wait() and LinkResponse()), threads=1
    )
    first = server.link.future(LinkRequest(question="first"))
    eventually(lambda: seen)
    assert (
        server.link.future(LinkRequest(question="gone"), timeout=0.3).code() == StatusCode.DEADLINE_EXCEEDED
    )
    eventually(lambda: scrape(server.metrics)("askmesh_calls_in_progress") == 1)
    gate.set()
    first.result()
    server.link(LinkRequest(question="last"))
    assert seen == ["first", "last"]


def test_good_invalid_and_late_calls_get_three_code_labels(host, gate, eventually, scrape):
    server = host(lambda request: (request.question != "slow" or gate.wait()) and LinkResponse())

    def counts():
        value = scrape(server.metrics)
        return [
            value("grpc_server_handled_total", grpc_code=code)
            for code in ("OK", "INVALID_ARGUMENT", "DEADLINE_EXCEEDED")
        ]

    expected = [count + 1 for count in counts()]
    server.link(QUESTION)
    assert server.link.future(LinkRequest()).code() == StatusCode.INVALID_ARGUMENT
    assert (
        server.link.future(LinkRequest(question="slow"), timeout=0.5).code() == StatusCode.DEADLINE_EXCEEDED
    )
    eventually(lambda: counts() == expected, 10)


def test_the_deadline_has_a_default_and_a_cap(host):
    server = host(
        lambda _: LinkResponse(snapshot=str(remaining_seconds())),
        deadline_seconds=20,
        max_deadline_seconds=40,
    )
    assert 0 < float(server.link(QUESTION).snapshot) <= 20
    assert 20 < float(server.link(QUESTION, timeout=1000).snapshot) <= 40


def test_the_default_deadline_ends_a_stalled_call(host, gate):
    server = host(lambda _: gate.wait() and LinkResponse(), deadline_seconds=0.1)
    assert server.link.future(QUESTION).code() == StatusCode.DEADLINE_EXCEEDED


def test_a_bug_is_internal_and_its_detail_is_only_in_the_log(host, capfd):
    call = host(raising(KeyError("no slot for brindle"))).link.future(
        QUESTION, metadata=[("x-request-id", "r-17")]
    )
    assert call.code() == StatusCode.INTERNAL
    assert "r-17" in call.details() and "slot" not in call.details()
    log = capfd.readouterr().err
    assert "r-17" in log and "KeyError" in log and "no slot for" in log
    assert "brindle" not in log.lower()


def test_questions_are_logged_only_on_request(host, capfd):
    host().link(QUESTION)
    assert "Brindle" not in capfd.readouterr().err
    host(log_questions=True).link(QUESTION)
    assert "Brindle" in capfd.readouterr().err


@pytest.mark.parametrize(
    ("kind", "code"),
    [
        (BadInputError, StatusCode.INVALID_ARGUMENT),
        (NoDataError, StatusCode.FAILED_PRECONDITION),
        (StorageError, StatusCode.DATA_LOSS),
    ],
)
def test_an_error_keeps_its_status_however_long_its_message(host, kind, code):
    assert host(raising(kind("🦉" * 50_000))).link.future(QUESTION).code() == code


def test_a_limit_error_gives_field_value_and_limit_without_the_input(host):
    call = host().link.future(LinkRequest(question="x" * 100_000))
    assert call.code() == StatusCode.INVALID_ARGUMENT
    assert call.details() == "The question has 100,000 characters, and the limit is 1,000. Shorten it."


def test_bytes_that_are_no_message_are_invalid(host):
    call = host().channel.unary_unary(LINKER.path).future(b"\x0a\x02\xff\xfe")
    assert call.code() == StatusCode.INVALID_ARGUMENT


def test_it_is_alive_but_not_ready_while_loading(host, gate, eventually):
    server = host(warm=gate.wait)
    assert server.health("liveness") == HealthCheckResponse.SERVING
    assert server.health() == server.health(LINKER.service) == HealthCheckResponse.NOT_SERVING
    assert server.link.future(QUESTION).code() == StatusCode.UNAVAILABLE
    gate.set()
    eventually(lambda: server.health() == HealthCheckResponse.SERVING)
    assert server.link.future(QUESTION).code() == StatusCode.OK


def test_stopping_ends_health_watches_and_finishes_calls(host, gate):
    entered = threading.Event()
    server = host(
        lambda _: entered.set() or (gate.wait() and LinkResponse(snapshot="done")), shutdown_seconds=600
    )
    watch = HealthStub(server.channel).Watch(HealthCheckRequest(), timeout=30)
    assert next(watch).status == HealthCheckResponse.SERVING
    call = server.link.future(QUESTION)
    assert entered.wait(30)
    server.stop()
    assert [update.status for update in watch] == [HealthCheckResponse.NOT_SERVING]
    gate.set()
    assert call.result().snapshot == "done"
    server.thread.join(30)
    assert not server.thread.is_alive()


def test_reflection_and_info_describe_the_process(host):
    server = host(max_calls=7)
    database = ProtoReflectionDescriptorDatabase(server.channel)
    assert {LINKER.service, "askmesh.v1.About", "grpc.health.v1.Health"} <= set(database.get_services())
    assert database.FindFileContainingSymbol(LINKER.service).service[0].method[0].name == "Link"
    info = AboutStub(server.channel).Info(InfoRequest())
    assert (info.service, info.limits["max_calls"]) == ("linker", 7)
    assert info.limits["question_characters"] == limits.QUESTION_CHARACTERS


def test_a_token_guards_everything_but_health(host, scrape):
    server = host(token="sesame")
    assert server.link.future(QUESTION).code() == StatusCode.UNAUTHENTICATED
    assert (
        server.link.future(QUESTION, metadata=[("authorization", "Bearer other")]).code()
        == StatusCode.UNAUTHENTICATED
    )
    assert server.link.future(QUESTION, metadata=[("authorization", "Bearer sesame")]).code() == StatusCode.OK
    assert AboutStub(server.channel).Info.future(InfoRequest()).code() == StatusCode.UNAUTHENTICATED
    with pytest.raises(grpc.RpcError, match="UNAUTHENTICATED"):
        ProtoReflectionDescriptorDatabase(server.channel).get_services()
    assert server.health() == HealthCheckResponse.SERVING
    with pytest.raises(urllib.error.HTTPError, match="401"):
        scrape(server.metrics)
    assert scrape(server.metrics, {"Authorization": "Bearer sesame"})("grpc_server_started_total") >= 1


def test_it_answers_but_is_not_ready_while_it_drains(host, eventually):
    server = host(drain_seconds=3)
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 200]
    server.stop()
    eventually(lambda: server.health() == HealthCheckResponse.NOT_SERVING)
    assert [server.http.get(path).status_code for path in ("/healthz", "/readyz")] == [200, 503]
    assert server.link.future(QUESTION).code() == StatusCode.OK


def test_calls_are_logged_with_their_id_on_request(host, capfd, eventually):
    host(log_calls=True).link(QUESTION, metadata=[("x-request-id", "r-18")])
    log = eventually(lambda: "r-18" in (text := capfd.readouterr().err) and text, 10)
    assert '"code": "OK"' in log and "Brindle" not in log


def echo_all(sizes, gate):
    def handle_all(requests):
        sizes.append(len(requests))
        gate.wait()
        for request in requests:
            if request.question == "bug":
                raise KeyError
            yield (
                BadInputError("no") if request.question == "bad" else LinkResponse(snapshot=request.question)
            )

    return handle_all


def test_calls_that_queue_are_handled_together_and_fail_alone(host, gate, eventually, scrape):
    sizes = []
    server = host(Batched(echo_all(sizes, gate), size=5, threads=1))
    calls = []
    for question in ("first", "a", "bad", "bug", "b", "c", "d"):
        calls.append(server.link.future(LinkRequest(question=question)))
        eventually(lambda: sizes and scrape(server.metrics)("askmesh_calls_in_progress") == len(calls))
    gate.set()
    outcomes = [call.code().name if call.exception() else call.result().snapshot for call in calls]
    assert outcomes == ["first", "a", "INVALID_ARGUMENT", "INTERNAL", "b", "c", "d"]
    # The first waited for no company, and the bug's batch went on one request at a time.
    assert sizes == [1, 5, 1, 1, 1, 1]
    assert scrape(server.metrics)("askmesh_calls_in_progress") == 0


def test_a_call_that_has_queued_too_long_to_finish_is_not_begun(monkeypatch):
    clock, seen = SimpleNamespace(now=0), []
    monkeypatch.setattr(workers, "time", SimpleNamespace(monotonic=lambda: clock.now))
    queued = threading.Event()

    def take_ten_seconds(request):
        queued.wait(30)
        seen.append(request)
        clock.now += 10

    async def run():
        pool = workers.Workers(take_ten_seconds, 1, lambda: None)
        calls = [
            asyncio.create_task(pool.run(name, Call(name, deadline))) for name, deadline in deadlines.items()
        ]
        asyncio.get_running_loop().call_soon(queued.set)
        return await asyncio.gather(*calls, return_exceptions=True)

    deadlines = {"first": 11, "hurried": 11, "patient": 60}
    assert asyncio.run(run())[1].code == StatusCode.RESOURCE_EXHAUSTED
    assert seen == ["first", "patient"]
