"""The frozen MiniLM that turns words, labels and questions into vectors."""

from collections.abc import Sequence
from functools import cache, lru_cache
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from tokenizers import Tokenizer

from askmesh.models import HubModel
from askmesh.words import Word

MINILM = HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
WIDTH = 384
_MAX_TOKENS = 256
_BATCH = 32

Vectors = NDArray[np.floating[Any]]


def unit(vectors: Vectors) -> Vectors:
    scaled: Vectors = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-6)
    return scaled


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(MINILM.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        options = onnxruntime.SessionOptions()
        # A question is too short to share between threads; callers use cores by running side by side.
        options.intra_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            MINILM.file("onnx/model_quantized.onnx"), options, providers=["CPUExecutionProvider"]
        )
        self.word = lru_cache(maxsize=20_000)(self._word)
        # Lets a linker and a ranker in one process share a pass.
        self.in_context = lru_cache(maxsize=4)(self._in_context)

    def _run(self, ids: list[list[int]]) -> Vectors:
        tokens = np.array(ids, dtype=np.int64)
        inputs = {
            "input_ids": tokens,
            "attention_mask": np.ones_like(tokens),
            "token_type_ids": np.zeros_like(tokens),
        }
        states: Vectors = self._session.run(None, inputs)[0]
        return states

    def texts(self, texts: Sequence[str]) -> Vectors:
        """One unit vector for each text."""
        ids = [self._tokenizer.encode(text).ids for text in texts]
        by_length: dict[int, list[int]] = {}
        for row, tokens in enumerate(ids):
            by_length.setdefault(len(tokens), []).append(row)
        vectors = np.zeros((len(texts), WIDTH), dtype=np.float32)
        for rows in by_length.values():
            for first in range(0, len(rows), _BATCH):
                batch = rows[first : first + _BATCH]
                vectors[batch] = self._run([ids[row] for row in batch]).mean(axis=1)
        return unit(vectors)

    def _word(self, word: str) -> Vectors:
        # Alone, since int8 scales depend on the batch, and a cached vector must not.
        vector: Vectors = self.texts([word])[0]
        return vector

    def _in_context(self, text: str, words: tuple[Word, ...]) -> Vectors:
        """For each word, the mean of its tokens' states in the text."""
        encoding = self._tokenizer.encode(text)
        starts, ends = np.array(encoding.offsets).T
        spans = np.array([(word.start, word.end) for word in words]).reshape(-1, 2)
        inside = ((starts < spans[:, 1:]) & (ends > spans[:, :1])).astype(np.float32)
        states: Vectors = inside @ self._run([encoding.ids])[0] / np.maximum(inside.sum(1, keepdims=True), 1)
        return states


@cache
def shared_encoder() -> Encoder:
    return Encoder()
