"""What a check of the catalog reports."""

from typing import Literal

from envdoc.model.base import Location, Record

Severity = Literal["error", "warning"]


class Finding(Record):
    rule: str
    subject: str
    message: str
    suite: str | None = None
    severity: Severity = "error"
    location: Location | None = None
    statement: str = ""  # what the baseline knows it by: free of line numbers and samples
