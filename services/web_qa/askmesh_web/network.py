"""Runs a pretrained transformer over pairs of a question and a passage."""

import math
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from askmesh.errors import StorageError
from askmesh.models.compiled import CORES, cpu_session, one_thread
from askmesh.models.pretrained import HubModel

if TYPE_CHECKING:
    from askmesh_web.gpu import GpuNetwork

Scores = NDArray[np.float32]
_MAX_TOKENS = 384
# A passage to a core: it needs no padding, and its scores do not depend on what is read beside it.
_workers = ThreadPoolExecutor(CORES, thread_name_prefix="read")
_loading = threading.Lock()


def _int8_file(model: HubModel) -> Path:
    path = model.folder / "int8-v1.onnx"
    if path.exists():
        return path
    from askmesh.models.checkpoint import load_checkpoint
    from askmesh_web.int8 import int8_model

    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                pending = path.with_suffix(".pending")
                pending.write_bytes(int8_model(*load_checkpoint(model)))
                pending.replace(path)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path} ({error.strerror}). Free some space, or point ASKMESH_MODELS elsewhere."
        ) from error
    return path


class Network:
    def __init__(self, model: HubModel) -> None:
        self._model = model
        self.gpu: GpuNetwork | None = None
        self._tokenizer = Tokenizer.from_file(str(model.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # A page that spells "</s>" is quoting it.
        self._tokenizer.encode_special_tokens = True
        self._session = cpu_session(_int8_file(model), one_thread())

    def use_gpu(self) -> None:
        from askmesh_web.gpu import GpuNetwork

        with _loading:
            self.gpu = self.gpu or GpuNetwork(self._model)

    def rarity(self, word: str) -> float:
        """A word's place in the model's vocabulary, which lists the commonest first."""
        pieces: list[int] = self._tokenizer.encode(f" {word}", add_special_tokens=False).ids
        return pieces[0] if len(pieces) == 1 else math.inf

    def run(self, question: str, passages: Sequence[str]) -> list[tuple[Encoding, Scores]]:
        return self.run_pairs([(question, passage) for passage in passages])

    def run_pairs(self, pairs: Sequence[tuple[str, str]]) -> list[tuple[Encoding, Scores]]:
        encodings = [self._tokenizer.encode(*pair) for pair in pairs]
        on_gpu = self.gpu.scores(encodings) if self.gpu else [None] * len(encodings)
        left = [each for each, scores in zip(encodings, on_gpu, strict=True) if scores is None]
        on_cpu = _workers.map(self._scores, left)
        return [
            (each, next(on_cpu) if scores is None else scores)
            for each, scores in zip(encodings, on_gpu, strict=True)
        ]

    def _scores(self, encoding: Encoding) -> Scores:
        inputs = {
            "tokens": np.array([encoding.ids], dtype=np.int64),
            "places": np.arange(len(encoding), dtype=np.int64)[None],
            "segments": np.array([encoding.type_ids], dtype=np.int64),
        }
        scores: Scores = self._session.run(None, inputs)[0][0]
        return scores


_load = cache(Network)


def shared_network(model: HubModel) -> Network:
    with _loading:
        return _load(model)
