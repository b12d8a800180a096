"""Reading and writing our networks' weights."""

from pathlib import Path

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file, save

from askmesh.errors import StorageError


def save_weights(network: torch.nn.Module, path: Path) -> None:
    # On the CPU, so that weights trained on a GPU serve anywhere.
    tensors = {name: tensor.detach().cpu().half() for name, tensor in network.state_dict().items()}
    path.write_bytes(save(tensors))  # save_file would leave it unreadable to a service's own user.


def load_weights(network: torch.nn.Module, shipped: Path, lessons: Path | None = None) -> None:
    """Load the weights adapted to a graph if its lessons hold any, else the shipped ones."""
    path = lessons / shipped.name if lessons and (lessons / shipped.name).exists() else shipped
    try:
        network.load_state_dict(load_file(path))
    except (OSError, SafetensorError, RuntimeError) as error:
        cause = " ".join(str(error).split())[:300]
        raise StorageError(
            f"Cannot load {path}: {cause} Run `askmesh train --again` to rebuild it."
        ) from error
    network.eval()
