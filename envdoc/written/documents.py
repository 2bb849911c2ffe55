"""Reads the pages, such as a README, that the config's `documents` tie to ids."""

import re

from envdoc.config import Project
from envdoc.errors import suggest
from envdoc.model.base import Location, Text
from envdoc.model.catalog import Suite
from envdoc.model.envs import Registration
from envdoc.model.findings import Finding
from envdoc.plumbing import files
from envdoc.plumbing.ids import matches
from envdoc.written import regions
from envdoc.written.docstring import sections

_FRONT_MATTER = re.compile(r"---[ \t]*\n\s*[\w-]+:.*?^(?:---|\.\.\.)[ \t]*$", re.DOTALL | re.MULTILINE)
_WORD = re.compile(r"[\w/.-]*\w")


class Documents:
    """A project's documents. Each file is read once, less its front matter and what envdoc generated in it."""

    def __init__(self, project: Project) -> None:
        self._pages = [(globs, _read(project, place)) for place, globs in tied_ids(project).items()]

    def of(self, suite: Suite, id: str) -> list[Text]:
        """The texts for `Env.documents`."""
        return [_without_other_envs(text, suite, id) for globs, text in self._pages if matches(globs, id, suite.name)]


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


def _read(project: Project, path: str) -> Text:
    file = project.root / path
    text = regions.without_regions(files.read_text(file, files.MAX_TYPED_BYTES), files.shown(file))
    if front := _FRONT_MATTER.match(text):
        text = "\n" * front[0].count("\n") + text[front.end() :]
    return Text(markdown=text.rstrip(), location=Location(path=path, line=1))


def _without_other_envs(text: Text, suite: Suite, id: str) -> Text:
    """A section whose heading names other ids of the suite, and not this one, is left blank with its subsections."""
    lines, found = text.markdown.split("\n"), sections(text.markdown)
    for at, section in enumerate(found):
        words = set(_WORD.findall(section.title))
        named = {spec.id for spec in suite.registered if not words.isdisjoint(_names(spec))}
        is_page_title = at == 1 and all(later.level > section.level for later in found[2:])
        if named and id not in named and not is_page_title:
            end = next((later.line for later in found[at + 1 :] if later.level <= section.level), len(lines))
            lines[section.line : end] = [""] * (end - section.line)
    return text.model_copy(update={"markdown": "\n".join(lines).rstrip()})


def _names(spec: Registration) -> set[str]:
    """The id with and without its version and its namespace."""
    return {name for full in (spec.id, spec.name) for name in (full, full.rpartition("/")[2])}
