"""Parses a docstring, a document or a note into sections, prose and tables that know their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from envdoc.model.base import Text
from envdoc.model.envs import Env
from envdoc.written.styles import as_markdown
from envdoc.written.styles.headings import NOT_THIS_ENV, topic_of

DRAFT = "TODO: describe the task, and what makes it hard."  # the one gap in a note that `envdoc note` wrote
PLACEHOLDER = re.compile(r"<!--.*?-->|^\W*TODO\b[^\n]*", re.DOTALL | re.MULTILINE)
POINTS_TO_ITS_SUITE = re.compile(r"This environment is part of the [^.]*environments?\b[^.]*\.( Please [^.]*\.)?$")
_REGION = re.compile(r"\s*<!--\s*envdoc\s*:", re.IGNORECASE)
_MARKUP = re.compile(r"[`*_\[<&\\$]")
_UNSEEN_TAG = re.compile(r"</?(su[bp]|a|b|i|em|strong|code|span)\b")


def parser() -> MarkdownIt:
    markdown = MarkdownIt("commonmark").enable("table")
    return markdown.use(dollarmath_plugin, allow_labels=False, allow_digits=False, double_inline=True)


_PARSER = parser()


@dataclass(frozen=True)
class Prose:
    """A paragraph, or the text of a list item."""

    line: int
    text: str
    depth: int  # how many lists it stands in
    opens_item: bool = False

    @property
    def in_list(self) -> bool:
        return self.depth > 0


@dataclass(frozen=True)
class Table:
    """A table's cells as inline Markdown, each row with its line."""

    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]

    def column(self, pattern: str) -> int | None:
        """The first column whose heading fits."""
        return next((at for at, title in enumerate(self.header) if re.fullmatch(pattern, plain(title), re.I)), None)


@dataclass(frozen=True)
class Listing:
    """A block of code."""

    line: int  # of the first line of its text
    language: str
    text: str

    def line_at(self, position: int) -> int:
        return self.line + self.text.count("\n", 0, position)


@dataclass
class Section:
    """A heading and what stands under it, up to the next heading."""

    title: str
    level: int
    line: int
    topic: str | None
    nested: bool = False  # its topic is that of the heading above it
    parent: "Section | None" = None
    is_page_title: bool = False  # all later headings stand under it
    nodes: list[SyntaxTreeNode] = field(default_factory=list)
    blocks: list[Prose | Table] = field(default_factory=list)
    code: list[Listing] = field(default_factory=list)

    @property
    def is_current(self) -> bool:
        """Whether it may state facts of the env as it is."""
        return self.topic not in NOT_THIS_ENV

    @property
    def tables(self) -> list[Table]:
        return [block for block in self.blocks if isinstance(block, Table)]

    @property
    def covers(self) -> set[str]:
        """The topics on which it says something: under its heading, or in a row or a column of a table."""
        if not self.has_content:
            return set()
        halves = re.split(" and | & ", self.title)  # "Observations and actions" is a heading for both
        labels = [cell for table in self.tables for cell in (*table.header, *(cells[0] for _, cells in table.rows))]
        in_tables = [plain(label) for label in labels if re.search("(?i)space|shape", label)]
        return {topic for topic in (self.topic, *map(topic_of, [*halves, *in_tables])) if topic}

    @property
    def has_content(self) -> bool:
        """Whether it says something. Comments and `TODO` lines don't; a region that envdoc fills does."""
        if self.code or any(node.type == "math_block" for node in self.nodes):
            return True
        if any(node.type == "html_block" and _REGION.match(node.content) for node in self.nodes):
            return True
        return any(isinstance(block, Table) or PLACEHOLDER.sub("", block.text).strip() for block in self.blocks)


@lru_cache(maxsize=256)  # many ids share one docstring
def sections(markdown: str) -> list[Section]:
    """The sections of a text. What comes before the first heading is one of level 0."""
    found = [Section("", 0, 0, "description")]
    nodes = SyntaxTreeNode(_tokens(markdown)).children
    page_title = _page_title(nodes)
    for node in nodes:
        if node.type != "heading":
            found[-1].nodes.append(node)
            found[-1].blocks.extend(_blocks(node))
            found[-1].code.extend(_listing(part) for part in node.walk() if part.type in ("fence", "code_block"))
            continue
        title, level = plain(node.children[0].content).rstrip(":"), int(node.tag[1])
        if node is page_title:
            found.append(Section(title, level, _line(node), "description", is_page_title=_is_above_all(node, nodes)))
            continue
        headed = found[2:] if page_title else found[1:]
        above = next((section for section in reversed(headed) if section.level < level), None)
        inherited = above.topic if above else None
        own = None if inherited in NOT_THIS_ENV else topic_of(title)
        if own == "usage" and inherited:  # an example of an argument belongs with the arguments
            own = None
        found.append(Section(title, level, _line(node), own or inherited, nested=own is None, parent=above))
    return found


def descriptions(markdown: str) -> list[Section]:
    """The sections that say what the env is, the most telling first. A page's opening may be about its suite."""
    found = [section for section in sections(markdown) if section.topic == "description"]
    has_title = any(section.is_page_title for section in found)
    return sorted(found, key=lambda section: has_title and section.title != "Description")


def section_at(markdown: str, line: int) -> Section:
    return [section for section in sections(markdown) if section.line <= line][-1]


def _tokens(text: str) -> list[Token]:
    """The text as Markdown's tokens, each with its lines in the text itself."""
    markdown, origins = as_markdown(text)
    tokens = _PARSER.parse(markdown)
    for token in tokens:
        if token.map:
            first, last = (origins[min(line, len(origins) - 1)] for line in (token.map[0], token.map[1] - 1))
            token.map = [first, last + 1]
    return tokens


def _page_title(nodes: list[SyntaxTreeNode]) -> SyntaxTreeNode | None:
    """The heading that names the whole page, as a README's first does. What follows it is a description."""
    headings = [node for node in nodes if node.type == "heading"]
    if not headings or (headings[0].tag != "h1" and headings[0] is not nodes[0]):
        return None
    is_above_others = headings[0].tag == "h1" and len(headings) > 1 and _is_above_all(headings[0], nodes)
    return headings[0] if is_above_others or not topic_of(plain(headings[0].children[0].content)) else None


def _is_above_all(heading: SyntaxTreeNode, nodes: list[SyntaxTreeNode]) -> bool:
    return all(node.tag > heading.tag for node in nodes if node.type == "heading" and node is not heading)


@lru_cache(maxsize=4096)  # cells such as `-Inf` come up again and again
def plain(markdown: str) -> str:
    """The words of inline Markdown, without its markup. A formula keeps its dollar signs."""
    if _MARKUP.search(markdown):
        markdown = "".join(map(_words, _PARSER.parseInline(markdown)[0].children or []))
    return " ".join(markdown.split())


def _words(token: Token) -> str:
    if token.type.startswith("math_"):
        return f"${token.content}$"
    if token.type in ("softbreak", "hardbreak"):
        return " "
    if token.type == "html_inline" and _UNSEEN_TAG.match(token.content):
        return ""
    return token.content


def texts(env: Env) -> list[Text]:
    """The docstring, documents and notes that say something. Headings, placeholders and a draft don't."""
    written = [env.docstring, *env.documents, *(note.text for note in env.notes)]
    finished = (text for text in written if text and DRAFT not in text.markdown)
    return [text for text in finished if any(section.has_content for section in sections(text.markdown))]


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _listing(node: SyntaxTreeNode) -> Listing:
    # A doctest or a literal block of reST has no line of its own for the fence that it was given.
    first, end = node.map or (0, 0)
    has_opening = node.type == "fence" and end - first > node.content.count("\n")
    return Listing(first + has_opening, node.info.strip(), node.content)


def _blocks(node: SyntaxTreeNode, depth: int = 0) -> Iterator[Prose | Table]:
    if node.type == "table":
        rows = [
            (_line(row), [cell.children[0].content for cell in row.children])
            for group in node.children
            for row in group.children
        ]
        yield Table(_line(node), rows[0][1], rows[1:])
    elif node.type == "html_block" and "<tr" in node.content.lower():
        from envdoc.written import html_tables  # late: its parser is slow to import

        for (first, header), *body in html_tables.rows(node.content):
            yield Table(_line(node) + first, header, [(_line(node) + line, cells) for line, cells in body])
    elif node.type == "paragraph":
        opens_item = bool(node.parent and node.parent.type == "list_item" and not node.previous_sibling)
        # A list that counts from 0 gives indices, which are a part of what it says.
        is_indexed = opens_item and node.parent and node.parent.parent and node.parent.parent.attrs.get("start") == 0
        index = f"{node.parent.info}: " if is_indexed and node.parent else ""
        yield Prose(_line(node), index + node.children[0].content, depth, opens_item)
    else:
        for child in node.children:
            yield from _blocks(child, depth + (node.type == "list_item"))
