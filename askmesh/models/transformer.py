"""A BERT or RoBERTa checkpoint in torch, for a GPU."""

import torch
from torch import Tensor
from torch.nn import functional

from askmesh.models.checkpoint import EMBEDDINGS, Checkpoint
from askmesh.models.signatures import MASKED


class Transformer:
    def __init__(self, checkpoint: Checkpoint, device: str, precision: torch.dtype) -> None:
        self._shape, weights = checkpoint
        self.weights = {
            name: torch.tensor(value, device=device, dtype=precision) for name, value in weights.items()
        }

    def states(self, tokens: Tensor, segments: Tensor, mask: Tensor) -> Tensor:
        words, places, kinds = (self.weights[name] for name in EMBEDDINGS)
        states = self._norm(words[tokens] + places[: tokens.shape[1]] + kinds[segments], "embeddings")
        padding = (~mask[:, None, None] * MASKED).to(words.dtype)
        for layer in range(self._shape.layers):
            states = self._layer(states, mask, padding, f"encoder.layer.{layer}")
        return states

    def dense(self, states: Tensor, name: str) -> Tensor:
        return functional.linear(states, self.weights[f"{name}.weight"], self.weights[f"{name}.bias"])

    def _norm(self, states: Tensor, name: str) -> Tensor:
        gain, bias = (self.weights[f"{name}.LayerNorm.{part}"] for part in ("weight", "bias"))
        return functional.layer_norm(states, gain.shape, gain, bias, self._shape.norm_epsilon)

    def _operand(self, states: Tensor, mask: Tensor) -> Tensor:
        """What a layer's weights multiply."""
        return states

    def _layer(self, states: Tensor, mask: Tensor, padding: Tensor, name: str) -> Tensor:
        operand = self._operand(states, mask)
        query, key, value = (
            self.dense(operand, f"{name}.attention.self.{part}")
            .unflatten(2, (self._shape.heads, -1))
            .transpose(1, 2)
            for part in ("query", "key", "value")
        )
        attended = (
            functional.scaled_dot_product_attention(query, key, value, padding).transpose(1, 2).flatten(2)
        )
        attended = self.dense(self._operand(attended, mask), f"{name}.attention.output.dense")
        states = self._norm(states + attended, f"{name}.attention.output")
        inner = functional.gelu(self.dense(self._operand(states, mask), f"{name}.intermediate.dense"))
        outer = self.dense(self._operand(inner, mask), f"{name}.output.dense")
        return self._norm(states + outer, f"{name}.output")
