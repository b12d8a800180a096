"""One network runs in three ways: compiled, in torch, and in batches. They must agree."""

from datetime import date

import numpy as np
import pytest
import torch

from askmesh.backends.local.graph import LocalGraph
from askmesh.backends.served import graph_folders
from askmesh.english.words import split_words
from askmesh.errors import StorageError
from askmesh.models.encoder import ENCODE, shared_encoder
from askmesh.models.labels import Labels
from askmesh.models.weights import adapting, read_weights, write_weights
from askmesh.v1.memory_ranker_pb2 import RankRequest
from askmesh.vectors import unit
from askmesh_linker.predictor import PREDICT, SHIPPED_WEIGHTS, predictor_inputs
from askmesh_ranker.model.gpu import TorchRunner
from askmesh_ranker.model.packing import unpacked
from askmesh_ranker.model.scorer import SIGNATURES, Scorer
from askmesh_ranker.model.torch_encoder import TorchEncoder
from askmesh_ranker.readings import Explainer
from askmesh_ranker.service import rank_all
from askmesh_ranker.tables.model import scorer as table_scorer
from askmesh_ranker.tables.model.gpu import PaddedNetwork, PaddedRunner
from askmesh_ranker.tables.ranking import TableRanker
from askmesh_ranker.tables.search import search
from askmesh_teach.training.graph.learner import Learner
from askmesh_teach.training.graph.tensors import tensors

FACTS = "".join(
    f"{name} Works|founder|{founder}\n{name} Works|staff|{staff}\n{founder}|born in|{town}\n"
    for name, founder, staff, town in [
        ("Brindle", "Ona Quill", 40, "Marl"),
        ("Tansy", "Bram Oake", 12, "Marl"),
        ("Yarrow", "Ida Fenn", 95, "Dunmere"),
    ]
)
QUESTIONS = [
    "who founded Brindle Works",
    "?",
    "where was the founder of the works with the most staff born, if you would be so kind as to tell me that",
    "staff",
    "how many people were born in Marl?",
]
TABLES = {
    "towns.csv": "id,name,population\n1,Marl,900\n2,Dunmere,4000\n",
    "mills.csv": "id,name,town_id,staff\n1,Brindle Works,1,40\n2,Tansy Works,1,12\n3,Yarrow Works,2,95\n",
}


class Recording(TorchRunner):
    """Keeps each call in `calls`, with no data in its buffer."""

    def __init__(self, network, calls):
        super().__init__(network)
        self._calls = calls

    def _compute(self, name, layout, buffer):
        self._calls.append((name, layout, buffer.to("meta")))
        return super()._compute(name, layout, buffer)


@pytest.fixture
def learner(imported):
    snapshot, lessons = graph_folders(imported(FACTS).home.current())
    return Learner.load(LocalGraph(snapshot), Labels.load(lessons), lessons, "cpu")


def ranked(learner, questions):
    requests = [RankRequest(question=text, mentions=learner.finder.link(text)) for text in questions]
    explainer = Explainer(learner.graph)
    return [
        {reading.words: reading.probability for reading in reply.readings}
        | {f"word {place}": word.weight for place, word in enumerate(reply.attention)}
        for reply in rank_all(learner.searcher, requests, explainer)
    ]


def test_the_compiled_ranker_agrees_with_a_padded_batch_in_torch(learner):
    one_by_one = [ranked(learner, [question])[0] for question in QUESTIONS]
    learner.searcher.scorer = Scorer(TorchRunner(learner.ranker), learner.searcher.labels)
    for together, alone in zip(ranked(learner, QUESTIONS), one_by_one, strict=True):
        assert together == pytest.approx(alone, abs=1e-3), "After changing a network, run `make networks`."
    assert any("founder" in words for words in one_by_one[0])


def test_the_encoder_in_torch_rounds_as_the_int8_one_does_whatever_it_is_batched_with():
    encoder = shared_encoder()
    batch = [encoder.inputs(question, split_words(question)) for question in QUESTIONS if question != "?"]
    pairs = zip(TorchRunner(TorchEncoder("cpu")).run(ENCODE, batch), encoder.run(ENCODE, batch), strict=True)
    cosines = [np.vecdot(unit(in_torch), unit(compiled)).min() for (in_torch,), (compiled,) in pairs]
    # One rounding that goes the other way spreads, so not every question comes out the very same.
    assert min(cosines) > 0.97 and max(cosines) > 0.9999


def test_no_signature_waits_for_the_device_or_mixes_in_the_cpu(learner):
    """Either would break a CUDA graph. Tensors without data refuse both."""
    calls = []
    learner.searcher.encoder = Recording(TorchEncoder("cpu"), calls)
    learner.searcher.scorer = Scorer(Recording(learner.ranker, calls), learner.searcher.labels)
    ranked(learner, QUESTIONS)
    assert {name for name, *_ in calls} == {signature.name for signature in (ENCODE, *SIGNATURES)}
    encoder, network = TorchEncoder("meta"), learner.ranker.to("meta")
    for name, layout, buffer in calls:
        outputs = getattr(encoder if name == ENCODE.name else network, name)(*unpacked(buffer, layout))
        assert all(output.is_meta for output in outputs)


@pytest.fixture(scope="module")
def table_weights():
    return read_weights(table_scorer.SHIPPED_WEIGHTS)


@pytest.fixture(scope="module")
def table_questions(imported):
    data = imported(TABLES)
    ranker = TableRanker(LocalGraph(graph_folders(data.home.current())[0]).backend, None, {})
    texts = [*QUESTIONS[2:4], "how many mills in Marl have over 20 staff?"]
    return [ranker.encode(text, data.link(text).mentions, date(2024, 5, 1)) for text in texts]


def test_the_compiled_network_for_tables_agrees_with_a_padded_batch_in_torch(table_weights, table_questions):
    compiled, in_torch = table_scorer.compiled(table_weights), PaddedRunner(TorchRunner, table_weights, "cpu")
    advice, batch = (
        "After changing a network, run `make networks`.",
        [each.inputs for each in table_questions],
    )
    for together, alone in zip(
        *(one.run(table_scorer.READ, batch) for one in (in_torch, compiled)), strict=True
    ):
        for output, wanted in zip(together, alone, strict=True):
            np.testing.assert_allclose(output, wanted, rtol=1e-2, atol=1e-3, err_msg=advice, strict=True)
    for question in table_questions:
        found, wanted = (
            {
                tuple(choice.option for choice in reading.choices): reading.log_probability
                for reading in search(question, runner).readings[:3]
            }
            for runner in (in_torch, compiled)
        )
        assert wanted and found == pytest.approx(wanted, abs=1e-2), advice


def test_the_network_for_tables_neither_waits_for_the_device_nor_mixes_in_the_cpu(
    table_weights, table_questions
):
    calls = []
    search(table_questions[-1], PaddedRunner(lambda network: Recording(network, calls), table_weights, "cpu"))
    assert {name for name, *_ in calls} == {table_scorer.READ.name, table_scorer.DECIDE.name}
    network = PaddedNetwork().eval().to("meta")
    for name, layout, buffer in calls[:2]:
        assert all(output.is_meta for output in getattr(network, name)(*unpacked(buffer, layout)))


@pytest.mark.parametrize("question", [QUESTIONS[0], QUESTIONS[2], "nothing here"])
def test_the_compiled_linker_agrees_with_torch(learner, question):
    inputs = [predictor_inputs(learner.finder.scan(question).features)]
    with torch.no_grad():
        expected = learner.linker.predict(*tensors(inputs, learner.linker))
    for output, wanted in zip(learner.finder.runner.run(PREDICT, inputs)[0], expected, strict=True):
        np.testing.assert_allclose(output, wanted[0], atol=1e-3)


def test_weights_of_another_shape_are_refused_with_both_shapes(tmp_path):
    weights = read_weights(SHIPPED_WEIGHTS) | {"word.bias": np.zeros(3)}
    write_weights(weights, adapting(SHIPPED_WEIGHTS, tmp_path))
    with pytest.raises(StorageError, match=r"word.bias has the shape \(3,\), and the network's is \(64,\)"):
        read_weights(SHIPPED_WEIGHTS, tmp_path)


@pytest.mark.parametrize("word", ["the", "founder", "harbour", "cheapest"])
def test_a_word_encoded_ahead_is_what_the_encoder_gives(word):
    encoder = shared_encoder()
    assert encoder.word(word) @ encoder.texts([word])[0] > 0.99
