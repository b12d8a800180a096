"""Page tokens. The server remembers nothing, so any replica with the same data can give the next page."""

import base64
import struct

from xxhash import xxh3_64_intdigest

from askmesh.errors import BadInputError
from askmesh.v1.query_pb2 import Node

# The page's first row, and digests of the data's version and of the query.
_LAYOUT = struct.Struct("!IQQ")
_START_AGAIN = "Start again without a page token."


class Pages:
    """The pages of one query on one version of the data."""

    def __init__(self, version: str, tree: Node) -> None:
        self._version = xxh3_64_intdigest(version.encode())
        self._tree = xxh3_64_intdigest(tree.SerializeToString(deterministic=True))

    def token(self, offset: int) -> str:
        return base64.urlsafe_b64encode(_LAYOUT.pack(offset, self._version, self._tree)).decode().rstrip("=")

    def offset(self, token: str) -> int:
        if not token:
            return 0
        try:
            offset, version, tree = _LAYOUT.unpack(base64.b64decode(token + "=", "-_", validate=True))
        except (ValueError, struct.error):
            raise BadInputError(f"The page token is not one that Run gave. {_START_AGAIN}") from None
        if version != self._version:
            raise BadInputError(f"The data has changed since that page token was given. {_START_AGAIN}")
        if tree != self._tree:
            raise BadInputError(
                "The page token belongs to another query. Send it with that query, unchanged."
            )
        return int(offset)
