"""Makes Markdown lists of the entries that document arguments in Google, NumPy and reST docstrings."""

import re
from collections.abc import Iterator

from envdoc.written.styles.headings import topic_of
from envdoc.written.styles.lines import Lines, indent

_NAME = r"\*{0,2}[A-Za-z_]\w*"
_OPENS_ENTRY = {
    "google": re.compile(rf"(?![A-Z][a-z]+:){_NAME} ?(\(.*\))?:(\s|$)"),  # "Note: ..." is no argument
    "numpy": re.compile(rf"(?![A-Z][a-z]+:){_NAME}(, {_NAME})*( ?: .*)?$"),
    "rest": re.compile(r":(param|parameter|arg|argument|key|keyword) [^:]+:"),
}
_HEADERS = {"google": "Args:\n", "numpy": "Parameters\n----------\n", "rest": ""}
_FIELD = re.compile(r":([a-z]+)(?: ([^:`]+))?:(?:\s+|$)")
_COLON_IN_TYPE = re.compile(r"^([^:\n]*\([^():\n]*\bdefault): ")  # the library would end the name there


def from_sections(lines: Lines) -> None:
    for heading, style in lines.styles.items():
        title = lines.text[heading].lstrip("# ")
        if topic_of(title) in ("arguments", "info") or title.lower() == "attributes":
            for at in _lines_of_section(lines, heading):
                if _OPENS_ENTRY[style].match(lines.text[at]):
                    _convert(lines, at, style)


def from_fields(lines: Lines) -> None:
    """reST's `:param name: ...`. A run of other fields gets a heading too, so that it is not taken for arguments."""
    fields = {at: found for at, line in lines.open() if (found := _FIELD.match(line))}
    types = {found[2]: at for at, found in fields.items() if found[1] == "type"}
    heading = None
    for at, found in fields.items():
        if _OPENS_ENTRY["rest"].match(lines.text[at]):
            typed_at = types.get(found[2])
            if _convert(lines, at, "rest", "" if typed_at is None else lines.text[typed_at]) and typed_at is not None:
                lines.text[typed_at] = ""
            title = "Arguments"
        elif found[1] != "type":
            name = f"`{found[2]}`: " if found[2] else ""
            lines.text[at] = f"- {name}{lines.text[at][found.end() :]}"
            title = "Attributes" if found[1] in ("ivar", "var", "cvar", "vartype") else found[1].capitalize()
        else:
            continue
        if title != heading:
            lines.text[at], heading = f"## {title}\n{lines.text[at]}", title


def _lines_of_section(lines: Lines, heading: int) -> Iterator[int]:
    for at in range(heading + 1, len(lines.text)):
        if at not in lines.finished:
            if lines.text[at].startswith("#"):
                return
            yield at


def _convert(lines: Lines, at: int, style: str, type_field: str = "") -> bool:
    """Turn the entry that starts at this line into a list item. One that the library can't read stays as it is."""
    import docstring_parser  # late: most texts have no entries

    prose = next((range(at, below) for below in lines.under(at) if below in lines.finished), None)
    span = prose or range(at, lines.under(at).stop)
    margin = "    " if style == "google" else ""
    entry = "\n".join(margin + lines.text[each] for each in span)
    source = "\n" + _HEADERS[style] + _COLON_IN_TYPE.sub(r"\1=", entry) + "\n" + type_field
    parser = {"google": docstring_parser.google, "numpy": docstring_parser.numpydoc, "rest": docstring_parser.rest}
    try:
        (param,) = parser[style].parse(source).params
    except (docstring_parser.ParseError, ValueError):
        return False
    description = param.description or ""
    default = f"default `{param.default}`" if param.default and param.default not in description else None
    details = ", ".join(filter(None, [param.type_name, default]))
    names = ", ".join(f"`{name}`" for name in param.arg_name.split(", "))
    words = description.split("\n")
    first = words.pop(0) if len(description.split("\n")) == len(span) else ""
    opening = f"- {names}{f' ({details})' if details else ''}: {first}".rstrip()
    rest = {place: "  " + line[min(indent(line), 2) :] for place, line in zip(span[::-1], words[::-1], strict=False)}
    lines.replace(span, rest | {at: opening})
    return True
