"""Keeps the regions of a project's own documents up to date, and every other byte as it is."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.base import Location
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.written import regions
from envdoc.written.regions import Region


class WouldBeWorse(Exception):
    """This run measured less than a region may say. The message completes "The region stays as it is, since"."""


Printer = Callable[[Region], str]  # gives the Markdown that a region's command prints, or raises `WouldBeWorse`


@dataclass(frozen=True)
class MarkedFile:
    """A document that has regions. Its text keeps its line endings and its byte order mark."""

    path: Path
    text: str
    encoding: str
    regions: list[Region]

    def stale(self, printer: Printer) -> tuple[dict[Region, str], list[str]]:
        """The regions that are out of date, each with what it should hold, and a sentence on each that must stay."""
        bodies, kept = {}, []
        for region in self.regions:
            place = f"{files.shown(self.path)}:{region.line}"
            try:
                if not region.holds(printed := printer(region)):
                    bodies[region] = printed
            except WouldBeWorse as reason:
                kept.append(f"{place}: the region stays as it is, since {reason}.")
            except EnvdocError as error:
                raise EnvdocError(f"{place}: {error}") from error
        return bodies, kept

    def as_saved_now(self) -> "MarkedFile":
        return _read(self.path)

    def rewrite(self, bodies: dict[Region, str]) -> None:
        files.write_whole(self.path, regions.filled(self.text, bodies).encode(self.encoding))


def read(project: Project) -> list[MarkedFile]:
    """The config's documents that have regions, each once."""
    paths = [project.root / document.path for document in project.documents]
    distinct = {path.resolve(): path for path in paths}
    return [file for file in map(_read, distinct.values()) if file.regions]


def finding(project: Project, file: MarkedFile, region: Region) -> Finding:
    """The `stale-region` for a region that `sync` would rewrite."""
    name = files.portable(file.path, project.root)
    message = f"This region is not what `{region.command}` prints now. Run `envdoc sync`."
    place = Location(path=name, line=region.line)
    return Finding(rule="stale-region", subject=name, key=region.command, message=message, location=place)


def _read(path: Path) -> MarkedFile:
    with files.open_text(path, files.MAX_TYPED_BYTES, newline="") as file:
        text = file.read()
        return MarkedFile(path, text, file.encoding, regions.find(text, files.shown(path)))
