"""Keeps the regions of a project's own documents up to date, and every other byte as it is."""

import codecs
import json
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

Printer = Callable[[str], str]  # gives the Markdown that a region's command prints


@dataclass(frozen=True)
class MarkedFile:
    """A document that has regions. Its text keeps its line endings."""

    path: Path
    text: str
    encoding: str
    regions: list[Region]

    def stale(self, printer: Printer) -> dict[Region, str]:
        """The regions that are out of date, each with what it should hold."""
        bodies = {}
        for region in self.regions:
            try:
                printed = printer(region.command)
            except EnvdocError as error:
                raise EnvdocError(f"{files.shown(self.path)}:{region.line}: {error}") from error
            if not region.holds(printed):
                bodies[region] = printed
        return bodies

    def rewrite(self, bodies: dict[Region, str]) -> None:
        files.write_whole(self.path, regions.filled(self.text, bodies).encode(self.encoding))


def read(project: Project) -> list[MarkedFile]:
    """The config's documents that have regions, each once."""
    paths = [project.root / document.path for document in project.documents]
    distinct = {path.resolve(): path for path in paths}
    return [file for file in map(_read, distinct.values()) if file.regions]


def findings(project: Project, marked: list[MarkedFile], printer: Printer) -> list[Finding]:
    """A `stale-region` for each region that `sync` would rewrite."""
    found = []
    for file in marked:
        name = files.portable(file.path, project.root)
        for region in file.stale(printer):
            message = f"This region is not what `{region.command}` prints now. Run `envdoc sync`."
            place = Location(path=name, line=region.line)
            found.append(
                Finding(rule="stale-region", subject=name, key=region.command, message=message, location=place)
            )
    return found


def _read(path: Path) -> MarkedFile:
    files.read_text(path, files.MAX_TYPED_BYTES)  # refuses a file that is missing, too large or not text
    content = path.read_bytes()
    # Plain "utf-16" would write a big-endian file back in this machine's order.
    encoding = "utf-16-be" if content.startswith(codecs.BOM_UTF16_BE) else json.detect_encoding(content)
    text = content.decode(encoding)
    return MarkedFile(path, text, encoding, regions.find(text, files.shown(path)))
