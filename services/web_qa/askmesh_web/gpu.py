"""The same transformers in torch, for a GPU: passages from all the calls in progress are read together."""

import threading
from collections import defaultdict, deque
from collections.abc import Sequence
from concurrent.futures import Future

import numpy as np
import torch
from numpy.typing import NDArray
from tokenizers import Encoding

from askmesh.models.checkpoint import load_checkpoint
from askmesh.models.fallback import OnGpu
from askmesh.models.pretrained import HubModel
from askmesh.models.transformer import Transformer

# A passage is always read in a batch of one shape, since kernels for other shapes would round differently.
_ROWS = 16
_LENGTH_STEP = 64
# None where the GPU had no room, or failed.
Outcome = NDArray[np.float32] | None


class _Transformer(Transformer):
    def __init__(self, model: HubModel, device: str, precision: torch.dtype) -> None:
        super().__init__(load_checkpoint(model), device, precision)
        self._device = device

    @torch.inference_mode()
    def scores(self, encodings: Sequence[Encoding], length: int) -> list[NDArray[np.float32]]:
        inputs = np.zeros((3, _ROWS, length), dtype=np.int64)
        for row, each in enumerate(encodings):
            inputs[:, row, : len(each)] = each.ids, each.type_ids, each.attention_mask
        tokens, segments, mask = torch.from_numpy(inputs).to(self._device)
        states = self.states(tokens, segments, mask.bool())
        if "qa_outputs.weight" in self.weights:
            scores = self.dense(states, "qa_outputs")
        else:
            scores = self.dense(self.dense(states[:, :1], "pooler.dense").tanh(), "classifier")
        return [row[: len(each)] for row, each in zip(scores.float().cpu().numpy(), encodings, strict=False)]


class GpuNetwork:
    def __init__(self, model: HubModel, device: str = "cuda", precision: torch.dtype = torch.half) -> None:
        self._waiting: deque[tuple[Encoding, Future[Outcome]]] = deque()
        self._running = threading.Lock()
        self._gpu = OnGpu("web", model.repository, lambda: _Transformer(model, device, precision))
        # Loads the weights and CUDA's libraries now, so that no caller waits for them.
        self._read([], _LENGTH_STEP)

    def scores(self, encodings: Sequence[Encoding]) -> list[Outcome]:
        """Whoever finds the GPU free reads all that is waiting, so an idle one adds no delay."""
        outcomes: list[Future[Outcome]] = [Future() for _ in encodings]
        self._waiting.extend(zip(encodings, outcomes, strict=True))
        with self._running:
            if not all(outcome.done() for outcome in outcomes):
                self._read_waiting()
        return [outcome.result() for outcome in outcomes]

    def _read_waiting(self) -> None:
        by_length = defaultdict(list)
        for _ in range(len(self._waiting)):
            encoding, outcome = self._waiting.popleft()
            by_length[len(encoding) + -len(encoding) % _LENGTH_STEP].append((encoding, outcome))
        for length, jobs in by_length.items():
            for first in range(0, len(jobs), _ROWS):
                encodings, outcomes = zip(*jobs[first : first + _ROWS], strict=True)
                try:
                    results = self._read(encodings, length)
                except Exception as error:
                    # Other calls are waiting for these too.
                    for outcome in outcomes:
                        outcome.set_exception(error)
                else:
                    for outcome, result in zip(outcomes, results, strict=True):
                        outcome.set_result(result)

    def _read(self, encodings: Sequence[Encoding], length: int) -> Sequence[Outcome]:
        scores = self._gpu.attempt(lambda transformer: transformer.scores(encodings, length))
        return [None] * len(encodings) if scores is None else scores
