"""What follows one call from hop to hop and into worker threads: its id and its deadline."""

import time
from contextvars import ContextVar
from typing import NamedTuple

REQUEST_ID_HEADER = "x-request-id"


class Call(NamedTuple):
    request_id: str
    # On the monotonic clock.
    deadline: float


current_call: ContextVar[Call | None] = ContextVar("current_call", default=None)
# Outside a server a call has no deadline, since it may load a model first. Each SQL statement then has this.
statement_seconds: ContextVar[float | None] = ContextVar("statement_seconds", default=None)


def remaining_seconds() -> float | None:
    """Time left for the call being served; None outside a server."""
    call = current_call.get()
    return None if call is None else max(call.deadline - time.monotonic(), 0.0)
