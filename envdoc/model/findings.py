"""What a check of the catalog reports."""

from typing import Literal

from envdoc.model.base import Location, Record

Severity = Literal["error", "warning"]


class Finding(Record):
    """One breach of one rule."""

    rule: str
    subject: str  # an env's name (`ID@variant`), a dataset's, a glob or a file
    message: str
    suite: str | None = None
    severity: Severity = "error"
    location: Location | None = None
    # Tells it from the rule's other findings on the subject, for the baseline: no prose, line numbers or samples.
    key: str = ""


class Remark(Record):
    """Something that a note asks for, and that does not fit the env."""

    key: str  # as a finding's: `names:observation[7]`, `variant` or `policy`
    text: str

    def __str__(self) -> str:
        return self.text
