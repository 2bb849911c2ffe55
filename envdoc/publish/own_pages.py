"""Finds, among a repository's own pages, the one that documents each id."""

import os
import re
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from envdoc.errors import EnvdocError
from envdoc.model.envs import Registration
from envdoc.plumbing import files, git
from envdoc.written import documents, naming
from envdoc.written.docstring import Section, sections
from envdoc.written.styles.headings import topic_of

MAX_PAGES = 2000
_SUFFIXES = (".md", ".markdown", ".rst")
_NOT_DOCS = {
    "node_modules",
    "build",
    "dist",
    "site-packages",
    "test",
    "tests",
    "examples",
    "third_party",
    "envdoc-notes",
}
_NAMED_FOR_ITS_FOLDER = ("readme", "index")
_FACTS = {"observation", "action", "rewards", "episode-end"}
_QUOTED = re.compile(r"""(?<=["'`:])[\w/.-]+(?=["'`])""")


class Score(NamedTuple):
    """How well a page fits an id. The greater one wins."""

    gives_facts: bool
    closeness: int  # of the name that it calls the id by
    topics: int
    is_named_for_it: bool  # and not only a section of it


def find(root: Path, specs: list[Registration], generated: list[Path]) -> dict[str, list[str]]:
    """The ids that each page documents, by its path. `generated` are the folders that envdoc itself fills or reads."""
    best: dict[str, tuple[Score, str]] = {}
    for path in _pages(root, generated):
        try:
            markdown = documents.read(root, path).markdown
        except EnvdocError:  # it is no page that could be checked
            continue
        for id, score in _scores(Path(path), markdown, specs).items():
            if id not in best or score > best[id][0]:
                best[id] = score, path
    found = defaultdict(list)
    for spec in specs:
        if spec.id in best:
            found[best[spec.id][1]].append(spec.id)
    return dict(found)


def _pages(root: Path, generated: list[Path]) -> list[str]:
    """Those nearer the top come first, and so win a tie."""
    paths = sorted(_files(root, generated), key=lambda path: (len(path.parts), path))[:MAX_PAGES]
    ignored = set(git.ignored(root, paths)) if paths else set()
    return [path.as_posix() for path in paths if path.as_posix() not in ignored]


def _files(root: Path, generated: list[Path]) -> Iterator[Path]:
    for folder, subfolders, names in os.walk(root):
        subfolders[:] = [
            name
            for name in subfolders
            if name[0] not in "._"
            and name not in _NOT_DOCS
            and Path(folder, name).resolve() not in generated
            and not Path(folder, name, "pyvenv.cfg").exists()
        ]
        for path in (Path(folder, name) for name in names if name.lower().endswith(_SUFFIXES)):
            if topic_of(path.stem) not in ("history", "project") and not path.is_symlink():
                yield Path(files.portable(path, root))


def _scores(path: Path, markdown: str, specs: list[Registration]) -> dict[str, Score]:
    """How well the page fits each id that it documents at all."""
    found = [section for section in sections(markdown) if section.is_current]
    owners = documents.owners(markdown, specs)
    shared = {topic for section in found if section.line not in owners for topic in section.covers & _FACTS}
    own: dict[str, set[str]] = defaultdict(set)  # by each id that has a section of its own
    for section in found:
        for id in owners.get(section.line, ()) if section.has_content else ():
            own[id] |= section.covers & _FACTS

    closeness = _closeness(path, found, specs) if any(map(_has_prose, found)) else {}
    is_main_readme = len(path.parts) == 1 and path.stem.lower() == "readme"
    named_for = set() if is_main_readme else set(closeness)
    if is_main_readme:  # its title names the project, and not one id
        is_one_env = len({spec.entry_point for spec in specs if spec.id in closeness}) == 1
        ids = {spec.id for spec in specs} if shared else _mentioned(markdown, specs)
        closeness = dict.fromkeys(ids.union(closeness if is_one_env else ()), 0) | dict.fromkeys(own, 2)
    else:
        by_mention = _mentioned(markdown, specs) if shared and not closeness else set()
        if not shared:  # a page that has only a family's name may be about a robot, say
            mentioned = _mentioned(markdown, specs)
            closeness = {id: close for id, close in closeness.items() if close > 1 or id in mentioned}
        closeness = dict.fromkeys(by_mention, 0) | {id: 2 for id in own if own[id]} | closeness
    facts = {id: shared | own.get(id, set()) for id in closeness}
    return {id: Score(bool(facts[id]), closeness[id], len(facts[id]), id in named_for) for id in closeness}


def _closeness(path: Path, found: list[Section], specs: list[Registration]) -> dict[str, int]:
    """The ids that the page's file name or title names: 1 as their family, 2 among other words, and 3 alone."""
    titles = [path.parent.name if path.stem.lower() in _NAMED_FOR_ITS_FOLDER else path.stem]
    titles += [section.title for section in found if section.is_page_title]
    if any(topic_of(title) in ("usage", "project") for title in titles):
        return {}
    ways = enumerate((naming.family, naming.named, naming.exactly), 1)
    return {id: closeness for closeness, way in ways for title in titles for id in way(title, specs)}


def _has_prose(section: Section) -> bool:
    """A page of an API reference has only directives."""
    return bool(section.blocks) and section.has_content


def _mentioned(markdown: str, specs: list[Registration]) -> set[str]:
    """The ids that the text quotes, and those that share a class with one."""
    quoted = set(_QUOTED.findall(markdown))
    classes = {spec.entry_point for spec in specs if spec.id in quoted or spec.name in quoted}
    return {spec.id for spec in specs if spec.entry_point in classes}
