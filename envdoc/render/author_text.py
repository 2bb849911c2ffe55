"""Docstrings, notes and documents as chapters of sanitised HTML. Python-Markdown would lose half of their tables."""

import html
import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup, escape

from envdoc.model.base import Text
from envdoc.model.findings import Finding
from envdoc.plumbing import escaping
from envdoc.render import sanitising
from envdoc.render.folders import PICTURE_FILE
from envdoc.written import docstring, documents

WEB = ("https://", "http://")
# The heading under which a page gathers each topic of a text.
HEADINGS = {
    "observation": "Observation",
    "action": "Action",
    "rewards": "Rewards",
    "start": "Starting state",
    "episode-end": "Episode end",
    "info": "Info",
    "arguments": "Arguments",
    "history": "Versions",
}
_TAG = re.compile("<[^>]*>")
_IMAGE = re.compile(r'<img((?: \w+="[^"]*")*)>')  # as the cleaner writes it
_FILLED_BY_SPHINX = re.compile(r"\{(eval-rst|auto\w+|toctree|contents|include|literalinclude|raw)\}")
_POINTS_ELSEWHERE = re.compile(r"\[[^\]]*\]\(#[^)]*\)|\([\w-]+\)=|https://\S+/assets/\S+")


class Picture(NamedTuple):
    file: str  # relative to the catalog
    alt: str
    width: str


class Block(NamedTuple):
    """A paragraph, list, table or other block of a text."""

    marked: Markup  # its HTML, with each picture's file as the catalog names it
    kind: str
    lines: range
    markdown: Markup | None  # its source, where that is safe to pass on as it is
    findings: Sequence[Finding] = ()

    @property
    def html(self) -> Markup:
        """The block without its pictures."""
        return Markup(_IMAGE.sub("", self.marked).replace("<p></p>", ""))

    @property
    def is_python(self) -> bool:
        """Whether it is a fence that the site can highlight. MkDocs may take `--8<--` there for a file to include."""
        return bool(self.markdown and re.match(r"`+python\n", self.markdown) and "8<" not in self.markdown)

    @property
    def words(self) -> str:
        return _TAG.sub("", self.marked).replace("&#10;", " ").strip()

    @property
    def pictures(self) -> list[Picture]:
        return [picture for tag in _IMAGE.finditer(self.marked) if (picture := _picture(tag))]

    def illustrated(self, folder: str) -> Markup:
        """The block with its pictures, for a page from which the catalog lies in `folder`."""

        def placed(tag: re.Match[str]) -> str:
            if not (picture := _picture(tag)):
                return ""
            width = f' width="{picture.width}"' if picture.width else ""
            return f'<img src="{folder}{picture.file}" alt="{escaping.markdown(picture.alt)}"{width} loading="lazy">'

        return Markup(_IMAGE.sub(placed, self.marked).replace("<p></p>", ""))


class Chapter(NamedTuple):
    """A heading of a text, and the blocks up to the next one."""

    title: str
    depth: int  # 0 for the text's top headings
    blocks: list[Block]
    topic: str | None = None
    rank: int = 0  # among descriptions, the lowest opens the page
    is_of_a_document: bool = False


def chapters(text: Text, findings: Sequence[Finding], is_document: bool = False) -> list[Chapter]:
    """The text's sections, ready for a page. Each finding goes with the block that holds its statement."""
    found = _chapters(text.markdown, tuple(text.targets.items()), is_document)
    if not findings:
        return found

    def with_findings(block: Block) -> Block:
        places = {text.locate(line) for line in block.lines} - {None}
        return block._replace(findings=[finding for finding in findings if finding.location in places])

    return [chapter._replace(blocks=list(map(with_findings, chapter.blocks))) for chapter in found]


@lru_cache(maxsize=256)
def addresses(markdown: str) -> list[tuple[str, str]]:
    """Each link's and picture's tag, `a` or `img`, with its address as written."""
    found: list[tuple[str, str]] = []
    clean = sanitising.cleaner(lambda tag, address: found.append((tag, address)))
    for section in _unchecked(markdown):
        clean("".join(section))
    return list(dict.fromkeys(found))


def preformatted(text: str) -> Markup:
    """Text for a `<pre>`, with its line breaks."""
    return sanitising.on_one_line(str(escape(text)))


def anchor(heading: str) -> str:
    """The id that MkDocs, Sphinx and GitHub give a plain heading."""
    return "-".join(re.sub(r"[^\w\s-]", "", heading.lower()).split())


@lru_cache(maxsize=256)  # many ids share one docstring
def _chapters(markdown: str, targets: tuple[tuple[str, str], ...], is_document: bool) -> list[Chapter]:
    sections, resolved = docstring.sections(markdown), dict(targets)
    rendered = zip(sections, _unchecked(markdown), strict=True)
    shown = [(one, parts) for one, parts in rendered if not is_document or documents.is_about_the_env(one)]
    anchors = {f"#{anchor(one.title)}": f"#{anchor(HEADINGS.get(one.topic or '', one.title))}" for one, _ in shown}

    def resolve(tag: str, address: str) -> str | None:
        target = resolved.get(address, address if tag == "a" else "")
        if tag == "img":
            return target if PICTURE_FILE.fullmatch(target) else None
        return target if target.startswith(WEB) else anchors.get(address.lower())

    clean = sanitising.cleaner(resolve)
    top = min((section.level for section in sections if section.level), default=0)
    ranks = {section.line: rank for rank, section in enumerate(docstring.descriptions(markdown))}
    found = []
    for section, parts in shown:
        blocks = [
            Block(clean(part), node.type, range(*node.map or (0, 0)), sanitising.plain_markdown(node))
            for node, part in zip(section.nodes, parts, strict=True)
            if not _is_for_another_site(node)
        ]
        blocks = [block for block in blocks if block.words or block.pictures]
        rank = ranks.get(section.line, 0)
        found.append(Chapter(section.title, max(0, section.level - top), blocks, section.topic, rank, is_document))
    return [chapter for chapter in found if chapter.title or chapter.blocks]


@lru_cache(maxsize=256)
def _unchecked(markdown: str) -> list[list[str]]:
    sections = docstring.sections(markdown)
    return [[sanitising.unchecked(node.to_tokens()) for node in section.nodes] for section in sections]


def _is_for_another_site(node: SyntaxTreeNode) -> bool:
    """Whether a block means nothing here: a list of contents, a directive that Sphinx fills, or a video's address."""
    if node.type == "fence":
        return bool(_FILLED_BY_SPHINX.match(node.info) and ".. math::" not in node.content)
    lines = [part.content for part in node.walk() if part.type == "inline"]
    return bool(lines) and node.type != "table" and all(map(_POINTS_ELSEWHERE.fullmatch, lines))


def _picture(tag: re.Match[str]) -> Picture | None:
    given = dict(re.findall(r' (\w+)="([^"]*)"', tag[1]))
    if "src" not in given:
        return None
    width = given.get("width", "")
    return Picture(given["src"], html.unescape(given.get("alt", "")), width if width.isdecimal() else "")
