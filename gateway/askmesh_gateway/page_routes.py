"""The web page: static files that hold no data, and call the same HTTP API as any client."""

from pathlib import Path

from starlette.requests import Request
from starlette.responses import FileResponse, Response
from starlette.routing import Route

_FOLDER = Path(__file__).with_name("page")
# Browsers refuse a module of the wrong type, and the system's own table of types may be wrong.
_TYPES = {".html": "text/html", ".css": "text/css", ".js": "text/javascript", ".svg": "image/svg+xml"}


def page_routes() -> list[Route]:
    files = [file for file in _FOLDER.iterdir() if file.suffix in _TYPES]
    return [_route("/" if file.name == "index.html" else f"/page/{file.name}", file) for file in files]


def _route(path: str, file: Path) -> Route:
    async def respond(_: Request) -> Response:
        # Or an upgraded server could be driven by a mixture of old and new scripts.
        return FileResponse(file, media_type=_TYPES[file.suffix], headers={"cache-control": "no-cache"})

    return Route(path, respond)
