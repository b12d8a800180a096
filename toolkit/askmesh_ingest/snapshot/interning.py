"""Finds the distinct ids among many, at a cost for each that does not grow with their number.

One hash table of millions of ids is several times slower for each look-up than a table that fits the
processor's cache. So the ids are dealt by their hashes into piles of a fixed size, with a table for each.
"""

from collections.abc import Iterator, Sequence
from itertools import pairwise

import numpy as np
import pyarrow as pa

from askmesh.backends.ids import Ids
from askmesh_ingest.meaning.facts import Facts

_PILE = 500_000
_Cards = list[tuple[pa.Array, Ids]]  # Some ids, and the place at which each was read.


def intern(facts: Facts, columns: Sequence[tuple[str, str]]) -> tuple[pa.ChunkedArray, list[Ids]]:
    """The distinct ids in these tables' columns, and for each column where its rows' ids are among them."""
    ends = np.cumsum([facts.run(f"SELECT count(*) FROM {table}")[0][0] for table, _ in columns])
    piles: list[_Cards] = [[] for _ in range(0, ends[-1], _PILE)]
    first, place_type = 0, np.min_scalar_type(ends[-1])
    for ids, hashes in _read(facts, columns, len(piles)):
        order = hashes.argsort(kind="stable")  # By radix.
        dealt, places = ids.take(order), (order + first).astype(place_type)
        bounds = pairwise([0, *np.bincount(hashes).cumsum()])
        for pile, (start, end) in zip(piles, bounds, strict=False):
            pile.append((dealt[start:end], places[start:end]))
        first += len(ids)
    found: list[pa.Array] = []
    codes = np.empty(ends[-1], np.int32)
    for pile in filter(None, piles):
        parts, part_places = zip(*pile, strict=True)
        encoded = pa.concat_arrays(parts).dictionary_encode()
        codes[np.concatenate(part_places)] = encoded.indices.to_numpy() + sum(map(len, found))
        found.append(encoded.dictionary)
    return pa.chunked_array(found, pa.large_string()), np.split(codes, ends[:-1])


def _read(facts: Facts, columns: Sequence[tuple[str, str]], piles: int) -> Iterator[tuple[pa.Array, Ids]]:
    for table, column in columns:
        query = f"SELECT {column}, (hash({column}) % {piles})::USMALLINT FROM {table}"
        for batch in facts.database.sql(query).to_arrow_reader(_PILE):
            yield batch[0], batch[1].to_numpy()
