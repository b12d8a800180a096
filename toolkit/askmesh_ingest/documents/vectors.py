"""Vectors for the passages of manuals, which people ask about in words of their own."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor

from askmesh.passages import Entry, Role

# Each costs about 10 ms, a hundred times what its keywords do. Later passages are found by keywords alone.
MOST_VECTORS = 50_000


def needs_vector(entry: Entry) -> bool:
    """Plain prose gains too little from one, and a row of names and figures is found by those."""
    return entry.is_prose and any(piece.role != Role.LINK for piece in entry.pieces)


def encoded(entries: Sequence[Entry]) -> list[bytes]:
    from askmesh.models.compiled import CORES
    from askmesh.models.encoder import shared_encoder

    encoder = shared_encoder()

    def encode(entry: Entry) -> bytes:
        (vector,) = encoder.texts([entry.gist])
        return bytes((127 * vector / abs(vector).max()).round().astype("int8"))

    with ThreadPoolExecutor(CORES) as threads:
        return list(threads.map(encode, entries))
