"""Writes a BERT or RoBERTa checkpoint as an int8 ONNX graph that takes one unpadded sequence.

Writing the graph directly takes seconds, and needs neither torch nor transformers.
"""

from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray
from onnx import TensorProto, helper, numpy_helper

from askmesh.models.checkpoint import EMBEDDINGS, Shape

Tensor = NDArray[Any]
_FUSED = "com.microsoft"
# Seven bits, since processors without VNNI add pairs of products in 16 bits, which eight would overflow.
_WEIGHT_LIMIT = 63


def _quantise(rows: Tensor, limit: int) -> tuple[Tensor, Tensor]:
    scales = np.maximum(np.abs(rows).max(axis=1), 1e-8) / limit
    return np.round(rows / scales[:, None]).astype(np.int8), scales.astype(np.float32)


class _Graph:
    def __init__(self, shape: Shape, weights: dict[str, Tensor]) -> None:
        self._shape = shape
        self._weights = weights
        self.nodes: list[onnx.NodeProto] = []
        self.constants: list[TensorProto] = []

    def node(self, operator: str, *inputs: str | Tensor, **attributes: Any) -> str:
        names = []
        for value in inputs:
            if not isinstance(value, str):
                self.constants.append(numpy_helper.from_array(value, f"constant{len(self.constants)}"))
            names.append(value if isinstance(value, str) else self.constants[-1].name)
        output = f"value{len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [output], **attributes))
        return output

    def _pair(self, name: str) -> tuple[Tensor, Tensor]:
        return self._weights[f"{name}.weight"], self._weights[f"{name}.bias"]

    def _dense(self, states: str, name: str) -> str:
        weight, bias = self._pair(name)
        rounded, scales = _quantise(weight, _WEIGHT_LIMIT)
        return self.node("DynamicQuantizeMatMul", states, rounded.T, scales, "", bias, domain=_FUSED)

    def _exact_dense(self, states: str, name: str) -> str:
        weight, bias = self._pair(name)
        return self.node("Add", self.node("MatMul", states, weight.T), bias)

    def _add_and_norm(self, states: str, skipped: str, name: str) -> str:
        gain, bias = self._pair(f"{name}.LayerNorm")
        epsilon = self._shape.norm_epsilon
        return self.node("LayerNormalization", self.node("Add", states, skipped), gain, bias, epsilon=epsilon)

    def embed(self) -> str:
        vocabulary, places, segments = (self._weights[name] for name in EMBEDDINGS)
        rounded, scales = _quantise(vocabulary, 127)
        words = self.node("Cast", self.node("Gather", rounded, "tokens"), to=TensorProto.FLOAT)
        words = self.node("Mul", words, self.node("Gather", scales[:, None], "tokens"))
        rest = self.node(
            "Add", self.node("Gather", places, "places"), self.node("Gather", segments, "segments")
        )
        return self._add_and_norm(words, rest, "embeddings")

    def layer(self, states: str, name: str) -> str:
        heads = [self._dense(states, f"{name}.attention.self.{part}") for part in ("query", "key", "value")]
        attended = self.node("MultiHeadAttention", *heads, num_heads=self._shape.heads, domain=_FUSED)
        attended = self._dense(attended, f"{name}.attention.output.dense")
        states = self._add_and_norm(attended, states, f"{name}.attention.output")
        inner = self.node("Gelu", self._dense(states, f"{name}.intermediate.dense"), domain=_FUSED)
        return self._add_and_norm(self._dense(inner, f"{name}.output.dense"), states, f"{name}.output")

    def head(self, states: str) -> str:
        """Start and end scores for each token, or one score for the whole sequence."""
        if "qa_outputs.weight" in self._weights:
            return self._exact_dense(states, "qa_outputs")
        first = self.node("Gather", states, np.array([0]), axis=1)
        return self._exact_dense(self.node("Tanh", self._exact_dense(first, "pooler.dense")), "classifier")


def int8_model(shape: Shape, weights: dict[str, Tensor]) -> bytes:
    graph = _Graph(shape, weights)
    states = graph.embed()
    for layer in range(shape.layers):
        states = graph.layer(states, f"encoder.layer.{layer}")
    scores = helper.make_tensor_value_info(graph.head(states), TensorProto.FLOAT, None)
    inputs = [
        helper.make_tensor_value_info(name, TensorProto.INT64, [1, "length"])
        for name in ("tokens", "places", "segments")
    ]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "network", inputs, [scores], graph.constants),
        opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(_FUSED, 1)],
        ir_version=8,
    )
    serialised: bytes = model.SerializeToString()
    return serialised
