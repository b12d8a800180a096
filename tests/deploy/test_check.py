"""`askmesh check`: askmesh's own services keep the contract, and each way of breaking it is named."""

from contextlib import closing

import pytest
from grpc import StatusCode

from askmesh.channels import Connection
from askmesh.endpoints import ENDPOINTS
from askmesh.home import Home
from askmesh.v1.common_pb2 import Answer, Mention, Reading, Refusal
from askmesh.v1.entity_linker_pb2 import LinkResponse
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh.v1.web_qa_pb2 import ReadResponse
from askmesh_teach.evaluation.contract.checking import check_service

REFUSAL = Refusal(reason=Refusal.REASON_NO_SUCH_FACT)


def outcomes(service, address, home):
    with closing(Connection(address, None, 60)) as connection:
        return list(check_service(ENDPOINTS[service], connection, Home(home)))


@pytest.mark.parametrize("service", ["linker", "ranker", "web"])
def test_our_own_services_pass_every_check(serve, demo, service):
    served = serve(service, "--home", demo)
    assert [one for one in outcomes(service, served.address, demo) if one.status != "ok"] == []


def answer(text="Ona", confidence=0.9, **fields):
    return Answer(text=text, confidence=confidence, selected=True, evidence=[{"facts": [{}]}], **fields)


def in_bytes(request):
    text = request.snippets[0].text
    if "Ona" not in text:
        return ReadResponse(refusal=REFUSAL)
    start = text.encode().index(b"Ona")
    passage = {"snippet": request.snippets[0], "answer": {"start": start, "end": start + 3}}
    return ReadResponse(answers=[Answer(text="Ona", selected=True, evidence=[{"passage": passage}])])


def last_character(request, units="utf-32-le", width=4, **fields):
    end = len(request.question.encode(units)) // width
    mention = Mention(text=request.question[-1], span={"start": end - 1, "end": end}, **fields)
    return LinkResponse(mentions=[mention], snapshot="other data")


@pytest.mark.parametrize(
    ("service", "reply", "failures"),
    [
        ("ranker", RankResponse(refusal=REFUSAL), []),
        ("ranker", RankResponse(answers=[Answer(text="8", selected=True)]), []),
        ("ranker", RankResponse(), ["there is a refusal"]),
        ("ranker", RankResponse(answers=[answer()], refusal=REFUSAL), ["there is a refusal"]),
        ("ranker", RankResponse(answers=[answer(confidence=7)]), ["answers have probabilities"]),
        ("ranker", RankResponse(answers=[answer(confidence=float("nan"))]), ["answers have probabilities"]),
        ("ranker", RankResponse(answers=[answer("a", 0.1), answer()]), ["answers have prob", "max_answers"]),
        ("ranker", RankResponse(answers=[answer(reading=1)], readings=[Reading()]), ["an answer's reading"]),
        ("ranker", RankResponse(answers=[Answer(text="Ona", selected=True)]), ["answers have text"]),
        ("ranker", RankResponse(answers=[answer(cells=["Ona"])]), ["selected answers have a cell"]),
        ("ranker", RankResponse(answers=[answer()], confidence=0.95), ["the reply is no likelier"]),
        ("ranker", RankResponse(refusal=REFUSAL, readings=[{"query": {"text": ""}}]), ["a reading's tree"]),
        (
            "ranker",
            lambda request: StatusCode.INTERNAL if request.snapshot else RankResponse(refusal=REFUSAL),
            ["replies to a snapshot"],
        ),
        ("web", in_bytes, ["spans slice"]),
        ("linker", lambda request: last_character(request) if request.question else LinkResponse(), []),
        ("linker", lambda request: last_character(request, "utf-16-le", 2), ["spans slice"]),
        ("linker", lambda request: last_character(request, kind=Mention.KIND_DATE), ["numbers and dates"]),
        (
            "linker",
            LinkResponse(mentions=[Mention(candidates=[{"id": "17", "probability": 1}])]),
            ["ids are the graph's", "a given topic"],
        ),
    ],
)
def test_a_broken_promise_is_named_and_no_other(inner, demo, service, reply, failures):
    replacement = getattr(inner, service)
    replacement.reply = reply
    failed = [one.check for one in outcomes(service, replacement.address, demo) if one.status == "failed"]
    assert len(failed) == len(failures) and all(map(str.startswith, failed, failures)), failed


def test_the_command_shows_what_was_seen_as_plain_text(cli, inner):
    inner.ranker.reply = RankResponse(answers=[Answer(text="Ona\x1b[2J", selected=True)])
    result = cli("check", "ranker", inner.ranker.address)
    assert result.returncode == 1 and "failed 1 of" in result.stderr
    assert "has no evidence" in result.stdout and "\x1b" not in result.stdout
    assert "untested replies to questions about the data" in result.stdout
    assert "warning  the health service" in result.stdout


def test_a_service_that_is_still_starting_is_waited_for(cli, inner):
    ready = inner.ranker.reply
    inner.ranker.reply = lambda _: StatusCode.UNAVAILABLE if len(inner.ranker.calls) < 3 else ready
    assert "ok       replies to no mentions" in cli("check", "ranker", inner.ranker.address).stdout


def test_a_service_that_cannot_be_tested_gets_one_line(cli, inner, free_port):
    inner.linker.reply = StatusCode.FAILED_PRECONDITION
    for arguments, cause in [
        (["ranker"], "an address or an image"),
        (["ranker", f"127.0.0.1:{free_port()}"], "is unavailable"),
        (["ranker", inner.web.address], "some other service"),
        (["linker", inner.linker.address], "has no data"),
    ]:
        result = cli("check", *arguments, env={"ASKMESH_DEADLINE_SECONDS": "1"})
        assert (result.returncode, result.stdout, len(result.stderr.splitlines())) == (1, "", 1)
        assert cause in result.stderr
