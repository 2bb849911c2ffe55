"""Headings: what each is about, and how HTML's, underlined titles and labels such as `Rewards:` become Markdown's."""

import re

from envdoc.written.styles.lines import Lines

_REPOSITORY = (
    r"install|\bcit(e|ing|ations?)\b|bibtex|licen[cs]|contribut|acknowledg|maintainer|contents$|publications"
    r"|^(contact( us)?|authors?|requirements|dependencies|tests?|testing|development|news|roadmap|to-?do|support)$"
)
_AGENTS = r"\btrain(ing)?\b|baseline|^benchmark|leaderboard|\bresults\b|hyper-?param|related (projects|work)"
_OTHER_ENVS = r"wrappers?\b|your own|\b(custom|new) env"
# The first pattern that fits a heading gives its topic.
TOPICS = {
    "history": r"versions?\b|change ?log|history",
    "project": rf"^(?!.*(usage|environments?\b)).*({_REPOSITORY}|{_AGENTS})|{_OTHER_ENVS}",
    "episode-end": r"episode.{0,3}end|terminat|truncat|end(ing)? (of|cond)|\bdone\b|time limit|^(the )?end(ing)?s?$",
    "start": r"(?<!quick)(?<!quick[ -])(?<!getting )(?<!get )start|initial",  # not "Quick start" or "Getting started"
    "arguments": r"argument|parameter|kwarg|\bargs\b|configuration|options",
    "observation": r"observation|^states?( space)?$",
    "action": r"\bactions?\b|^controls?$",
    "rewards": r"reward",
    "info": r"^info\b|^information( dict\w*| keys| returned)?$",
    "description": r"descri|overview|about|summary|introduction|^task|^goal",
    "usage": r"usage|^using\b|examples?\b|quick.?start|get(ting)? started|how to|tutorial",
}
NOT_THIS_ENV = ("history", "project")  # nothing under such a heading states a fact of the env as it is now

UNDERLINE = re.compile(r"""([-=~^"*+#])\1{2,}\s*$""")
_TITLE = re.compile(r"\w[^|]{0,80}$")
_HEADING = re.compile(r" {0,3}#+ ")
_HTML_HEADING = re.compile(r" {0,3}<h([1-6])\b[^<>]*>(.*)</h\1>\s*$", re.IGNORECASE)
_BOLD_LINE = re.compile(r"\*\*([^*:]{1,40}):?\*\*:?\s*$")
_BOLD_OPENING = re.compile(r"\*\*([^*:]{1,40})(?::\*\*|\*\*:) +(\S.*)")
_LABEL = re.compile(r"(?:\*\*)?([A-Z][A-Za-z]+(?: [A-Za-z]+){0,2})(?::\*\*|\*\*:?|:)\s*$")
_GOOGLE_TITLES = {"args", "arguments", "parameters", "keyword args", "keyword arguments", "attributes"}
_MAIN_TOPICS = {"observation", "action", "rewards", "episode-end"}
_LEVELS = {"=": 1, "-": 2}  # as in Markdown; other underlines come below them


def topic_of(title: str) -> str | None:
    return next((topic for topic, pattern in TOPICS.items() if re.search(pattern, title, re.IGNORECASE)), None)


def from_underlines(lines: Lines) -> None:
    is_fenced = False
    for at, line in lines.open():
        is_fenced ^= line.lstrip().startswith("```")
        underline, title = UNDERLINE.match(lines.get(at + 1)), line.strip()
        if is_fenced or not underline or not _TITLE.match(line):
            continue
        has_overline = lines.get(at - 1) == underline[0]
        stands_apart = has_overline or lines.is_blank(at - 1) or title.lower() in _GOOGLE_TITLES
        is_long_enough = underline[1] in _LEVELS or len(underline[0]) >= max(len(title), 4)
        if stands_apart and is_long_enough:
            level = _LEVELS.get(underline[1], 3)
            lines.replace(range(at - has_overline, at + 2), {at: f"{'#' * level} {title}"})
            lines.styles[at] = "numpy"


def from_html(lines: Lines) -> None:
    for at, line in lines.open():
        if (found := _HTML_HEADING.match(line)) and (title := re.sub("<[^<>]*>", "", found[2]).strip()):
            lines.text[at] = f"\n{'#' * int(found[1])} {title}"  # the blank line ends any block of HTML around it


def from_bold_lines(lines: Lines) -> None:
    """Bold lines stand for headings where they name several topics. So do bold labels, if no heading has those."""
    headed = {topic_of(line.lstrip("\n# ")) for _, line in lines.open() if _HEADING.match(line.lstrip("\n"))}
    patterns = [_BOLD_LINE] if headed & _MAIN_TOPICS else [_BOLD_LINE, _BOLD_OPENING]
    opening = [(at, line) for at, line in lines.open() if lines.is_blank(at - 1)]
    bold = {at: found for at, line in opening for pattern in patterns if (found := pattern.match(line))}
    if len({topic_of(found[1]) for found in bold.values()} & _MAIN_TOPICS) > 1:
        for at, found in bold.items():
            title, *text = found.groups()
            lines.text[at] = "\n".join([f"###### {title[0].upper()}{title[1:]}", *text])


def _has_headings(lines: Lines) -> bool:
    return any(_HEADING.match(line.lstrip("\n")) for _, line in lines.open())


def from_labels(lines: Lines) -> None:
    """Beside other headings, a label is more likely to introduce a list. Then only Google's own count."""
    has_headings = _has_headings(lines)
    for at, line in lines.open():
        if not (label := _LABEL.match(line)):
            continue
        title, body = label[1], lines.under(at)
        is_googles = bool(body) and title.lower() in _GOOGLE_TITLES
        is_short = title.count(" ") < 2
        is_section = (topic_of(title) and (body or is_short)) or (body and is_short)
        if is_googles or (is_section and not has_headings):
            lines.text[at] = f"## {title}"
            lines.dedent(body)
            if body:
                lines.styles[at] = "google"
