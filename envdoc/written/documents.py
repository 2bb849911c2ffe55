"""Reads the pages, such as a README, that the config's `documents` tie to ids."""

import re
from pathlib import Path

from envdoc.config import Project
from envdoc.errors import suggest
from envdoc.model.base import Location, Text
from envdoc.model.catalog import Suite
from envdoc.model.envs import Registration
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ids import matches
from envdoc.written import naming, regions
from envdoc.written.docstring import Section, plain, sections
from envdoc.written.styles.headings import UNDERLINE

_FRONT_MATTER = re.compile(r"---[ \t]*\n\s*[\w-]+:.*?^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_AN_ID = re.compile(r"[\w/.-]+-v\d+")
_COMMAND = re.compile(r"(bash|sh|shell|console|bibtex)\n|\w*\n\s*(\$ |pip3? |python3? |git |conda |@\w+\{)")


class Documents:
    """A project's documents. Each file is read once."""

    def __init__(self, project: Project) -> None:
        self._pages = [(globs, read(project.root, place)) for place, globs in tied_ids(project).items()]
        self._owners: dict[tuple[str, str], dict[int, set[str]]] = {}  # by suite and text

    def of(self, suite: Suite, id: str) -> list[Text]:
        """The texts for `Env.documents`."""
        return [self._part_for(id, text, suite) for globs, text in self._pages if matches(globs, id, suite.name)]

    def _part_for(self, id: str, text: Text, suite: Suite) -> Text:
        """The text as if it were written for this id alone."""
        if (key := (suite.name, text.markdown)) not in self._owners:
            self._owners[key] = owners(text.markdown, suite.registered)
        owned = self._owners[key]
        lines, found = text.markdown.split("\n"), sections(text.markdown)
        ends = [*(section.line for section in found[1:]), len(lines)]
        for section, end in zip(found, ends, strict=True):
            if not section.level or not (ids := owned.get(section.line)):
                continue
            if id not in ids:
                lines[section.line : end] = [""] * (end - section.line)
            elif (
                section.nested
                and section.is_current
                and ids != owned.get(section.parent.line if section.parent else -1)
            ):
                _retitle(section, lines)
        return text.model_copy(update={"markdown": "\n".join(lines).rstrip()})


def _retitle(section: Section, lines: list[str]) -> None:
    """A section that is named for the env is its description, or else goes on with the topic above it."""
    continues = section.topic not in (None, "description", "usage")
    lines[section.line] = "" if continues else f"{'#' * section.level} Description"
    for at in (section.line - 1, section.line + 1):
        if 0 <= at < len(lines) and UNDERLINE.match(lines[at]):
            lines[at] = ""


def owners(markdown: str, specs: list[Registration]) -> dict[int, set[str]]:
    """The ids that a section is about, by its line. One that is about all of them is left out.

    A heading gives its section to the ids that it names, and to those of its family that have no section elsewhere.
    """
    headed = [section for section in sections(markdown)[1:] if not section.is_page_title]
    named = {section.line: naming.named(section.title, specs) for section in headed}
    have_their_own = set().union(*named.values())
    found: dict[int, set[str]] = {}
    for section in headed:
        below = set().union(*(named[other.line] for other in headed if other.parent is section))
        ids = named[section.line] | (naming.family(section.title, specs) - (have_their_own - below))
        above = found.get(section.parent.line, set()) if section.parent else set()
        if ids or above:
            found[section.line] = ids or above
    return found


def is_about_the_env(section: Section) -> bool:
    """Whether a document's section belongs on the env's page. How to install, run or cite the project does not."""
    if section.topic is not None:
        return section.topic not in ("project", "usage")
    if _is_an_index(section):
        return False
    has_commands = any(_COMMAND.match(f"{listing.language}\n{listing.text}") for listing in section.code)
    return not has_commands and (not section.parent or is_about_the_env(section.parent))


def _is_an_index(section: Section) -> bool:
    """Whether it has a table with a row for each of several ids."""
    rows = (cells for table in section.tables for _, cells in table.rows)
    return sum(any(_AN_ID.fullmatch(plain(cell)) for cell in row) for row in rows) > 2


def tied_ids(project: Project) -> dict[str, list[str]]:
    """The globs of each document that has any, by its path as a catalog stores it."""
    tied: dict[str, list[str]] = {}
    for page in project.documents:
        if page.ids:
            tied.setdefault(files.portable(project.root / page.path, project.root), []).extend(page.ids)
    return tied


def unmatched(project: Project, suites: list[Suite]) -> list[Finding]:
    """The globs of documents that match no id."""
    ids = [(spec.id, suite.name) for suite in suites for spec in suite.registered]
    found = []
    for path, globs in tied_ids(project).items() if ids and not project.other_sources else []:
        for glob in globs:
            if not any(matches([glob], id, suite) for id, suite in ids):
                message = f"The '{glob}' of {path} matches no registered id.{suggest(glob, (id for id, _ in ids))}"
                place = Location(path=str(project.config_file))
                found.append(Finding(rule="unmatched-note", subject=glob, message=message, location=place))
    return found


def read(root: Path, path: str) -> Text:
    """A document, less its front matter and its regions."""
    file = root / path
    text = regions.without_regions(files.read_text(file, files.MAX_TYPED_BYTES), files.shown(file))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return Text(markdown=text.rstrip(), location=Location(path=path, line=1))
