import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

from askmesh.home import Home
from askmesh.settings import Settings
from askmesh.v1.common_pb2 import Snippet
from askmesh.v1.web_qa_pb2 import ReadRequest
from askmesh_web.service import WebQa


@pytest.fixture
def home(tmp_path):
    return Home(tmp_path / "home")


@pytest.fixture
def read(home):
    """Asks of the given texts, or with none of whatever `home` has indexed."""
    service = WebQa(home, Settings())

    def ask(question, *texts, **fields):
        snippets = [text if isinstance(text, Snippet) else Snippet(text=text) for text in texts]
        return service.read(ReadRequest(question=question, snippets=snippets, **fields))

    return ask


@pytest.fixture
def replay():
    """Starts a local server that gives its replies in turn, and then repeats the last.

    A reply is JSON, bytes, a (status, headers) pair, "stall", or "trickle".
    """
    servers, finished = [], threading.Event()

    def start(*replies):
        calls = []

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                reply = replies[min(len(calls), len(replies) - 1)]
                address = urlsplit(self.path)
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                query = dict(parse_qsl(address.query))
                calls.append(SimpleNamespace(path=address.path, query=query, headers=self.headers, body=body))
                if reply == "stall":
                    finished.wait()
                    return
                status, headers = reply if isinstance(reply, tuple) else (200, {})
                self.send_response(status)
                for name, value in headers.items():
                    self.send_header(name, value)
                self.end_headers()
                while reply == "trickle" and not finished.wait(0.05):
                    self.wfile.write(b" ")
                if isinstance(reply, bytes | dict):
                    self.wfile.write(reply if isinstance(reply, bytes) else json.dumps(reply).encode())

            do_POST = do_GET

            def log_message(self, *_):
                pass

        server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        server.handle_error = lambda *_: None
        threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
        servers.append(server)
        return SimpleNamespace(url=f"http://127.0.0.1:{server.server_port}", calls=calls)

    yield start
    finished.set()
    for server in servers:
        server.shutdown()
        server.server_close()
