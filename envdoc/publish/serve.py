"""One run of `serve`: a build, and another after each save, served on loopback.

Open pages reload after a rebuild. A build that fails leaves the last good site up, with the error shown on its pages.
"""

import ast
import contextlib
import json
import threading
import time
from collections.abc import Callable, Iterator
from functools import partial
from http import HTTPStatus
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from typing import Any, NoReturn
from urllib.parse import urlsplit

from envdoc import paths
from envdoc.collect import layout
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.plumbing import files, wording
from envdoc.publish.build import Accept, Built
from envdoc.publish.saves import SaveWatcher, SiteInputs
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


class Session:
    """`load` reads the config afresh, `make` builds a project's site, and `say` speaks to the user."""

    def __init__(
        self, load: Callable[[], Project], make: Callable[[Project, Accept], Built], say: Callable[[str], None]
    ) -> None:
        self._load, self._make, self._say = load, make, say
        self._code_folders: set[Path] = set()  # of envs that are installed from outside the project
        self._files_read: set[Path] = set()  # by the envs, in any build so far
        self._edited: set[Path] = set()  # since the last good build

    def run(self, port: int) -> NoReturn:
        # The port is taken before the first build, which may be long.
        with Server(port) as server, contextlib.closing(SaveWatcher(self._inputs(self._load()))) as watcher:
            written = self._build(server, watcher)
            self._say(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C. A save rebuilds the site.")
            with server.running():
                while True:
                    written = self._rebuild(watcher.wait(written), server, watcher)

    def _rebuild(self, saved: set[Path], server: Server, watcher: SaveWatcher) -> set[Path]:
        self._say(f"Changed: {wording.listed(sorted(map(files.shown, saved)), most=3)}.")
        self._edited |= saved
        try:
            return self._build(server, watcher)
        except Exception as error:  # a half-written template or MkDocs hook may raise anything
            cause = error if isinstance(error, EnvdocError) else f"{type(error).__name__}: {error}."
            server.problem = f"Error: {cause} The last good site stays up."
            self._say(server.problem)
            return set()

    def _build(self, server: Server, watcher: SaveWatcher) -> set[Path]:
        """Build and show the site. Returns the files that this wrote."""
        project = self._load()
        self._watch(watcher, project)  # first, so that a save during the build is not missed
        built = self._make(project, partial(self._refuse_syntax_errors, project.root))
        server.show(built.folder)
        self._edited.clear()
        self._code_folders |= _outside_packages(built.env_files, project.root)
        self._files_read |= {path.resolve() for path in built.files_read}
        self._watch(watcher, project)
        return built.written

    def _watch(self, watcher: SaveWatcher, project: Project) -> None:
        try:
            watcher.watch(self._inputs(project))
        except OSError as error:
            self._say(f"Warning: some folders cannot be watched, so a save may not rebuild the site: {error}.")

    def _inputs(self, project: Project) -> SiteInputs:
        places = layout.find(project)
        named = [*layout.named_files(project), *places.notes, places.docs, *places.theme_files]
        sources = {project.root.resolve(), *self._code_folders}
        # An env may list any folder, such as the project's or /tmp, and only one among its own files holds its data.
        data = {path for path in self._files_read if path.is_file() or not sources.isdisjoint(path.parents)}
        return SiteInputs(sources, {path.resolve() for path in named} | data, places.site)

    def _refuse_syntax_errors(self, root: Path, catalog: Catalog) -> None:
        """Stop a build in which an env fails because a file that was just saved does not parse."""
        places = {env.failure.place for env in catalog.envs if env.failure and env.failure.place}
        for file in {paths.find(place, root).resolve() for place in places} & self._edited:
            try:
                ast.parse(file.read_bytes())
            except SyntaxError as error:
                raise EnvdocError(f"{files.shown(file)}:{error.lineno}: SyntaxError: {error.msg}.") from error


def _outside_packages(env_files: set[Path], root: Path) -> set[Path]:
    """The top folder of each package of envs that is installed in editable mode from outside the project."""
    folders = set()
    for file in env_files:
        if file.is_file() and not file.is_relative_to(root) and not paths.is_installed(str(file)):
            packages = [folder for folder in file.parents if (folder / "__init__.py").exists()]
            folders.add((packages[-1] if packages else file.parent).resolve())
    return folders
