"""Runs a pretrained transformer over pairs of a question and a passage."""

import json
import os
import threading
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import numpy as np
import onnxruntime
from filelock import FileLock
from numpy.typing import NDArray
from tokenizers import Encoding, Tokenizer

from askmesh.errors import StorageError
from askmesh.models import HubModel

Scores = NDArray[np.float32]
_MAX_TOKENS = 384
_CORES = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
# A passage to a core: it needs no padding, and its scores do not depend on what is read beside it.
_workers = ThreadPoolExecutor(_CORES, thread_name_prefix="read")
_loading = threading.Lock()


def _int8_file(model: HubModel) -> Path:
    path = model.folder / "int8-v1.onnx"
    if path.exists():
        return path
    from safetensors.numpy import load_file

    from askmesh_web.int8 import int8_model

    config = json.loads(model.file("config.json").read_bytes())
    try:
        with FileLock(path.with_suffix(".lock")):
            if not path.exists():
                pending = path.with_suffix(".pending")
                pending.write_bytes(int8_model(config, load_file(model.file("model.safetensors"))))
                pending.replace(path)
    except OSError as error:
        raise StorageError(
            f"Cannot write {path} ({error.strerror}). Free some space, or point ASKMESH_MODELS elsewhere."
        ) from error
    return path


class Network:
    def __init__(self, model: HubModel) -> None:
        self._tokenizer = Tokenizer.from_file(str(model.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        # A page that spells "</s>" is quoting it.
        self._tokenizer.encode_special_tokens = True
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            _int8_file(model), options, providers=["CPUExecutionProvider"]
        )

    def run(self, question: str, passages: Sequence[str]) -> list[tuple[Encoding, Scores]]:
        encodings = [self._tokenizer.encode(question, passage) for passage in passages]
        return list(zip(encodings, _workers.map(self._scores, encodings), strict=True))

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
