"""On a graph, a word that changes the meaning is used or refused, and never dropped."""

import pytest

from askmesh.v1.common_pb2 import Refusal

TOOLS = [("Trowel", 8, "true"), ("Spade", 30, "false"), ("Rake", 22, "true"), ("Hoe", 19, "false")]


@pytest.fixture(scope="module")
def shop(imported):
    makers = ("Alder Forge", "Alder Forge", "Birch Foundry", "Birch Foundry")
    return imported(
        "".join(
            f"{name}|type|product\n{name}|price|{price}\n{name}|in stock|{stocked}\n{name}|maker|{maker}\n"
            for (name, price, stocked), maker in zip(TOOLS, makers, strict=True)
        )
    )


@pytest.mark.parametrize(
    ("question", "word"),
    [("How many products are rusty?", "rusty"), ("Who was the maker of Rake in July 1850?", "July 1850")],
)
def test_a_condition_that_the_graph_cannot_test_is_named(shop, question, word):
    reply = shop.ask(question)
    assert (reply.refusal.reason, reply.refusal.words) == (Refusal.REASON_NOT_UNDERSTOOD, [word])
    assert word in reply.readings[0].unused and reply.readings[0].probability < 0.5


@pytest.mark.parametrize(
    "question",
    ["How many products per maker?", "How many products does each maker have?", "total price by maker"],
)
def test_one_figure_is_no_answer_for_each_group(shop, question):
    assert shop.selected(question) == []


def test_a_mean_per_thing_is_one_figure(shop):
    assert shop.selected("What is the average price per product?") == ["19.75"]
    assert shop.selected("What is the average price?") == ["19.75"]


def test_out_of_stock_is_not_in_stock(shop):
    assert shop.selected("Which products are in stock?") == ["Rake", "Trowel"]
    assert shop.selected("Which products are out of stock?") in ([], ["Hoe", "Spade"])
    assert "Hoe" not in shop.selected("Which products are not out of stock?")
