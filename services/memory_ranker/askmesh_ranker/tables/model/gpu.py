"""Runs the network for tables in torch, on batches that are padded with zeros."""

from collections.abc import Callable, Sequence

import numpy as np
from torch import Tensor, nn

from askmesh.models.signatures import MASKED, Arrays, Runner, Signature, present
from askmesh.models.weights import Weights
from askmesh_ranker.model.gpu import CudaRunner, frozen, runner_on_gpu
from askmesh_ranker.tables.model.features import KEYWORDS, Inputs
from askmesh_ranker.tables.model.network import TableNetwork
from askmesh_ranker.tables.model.scorer import DECIDE, READ

# The axis of each kind of option: keywords, whose number is fixed, then fields, hops and literals.
_KINDS = ("", "f", "h", "l")
_PLAIN = {name: axes for name, axes in READ.outputs.items() if "o" not in axes}
_OF_OPTIONS = {name: axes for name, axes in READ.outputs.items() if "o" in axes}
_BY_KIND = {
    f"{name} {kind}": axes.replace("o", kind) for name, axes in _OF_OPTIONS.items() for kind in _KINDS
}
_READ_BY_KIND = READ._replace(outputs=_PLAIN | _BY_KIND)
_PADDING = list(DECIDE.inputs).index("padding")


class PaddedNetwork(TableNetwork):
    """Takes and gives arrays whose padding is zeros, and lies at the end of each axis."""

    def read(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """Each kind of option is padded on its own, so each comes out as an array of its own."""
        outputs, named = super().read(*inputs), dict(zip(Inputs._fields, inputs, strict=True))
        sizes = [len(KEYWORDS), *(named[name].shape[1] for name in ("labels", "hops", "spans"))]
        pairs = zip(outputs[len(_PLAIN) :], _OF_OPTIONS.values(), strict=True)
        pieces = (piece for output, axes in pairs for piece in output.split(sizes, 1 + axes.index("o")))
        return *outputs[: len(_PLAIN)], *pieces

    def decide(self, *inputs: Tensor) -> tuple[Tensor, ...]:
        """A zero in `padding` would mean a real word, so a mask of the words comes in its place."""
        return super().decide(*inputs[:_PADDING], ~inputs[_PADDING] * MASKED, *inputs[_PADDING + 1 :])


class PaddedRunner:
    """Gives a runner of PaddedNetwork the signatures that the search uses."""

    def __init__(self, runner_of: Callable[[nn.Module], Runner], weights: Weights, device: str) -> None:
        self._runner = runner_of(frozen(PaddedNetwork(), weights, device))

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        if signature is READ:
            return list(map(_joined, self._runner.run(_READ_BY_KIND, batch)))
        masked = [(*item[:_PADDING], present(item[_PADDING]), *item[_PADDING + 1 :]) for item in batch]
        return self._runner.run(signature, masked)


def _joined(outputs: Arrays) -> Arrays:
    pieces = iter(outputs[len(_PLAIN) :])
    whole = (np.concatenate([next(pieces) for _ in _KINDS], axes.index("o")) for axes in _OF_OPTIONS.values())
    return *outputs[: len(_PLAIN)], *whole


def tables_on_gpu(weights: Weights, fallback: Runner) -> Runner:
    return runner_on_gpu("table network", lambda: PaddedRunner(CudaRunner, weights, "cuda"), fallback)
