"""Parses a docstring or a note into sections, prose and tables that know their lines."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache

from markdown_it import MarkdownIt
from markdown_it.tree import SyntaxTreeNode
from mdit_py_plugins.dollarmath import dollarmath_plugin

from envdoc.model.base import Text
from envdoc.model.envs import Env

# The first pattern that fits a heading gives its topic.
TOPICS = {
    "history": r"versions?\b|change ?log|history",
    "episode-end": r"episode.{0,3}(end|terminat|truncat)|terminat|truncat|end(ing)? (of|cond)|\bdone\b|time limit",
    "start": r"start|initial",
    "arguments": r"argument|parameter|kwarg|configuration|options",
    "observation": r"observation|^states?( space)?$",
    "action": r"\bactions?\b|^controls?$",
    "rewards": r"reward",
    "info": r"^info(rmation)?\b",
    "description": r"descri|overview|about|summary|introduction|^task|^goal",
}
PLACEHOLDER = re.compile(r"<!--.*?-->|^\W*TODO\b[^\n]*", re.DOTALL | re.MULTILINE)
_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_QUOTES_FOR_FENCE = re.compile(r"(\s*)'''(python|py|bash|shell)\s*$")
_PLAIN_HEADING = re.compile(r"(?:\*\*)?([A-Z][a-z]+(?: [A-Za-z]+)?)(?::\*\*|\*\*:?|:)\s*$")


def parser() -> MarkdownIt:
    return MarkdownIt("commonmark").enable("table").use(dollarmath_plugin, allow_labels=False, double_inline=True)


_PARSER = parser()


@dataclass(frozen=True)
class Prose:
    """A paragraph, or the text of a list item."""

    line: int
    text: str
    in_list: bool


@dataclass(frozen=True)
class Table:
    line: int
    header: list[str]
    rows: list[tuple[int, list[str]]]

    def column(self, pattern: str) -> int | None:
        return next((at for at, title in enumerate(self.header) if re.fullmatch(pattern, plain(title), re.I)), None)


@dataclass
class Section:
    title: str
    level: int
    line: int
    topic: str | None
    nested: bool = False  # its topic is that of the heading above it
    nodes: list[SyntaxTreeNode] = field(default_factory=list)
    blocks: list[Prose | Table] = field(default_factory=list)

    @property
    def has_content(self) -> bool:
        return any(isinstance(block, Table) or PLACEHOLDER.sub("", block.text).strip() for block in self.blocks) or any(
            node.type in ("fence", "code_block", "math_block") for node in self.nodes
        )


@lru_cache(maxsize=256)  # many ids share one docstring
def sections(markdown: str) -> list[Section]:
    """The text before the first heading is a section of level 0."""
    found = [Section("", 0, 0, "description")]
    for node in SyntaxTreeNode(_PARSER.parse(_mend(markdown))).children:
        if node.type == "heading":
            title, level = plain(node.children[0].content).rstrip(":"), int(node.tag[1])
            above = next((section.topic for section in reversed(found) if 0 < section.level < level), None)
            own = None if above == "history" else topic_of(title)
            found.append(Section(title, level, _line(node), own or above, nested=own is None))
        else:
            found[-1].nodes.append(node)
            found[-1].blocks.extend(_blocks(node))
    return found


def topic_of(title: str) -> str | None:
    return next((topic for topic, pattern in TOPICS.items() if re.search(pattern, title, re.I)), None)


def plain(markdown: str) -> str:
    """Inline Markdown without its emphasis, code and link marks."""
    unlinked = re.sub(r"\[([^\][]*)\]\([^()]*\)", r"\1", markdown)
    return " ".join(re.sub(r"`|\*\*|(?<!\w)\*(?=\S)|(?<=\S)\*(?!\w)|</?su[bp]>", "", unlinked).split())


def texts(env: Env) -> list[Text]:
    """The docstring and notes that say something; headings and placeholders don't."""
    written = [env.docstring, *(note.text for note in env.notes)]
    return [text for text in written if text and any(section.has_content for section in sections(text.markdown))]


def _mend(markdown: str) -> str:
    """Repair what docstrings commonly get wrong, and keep every line's number."""
    lines = markdown.split("\n")
    has_headings = any(re.match(r" {0,3}(#+ |[-=]{3,}\s*$)", line) for line in lines)
    opened: int | None = None
    under_plain_heading = False
    for at, line in enumerate(lines):
        if opened is None and (mistyped := _QUOTES_FOR_FENCE.match(line)):
            lines[at], opened = f"{mistyped[1]}```", at
        elif fence := _FENCE.match(line):
            opened = at if opened is None else opened if fence[2].strip() else None
        elif opened is not None:
            if re.match(r"#{2,3} [A-Z]", line) and not lines[at - 1].strip() and topic_of(line.lstrip("# ")):
                lines[at - 1], opened = "```", None  # an unclosed fence would swallow the sections after it
        elif not has_headings and (heading := _PLAIN_HEADING.match(line)) and topic_of(heading[1]):
            lines[at], under_plain_heading = f"## {heading[1]}", True
        elif under_plain_heading:
            lines[at] = line.removeprefix("    ")
    return "\n".join(lines)


def _line(node: SyntaxTreeNode) -> int:
    return node.map[0] if node.map else 0


def _blocks(node: SyntaxTreeNode, in_list: bool = False) -> Iterator[Prose | Table]:
    if node.type == "table":
        rows = [
            (_line(row), [cell.children[0].content for cell in row.children])
            for group in node.children
            for row in group.children
        ]
        yield Table(_line(node), rows[0][1], rows[1:])
    elif node.type == "paragraph":
        yield Prose(_line(node), node.children[0].content, in_list)
    else:
        for child in node.children:
            yield from _blocks(child, node.type == "list_item")
