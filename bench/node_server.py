"""A stand-in JSON-RPC node on loopback."""

import json
from collections.abc import Callable
from http.server import BaseHTTPRequestHandler, HTTPServer
from typing import Any


def node_server(answer: Callable[[dict[str, Any]], str]) -> HTTPServer:
    """`answer` gives the whole reply to one call."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            calls = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
            is_batch = isinstance(calls, list)
            body = (f"[{','.join(map(answer, calls))}]" if is_batch else answer(calls)).encode()
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    return HTTPServer(("127.0.0.1", 0), Handler)
