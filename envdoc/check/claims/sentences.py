"""Splits a text into sentences, and tells those that state a plain fact from those about another setting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import lru_cache
from typing import Any

from envdoc.check.claims import Claim, examples, tables
from envdoc.check.claims.values import any_case, either
from envdoc.written.docstring import Prose, Section, Table, plain, sections

MAX_SENTENCE = 1000
_FULL_STOP = r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z`*$])"
_NEW_LINE = r"\n(?=(?:If|When|By default),? )"  # after a list with no blank line, Markdown joins it to the last item
_END = re.compile(either(_FULL_STOP, _NEW_LINE))

_ASSIGNMENT = r"\b(?!dt\b|f\b)(?-i:[a-z_]+) ?= ?(True|False|None|[\"'\d])"
_OTHER_CASE = r"\bin (this|that|which) case|\botherwise\b"
_EXAMPLE = r"\be\.g\b|\bfor (example|instance)"
_PAST = r"\b(was|were|used to|previous(ly)?|formerly|original(ly)?|no longer)\b"
_CONTRAST = r"\b(unlike|instead of|not)\b"
_POSSIBILITY = r"\b(would|could|may|might|should|can be)\b"
_SWITCH = r"\b(true|false|set|enabled|disabled|passed|given|wrapp\w+|mode|option|flag)\b"
_UNDER_A_SWITCH = rf"\b(if|when|unless|with|setting)\b[^,.]*{_SWITCH}"
_IN_A_MODE = r"\b(in|for|with) (the )?[\w-]+ (mode|variant|version|setting|configuration)\b"
_ELSEWHERE = any_case(_ASSIGNMENT, _OTHER_CASE, _EXAMPLE, _PAST, _CONTRAST, _POSSIBILITY, _UNDER_A_SWITCH, _IN_A_MODE)

_BY_DEFAULT = any_case(r"\bby default\b", r"\bthe default\b")

# The words that may stand around a claim, and leave its meaning as it is.
_LEAD_WORD = either(
    "an?", "the", "each", "every", "all", "this", "its?", "is", "are", "will", "be", "gets?", "has", "there", "by",
    "default", "always", "also", "then", "so", "thus", "therefore", "here", "note", "that", "in", "automatically",
    "episodes?", "env(?:ironment)?s?", "games?", "task", "agent", "player", "truncation", "termination", "max(?:imum)?",
)  # fmt: skip
_LEAD_IN = any_case(rf"\W*(?:{_LEAD_WORD}\b\W*)*")
_CLAUSE_ENDS = any_case(
    r"\s*(?:$|[.,:;()]|(?:or|and|which|where|because|since|due to|by default|per episode|in total)\b)"
)

_OPENS_CONDITION = re.compile(r"(If|When|With|Setting|Passing)\b[^,]*[`=]")
_INTRODUCES_A_CASE = any_case(r"^(if|when|with|for)\b", _IN_A_MODE, _EXAMPLE)
_ARGUMENT = r"(?:the )?`?([a-z_]\w*)`?(?: flag| argument| parameter| option)?"
_HAS_VALUE = either(" ?==? ?", " is set to ", " is ")
_VALUE = either(r"`([^`]+)`", r"""(True|False|None|-?[\d.]+|"[^"]*"|'[^']*')`?""")
_SETTING = re.compile(rf"(?:If|When|With) {_ARGUMENT}{_HAS_VALUE}{_VALUE},?\s+(?:then )?(?!and\b|or\b)")
_MODE = re.compile(
    r"""(?:In|For|With) (?:the )?()(?:`+["']?|["'])([\w-]+)()[`"']+ (?:\w+ )?(?:mode|type|variant),\s+"""
)

_MARKED_NAME = r"""[`*]+["']?([A-Za-z_][\w./-]*)["']?(?: \([^()`]*\))?:?[`*]+"""
_BARE_NAME = r"""["']?([A-Za-z_]\w*)["']?"""
_DETAILS = r"(?: ?\((?:[^()]|\([^()]*\))*\))?"
_SEPARATOR = either(r":(?:\s+|$)", r" [-–—] ", r"(?<=:\*\*)\s*", r"(?<=:\*)\s*")
_LABEL = re.compile(either(_MARKED_NAME, _BARE_NAME) + _DETAILS + _SEPARATOR)
_ANCHOR = re.compile(r"<a [^<>\n]*></a>")


@dataclass(frozen=True)
class Sentence:
    """One sentence, with what the readers need to know of its surroundings."""

    section: Section
    line: int
    raw: str
    text: str  # without its markup, and without the clause that gives its `setting`
    opens_block: bool
    depth: int  # how many lists it stands in
    label: str | None = None  # the name that opens its block, as in "`size`: the width"
    introduction: str = ""  # the sentence before its list
    setting: tuple[str, str] | None = None  # from "If `size` is 3, ...", or with no name from "In `easy` mode, ..."
    follows_condition: bool = False  # an earlier sentence of its paragraph, or its introduction, opens a case
    scope: str | None = None  # the env that its row of a table, or its example, is about

    @property
    def in_list(self) -> bool:
        return self.depth > 0

    @property
    def opens_section(self) -> bool:
        return self.opens_block and self.line in (block.line for block in self.section.blocks[:1])

    @property
    def is_whole_section(self) -> bool:
        blocks = self.section.blocks
        return len(blocks) == 1 and isinstance(blocks[0], Prose) and blocks[0].text == self.raw

    @property
    def after_label(self) -> str:
        label = _LABEL.match(self.raw)
        return _words(self.raw[label.end() :]) if label and self.opens_block else self.text

    def line_of(self, words: str) -> int:
        return self.line + self.raw.count("\n", 0, max(self.raw.find(words), 0))

    def claim(self, about: str, part: str, stated: str, value: Any = None, at: str = "", **more: Any) -> Claim:
        """A claim on the line that holds the words `at`, or else the stated value."""
        more["scope"] = self.scope or more.get("scope")
        return Claim(about, part, stated, self.line_of(at or stated), value, setting=self.setting, **more)

    def opens_with(self, start: int) -> bool:
        """Whether nothing that matters stands before this place."""
        return bool(_LEAD_IN.fullmatch(self.text, 0, start))

    def ends_at(self, end: int) -> bool:
        """Whether a clause ends at this place."""
        return bool(_CLAUSE_ENDS.match(self.text, end))

    def says_only(self, start: int, end: int) -> bool:
        """Whether these words are a whole clause, and the first. Their meaning is then certain."""
        return self.opens_with(start) and self.ends_at(end)

    def is_plain_fact(self, start: int, end: int | None = None) -> bool:
        """Whether it speaks of the env as it is made. The words from `start` to `end` are the claim's own."""
        default = _BY_DEFAULT.search(self.text)
        if default and default.start() <= start:
            return not _ELSEWHERE.search(self.text[default.end() : start].replace("set to", ""))
        return not self.follows_condition and not _ELSEWHERE.search(f"{self.text[:start]} {self.text[end or start :]}")


@lru_cache(maxsize=256)
def sentences(markdown: str) -> list[Sentence]:
    """The sentences of a text. Its history is left out, and so is what it says of the project."""
    return [sentence for section in sections(markdown) if section.is_current for sentence in _of(section)]


def _of(section: Section) -> Iterator[Sentence]:
    last_at_depth: dict[int, Sentence] = {}
    for block, scope in _prose(section):
        before = last_at_depth.get(block.depth - 1)
        for sentence in _split(block, section, scope):
            if before:
                opens_case = before.follows_condition or bool(_INTRODUCES_A_CASE.search(before.text))
                sentence = replace(
                    sentence,
                    introduction=before.text,
                    setting=sentence.setting or before.setting,
                    follows_condition=sentence.follows_condition or opens_case,
                )
            last_at_depth[block.depth] = sentence
            yield sentence


def _prose(section: Section) -> Iterator[tables.Statement]:
    """The paragraphs and list items, and what tables and code state, as items too."""
    for block in section.blocks:
        yield from tables.statements(block, section) if isinstance(block, Table) else [(block, None)]
    for listing in section.code:
        for line, statement, id in examples.printed_spaces(listing, section):
            yield Prose(line, statement, 1, opens_item=True), id


def _split(block: Prose, section: Section, scope: str | None) -> Iterator[Sentence]:
    text, follows_condition = _ANCHOR.sub("", block.text).replace("``", "`"), False
    opening = _LABEL.match(text[:MAX_SENTENCE])
    label = opening and (opening[1] or opening[2])
    starts = [0, *(gap.end() for gap in _END.finditer(text))]
    line = block.line
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        raw = text[start:end][:MAX_SENTENCE]
        clause = _SETTING.match(raw.replace("\n", " ")) or _MODE.match(raw.replace("\n", " "))
        setting = clause and (clause[1], clause[2] or clause[3])
        words = _words(raw[clause.end() if clause else 0 :])
        opens_block = start == 0
        yield Sentence(
            section, line, raw, words, opens_block, block.depth, label, "", setting, follows_condition, scope
        )
        follows_condition |= bool(clause or _OPENS_CONDITION.match(raw))
        line += text.count("\n", start, end)


def _words(raw: str) -> str:
    return plain(raw).replace("$", "")
