"""The HTTP port of a real gateway."""

import grpc
import httpx
import pytest
from grpc import StatusCode
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askmesh import limits
from askmesh.client import Client
from askmesh.status import CallError
from askmesh.v1.gateway_pb2 import AskRequest
from askmesh.v1.gateway_pb2_grpc import GatewayStub

QUESTION = {"question": "Who founded Brindle Works?"}
JSON = {"content-type": "application/json"}


def connect(served):
    return httpx.Client(base_url=f"http://127.0.0.1:{served.http_port}", trust_env=False, timeout=60)


@pytest.fixture
def http(gateway, inner):
    with connect(gateway) as client:
        yield client


def test_ask_gives_the_reply_that_the_command_prints(http, inner, gateway, scrape):
    url = f"http://127.0.0.1:{gateway.http_port}/metrics"
    before = scrape(url)("grpc_server_started_total", grpc_method="Ask")
    headers = {"x-request-id": "r-19", "x-timeout-seconds": "7"}
    response = http.post("/v1/ask", json=QUESTION | {"max_answers": 5}, headers=headers)
    (answer,) = response.json()["answers"]
    assert (answer["text"], answer["selected"], response.json()["unreachable"]) == ("Ona Quill", True, [])
    _, remaining, metadata = inner.ranker.calls[0]
    assert 0 < remaining < 7 and metadata["x-request-id"] == response.headers["x-request-id"] == "r-19"
    assert scrape(url)("grpc_server_started_total", grpc_method="Ask") == before + 1
    assert "default-src 'none'" in response.headers["content-security-policy"]


def test_a_batch_takes_either_spelling_of_an_enum(http):
    requests = [QUESTION | {"source": "text"}, QUESTION | {"source": "SOURCE_GRAPH"}, {}]
    text, graph, empty = http.post("/v1/ask_batch", json={"requests": requests}).json()["results"]
    assert [result["reply"]["answers"][0]["text"] for result in (text, graph)] == ["Bram Quill", "Ona Quill"]
    assert empty["error"]["code"] == "INVALID_ARGUMENT"


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        (b"", "question is empty"),
        (b"{", "not a valid AskRequest"),
        (b"[]", "not an object"),
        (b"\xff\xfe\xfd", "not a valid AskRequest"),
        (b"[" * 100_000, "not a valid AskRequest"),
        (b'{"query": "x"}', '"query"'),
        (b'{"question": "\\ud800"}', "surrogate"),
        (b'{"\\ud800": 1}', "not a valid AskRequest"),
        (b'{"question": "x", "source": "web"}', "web"),
        (b'{"question": "x", "max_answers": 1e999}', "max_answers"),
        (b'{"question": "' + b"x" * 5_000 + b'"}', "5,000 characters"),
    ],
    ids=lambda value: value if isinstance(value, str) else len(value),
)
def test_a_bad_body_gets_one_line(http, body, cause):
    response = http.post("/v1/ask", content=body, headers=JSON)
    assert (response.status_code, response.json()["code"]) == (400, "INVALID_ARGUMENT")
    assert cause in response.json()["message"] and "\n" not in response.json()["message"]


FIELDS = st.sampled_from(["question", "source", "topics", "snippets", "text", "form", "asked", "requests"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda values: st.lists(values, max_size=3) | st.dictionaries(FIELDS, values, max_size=3),
    max_leaves=6,
)


@settings(suppress_health_check=list(HealthCheck))
@given(st.sampled_from(["/v1/ask", "/v1/ask_batch"]), st.dictionaries(FIELDS, VALUES, max_size=2))
def test_any_json_is_answered_or_called_invalid(http, path, body):
    assert http.post(path, json=body).status_code in (200, 400)


def test_a_body_over_the_limit_is_refused(http):
    chunks = (b" " * 2**20 for _ in range(limits.MESSAGE_BYTES // 2**20 + 1))
    assert http.post("/v1/ask", content=chunks, headers=JSON).status_code == 413


def test_a_status_has_its_http_code(http, inner):
    inner.linker.reply = inner.web.reply = StatusCode.FAILED_PRECONDITION
    assert http.post("/v1/ask", json=QUESTION).status_code == 409
    assert http.post("/v1/ask", json=QUESTION, headers={"x-timeout-seconds": "nan"}).status_code == 400
    assert http.post("/v1/guess", json=QUESTION).json()["code"] == "NOT_FOUND"


def test_a_caller_who_leaves_gives_up_its_place(http, inner, gateway, gate, scrape, eventually):
    late_reply = inner.linker.reply
    inner.linker.reply = lambda _: gate.wait(60) and late_reply
    with pytest.raises(httpx.ReadTimeout):
        http.post("/v1/ask", json=QUESTION, headers={"x-timeout-seconds": "60"}, timeout=1)
    url = f"http://127.0.0.1:{gateway.http_port}/metrics"
    eventually(lambda: scrape(url)("grpc_server_handled_total", grpc_code="CANCELLED") == 1, 20)
    assert scrape(url)("askmesh_calls_in_progress") == 0


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"origin": "https://other.example"}, 403),
        ({"origin": "null"}, 403),
        ({"origin": "http://127.0.0.1:1"}, 403),
        ({"sec-fetch-site": "cross-site", "sec-fetch-dest": "script"}, 403),
        # A name that its owner has pointed at this machine.
        ({"host": "rebound.example:7800", "origin": "http://rebound.example:7800"}, 403),
        ({"host": "localhost.rebound.example"}, 403),
        ({"content-type": "text/plain"}, 415),
        ({"content-type": "application/x-www-form-urlencoded"}, 415),
        ({"host": "localhost:7800", "origin": "http://localhost:7800"}, 200),
        ({"host": "[::1]:7800"}, 200),
        ({"host": "gateway:7800", "content-type": "application/json; charset=utf-8"}, 200),
    ],
    ids=str,
)
def test_another_site_cannot_call(http, inner, headers, status):
    response = http.post("/v1/ask", json=QUESTION, headers=headers)
    assert (response.status_code, bool(inner.linker.calls)) == (status, status == 200)
    assert "access-control-allow-origin" not in response.headers


def test_probes_and_scrapes_come_by_any_name_that_no_other_site_can_have(http):
    def status(path, name):
        return http.get(path, headers={"host": name}).status_code

    names = ("10.1.2.3:7800", "gateway", "gateway.askmesh.svc:7800", "gateway.askmesh.svc.cluster.local.")
    assert {status("/metrics", name) for name in names} == {200}
    assert [status(path, "rebound.example") for path in ("/metrics", "/healthz", "/readyz")] == [
        403,
        200,
        200,
    ]


def test_a_proxys_name_can_be_listed(host):
    http = host(http_hosts="qa.example, other.example").http
    assert http.get("/metrics", headers={"host": "qa.example"}).status_code == 200
    assert http.get("/metrics", headers={"origin": "https://qa.example"}).status_code == 200


def test_run_says_when_the_ranker_is_a_replacement_without_it(http, gateway, inner):
    cause = f"The ranker at {inner.ranker.address} does not implement Run."
    response = http.post("/v1/run", json={"query": {"select": {}}})
    assert response.status_code == 501 and response.json()["message"].startswith(cause)
    with Client(gateway.address) as client, pytest.raises(CallError, match=cause):
        client.run({"select": {}})


def test_http_has_the_same_token_and_the_same_limit(serve, inner, gate, eventually):
    served = serve("gateway", *inner.options, env={"ASKMESH_TOKEN": "sesame", "ASKMESH_MAX_CALLS": "1"})
    late_reply = inner.linker.reply
    inner.linker.reply = lambda _: gate.wait(60) and late_reply
    with connect(served) as http, grpc.insecure_channel(served.address) as channel:
        assert http.post("/v1/ask", json=QUESTION).status_code == 401
        assert http.post("/v1/run", json={}).status_code == 401
        running = GatewayStub(channel).Ask.future(
            AskRequest(**QUESTION), metadata=[("authorization", "Bearer sesame")]
        )
        eventually(lambda: inner.linker.calls)
        http.headers["authorization"] = "Bearer sesame"
        assert http.post("/v1/ask", json=QUESTION).status_code == 429
        assert http.post("/v1/run", json={}).status_code == 429
        gate.set()
        running.result()
        assert http.post("/v1/ask", json=QUESTION).status_code == 200
