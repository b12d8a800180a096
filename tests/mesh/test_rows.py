"""A reply's rows, from the gateway's merging to the terminal and to CSV."""

import asyncio
import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from askmesh.query.nodes import Column, Members, Order, Select, Term
from askmesh.query.wire import to_message
from askmesh.rounding import rounded
from askmesh.rows import row_text
from askmesh.v1.common_pb2 import Answer, Reading, Refusal
from askmesh.v1.entity_linker_pb2 import LinkResponse
from askmesh.v1.gateway_pb2 import AskRequest
from askmesh.v1.memory_ranker_pb2 import RankResponse
from askmesh.v1.web_qa_pb2 import ReadResponse
from askmesh_cli import display
from askmesh_gateway.service import Gateway

TOWN = {"name": "town", "kind": "KIND_THING"}
TRADE = {"name": "trade", "kind": "KIND_NUMBER"}
LISTING = Select(Members(Term("towns", "town")))
RANKING = Select(LISTING.source, order=(Order(Column()),))


def ranked(rows, columns=(TOWN,), query=RANKING, confidence=0.6, **fields):
    reading = Reading(words="the towns", sql="SELECT 'a  b'\nFROM towns", query=query and to_message(query))
    answers = [
        Answer(text=row_text(row), cells=row, confidence=0.7, selected=True, reading=0) for row in rows
    ]
    return RankResponse(answers=answers, columns=columns, readings=[reading], confidence=confidence, **fields)


def read(*answers):
    return ReadResponse(answers=[Answer(text=text, confidence=p, selected=True) for text, p in answers])


def asked(graph=None, text=None):
    def replying(reply):
        async def call(_):
            return reply

        return call

    gateway = Gateway(*map(replying, (LinkResponse(), graph, text, None)))
    source = "SOURCE_BOTH" if graph and text else "SOURCE_GRAPH" if graph else "SOURCE_TEXT"
    return asyncio.run(gateway.ask(AskRequest(question="Which towns?", source=source)))


def rows_of(reply):
    return [list(answer.cells) for answer in reply.answers if answer.selected]


def test_a_service_that_sends_only_text_gets_cells_a_column_and_a_confidence():
    listed = [Answer(text=text, confidence=p, selected=True) for text, p in (("Marl", 0.9), ("Dunn", 0.6))]
    for reply in asked(graph=RankResponse(answers=listed)), asked(text=ReadResponse(answers=listed)):
        assert rows_of(reply) == [["Marl"], ["Dunn"]] and len(reply.columns) == 1
        assert reply.confidence == pytest.approx(0.6)


def test_a_refusal_has_no_columns_and_no_confidence():
    reply = asked(ranked([], refusal=Refusal(message="Not there.")))
    assert (list(reply.columns), reply.confidence) == ([], 0)


@pytest.mark.parametrize(
    ("query", "order"), [(RANKING, ["Marl", "Dunn"]), (None, ["Marl", "Dunn"]), (LISTING, ["Dunn", "Marl"])]
)
def test_text_that_agrees_with_a_row_moves_it_up_only_in_a_list_without_an_order(query, order):
    graph = ranked([["Marl"], ["Dunn"]], query=query)
    graph.answers[1].beside.add(name="trade", value="12")
    reply = asked(graph, read(("Dunn", 0.8)))
    assert rows_of(reply) == [[name] for name in order] and reply.columns[0].name == "town"
    assert reply.answers[order.index("Dunn")].beside[0].value == "12"
    # Text says nothing of the other row.
    assert reply.confidence == pytest.approx(0.6)


def test_text_moves_the_replys_confidence_and_replaces_the_columns_when_it_wins():
    agreed, doubted = (asked(ranked([["Marl"]]), read((name, 0.5))) for name in ("Marl", "Tansy"))
    assert doubted.confidence < 0.6 < agreed.confidence <= agreed.answers[0].confidence
    beaten = asked(ranked([["Marl", "3"]], (TOWN, TRADE)), read(("Tansy", 0.99)))
    assert rows_of(beaten) == [["Tansy"]] and [column.name for column in beaten.columns] == ["answer"]
    assert beaten.confidence == beaten.answers[0].confidence


@pytest.mark.parametrize(
    ("cells", "shown"),
    [
        (["1998", "7"], ["1998", "7"]),
        (["1234567", "1998", ""], ["1,234,567", "1,998", ""]),
        (["33.333333333333336", "-12000.5"], ["33.33", "-12,000.50"]),
        (["0.0012345678", "0.5"], ["0.00123", "0.50000"]),
        (["1.008", "4"], ["1.008", "4.000"]),
        (["0.00000", "1e-09", "1e+30"], ["0", "1.00e-9", "1.00e+30"]),
        (["007", "$1200.50", "n/a"], ["007", "$1200.50", "n/a"]),
    ],
)
def test_people_see_a_columns_numbers_rounded_alike(cells, shown):
    assert rounded(cells) == shown


def test_a_table_is_aligned_and_its_confidence_comes_first(capsys):
    graph = ranked([["東京", "1234567.891234"], ["Marl\x1b[2J", ""], ["Dunn", "-5"]], (TOWN, TRADE))
    for answer, ships in zip(graph.answers, ("30000", "200", "1"), strict=True):
        answer.beside.add(name="ships", value=ships)
    display.print_reply(asked(graph), with_sql=True)
    lines = capsys.readouterr().out.splitlines()
    assert lines[:5] == [
        "3 rows  60%",
        "town             trade   ships",
        "東京      1,234,567.89  30,000",
        "Marl [2J                   200",
        "Dunn             -5.00       1",
    ]
    assert lines[-3:] == ["Read as: the towns", "  SELECT 'a  b'", "  FROM towns"]


def test_a_figure_is_rounded_and_says_how_many_rows_it_covers(capsys):
    graph = ranked([["45678.12345678"]], (TRADE,), LISTING)
    graph.answers[0].coverage.rows = 1200
    display.print_reply(asked(graph))
    lines = capsys.readouterr().out.splitlines()
    assert (lines[0], lines[-1]) == ("45,678.12  60%", "From 1,200 rows")


def test_csv_has_only_rows_with_whole_numbers_and_no_formulas(cli, inner):
    rows = [["=1+1", "-5.123456789"], ['a,"b"\nc', "-1,200.50"], ["-2+3", ""]]
    inner.ranker.reply = ranked(rows, (TOWN | {"name": "@town"}, TRADE))
    result = cli("ask", "Which towns?", "--csv", "--source=graph", *inner.options)
    assert result.stdout.startswith('"\'@town","trade"\n"\'=1+1",-5.123456789\n')
    assert list(csv.reader(io.StringIO(result.stdout)))[2:] == [rows[1], ["'-2+3", ""]]
    assert result.stderr.startswith("3 rows  60%") and inner.ranker.calls[0][0].max_answers == 100_000


@given(st.lists(st.lists(st.text("-019.e,= \n東", max_size=7), max_size=3), max_size=4))
def test_any_cells_can_be_printed(rows):
    reply = asked(ranked(rows, (TRADE, TRADE)))
    display.print_reply(reply)
    display.print_reply_as_csv(reply)
    assert len(reply.columns) == max(map(len, rows_of(reply)), default=0)


def test_text_that_agrees_with_a_row_does_not_reorder_a_table():
    graph = ranked([["Marl", "3"], ["Dunn", "4"]], (TOWN, TRADE), LISTING)
    assert rows_of(asked(graph, read(("Dunn, 4", 0.8)))) == [["Marl", "3"], ["Dunn", "4"]]


def test_text_does_not_select_a_reading_that_leaves_a_word_out():
    graph = ranked([["Marl"]], refusal=Refusal(reason=Refusal.REASON_NOT_UNDERSTOOD, message="No “idle”."))
    graph.answers[0].selected = False
    assert rows_of(asked(graph, ReadResponse(answers=[Answer(text="Marl", confidence=0.3)]))) == []


def test_the_details_say_which_words_led_to_which_part(cli, inner):
    inner.ranker.reply = graph = ranked([["Marl"]])
    graph.readings.add(words="the ports", probability=0.25)
    for start, end, part in (
        (0, 3, ""),
        (4, 8, "highest first"),
        (9, 13, "highest first"),
        (14, 18, "show town"),
    ):
        graph.attention.add(span={"start": start, "end": end}, weight=0.25, part=part)
    lines = cli(
        "ask", "the very best town", "--details", "--source=graph", *inner.options
    ).stdout.splitlines()
    assert "  FROM towns" in lines
    assert lines[-4:] == [
        "Words      Led to",
        "very best  highest first",
        "town       show town",
        "Not chosen: the ports (25%)",
    ]
