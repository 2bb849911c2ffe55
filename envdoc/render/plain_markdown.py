"""Writes a block of an author's text as Markdown again, which reads better than HTML in a terminal or a README."""

import re
import textwrap

from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup

from envdoc.plumbing import escaping

# A tag, a picture, or a link that does not lead to the web.
_NEEDS_CLEANING = re.compile(r"<|!\[|\]\((?!https?://)|\]:")
_OPENS_A_BLOCK = re.compile(r"[#>~]|```|[-+*=_]+(\s|$)|\d+[.)]")


class _NotPlainError(Exception):
    pass


def of_block(node: SyntaxTreeNode) -> Markup | None:
    """The block's Markdown, or None where it holds something that only sanitised HTML can carry."""
    try:
        return Markup(_block(node))
    except _NotPlainError:
        return None


def fenced(code: str, language: str = "python") -> Markup:
    """A block of code, in a fence that is longer than any run of backticks in it."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", code))])
    return Markup(f"{fence}{language}\n{code}\n{fence}")


def _block(node: SyntaxTreeNode) -> str:
    match node.type:
        case "paragraph" if not _OPENS_A_BLOCK.match(node.children[0].content):
            return _line(node.children[0])
        case "bullet_list" | "ordered_list":
            start = int(node.attrs.get("start", 1))
            return "\n".join(_item(item, number) for number, item in enumerate(node.children, start))
        case "table":
            head, *body = ([_cell(cell) for cell in row.children] for part in node.children for row in part.children)
            return "\n".join(f"| {' | '.join(row)} |" for row in (head, ["---"] * len(head), *body))
        case "fence" if re.fullmatch(r"\w*", language := node.info.strip()):
            lines = node.content.rstrip().expandtabs(4).split("\n")
            return str(fenced("\n".join(map(escaping.terminal, lines)), language))
    raise _NotPlainError


def _item(item: SyntaxTreeNode, number: int) -> str:
    marker = "- " if item.markup in "-+*" else f"{number}. "
    return marker + textwrap.indent("\n\n".join(map(_block, item.children)), " " * len(marker)).lstrip()


def _cell(cell: SyntaxTreeNode) -> str:
    return _line(cell.children[0]).replace("|", "\\|")


def _line(inline: SyntaxTreeNode) -> str:
    if _NEEDS_CLEANING.search(inline.content):
        raise _NotPlainError
    return escaping.terminal(inline.content)
