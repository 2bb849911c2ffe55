"""Splits a text into sentences, and tells those that state a plain fact from those about another setting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import lru_cache

from envdoc.check.claims.phrases import any_case
from envdoc.written.docstring import Prose, Section, plain, sections

MAX_SENTENCE = 1000
_END = re.compile(r"(?<!\be\.g\.)(?<!\bi\.e\.)(?<=[.!?])\s+(?=[A-Z`*$])")

_ASSIGNMENT = r"\b(?!dt\b)[a-z_]+ ?= ?(True|False|None|[\"'\d])"
_OTHER_CASE = r"\bin (this|that|which) case|\botherwise\b"
_EXAMPLE = r"\be\.g\b|\bfor (example|instance)"
_PAST = r"\b(was|were|used to|previous(ly)?|formerly|original(ly)?|no longer)\b"
_CONTRAST = r"\b(unlike|instead of|not)\b"
_POSSIBILITY = r"\b(would|could|may|might|should|can be)\b"
_SWITCH = r"\b(true|false|set|enabled|disabled|passed|given|wrapp\w+|mode|option|flag)\b"
_UNDER_A_SWITCH = rf"\b(if|when|unless|with|setting)\b[^,.]*{_SWITCH}"
_IN_A_MODE = r"\b(in|for|with) (the )?[\w-]+ (mode|variant|version|setting|configuration)\b"
_ELSEWHERE = any_case(_ASSIGNMENT, _OTHER_CASE, _EXAMPLE, _PAST, _CONTRAST, _POSSIBILITY, _UNDER_A_SWITCH, _IN_A_MODE)

_OPENS_CONDITION = re.compile(r"(If|When|With|Setting|Passing)\b[^,]*[`=]")
_ANCHOR = re.compile(r"<a [^<>\n]*></a>")
_BY_DEFAULT = any_case(r"\bby default\b", r"\bthe default\b")


@dataclass(frozen=True)
class Sentence:
    """One sentence, with what the readers need to know of its surroundings."""

    section: Section
    line: int
    raw: str
    text: str  # without Markdown marks
    opens_block: bool
    in_list: bool
    follows_condition: bool  # an earlier sentence of its paragraph is about a setting

    def line_of(self, words: str) -> int:
        return self.line + self.raw.count("\n", 0, max(self.raw.find(words), 0))

    def is_plain_fact(self, claim_start: int) -> bool:
        """Whether the sentence speaks of the env as it is made, with no condition attached."""
        default = _BY_DEFAULT.search(self.text)
        if default and default.start() <= claim_start:
            return not _ELSEWHERE.search(self.text[default.end() : claim_start].replace("set to", ""))
        return not self.follows_condition and not _ELSEWHERE.search(self.text)


@lru_cache(maxsize=256)
def sentences(markdown: str) -> list[Sentence]:
    """The sentences of a text. Version history is left out: its values are old on purpose."""
    found: list[Sentence] = []
    for section in sections(markdown):
        for block in section.blocks if section.topic != "history" else []:
            if isinstance(block, Prose):
                found += _sentences_of(block, section)
    return found


def _sentences_of(block: Prose, section: Section) -> Iterator[Sentence]:
    text, follows_condition = _ANCHOR.sub("", block.text), False
    starts = [0, *(gap.end() for gap in _END.finditer(text))]
    for start, end in zip(starts, [*starts[1:], None], strict=True):
        raw, line = text[start:end][:MAX_SENTENCE], block.line + text.count("\n", 0, start)
        yield Sentence(section, line, raw, plain(raw).replace("$", ""), start == 0, block.in_list, follows_condition)
        follows_condition |= bool(_OPENS_CONDITION.match(raw))
