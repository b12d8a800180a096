"""The metrics that every process has, and the HTTP port that Prometheus reads them from."""

import socket
import socketserver
import threading
from http import HTTPStatus
from http.server import BaseHTTPRequestHandler

import prometheus_client
from prometheus_client import Counter, Gauge, Histogram, Info

from askmesh.serving.access import is_authorised

_SECONDS = (0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2.5, 5, 10, 30)
_METHOD = ("grpc_service", "grpc_method")

STARTED = Counter("grpc_server_started_total", "Calls received.", _METHOD)
HANDLED = Counter("grpc_server_handled_total", "Calls ended, by status code.", (*_METHOD, "grpc_code"))
HANDLING = Histogram("grpc_server_handling_seconds", "Time from call to reply.", _METHOD, buckets=_SECONDS)
IN_PROGRESS = Gauge("askmesh_calls_in_progress", "Calls admitted, whether queued or running.")
QUEUE = Histogram("askmesh_queue_seconds", "Time spent waiting for a worker thread.", buckets=_SECONDS)
STAGES = Histogram("askmesh_stage_seconds", "Time spent in each stage.", ("stage",), buckets=_SECONDS)
BUILD = Info("askmesh_build", "The service and its release.")


class MetricsServer(socketserver.ThreadingTCPServer):
    allow_reuse_address = True
    daemon_threads = True

    def __init__(self, host: str, port: int, token: str | None) -> None:
        self.address_family = socket.AF_INET6 if ":" in host else socket.AF_INET
        self.token = token
        super().__init__((host, port), _Scrape)
        threading.Thread(target=self.serve_forever, args=(0.1,), daemon=True).start()

    def handle_error(self, *_: object) -> None:
        """A scraper that hangs up is not worth a traceback."""

    def stop(self) -> None:
        self.shutdown()
        self.server_close()


class _Scrape(BaseHTTPRequestHandler):
    server: MetricsServer
    timeout = 10

    def do_GET(self) -> None:
        if not is_authorised(self.headers.get("Authorization", ""), self.server.token):
            self._reply(HTTPStatus.UNAUTHORIZED, b"Send the header `Authorization: Bearer TOKEN`.\n")
        elif self.path.partition("?")[0] != "/metrics":
            self._reply(HTTPStatus.NOT_FOUND, b"This port serves /metrics.\n")
        else:
            self._reply(HTTPStatus.OK, prometheus_client.generate_latest())

    def _reply(self, status: HTTPStatus, body: bytes) -> None:
        self.send_response(status)
        self.send_header("Content-Type", "text/plain; version=0.0.4; charset=utf-8")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_: object) -> None:
        """Scrapes are not logged."""
