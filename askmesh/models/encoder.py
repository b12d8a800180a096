"""The frozen MiniLM that turns words, labels and questions into vectors."""

from collections.abc import Sequence
from functools import cache, lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from tokenizers import Tokenizer

from askmesh.english.words import Word
from askmesh.models.compiled import cpu_session, one_thread
from askmesh.models.pretrained import HubModel
from askmesh.models.signatures import Array, Arrays, Signature, present
from askmesh.vectors import WIDTH, Vectors, unit

MINILM = HubModel("Xenova/all-MiniLM-L6-v2", "751bff37182d3f1213fa05d7196b954e230abad9")
MINILM_GRAPH = "onnx/model_quantized.onnx"
# For each word, the mean of its tokens' states in the text. The axes: t for token and w for word.
ENCODE = Signature("encode", {"tokens": "t", "mask": "t", "shares": "wt"}, {"in_context": "w"})
# A word costs a pass of its own, so the commonest are encoded ahead. The vocabulary lists them first.
COMMON_WORDS = Path(__file__).with_name("common-words.npy")
_FIRST_WORD = 1996
_COMMON_WORD_COUNT = 18_000
_MAX_TOKENS = 256
_BATCH = 32
# Together at most 30 MB.
_REMEMBERED_TEXTS = 800
_SHORT_TEXT = 24


class Encoder:
    def __init__(self) -> None:
        self._tokenizer = Tokenizer.from_file(str(MINILM.file("tokenizer.json")))
        self._tokenizer.no_padding()
        self._tokenizer.enable_truncation(_MAX_TOKENS)
        self._session = cpu_session(MINILM.file(MINILM_GRAPH), one_thread())
        self._common_words = np.asarray(np.load(COMMON_WORDS, mmap_mode="r"))
        self.word = lru_cache(maxsize=5000)(self._word)
        self._remembered = lru_cache(maxsize=_REMEMBERED_TEXTS)(self._of_text)

    def _states(self, tokens: Array) -> Vectors:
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
                vectors[batch] = self._states(np.array([ids[row] for row in batch], np.int64)).mean(axis=1)
        return unit(vectors)

    def knows(self, word: str) -> bool:
        return self._tokenizer.token_to_id(word) is not None

    def common_words(self) -> NDArray[np.int8]:
        """The table behind COMMON_WORDS."""
        tokens = range(_FIRST_WORD, _FIRST_WORD + _COMMON_WORD_COUNT)
        words = (self._tokenizer.id_to_token(token) or "" for token in tokens)
        vectors = np.concatenate([self.texts([word]) for word in words])
        table: NDArray[np.int8] = np.rint(127 * vectors / np.abs(vectors).max(axis=1)[:, None]).astype(
            np.int8
        )
        return table

    def _word(self, word: str) -> Vectors:
        row = (self._tokenizer.token_to_id(word) or 0) - _FIRST_WORD
        if 0 <= row < len(self._common_words):
            return unit(self._common_words[row].astype(np.float32))
        # Alone, since int8 scales depend on the batch, and a cached vector must not.
        vector: Vectors = self.texts([word])[0]
        return vector

    def inputs(self, text: str, words: Sequence[Word]) -> Arrays:
        """What ENCODE takes."""
        encoding = self._tokenizer.encode(text)
        starts, ends = np.array(encoding.offsets).T
        spans = np.array([(word.start, word.end) for word in words]).reshape(-1, 2)
        inside = ((starts < spans[:, 1:]) & (ends > spans[:, :1])).astype(np.float32)
        tokens = np.array(encoding.ids, dtype=np.int64)
        return tokens, present(tokens), inside / np.maximum(inside.sum(1, keepdims=True), 1)

    def run(self, signature: Signature, batch: Sequence[Arrays]) -> list[Arrays]:
        """For texts that recur, as questions do once their names are masked."""
        outputs: list[Arrays] = []
        for tokens, _, shares in batch:
            encode = self._remembered if len(tokens) <= _SHORT_TEXT else self._of_text
            outputs.append((shares @ encode(tuple(tokens.tolist())),))
        return outputs

    def in_context(self, text: str, words: Sequence[Word]) -> Vectors:
        """The same for one text, which is not remembered."""
        tokens, _, shares = self.inputs(text, words)
        vectors: Vectors = shares @ self._of_text(tuple(tokens.tolist()))
        return vectors

    def _of_text(self, tokens: tuple[int, ...]) -> Vectors:
        states: Vectors = self._states(np.array([tokens], np.int64))[0]
        return states


@cache
def shared_encoder() -> Encoder:
    return Encoder()
