"""The catalog, and the findings that a check of it gives."""

from typing import Final, Literal

from envdoc.model.base import Location, Record
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env, Registration

FORMAT: Final = "envdoc-catalog"
VERSION: Final = 1
Severity = Literal["error", "warning"]


class Suite(Record):
    name: str
    target: str  # MODULE or MODULE:function
    version: str | None = None
    registered: list[Registration] = []  # selected or not
    other_ids: list[str] = []  # registered by the packages that it imports


class Finding(Record):
    rule: str
    subject: str
    message: str
    suite: str | None = None
    severity: Severity = "error"
    location: Location | None = None
    statement: str = ""  # what the baseline knows it by: free of line numbers and samples


class Catalog(Record):
    format: Literal["envdoc-catalog"]
    version: Literal[1]
    suites: list[Suite] = []
    envs: list[Env] = []
    datasets: list[Dataset] = []
    unmatched_notes: list[Finding] = []

    def find(self, id: str) -> Env | None:
        """A bare id means the first suite that has it; `suite:id` names the suite."""
        return next((env for env in self.envs if id in (env.id, f"{env.suite}:{env.id}")), None)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True) + "\n"
