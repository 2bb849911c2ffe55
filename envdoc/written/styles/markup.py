"""Code and reST's markup: mends fences, fences what has none, and rewrites directives, roles and links.

Directives become the fences that MyST has for them.
"""

import re

from envdoc.written.styles.headings import topic_of
from envdoc.written.styles.lines import Lines, indent

_FENCE = re.compile(r"\s*(`{3,}|~{3,})([^`]*)$")
_QUOTES_FOR_FENCE = re.compile(r"(\s*)'''(python|py|bash|shell)\s*$")
_ITEM = re.compile(r"\s*([-*+]|\d+\.) +\S")
_ALERT = re.compile(r"(\s*> ?)\[!([A-Za-z]+)\]\s*")

# reST's markup.
_DIRECTIVE = re.compile(r"( *)\.\. ([\w-]+)::(.*)$")
_TARGET_OR_COMMENT = re.compile(r"\.\.( (?!\[)|$)")
_CODE = ("code", "code-block", "sourcecode", "doctest", "testcode")
_TAKES_ARGUMENT = ("image", "figure", "admonition")  # the others' first line is content
_ROLE = re.compile(r"(?<![\w`]):(?:\w+:)?(\w+):`~?(?:\.(?=[A-Za-z_]))?([^`]+?)(?: <[\w./#-]+>)?`")
_NAMED_LINK = re.compile(r"(?<![`\w])`([^`<>]+)`__?(?![\w`])")
_LINK = re.compile(r"(?<!`)`([^`<>]+?) ?<(https?://[^`<> ]+)>`__?")


def mend_fences(lines: Lines) -> None:
    """Open the fences that are typed as quotes, and close those that are left open."""
    is_open = False
    for at, line in lines.open():
        if not is_open and (mistyped := _QUOTES_FOR_FENCE.match(line)):
            lines.text[at], is_open = f"{mistyped[1]}```", True
        elif fence := _FENCE.match(line):
            names_language = bool(fence[2].strip())  # then it can't be a closing fence
            is_open = not is_open or names_language
        elif is_open and lines.is_blank(at - 1) and _is_section_heading(line):  # the open fence would swallow it
            lines.text[at - 1], is_open = "```", False
        elif not is_open:
            continue
        lines.finished.add(at)


def fence_doctests(lines: Lines) -> None:
    """Markdown would take `>>>` for three quotations, or, indented right under a line of text, for more of that."""
    for at, line in lines.open():
        if not line.lstrip().startswith(">>> "):
            continue
        above = lines.text[at - 1] if at else ""
        if indent(line) < 4:
            _enclose(lines, lines.paragraph(at), "python", " " * indent(line))
        elif above.strip() and not indent(above):
            lines.dedent(lines.paragraph(at))
            _enclose(lines, lines.paragraph(at), "python", "")


def _enclose(lines: Lines, span: range, kind: str, margin: str) -> None:
    lines.text[span[0]] = f"{margin}```{kind}\n{lines.text[span[0]]}"
    lines.text[span[-1]] += f"\n{margin}```"
    lines.finished.update(span)


def _is_section_heading(line: str) -> bool:
    return bool(re.match(r"#{2,3} [A-Z]", line) and topic_of(line.lstrip("# ")))


def from_rest_blocks(lines: Lines) -> None:
    for at, line in lines.open():
        if directive := _DIRECTIVE.match(line):
            _convert_directive(lines, at, directive[1], directive[2].lower(), directive[3].strip())
        elif _TARGET_OR_COMMENT.match(line):
            lines.replace(range(at, lines.under(at).stop), {})
        elif line.endswith("::") and lines.is_blank(at + 1) and (body := lines.under(at)):
            lines.text[at] = "" if line.strip() == "::" else line[:-1]
            _fence(lines, body[1:], "", " " * indent(line))


def mend_lists(lines: Lines) -> None:
    """Markdown would take a list that is indented under a paragraph for code, or for more of the paragraph."""
    in_list = False
    for at, line in lines.open():
        if line.strip() and not indent(line):
            in_list = bool(_ITEM.match(line)) or (in_list and not lines.is_blank(at - 1))
            body = lines.under(at)
            first = next((lines.text[below] for below in body if not lines.is_blank(below)), "")
            if not in_list and indent(first) >= 4 and _ITEM.match(first) and lines.finished.isdisjoint(body):
                lines.dedent(body)


def from_alerts(lines: Lines) -> None:
    """GitHub's `> [!NOTE]` becomes a label in bold."""
    for at, line in lines.open():
        if alert := _ALERT.fullmatch(line):
            lines.text[at] = f"{alert[1]}**{alert[2].capitalize()}:**"


def from_rest_inline(lines: Lines) -> None:
    for at, line in lines.open():
        lines.text[at] = inline(line)


def inline(text: str) -> str:
    linked = _NAMED_LINK.sub(r"\1", _LINK.sub(r"[\1](\2)", text))
    return _ROLE.sub(lambda role: f"${role[2]}$" if role[1] == "math" else f"`{role[2]}`", linked)


def _convert_directive(lines: Lines, at: int, margin: str, name: str, argument: str) -> None:
    body = lines.under(at)
    if name in _CODE:
        opening = argument
        lines.replace(body, {each: lines.text[each] for each in body if not re.match(r"\s+:[\w-]+:", lines.text[each])})
    elif name in _TAKES_ARGUMENT or not argument:
        opening = f"{{{name}}} {argument}".rstrip()
    else:
        opening = f"{{{name}}}\n{margin}{inline(argument)}"
    _dedent_to(lines, body, margin)
    if name not in (*_CODE, "math"):
        lines.replace(body, {each: inline(lines.text[each]) for each in body})
    lines.text[at] = f"{margin}```{opening}"
    lines.text[body.stop - 1] += f"\n{margin}```"
    lines.finished.update(range(at, body.stop))


def _fence(lines: Lines, body: range, kind: str, margin: str) -> None:
    _dedent_to(lines, body, margin)
    _enclose(lines, body, kind, margin)


def _dedent_to(lines: Lines, body: range, margin: str) -> None:
    lines.dedent(body)
    lines.replace(body, {at: margin + lines.text[at] for at in body})
