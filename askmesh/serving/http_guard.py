"""Keeps other sites, and callers without credentials, away from the HTTP port."""

import ipaddress
from http import HTTPStatus
from urllib.parse import urlsplit

from starlette.datastructures import Headers
from starlette.responses import JSONResponse
from starlette.types import ASGIApp, Receive, Scope, Send

from askmesh.serving.access import is_authorised, is_loopback
from askmesh.settings import Settings

LIVENESS_PATH = "/healthz"
READINESS_PATH = "/readyz"
METRICS_PATH = "/metrics"
API_PREFIX = "/v1/"

SAFETY_HEADERS = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "
        "connect-src 'self'; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("referrer-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
]
# Nobody can register a name under these, so no other site can point one at this machine.
_PRIVATE_SUFFIXES = (".localhost", ".local", ".internal", ".svc", ".home.arpa")


def failure(status: int, code: str, message: str) -> JSONResponse:
    headers = {"www-authenticate": "Bearer"} if status == HTTPStatus.UNAUTHORIZED else None
    return JSONResponse({"code": code, "message": message}, status, headers)


class Guard:
    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self._app = app
        self._token = settings.plain_token
        self._is_local = is_loopback(settings.host)
        self._own = settings.host.lower()
        self._hosts = set(settings.http_hosts.lower().replace(",", " ").split())

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await (self._refusal(scope) or self._app)(scope, receive, send)

    def _refusal(self, scope: Scope) -> JSONResponse | None:
        path, headers = scope["path"], Headers(scope=scope)
        if path in (LIVENESS_PATH, READINESS_PATH):
            return None
        is_encrypted = scope["scheme"] == "https"
        if is_encrypted and not scope["state"]["certified"]:
            return failure(401, "UNAUTHENTICATED", "Connect with a client certificate.")
        if self._is_from_another_site(headers):
            return _forbidden("Other sites may not call this port. Behind a proxy, list its name")
        # A page that has rebound its name to this machine has neither a token nor a certificate.
        is_rebindable = not (self._token or is_encrypted)
        # Prometheus scrapes a port that was opened to the network by whatever name it has there.
        is_scrape = path == METRICS_PATH and not self._is_local
        if (
            is_rebindable
            and not is_scrape
            and not self._is_own_name(_host_in(f"//{headers.get('host', '')}"))
        ):
            return _forbidden("This server does not answer to that Host. List the name")
        # A browser cannot send a token when it opens a page, so pages are public and hold no data.
        holds_data = path == METRICS_PATH or path.startswith(API_PREFIX)
        if holds_data and not is_authorised(headers.get("authorization", ""), self._token):
            return failure(401, "UNAUTHENTICATED", "Send the header `Authorization: Bearer TOKEN`.")
        return None

    def _is_from_another_site(self, headers: Headers) -> bool:
        origin = headers.get("origin")
        if origin is None:
            is_foreign = headers.get("sec-fetch-site") in ("cross-site", "same-site")
            # A link to the page is no call.
            return is_foreign and headers.get("sec-fetch-dest") != "document"
        if origin.partition("://")[2] == headers.get("host"):
            return False
        # A proxy may have rewritten the Host header.
        return _host_in(origin) not in self._hosts

    def _is_own_name(self, host: str) -> bool:
        try:
            ipaddress.ip_address(host)
        except ValueError:
            return "." not in host or host.endswith(_PRIVATE_SUFFIXES) or host in (*self._hosts, self._own)
        return True


def _host_in(url: str) -> str:
    try:
        return (urlsplit(url).hostname or "").removesuffix(".")
    except ValueError:
        return "not.a.name"


def _forbidden(message: str) -> JSONResponse:
    return failure(403, "PERMISSION_DENIED", f"{message} in ASKMESH_HTTP_HOSTS.")
