"""A text's lines while they are being turned into Markdown."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal


@dataclass
class Lines:
    text: list[str]
    finished: set[int] = field(default_factory=set)  # code and tables, which later steps leave alone
    dropped: set[int] = field(default_factory=set)  # not even a blank line stands for these
    styles: dict[int, Literal["google", "numpy"]] = field(default_factory=dict)  # by the line of a section's heading

    def open(self) -> Iterator[tuple[int, str]]:
        """The lines that are not finished, each as it is when its turn comes."""
        return ((at, line) for at, line in enumerate(self.text) if at not in self.finished)

    def get(self, at: int) -> str:
        return self.text[at] if 0 <= at < len(self.text) else ""

    def is_blank(self, at: int) -> bool:
        return not self.get(at).strip()

    def under(self, at: int) -> range:
        """The lines after this one that are indented further, less the blank ones at their end."""
        last, depth = at, indent(self.text[at])
        for below in range(at + 1, len(self.text)):
            if not self.is_blank(below):
                if indent(self.text[below]) <= depth:
                    break
                last = below
        return range(at + 1, last + 1)

    def paragraph(self, at: int) -> range:
        """This line and those after it, up to a blank one."""
        end = at
        while not self.is_blank(end):
            end += 1
        return range(at, end)

    def dedent(self, span: range) -> None:
        parts = [part for at in span for part in self.text[at].split("\n")]
        depth = min((indent(part) for part in parts if part.strip()), default=0)
        for at in span:
            self.text[at] = "\n".join(part[depth:] for part in self.text[at].split("\n"))

    def replace(self, span: range, new: dict[int, str]) -> None:
        """Put the new lines at their places in the span, and leave its other lines blank."""
        for at in span:
            self.text[at] = new.get(at, "")


def indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
