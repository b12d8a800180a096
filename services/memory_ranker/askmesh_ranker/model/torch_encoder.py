"""The question encoder in torch, for a GPU."""

from functools import cache

import numpy as np
import onnx
import torch
from torch import Tensor

from askmesh.models.checkpoint import EMBEDDINGS, Checkpoint, Shape
from askmesh.models.encoder import MINILM, MINILM_GRAPH
from askmesh.models.signatures import Array
from askmesh.models.transformer import Transformer

_SHAPE = Shape(layers=6, heads=12, norm_epsilon=1e-12)
_LEVELS = 255


@cache  # The GPU's copy is made anew after each lack of memory.
def encoder_checkpoint() -> Checkpoint:
    """The CPU's own int8 weights, widened."""
    graph = onnx.load(MINILM.file(MINILM_GRAPH)).graph
    stored = {one.name: onnx.numpy_helper.to_array(one) for one in graph.initializer}

    def widened(name: str) -> Array:
        steps = stored[f"{name}_quantized"].astype(np.float32) - stored[f"{name}_zero_point"]
        weight: Array = steps * stored[f"{name}_scale"]
        return weight

    weights = {name: one for name, one in stored.items() if name.endswith(("bias", "LayerNorm.weight"))}
    weights |= {name: widened(name) for name in EMBEDDINGS}
    for node in graph.node:
        if node.op_type == "MatMulInteger":
            layer = ".".join(node.name.split("/")[1:-1])
            weights[f"{layer}.weight"] = widened(node.input[1].removesuffix("_quantized")).T.copy()
    return _SHAPE, weights


class TorchEncoder(Transformer):
    """Rounds as the CPU does, in single precision. Otherwise, or in half, over 1% of answers would differ."""

    def __init__(self, device: str) -> None:
        super().__init__(encoder_checkpoint(), device, torch.float32)

    def encode(self, tokens: Tensor, mask: Tensor, shares: Tensor) -> tuple[Tensor]:
        return (shares @ self.states(tokens, torch.zeros_like(tokens), mask),)

    def _operand(self, states: Tensor, mask: Tensor) -> Tensor:
        """ONNX's dynamic quantisation, over each question's own tokens."""
        low, high = (states * mask[..., None]).flatten(1)[:, None].aminmax(dim=2, keepdim=True)
        low = low.clamp(max=0)
        step = ((high.relu() - low) / _LEVELS).clamp(min=1e-12)
        lowest = (low / step).round()
        return (states / step).round().clamp(lowest, lowest + _LEVELS) * step
