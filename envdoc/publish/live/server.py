"""Serves the built site on loopback. Its pages reload after a rebuild, and show the error of one that failed."""

import contextlib
import json
import threading
import time
from collections.abc import Iterator
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from envdoc.errors import EnvdocError
from envdoc.render import templating

STATUS_PATH = "/.envdoc-status"


class Server(ThreadingHTTPServer):
    """Takes its port at once, and answers within `running`."""

    def __init__(self, port: int) -> None:
        try:
            super().__init__(("127.0.0.1", port), _Handler)
        except OSError as error:
            raise EnvdocError(f"Port {port} cannot be used: {error.strerror}. Choose another with --port.") from error
        self.folder = Path()
        self.build = ""  # tells one build from the next, across restarts too
        self.problem = ""

    def show(self, folder: Path) -> None:
        """Serve a new build."""
        self.folder, self.build, self.problem = folder, str(time.time_ns()), ""

    @contextlib.contextmanager
    def running(self) -> Iterator[None]:
        threading.Thread(target=self.serve_forever, daemon=True).start()
        try:
            yield
        finally:
            self.shutdown()


class _Handler(SimpleHTTPRequestHandler):
    """Answers with the site's files, and adds to each page the script that follows the server's status."""

    server: Server

    def __init__(self, request: Any, address: Any, server: Server) -> None:
        with contextlib.suppress(ConnectionError):  # a page that reloads drops its requests
            super().__init__(request, address, server, directory=str(server.folder))

    def do_GET(self) -> None:
        path, build = urlsplit(self.path).path, self.server.build
        file = Path(self.translate_path(self.path), "index.html" if path.endswith("/") else "")
        if path == STATUS_PATH:
            status = {"build": build, "problem": self.server.problem}
            self._send("application/json", json.dumps(status).encode())
        elif file.suffix == ".html" and file.is_file():
            script = templating.project_file("reload.html", build=build, status_path=STATUS_PATH)
            self._send("text/html; charset=utf-8", file.read_bytes() + script.encode())
        else:
            super().do_GET()

    def end_headers(self) -> None:
        self.send_header("Cache-Control", "no-store")
        super().end_headers()

    def log_message(self, *_: Any, **__: Any) -> None:
        """The terminal is for the messages of builds."""

    def _send(self, kind: str, content: bytes) -> None:
        self.send_response(HTTPStatus.OK)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(content)))
        self.end_headers()
        self.wfile.write(content)
