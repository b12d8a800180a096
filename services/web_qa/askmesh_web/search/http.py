"""JSON over HTTP for the search services: bounded in time and size, and with no secret in any error."""

import html
import json
import logging
import re
import time
from collections.abc import Mapping
from email.utils import mktime_tz, parsedate_tz
from importlib import metadata
from typing import Any

import httpx

from askmesh.errors import BadInputError
from askmesh.limits import SNIPPET_CHARACTERS
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Snippet
from askmesh_web.search.backend import SearchError

_MOST_BYTES = 16 * 2**20
_OPERATORS = re.compile(r"[\"“”*!:<>()|~^\\?{}\[\]\x00-\x1f]|(?<!\S)[-+]+")
_BOOLEANS = re.compile(r"\b(?:AND|OR|NOT|NEAR)\b")
_TAG = re.compile(r"</?[a-zA-Z][^<>]*>")
# It would log each address, and with it the question and any password.
logging.getLogger("httpx").setLevel(logging.WARNING)


def plain_query(question: str, characters: int, words: int) -> str:
    """The question with nothing that a search service reads as a command, cut between words."""
    plain = _BOOLEANS.sub(lambda match: match[0].lower(), _OPERATORS.sub(" ", question))
    query = " ".join(word.lstrip("-+") for word in plain.split()[:words])
    return (
        query
        if len(query) <= characters
        else query[: characters + 1].rpartition(" ")[0] or query[:characters]
    )


def without_markup(text: str | None) -> str:
    return html.unescape(_TAG.sub("", text or ""))


def make_snippet(text: Any, title: Any, url: Any) -> Snippet:
    # JSON can spell half of a surrogate pair, which no message can carry.
    text, title, url = (str(value or "").encode(errors="replace").decode() for value in (text, title, url))
    return Snippet(text=text[:SNIPPET_CHARACTERS], title=title, url=url)


def _retry_after(header: str) -> float:
    if header.strip().isdecimal():
        return float(header)
    moment = parsedate_tz(header)
    return max(mktime_tz(moment) - time.time(), 0) if moment else 0


class JsonService:
    def __init__(self, url: str, setting: str, settings: Settings, advice: Mapping[int, str]) -> None:
        """`advice` is the next step for each status that this service is known to give."""
        try:
            self.url = httpx.URL(url.strip().rstrip("/"))
        except httpx.InvalidURL:
            self.url = httpx.URL()
        self._setting = f"ASKMESH_{setting.upper()}"
        if self.url.scheme not in ("http", "https") or not self.url.host:
            raise BadInputError(f"{self._setting} is not an address. Start it with http:// or https://.")
        self._advice = {429: "Lower ASKMESH_SEARCH_RATE.", **advice}
        contact = f" ({settings.search_contact})" if settings.search_contact else ""
        agent = f"askmesh/{metadata.version('askmesh')}{contact}".encode()
        # A redirect could carry the question, or a key, to a site that nobody configured.
        self._client = httpx.Client(
            headers={b"User-Agent": agent, b"Accept": b"application/json"}, follow_redirects=False
        )

    def call(self, method: str, path: str, deadline: float, **request: Any) -> Any:
        url = self.url.copy_with(path=self.url.path.rstrip("/").removesuffix(path) + path)
        body = bytearray()
        try:
            with self._client.stream(
                method, url, timeout=max(deadline - time.monotonic(), 0.001), **request
            ) as reply:
                if reply.status_code != httpx.codes.OK:
                    advice = self._advice.get(reply.status_code, f"Check {self._setting} and the service.")
                    wait = _retry_after(reply.headers.get("Retry-After", ""))
                    raise SearchError(f"It answered HTTP {reply.status_code}. {advice}", wait)
                for chunk in reply.iter_bytes():
                    body += chunk
                    if time.monotonic() > deadline:
                        raise TimeoutError
                    if len(body) > _MOST_BYTES:
                        raise SearchError(
                            f"Its reply is over {_MOST_BYTES >> 20} MiB. Store shorter documents."
                        )
        except httpx.TimeoutException:
            raise TimeoutError from None
        except httpx.HTTPError as error:
            raise SearchError(f"The call failed ({type(error).__name__}). Check {self._setting}.") from None
        try:
            return json.loads(body)
        except ValueError:
            raise SearchError(f"Its reply is not JSON. Check {self._setting}.") from None
