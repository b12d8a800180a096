"""The encoder's lower layers alone. A fine-tuned network goes on from them with upper layers of its own."""

from functools import cache
from pathlib import Path

import numpy as np

from askmesh.models.compiled import cpu_session, one_thread
from askmesh.models.encoder import MINILM, MINILM_GRAPH
from askmesh.models.signatures import Array
from askmesh.vectors import Vectors

FROZEN_LAYERS = 3
_OUTPUT = f"/encoder/layer.{FROZEN_LAYERS - 1}/output/LayerNorm/Add_1_output_0"


def _cut(whole: Path) -> bytes:
    import onnx

    model = onnx.load(whole)
    graph, needed, kept = model.graph, {_OUTPUT}, []
    for node in reversed(graph.node):
        if not needed.isdisjoint(node.output):
            needed.update(node.input)
            kept.append(node)
    output = onnx.helper.make_tensor_value_info(_OUTPUT, onnx.TensorProto.FLOAT, None)
    weights = [each for each in graph.initializer if each.name in needed]
    graph.CopyFrom(onnx.helper.make_graph(kept[::-1], "lower layers", graph.input, [output], weights))
    cut: bytes = model.SerializeToString()
    return cut


class LowerLayers:
    def __init__(self) -> None:
        self._session = cpu_session(_cut(MINILM.file(MINILM_GRAPH)), one_thread())

    def states(self, tokens: Array) -> Vectors:
        ids = tokens[None]
        inputs = {"input_ids": ids, "attention_mask": np.ones_like(ids), "token_type_ids": np.zeros_like(ids)}
        states: Vectors = self._session.run(None, inputs)[0][0]
        return states


@cache
def lower_layers() -> LowerLayers:
    return LowerLayers()
