"""Docstrings and notes as sanitised HTML. Python-Markdown would lose half of their tables."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Any, NamedTuple

import nh3
from latex2mathml.converter import convert
from markdown_it.token import Token
from markupsafe import Markup, escape

from envdoc.model.base import Text
from envdoc.model.findings import Finding
from envdoc.written import docstring

MAX_FORMULA = 4000
_HTML = {
    "a", "b", "blockquote", "br", "code", "dd", "del", "details", "div", "dl", "dt", "em", "h1", "h2", "h3", "h4", "h5",
    "h6", "hr", "i", "kbd", "li", "ol", "p", "pre", "s", "small", "span", "strong", "sub", "summary", "sup", "table",
    "tbody", "td", "th", "thead", "tr", "u", "ul",
}  # fmt: skip
_MATHML = {
    "math", "menclose", "mfrac", "mi", "mmultiscripts", "mn", "mo", "mover", "mpadded", "mphantom", "mroot", "mrow",
    "mspace", "msqrt", "mstyle", "msub", "msubsup", "msup", "mtable", "mtd", "mtext", "mtr", "munder", "munderover",
}  # fmt: skip
_MATH_ATTRIBUTES = {"display", "mathvariant", "stretchy", "fence", "form", "accent", "linethickness", "width"}
_ATTRIBUTES = {"a": {"href"}, "ol": {"start"}, "td": {"colspan", "rowspan"}} | dict.fromkeys(_MATHML, _MATH_ATTRIBUTES)
_DROPPED = {"img", "center", "font", "figure", "figcaption"}  # pictures live on the suite's own site
_PICTURES = ("{figure}", "{image}")
_ASIDES = ("{note}", "{warning}", "{tip}", "{important}", "{caution}", "{attention}", "{admonition}", "{seealso}")


class Block(NamedTuple):
    html: Markup
    findings: list[Finding]


class Chapter(NamedTuple):
    title: str
    depth: int  # 0 for the text's top headings
    blocks: list[Block]


def chapters(text: Text, findings: Sequence[Finding]) -> list[Chapter]:
    """Each finding stands after the block that holds its statement."""
    sections = docstring.sections(text.markdown)
    top = min((section.level for section in sections if section.level), default=0)
    found = []
    for section, rendered in zip(sections, _rendered(text.markdown), strict=True):
        blocks = []
        for html, lines in rendered:
            places = {text.locate(line) for line in lines} - {None} if findings else set()
            blocks.append(Block(html, [finding for finding in findings if finding.location in places]))
        found.append(Chapter(section.title, max(0, section.level - top), blocks))
    return [chapter for chapter in found if chapter.title or chapter.blocks]


def preformatted(text: str) -> Markup:
    return _inert(str(escape(text)))


@lru_cache(maxsize=256)  # many ids share one docstring
def _rendered(markdown: str) -> list[list[tuple[Markup, range]]]:
    return [
        [(_clean(node.to_tokens()), range(*node.map or (0, 0))) for node in section.nodes]
        for section in docstring.sections(markdown)
    ]


def _clean(tokens: list[Token]) -> Markup:
    html = _PARSER.renderer.render(tokens, _PARSER.options, {})
    return _inert(_CLEANER.clean(html).strip())


def _inert(html: str) -> Markup:
    """On one line, so that no Markdown extension finds a fence or a directive in it."""
    return Markup(re.sub(r"[\r\x02\x03]", "", html).replace("\n", "&#10;"))


def _only_web_links(_: str, attribute: str, value: str) -> str | None:
    """A relative link points into the suite's own site."""
    return value if attribute != "href" or value.startswith(("https://", "http://")) else None


def _formula(latex: str, display: str) -> str:
    try:
        if len(latex) <= MAX_FORMULA:
            return str(convert(latex, display=display))
    except Exception:  # it raises many kinds on bad input
        pass
    return f"<code>{escape(latex)}</code>"


def _math(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    return _formula(tokens[at].content.strip(), "inline" if tokens[at].type == "math_inline" else "block")


def _raw_html(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """A tag that is not for formatting stays visible as text: `<seed>` is more often a placeholder."""
    known = _HTML | _DROPPED
    return re.sub(
        r"<(?=/?([A-Za-z][\w-]*))", lambda tag: "<" if tag[1].lower() in known else "&lt;", tokens[at].content
    )


def _fence(_: Any, tokens: Sequence[Token], at: int, *__: Any) -> str:
    """MyST writes its directives as fences."""
    kind, content = tokens[at].info.strip(), tokens[at].content
    body = re.sub(r"^\s*:[\w-]+:.*\n", "", content, flags=re.MULTILINE)
    if kind.startswith(_PICTURES):
        return ""
    if kind in ("{math}", "math"):
        return _formula(body, "block")
    if kind.startswith(_ASIDES):
        return f"<blockquote>{docstring.parser().render(body)}</blockquote>"
    return f"<pre><code>{escape(content)}</code></pre>"


_CLEANER = nh3.Cleaner(tags=_HTML | _MATHML, attributes=_ATTRIBUTES, attribute_filter=_only_web_links)
_PARSER = docstring.parser()
_RULES = {"fence": _fence, "html_inline": _raw_html, "html_block": _raw_html}
for _name, _rule in (_RULES | dict.fromkeys(("math_inline", "math_inline_double", "math_block"), _math)).items():
    _PARSER.add_render_rule(_name, _rule)
