"""The catalog: all that is known of a project's envs and datasets."""

from typing import Annotated, Final, Literal

from pydantic import BeforeValidator

from envdoc.model import older
from envdoc.model.base import Record, Shard
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env, Registration
from envdoc.model.findings import Finding

FORMAT: Final = "envdoc-catalog"
VERSION: Final = 3


class Suite(Record):
    name: str
    target: str  # MODULE or MODULE:function
    version: str | None = None
    summary: str | None = None  # as its package describes itself
    url: str | None = None
    registered: list[Annotated[Registration, BeforeValidator(older.registration)]] = []  # selected or not
    other_ids: list[str] = []  # registered by the packages that it imports


class Catalog(Record):
    format: Literal["envdoc-catalog"]
    version: Literal[1, 2, 3]
    suites: list[Suite] = []
    envs: list[Annotated[Env, BeforeValidator(older.env)]] = []
    datasets: list[Dataset] = []
    shard: Shard | None = None  # it holds only this part of the selected ids
    unmatched_notes: list[Finding] = []

    def by_name(self) -> dict[str, Env]:
        """The envs by name. A bare id means the first suite that has it; `suite:id` names the suite."""
        return {name: env for env in reversed(self.envs) for name in (env.id, f"{env.suite}:{env.id}")}

    def find(self, id: str) -> Env | None:
        return self.by_name().get(id)

    def to_json(self) -> str:
        return self.model_dump_json(exclude_defaults=True) + "\n"
