"""What the network is told about each option of one decision, given the choices before it."""

from collections.abc import Iterable

import numpy as np

from askmesh.models.signatures import Array
from askmesh_ranker.tables.grammar.choices import Decision, Option, Role
from askmesh_ranker.tables.literals import Literal
from askmesh_ranker.tables.model.features import EncodedQuestion, is_in_range
from askmesh_ranker.tables.schema import Field

# One bit each.
CUES = 9
_OPEN, _CHOSEN, _OF_ROOT, _NEXT_TO_ROOT, _HOLDS, _HOLDS_EXACTLY, _IN_RANGE, _TABLE_USED, _DETOUR = (
    1 << bit for bit in range(CUES)
)


def cues(question: EncodedQuestion, decision: Decision, earlier: Iterable[Option]) -> Array:
    """A number for each of the question's options, which is 0 if the decision does not offer it."""
    chosen = set(earlier)
    tables = {each.table for each in chosen if isinstance(each, Field)}
    said = [each for each in chosen if isinstance(each, Literal)]
    distances = question.context.schema.distances(decision.root) if decision.root else {}
    literal, codes = decision.literal, []
    for option in decision.options:
        code = _OPEN | _CHOSEN * (option in chosen)
        if isinstance(option, Field):
            distance = distances.get(option.table)
            code |= _OF_ROOT * (distance == 0) | _NEXT_TO_ROOT * (distance == 1)
            code |= _TABLE_USED * (option.table in tables)
            if literal and (held := literal.stored.get(option.id)):
                code |= _HOLDS | _HOLDS_EXACTLY * (held.quality > 0.98)
            code |= _IN_RANGE * bool(literal and is_in_range(literal, option))
        elif isinstance(option, Literal):
            code |= _CHOSEN * any(option.overlaps(each.start, each.end) for each in said)
        elif decision.role is Role.HOP:
            first = decision.routes[0]
            is_plainest = option is first[0] if first else not hasattr(option, "step")
            shortest = min((len(route) for route in decision.routes if route[:1] == (option,)), default=0)
            code |= _OF_ROOT * is_plainest | _DETOUR * (shortest > len(first))
        codes.append(code)
    found = np.zeros(len(question.options), np.int16)
    found[[question.places[option] for option in decision.options]] = codes
    return found


def unpacked(codes: Array) -> Array:
    bits: Array = (codes[..., None] >> np.arange(CUES, dtype=np.int16) & 1).astype(np.float32)
    return bits
