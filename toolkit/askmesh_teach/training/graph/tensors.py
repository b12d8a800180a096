"""Between the services' arrays and torch."""

from collections.abc import Sequence
from typing import TypeVar

import torch
from torch import Tensor, nn

from askmesh.models.signatures import Array, Arrays, stacked
from askmesh.models.weights import Weights

Network = TypeVar("Network", bound=nn.Module)


def tensor(arrays: Sequence[Array], network: nn.Module) -> Tensor:
    """A padded batch where the network is. Exercises are kept in half precision, and learnt in full."""
    batch = torch.from_numpy(stacked(arrays))
    return batch.to(next(network.parameters()).device, torch.float32 if batch.is_floating_point() else None)


def tensors(batch: Sequence[Arrays], network: nn.Module) -> list[Tensor]:
    return [tensor(column, network) for column in zip(*batch, strict=True)]


def weights_of(network: nn.Module) -> Weights:
    return {name: values.detach().cpu().numpy().copy() for name, values in network.state_dict().items()}


def with_weights(network: Network, weights: Weights) -> Network:
    network.load_state_dict({name: torch.from_numpy(array) for name, array in weights.items()})
    return network.eval()
