"""JSON lines on standard error, without the words of questions."""

import json
import re
import sys
import traceback
from datetime import UTC, datetime

from askmesh.calls import current_call

_WORD = re.compile(r"\w+")


def log(service: str, event: str, **fields: object) -> None:
    record = {
        "time": datetime.now(UTC).isoformat(timespec="milliseconds"),
        "service": service,
        "event": event,
    }
    if call := current_call.get():
        record["request_id"] = call.request_id
    # One write, so that the lines of four processes do not mix.
    sys.stderr.write(json.dumps(record | fields) + "\n")


def log_crash(service: str, error: Exception, private: str = "") -> None:
    """Log a bug. An exception's message often quotes its input, so the words of `private` are masked."""
    hidden = set(_WORD.findall(private.casefold()))
    message = _WORD.sub(lambda word: "*" if word[0].casefold() in hidden else word[0], str(error)[:2000])
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    log(service, "internal error", error=type(error).__name__, message=message, stack=stack)
