"""Works out ahead what the services run: the networks' ONNX graphs, and the common words' vectors."""

import io
import warnings
from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path

import numpy as np
import onnx
import torch
from torch import Tensor, nn

from askmesh.models.compiled import PACKED
from askmesh.models.encoder import COMMON_WORDS, shared_encoder
from askmesh.models.signatures import Signature
from askmesh.vectors import WIDTH
from askmesh_linker import features, predictor
from askmesh_linker.network import TopicPredictor
from askmesh_ranker import question
from askmesh_ranker.model import memory, scorer
from askmesh_ranker.model.network import RankingNetwork
from askmesh_ranker.tables.model import features as table_features
from askmesh_ranker.tables.model import scorer as table_scorer
from askmesh_ranker.tables.model.decisions import CUES
from askmesh_ranker.tables.model.network import TableNetwork

_OPSET = 20


class _Method(nn.Module):
    def __init__(self, network: nn.Module, name: str) -> None:
        super().__init__()
        self.network = network
        self.name = name

    def forward(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        return tuple(getattr(self.network, self.name)(*inputs))


def _trace(
    network: nn.Module, signature: Signature, inputs: Sequence[Tensor], folder: Path
) -> tuple[Tensor, ...]:
    method, traced = _Method(network, signature.name).eval(), io.BytesIO()
    axes = {**signature.inputs, **{f"{name}_out": one for name, one in signature.outputs.items()}}
    with warnings.catch_warnings(action="ignore"):
        torch.onnx.export(
            method,
            tuple(inputs),
            traced,  # type: ignore[arg-type]
            dynamo=False,
            opset_version=_OPSET,
            # Folding would build these particular weights into the graph, which must take any.
            do_constant_folding=False,
            input_names=list(signature.inputs),
            output_names=list(axes)[len(signature.inputs) :],
            dynamic_axes={name: dict(enumerate(one, 1)) for name, one in axes.items()},
        )
    model = onnx.load_from_string(traced.getvalue())
    _take_out_weights(model, method)
    folder.mkdir(exist_ok=True)
    (folder / f"{signature.name}.onnx").write_bytes(model.SerializeToString())
    return method.forward(*inputs)


def _take_out_weights(model: onnx.ModelProto, network: nn.Module) -> None:
    sizes = {name: weight.nbytes for name, weight in sorted(network.state_dict().items())}
    offsets = dict(zip(sizes, accumulate(sizes.values(), initial=0), strict=False))
    for weight in model.graph.initializer:
        if weight.name in sizes:
            onnx.external_data_helper.set_external_data(
                weight, PACKED, offsets[weight.name], sizes[weight.name]
            )
            weight.ClearField("raw_data")


def _distinct(network: nn.Module) -> nn.Module:
    """The tracer merges weights that are equal, as a new network's biases are."""
    for weight in network.parameters():
        nn.init.normal_(weight, std=0.1)
    return network


def _blank(*shape: int, dtype: type = np.float32) -> Tensor:
    return torch.from_numpy(np.ones((1, *shape), dtype))


@torch.no_grad()
def trace_linker(folder: Path) -> None:
    words, matches, labels = 5, 3, 9
    inputs = [_blank(words, WIDTH), _blank(words, features.WORD_FEATURES), _blank(words, dtype=bool)]
    inputs += [_blank(matches, 2, dtype=int), _blank(matches, features.MATCH_FEATURES)]
    inputs += [_blank(matches, dtype=bool), _blank(labels, WIDTH)]
    inputs += [_blank(matches, 1 + features.RELATIONS_REMEMBERED, dtype=int)]
    _trace(_distinct(TopicPredictor()), predictor.PREDICT, inputs, folder)


@torch.no_grad()
def trace_ranker(folder: Path) -> None:
    network = _distinct(RankingNetwork())
    words, labels, parts, slots, slot_parts = 5, 9, 11, 13, 7
    inputs = [_blank(words, WIDTH), _blank(words, WIDTH), _blank(words, question.WORD_FEATURES)]
    _, *encoding = _trace(network, scorer.READ, [*inputs, _blank(words, dtype=bool)], folder)
    inputs = [*encoding, *_trace(network, scorer.LABELS, [_blank(labels, WIDTH)], folder)]
    inputs += [_blank(labels, words, memory.LIKENESS_FEATURES), _blank(parts, 3, dtype=int)]
    inputs += [_blank(parts, words), _blank(parts)]
    inputs += [_blank(slots, slot_parts, dtype=int), _blank(slots, memory.SLOT_FEATURES)]
    understood = _trace(network, scorer.FIRST_ROUND, inputs, folder)[3]
    _trace(network, scorer.LATER_ROUND, [understood, *inputs], folder)


@torch.no_grad()
def trace_tables(folder: Path) -> None:
    network = _distinct(TableNetwork())
    tokens, words, fields, hops, literals, readings = 7, 5, 9, 3, 4, 2
    inputs = [_blank(tokens, WIDTH), _blank(tokens, dtype=bool), _blank(words, tokens), _blank(words, WIDTH)]
    inputs += [_blank(words, table_features.WORD_FEATURES), _blank(words, dtype=bool), _blank(fields, WIDTH)]
    inputs += [
        _blank(fields, table_features.FIELD_FEATURES),
        _blank(fields, dtype=bool),
        _blank(fields, dtype=int),
    ]
    inputs += [_blank(words, fields, table_features.PAIR_FEATURES), _blank(fields, fields, dtype=int)]
    inputs += [
        _blank(hops, 3, dtype=int),
        _blank(literals, words),
        _blank(literals, table_features.LITERAL_FEATURES),
    ]
    _, hidden, *memory = _trace(network, table_scorer.READ, inputs, folder)
    options = memory[-1].shape[1]
    inputs = [_blank(readings, options), _blank(readings, dtype=int), _blank(readings, options, CUES)]
    inputs += [_blank(readings, size) for size in (hidden.shape[1], memory[0].shape[2], words, words)]
    _trace(network, table_scorer.DECIDE, [*inputs, *memory], folder)


if __name__ == "__main__":
    # Built before the file is opened, since the encoder has it mapped.
    table = shared_encoder().common_words()
    np.save(COMMON_WORDS, table)
    trace_linker(predictor.GRAPHS)
    trace_ranker(scorer.GRAPHS)
    trace_tables(table_scorer.GRAPHS)
