"""The day that a question's relative dates count from."""

import re
from contextlib import suppress
from datetime import date

from askmesh.errors import BadInputError

# Dates in the future still need room for "next year".
_FORM = re.compile(r"[12]\d{3}-\d\d-\d\d", re.ASCII)


def read_today(text: str) -> date:
    """A request's `today`. If that is empty, it is this machine's date."""
    if not text:
        return date.today()
    with suppress(ValueError):
        if _FORM.fullmatch(text):
            return date.fromisoformat(text)
    raise BadInputError(f"{text[:40]!r} is not a date for today. Write YYYY-MM-DD, such as 2024-03-14.")
