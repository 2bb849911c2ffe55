"""One run of `serve`: a build, and another after each save. A build that fails leaves the last good site up."""

import ast
import contextlib
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import NoReturn

from envdoc import paths
from envdoc.collect import layout
from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Catalog
from envdoc.plumbing import files, wording
from envdoc.publish.build import Accept, Built
from envdoc.publish.live.server import Server
from envdoc.publish.live.watcher import Inputs, Watcher


class Session:
    """`load` reads the config afresh, `make` builds a project's site, and `say` speaks to the user."""

    def __init__(
        self, load: Callable[[], Project], make: Callable[[Project, Accept], Built], say: Callable[[str], None]
    ) -> None:
        self._load, self._make, self._say = load, make, say
        self._code_folders: set[Path] = set()  # of envs that are installed from outside the project
        self._edited: set[Path] = set()  # since the last good build

    def run(self, port: int) -> NoReturn:
        # The port is taken before the first build, which may be long.
        with Server(port) as server, contextlib.closing(Watcher(self._inputs(self._load()))) as watcher:
            written = self._build(server, watcher)
            self._say(f"Serving at http://127.0.0.1:{server.server_port}/ until Ctrl-C. A save rebuilds the site.")
            with server.running():
                while True:
                    written = self._rebuild(watcher.wait(written), server, watcher)

    def _rebuild(self, saved: set[Path], server: Server, watcher: Watcher) -> set[Path]:
        self._say(f"Changed: {wording.listed(sorted(map(files.shown, saved)), most=3)}.")
        self._edited |= saved
        try:
            return self._build(server, watcher)
        except Exception as error:  # a half-written template or MkDocs hook may raise anything
            cause = error if isinstance(error, EnvdocError) else f"{type(error).__name__}: {error}."
            server.problem = f"Error: {cause} The last good site stays up."
            self._say(server.problem)
            return set()

    def _build(self, server: Server, watcher: Watcher) -> set[Path]:
        """Build and show the site. Returns the files that this wrote."""
        project = self._load()
        self._watch(watcher, project)  # first, so that a save during the build is not missed
        built = self._make(project, partial(self._refuse_syntax_errors, project.root))
        server.show(built.folder)
        self._edited.clear()
        self._code_folders |= _outside_packages(built.env_files, project.root)
        self._watch(watcher, project)
        return built.written

    def _watch(self, watcher: Watcher, project: Project) -> None:
        try:
            watcher.watch(self._inputs(project))
        except OSError as error:
            self._say(f"Warning: some folders cannot be watched, so a save may not rebuild the site: {error}.")

    def _inputs(self, project: Project) -> Inputs:
        places = layout.find(project)
        named = [*layout.named_files(project), *places.notes, places.docs, *places.theme_files]
        sources = {project.root.resolve(), *self._code_folders}
        return Inputs(sources, {path.resolve() for path in named}, places.site)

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
