"""The one table between askmesh's errors and gRPC's status codes, read in both directions."""

import os
import re

from grpc import StatusCode

from askmesh.errors import AskmeshError, BadInputError, NoDataError, StorageError

# gRPC turns a status of more than a few KiB into RESOURCE_EXHAUSTED, and a character can take 12 bytes.
_DETAIL_CHARACTERS = 500
_ROOT = re.compile(r"""(?<![^\s'"(=])/""")

_CODES: dict[type[AskmeshError], StatusCode] = {
    BadInputError: StatusCode.INVALID_ARGUMENT,
    NoDataError: StatusCode.FAILED_PRECONDITION,
    StorageError: StatusCode.DATA_LOSS,
}
_ERRORS = {code: error for error, code in _CODES.items()}
_FAILURES = {
    StatusCode.UNAVAILABLE: "is unavailable. Check the address and any TLS files, and that it is ready.",
    StatusCode.DEADLINE_EXCEEDED: "did not reply in time. Try again, or allow a longer deadline.",
    StatusCode.UNAUTHENTICATED: "refused the call. Set ASKMESH_TOKEN to the server's token.",
    StatusCode.UNIMPLEMENTED: "is some other service. Check the address.",
}


class CallError(AskmeshError):
    """A call failed through no fault of its content: the service is down, late, full or broken."""

    def __init__(self, code: StatusCode, message: str) -> None:
        super().__init__(message)
        self.code = code


def status_of(error: AskmeshError) -> tuple[StatusCode, str]:
    """What a caller is told of an error."""
    if isinstance(error, CallError):
        code = error.code
    else:
        code = next((code for kind, code in _CODES.items() if isinstance(error, kind)), StatusCode.UNKNOWN)
    # Other errors may quote the caller's words, which must not become a way to probe the server's folders.
    message = _without_folders(str(error)) if isinstance(error, StorageError) else str(error)
    return code, message[:_DETAIL_CHARACTERS]


def _without_folders(message: str) -> str:
    """Cut each absolute path down to its name. Folders' names may hold spaces, so the disk is asked."""
    done = ""
    while root := _ROOT.search(message):
        done, message = done + message[: root.start()], message[root.start() :]
        slashes = [slash.end() for slash in re.finditer("/", message)]
        message = message[max(end for end in slashes if os.path.isdir(message[:end])) :]  # noqa: PTH112
    return done + message


def error_of(code: StatusCode, detail: str | None, peer: str) -> AskmeshError:
    """The error for a failed call to `peer`, such as "The ranker at 127.0.0.1:7702"."""
    detail = (detail or code.name)[:_DETAIL_CHARACTERS]
    if code in _ERRORS:
        return _ERRORS[code](detail)
    # The gateway passes on a failure of the ranker behind it, which must not be blamed on the gateway.
    if detail.startswith("The ranker at "):
        return CallError(code, detail)
    return CallError(code, f"{peer} {_FAILURES.get(code) or f'failed with {code.name}: {detail}'}")


def error_in(code_name: str, detail: str) -> AskmeshError:
    """The error for one question of a batch."""
    code = StatusCode.__members__.get(code_name, StatusCode.UNKNOWN)
    return _ERRORS[code](detail) if code in _ERRORS else CallError(code, detail)
