"""Makes an author's Markdown safe for a page: it can run nothing, and loads nothing from another host.

Any block can become sanitised HTML. One that needs no cleaning can also stay Markdown, which reads better in a terminal
or a README.
"""

import re
import textwrap
from collections.abc import Callable, Sequence
from typing import Any

import nh3
from latex2mathml.converter import convert
from markdown_it.token import Token
from markdown_it.tree import SyntaxTreeNode
from markupsafe import Markup, escape

from envdoc.plumbing import escaping
from envdoc.written import docstring

MAX_FORMULA = 4000
Resolve = Callable[[str, str], str | None]  # from a tag's name and its address as written, to the address to use

_HTML = {
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "hr", "i", "img", "kbd",
    "li", "ol", "p", "pre", "s", "small", "span", "strong", "sub", "summary", "sup", "table", "tbody", "td", "th",
    "thead", "tr", "u", "ul",
}  # fmt: skip
_MATHML = {
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow",
    "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
_MATH_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness", "width"}
_ATTRIBUTES = {
    "a": {"href"},
    "img": {"src", "alt", "width"},
    "ol": {"start"},
    "td": {"colspan", "rowspan"},
    **dict.fromkeys(_MATHML, _MATH_ATTRIBUTES),
}
# Their content stays, and the tags go. A raw heading would break the page's outline.
_UNWRAPPED = {"center", "font", "figure", "figcaption", "picture", "source", "h1", "h2", "h3", "h4", "h5", "h6"}
_NEVER_CLOSED = {"br", "hr", "img", "source"}
_TAG_START = re.compile(r"<(?=/?([A-Za-z][\w-]*))")
_PICTURES = ("{figure}", "{image}")
_ASIDES = ("{note}", "{warning}", "{tip}", "{important}", "{caution}", "{attention}", "{admonition}", "{seealso}")
_TWICE_ESCAPED = re.compile(r"(?<!\\)\\(\\[{}])")  # as GitHub needs a brace
_OPTION = re.compile(r"^\s*:([\w-]+):(.*)\n", re.MULTILINE)
# A tag, a picture, or a link that does not lead to the web.
_NEEDS_CLEANING = re.compile(r"<|!\[|\]\((?!https?://)|\]:")
_OPENS_A_BLOCK = re.compile(r"[#>~]|```|[-+*=_]+(\s|$)|\d+[.)]")


def unchecked(tokens: Sequence[Token]) -> str:
    """The tokens as HTML, which is not safe until it has been through a `cleaner`."""
    return str(_PARSER.renderer.render(tokens, _PARSER.options, {}))


def cleaner(resolve: Resolve) -> Callable[[str], Markup]:
    """A function that sanitises HTML. A link or picture keeps only the address that `resolve` gives it."""

    def attribute(tag: str, name: str, value: str) -> str | None:
        return resolve(tag, value) if name in ("href", "src") else value

    clean = nh3.Cleaner(tags=_HTML | _MATHML, attributes=_ATTRIBUTES, attribute_filter=attribute).clean
    return lambda html: on_one_line(clean(html).strip())


def on_one_line(html: str) -> Markup:
    """Safe HTML on one line, so that no Markdown extension finds a fence or a directive in it."""
    return Markup(re.sub(r"[\r\x02\x03]", "", html).replace("\n", "&#10;"))


def _formula(latex: str, display: str) -> str:
    try:
        if len(latex) <= MAX_FORMULA:
            return str(convert(_TWICE_ESCAPED.sub(r"\1", latex), display=display))
    except Exception:  # it raises many kinds on bad input
        pass
    return f"<code>{escape(latex)}</code>"


def _math(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """A formula, unless its first `$` belongs to a price, as in `pays $5 or loses $ 2`."""
    latex, is_inline = tokens[at].content, tokens[at].type == "math_inline"
    if is_inline and latex[:1].isdigit() and latex[-1].isspace():
        return f"${escape(latex)}$"
    return _formula(latex.strip(), "inline" if is_inline else "block")


def _html_block(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """Raw HTML, in which a tag that is not for formatting stays as text: `<seed>` is more often a placeholder."""
    return _TAG_START.sub(lambda tag: "<" if tag[1].lower() in _HTML | _UNWRAPPED else "&lt;", tokens[at].content)


def _html_inline(renderer: Any, tokens: Sequence[Token], at: int, *_: Any) -> str:
    """One raw tag in a line of text. With no tag to close it, as in `a<b and c>d`, it is text."""
    content = tokens[at].content
    if (tag := _TAG_START.match(content)) and tag[1].lower() not in _NEVER_CLOSED and not content.startswith("</"):
        closing = f"</{tag[1].lower()}>"
        if not any(tokens[later].content.lower() == closing for later in range(at + 1, len(tokens))):
            return str(escape(content))
    return _html_block(renderer, tokens, at)


def _fence(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """A block of code, or one of MyST's directives, which are written as fences."""
    kind, content = tokens[at].info.strip(), tokens[at].content
    body = _OPTION.sub("", content)
    if kind.startswith(_PICTURES):
        source, alt = kind.partition("}")[2].strip(), dict(_OPTION.findall(content)).get("alt", "").strip()
        return f'<p><img src="{escape(source)}" alt="{escape(alt)}"></p>{docstring.parser().render(body)}'
    if kind in ("{math}", "math"):
        return _formula(body, "block")
    if kind.startswith(_ASIDES):
        return f"<blockquote>{docstring.parser().render(body)}</blockquote>"
    return f"<pre><code>{escape(content)}</code></pre>"


class _NotPlainError(Exception):
    pass


def plain_markdown(node: SyntaxTreeNode) -> Markup | None:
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


_PARSER = docstring.parser()
_RULES = {"fence": _fence, "html_inline": _html_inline, "html_block": _html_block}
for _name, _rule in (_RULES | dict.fromkeys(("math_inline", "math_inline_double", "math_block"), _math)).items():
    _PARSER.add_render_rule(_name, _rule)
