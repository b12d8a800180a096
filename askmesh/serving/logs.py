"""JSON lines on standard error, without the words of questions."""

import json
import re
import sys
import traceback
from datetime import UTC, datetime
from typing import Any

from grpc import StatusCode

from askmesh.calls import current_call
from askmesh.status import CallError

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


def internal_error(service: str, error: Exception, request: Any, log_questions: bool) -> CallError:
    """Log a bug, and return what its caller may know of it."""
    # An exception's message often quotes its input.
    hidden = set() if log_questions else set(_WORD.findall(" ".join(_texts(request)).casefold()))
    message = _WORD.sub(lambda word: "*" if word[0].casefold() in hidden else word[0], str(error)[:2000])
    frames = traceback.extract_tb(error.__traceback__)
    stack = [f"{frame.filename}:{frame.lineno} in {frame.name}" for frame in frames]
    log(service, "internal error", error=type(error).__name__, message=message, stack=stack)
    if call := current_call.get():
        detail = f"Internal error. Look for request {call.request_id} in the {service}'s log."
    else:
        detail = f"The {service} failed with an internal error ({type(error).__name__})."
    return CallError(StatusCode.INTERNAL, detail)


def _texts(message: Any) -> list[str]:
    """What a caller wrote in a request. Snippets are left out: they would mask every common word."""
    found = []
    for field, value in message.ListFields():
        if field.name == "snippets" or field.type not in (field.TYPE_STRING, field.TYPE_MESSAGE):
            continue
        for each in value if field.is_repeated else [value]:
            found += [each] if isinstance(each, str) else _texts(each) if hasattr(each, "ListFields") else []
    return found
