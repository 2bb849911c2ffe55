"""Reads the names of the arguments that a text documents or its examples use."""

import re
from collections.abc import Iterator

from envdoc.check.claims import examples
from envdoc.check.claims.claim import Claim
from envdoc.check.claims.defaults import NAME_COLUMN, signature, version_of
from envdoc.check.claims.phrases import any_case
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.written.docstring import Section, Table, plain, sections

_WHOSE = r"(?:(?:keyword|other|optional|constructor|init|env|environment|reset) )?"
_HEADING = any_case(rf"{_WHOSE}(arguments?|args|kwargs|parameters)", "reset options")
_LISTS_VALUES = any_case(r"\b(values|one of|modes|types|keys|can be|choose|either)\b[^.]*:$")
_IDENTIFIER = re.compile(r"[a-z_]\w*")


def read(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if _lists_arguments(sentence.section) and (name := _entry(sentence)):
            yield Claim("argument", "", name, sentence.line, scope=version_of([sentence.raw]))
    for section in filter(_lists_arguments, sections(markdown)):
        for table in (block for block in section.blocks if isinstance(block, Table)):
            yield from _from_table(table)
    yield from examples.kwargs(markdown)
    yield from examples.options(markdown)


def _lists_arguments(section: Section) -> bool:
    return section.topic == "arguments" and bool(_HEADING.fullmatch(section.title))


def _entry(sentence: Sentence) -> str | None:
    """The argument that the sentence starts to describe."""
    if not sentence.opens_block or sentence.depth > 1 or _LISTS_VALUES.search(sentence.introduction):
        return None
    if found := signature(sentence):
        return found[1]
    is_entry = sentence.in_list or sentence.raw.startswith("`")
    return sentence.label if is_entry and _IDENTIFIER.fullmatch(sentence.label or "") else None


def _from_table(table: Table) -> Iterator[Claim]:
    if (column := table.column(NAME_COLUMN)) is not None:
        for line, cells in table.rows:
            if _IDENTIFIER.fullmatch(name := plain(cells[column])):
                yield Claim("argument", "", name, line, scope=version_of(cells))
