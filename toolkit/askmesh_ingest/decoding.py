"""Turns bytes into text, for imported files and for documents alike."""

import math

import charset_normalizer

# In order of preference. Nearly any bytes are valid Windows-1252, but none are valid UTF-8 by chance.
_CODECS = {"utf_8": "utf_8_sig", "utf_16": "utf_16", "cp1252": "cp1252"}


def encoding_of(content: bytes) -> str | None:
    """The codec that reads these bytes and drops their byte-order mark, if there is one."""
    valid = charset_normalizer.from_bytes(
        content, cp_isolation=list(_CODECS), threshold=math.inf, preemptive_behaviour=False
    )
    return next((codec for name, codec in _CODECS.items() if name in {m.encoding for m in valid}), None)
