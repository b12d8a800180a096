"""A real gateway process in front of replacement services."""

import asyncio
import threading
import time
from datetime import date

import pytest
from grpc import StatusCode
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from askmesh.channels import Connection
from askmesh.client import AsyncClient, Client, ask_request
from askmesh.endpoints import GATEWAY
from askmesh.errors import BadInputError, NoDataError
from askmesh.serving.access import check_exposure
from askmesh.settings import load_settings
from askmesh.status import CallError
from askmesh.v1.common_pb2 import Form, Refusal, Unreachable
from askmesh.v1.entity_linker_pb2 import LinkResponse
from askmesh.v1.gateway_pb2 import AskRequest
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh_cli import display
from askmesh_cli.agent_tool import _summary

QUESTION = "Who founded Brindle Works?"


@pytest.fixture
def client(gateway, inner):
    with Client(gateway.address, timeout=30) as client:
        yield client


def selected(reply):
    return [answer.text for answer in reply.answers if answer.selected]


def failed(reply):
    return [failure.source for failure in reply.unreachable]


def test_a_confident_graph_answer_needs_no_text(client, inner):
    inner.web.reply = StatusCode.INTERNAL
    reply = client.ask(QUESTION, topics=["Brindle Works"])
    assert (selected(reply), failed(reply)) == (["Ona Quill"], [])
    assert [mention.text for mention in reply.mentions] == ["Brindle Works"]
    assert [timing.stage for timing in reply.timings] == ["link", "rank", "merge", "total"]
    assert list(inner.linker.calls[0][0].topics) == ["Brindle Works"]
    assert inner.ranker.calls[0][0].snapshot == "v1"
    assert "founder of Brindle Works" in (reply.answers[0].warrant)


@pytest.mark.parametrize(
    ("options", "calls"),
    [
        ({"source": "graph"}, [1, 1, 0]),
        ({"source": "text"}, [0, 0, 1]),
        ({"source": "both"}, [1, 1, 1]),
        ({"reader": "shapaqa"}, [0, 0, 1]),
        ({"form": Form(verb="founded", asked=Form.SLOT_SUBJECT)}, [0, 0, 1]),
    ],
)
def test_the_request_chooses_the_route(client, inner, options, calls):
    client.ask(QUESTION, **options)
    assert [len(service.calls) for service in inner.all] == calls


def test_both_graph_services_are_told_the_same_day(client, inner):
    before = date.today().isoformat()
    client.ask(QUESTION)
    client.ask(QUESTION, today=date(2024, 3, 14), min_confidence=0)
    (linked, given), (default, ranked) = ([call[0] for call in each.calls] for each in inner.all[:2])
    assert before <= linked.today == default.today <= date.today().isoformat()
    assert given.today == ranked.today == "2024-03-14"
    assert ranked.HasField("min_confidence") and not default.HasField("min_confidence")


@pytest.mark.parametrize(
    "fields",
    [
        {"today": "14/03/2024"},
        {"today": "2024-02-30"},
        {"min_confidence": 90},
        {"min_confidence": float("nan")},
    ],
)
def test_a_bad_day_or_confidence_is_bad_input(client, fields):
    (error,) = client.ask_batch([AskRequest(question=QUESTION, **fields)])
    assert isinstance(error, BadInputError) and next(iter(fields)) in str(error)


@pytest.mark.parametrize("source", ["graph", "text"])
def test_a_reply_below_the_callers_line_is_refused(client, inner, source):
    inner.graph_says(("Ona Quill", 0.8, True))
    inner.text_says(("Ona Quill", 0.8, True))
    assert selected(client.ask(QUESTION, source=source, min_confidence=0.8)) == ["Ona Quill"]
    reply = client.ask(QUESTION, source=source, min_confidence=0.9)
    assert (selected(reply), reply.confidence, list(reply.columns)) == ([], 0, [])
    assert reply.refusal.reason == Refusal.REASON_LOW_CONFIDENCE and "0.9" in reply.refusal.message


def test_a_low_line_takes_an_unsure_answer_from_text(client, inner):
    inner.text_says(("Ona Quill", 0.3, False))
    assert selected(client.ask(QUESTION, source="text")) == []
    assert selected(client.ask(QUESTION, source="text", min_confidence=0.2)) == ["Ona Quill"]


def test_words_that_were_not_understood_reach_every_interface(client, inner, capsys):
    refusal = Refusal(
        reason=Refusal.REASON_NOT_UNDERSTOOD, message="Some words are unused.", words=["secretly"]
    )
    inner.graph_says(("Ona Quill", 0.45, False), refusal=refusal)
    inner.text_says(("Ona Quill", 0.45, False))
    reply = client.ask(QUESTION, min_confidence=0.1)
    assert (selected(reply), reply.refusal.reason, reply.refusal.words) == ([], refusal.reason, ["secretly"])
    display.print_reply(reply)
    shown, summary = capsys.readouterr().out, _summary(reply)
    assert "secretly" in shown and reply.readings[0].words in shown and "Ona Quill" not in shown
    assert (summary.not_understood, summary.nearest_readings[0].words) == (
        ["secretly"],
        reply.readings[0].words,
    )


def test_a_files_own_day_wins_over_the_option(cli, gateway, inner, tmp_path):
    file = tmp_path / "questions.jsonl"
    file.write_text('{"question": "Who?", "today": "2020-01-02"}\n{"question": "When?"}\n')
    cli("ask", "--questions", file, "--today", "2021-03-04", "--server", gateway.address)
    days = {call[0].question: call[0].today for call in inner.linker.calls}
    assert days == {"Who?": "2020-01-02", "When?": "2021-03-04"}


def test_equal_answers_become_one_with_all_their_evidence(client, inner):
    inner.graph_says(("Ona Quill", 0.45, False), refusal=Refusal(reason=Refusal.REASON_LOW_CONFIDENCE))
    inner.text_says(("ona quill.", 0.45, False))
    reply = client.ask(QUESTION)
    (answer,) = reply.answers
    assert answer.text == "Ona Quill" and answer.selected and answer.confidence > 0.5
    assert [bool(evidence.facts) for evidence in answer.evidence] == [True, False]
    assert "founder → Ona Quill" in answer.warrant and "history.md" in answer.warrant
    assert not reply.HasField("refusal")


def test_the_graphs_refusal_stays_unless_text_is_sure(client, inner):
    refusal = Refusal(reason=Refusal.REASON_UNKNOWN_NAME, message="No Zephyr 12.")
    inner.graph_says(("Ona Quill", 0.02, False), refusal=refusal)
    assert selected(client.ask(QUESTION)) == ["Bram Quill"]
    inner.text_says(("Bram Quill", 0.1, False), refusal=Refusal(reason=Refusal.REASON_LOW_CONFIDENCE))
    reply = client.ask(QUESTION)
    assert (selected(reply), reply.refusal) == ([], refusal)


def test_max_answers_cuts_the_reply_and_says_so(client, inner):
    inner.graph_says(*[(f"Founder {number}", 0.999, True) for number in range(3)])
    whole, cut = client.ask(QUESTION, max_answers=3), client.ask(QUESTION, max_answers=2)
    assert (len(whole.answers), whole.truncated, whole.readings[0].truncated) == (3, False, False)
    assert (len(cut.answers), cut.truncated, cut.readings[0].truncated) == (2, True, True)


def test_a_source_without_data_is_not_unreachable(client, inner):
    inner.linker.reply = StatusCode.FAILED_PRECONDITION
    reply = client.ask(QUESTION)
    assert (selected(reply), failed(reply)) == (["Bram Quill"], [])
    with pytest.raises(NoDataError, match="no graph"):
        client.ask(QUESTION, source="graph")
    inner.web.reply = StatusCode.FAILED_PRECONDITION
    with pytest.raises(NoDataError, match=r"askmesh import.*askmesh index.*--demo"):
        client.ask(QUESTION)


def test_failed_sources_are_named_and_counted(client, inner, gateway, scrape):
    inner.ranker.reply = StatusCode.INTERNAL
    inner.text_says(("Bram Quill", 0.8, True), unreachable=[Unreachable(source="searxng", reason="403")])
    reply = client.ask(QUESTION)
    assert (selected(reply), failed(reply)) == (["Bram Quill"], ["ranker", "searxng"])
    assert len(inner.ranker.calls) == 1
    inner.web.reply = StatusCode.RESOURCE_EXHAUSTED
    reply = client.ask(QUESTION)
    assert (reply.refusal.reason, failed(reply)) == (Refusal.REASON_UNREACHABLE, ["ranker", "web"])
    value = scrape(f"http://127.0.0.1:{gateway.http_port}/metrics")
    assert value("askmesh_unreachable_total", source="searxng") == 1
    assert value("askmesh_refusals_total", reason="unreachable") == 1


def test_only_unavailable_is_retried(client, inner):
    replies = iter([StatusCode.UNAVAILABLE, inner.ranker.reply])
    inner.ranker.reply = lambda _: next(replies)
    assert selected(client.ask(QUESTION)) == ["Ona Quill"]


def test_a_stalled_ranker_leaves_time_for_text_and_for_the_reply(client, inner):
    released, late_reply = threading.Event(), inner.ranker.reply
    inner.ranker.reply = lambda _: released.wait(30) and late_reply
    reply = client.ask(QUESTION, timeout=2)
    released.set()
    assert (selected(reply), failed(reply)) == (["Bram Quill"], ["ranker"])
    assert "in time" in reply.unreachable[0].reason


def test_the_deadline_and_the_request_id_reach_every_hop(client, inner):
    client.ask(QUESTION, source="both", timeout=5)
    calls = [service.calls[0] for service in inner.all]
    assert all(0 < remaining < 5 for _, remaining, _ in calls)
    assert len({metadata["x-request-id"] for _, _, metadata in calls}) == 1


def test_the_graph_is_back_soon_after_a_long_outage(client, inner, eventually):
    inner.ranker.stop()
    try:
        for _ in range(30):
            reply = client.ask(QUESTION)
            assert (selected(reply), failed(reply)) == (["Bram Quill"], ["ranker"])
            time.sleep(1)
    finally:
        inner.ranker.start()
    eventually(lambda: selected(client.ask(QUESTION)) == ["Ona Quill"], 2)


def test_the_async_client_asks_side_by_side(gateway, inner):
    async def ask():
        async with AsyncClient(gateway.address) as client:
            return await client.info(), await asyncio.gather(*(client.ask(QUESTION) for _ in range(5)))

    info, replies = asyncio.run(ask())
    assert info.service == "gateway"
    assert [selected(reply) for reply in replies] == [["Ona Quill"]] * 5


@settings(max_examples=60, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.builds(
        AskRequest,
        question=st.text(),
        source=st.integers(0, 6),
        topics=st.lists(st.text(), max_size=3),
        max_answers=st.integers(0, 2**32 - 1),
        reader=st.integers(0, 6),
    )
)
def test_any_request_is_answered_or_called_invalid(gateway, inner, request_message):
    connection = Connection(gateway.address, None, 30)
    try:
        assert selected(connection.call(GATEWAY, request_message))
    except BadInputError as error:
        assert "\n" not in str(error)
    finally:
        connection.close()


def test_a_second_server_on_the_port_exits_and_names_it(gateway, cli, free_port):
    for service in ([], ["gateway"]):
        result = cli("serve", *service, "--port", gateway.port, "--http-port", free_port())
        assert result.returncode == 1
        assert f"port {gateway.port}" in result.stderr and len(result.stderr.splitlines()) == 1


def test_listening_beyond_loopback_needs_a_token_or_the_flag():
    check_exposure(load_settings())
    check_exposure(load_settings(host="0.0.0.0", token="sesame"))
    check_exposure(load_settings(host="0.0.0.0", insecure=True))
    for host in ("0.0.0.0", "::", ""):
        with pytest.raises(BadInputError, match=r"ASKMESH_TOKEN.*--insecure"):
            check_exposure(load_settings(host=host))


def test_the_token_is_needed_and_passed_on(serve, inner):
    guarded = serve("gateway", *inner.options, env={"ASKMESH_TOKEN": "sesame"})
    with Client(guarded.address) as client, pytest.raises(CallError, match="ASKMESH_TOKEN"):
        client.ask(QUESTION)
    with Client(guarded.address, token="sesame") as client:
        assert selected(client.ask(QUESTION)) == ["Ona Quill"]
    assert inner.ranker.calls[0][2]["authorization"] == "Bearer sesame"
    assert "sesame" not in guarded.log_file.read_text()


def test_a_batch_keeps_its_order_and_one_bad_question_fails_alone(client, inner):
    inner.ranker.reply = lambda request: RankResponse(
        answers=[{"text": request.question, "confidence": 0.999, "selected": True}]
    )
    questions = [f"question {number}" for number in range(40)]
    *replies, empty, from_text = client.ask_batch(
        [*questions, " ", ask_request(QUESTION, source="text")], source="graph"
    )
    assert [selected(reply) for reply in replies] == [[question] for question in questions]
    assert isinstance(empty, BadInputError) and selected(from_text) == ["Bram Quill"]
    assert client.ask_batch([]) == []
    with pytest.raises(BadInputError, match="101 questions, and the limit is 100"):
        client.ask_batch([QUESTION] * 101)


def test_a_batch_that_runs_out_of_time_says_so_for_each_question(client, inner, gate):
    late_reply = inner.linker.reply
    inner.linker.reply = lambda _: gate.wait(30) and late_reply
    replies = client.ask_batch([QUESTION] * 100, source="graph", timeout=2)
    assert failed(replies[0]) == ["linker"] and replies[-1].code == StatusCode.DEADLINE_EXCEEDED


def test_partial_replies_and_link_failures_are_counted(client, inner, gateway, scrape):
    url = f"http://127.0.0.1:{gateway.http_port}/metrics"
    before = scrape(url)
    inner.linker.reply = LinkResponse(mentions=[{"text": "Brindle", "kind": "KIND_UNKNOWN_NAME"}])
    inner.web.reply = StatusCode.INTERNAL
    client.ask(QUESTION, source="both")
    for name in ("askmesh_partial_replies_total", "askmesh_link_failures_total"):
        assert scrape(url)(name) == before(name) + 1
