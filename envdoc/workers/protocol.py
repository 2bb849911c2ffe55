"""What envdoc asks of the workers that run envs, and what they answer. The runner carries both as JSON."""

from pydantic import Field

from envdoc.model.base import Record
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env, Recipe
from envdoc.model.jobs import CheckRuns, Extras, Job, RepeatSample

SERVER = "envdoc.workers.inside.server"
LISTING = "list"  # the task whose result is the suite itself
PICKLE_SUFFIX = ".envdoc-pickle"  # of a file that carries an env from the caller of `envdoc.describe`
UNNAMED = "unnamed-env"  # the id of a lambda's env, until one is made


class Start(Record):
    """What a server imports before its first task."""

    suite: str
    target: str
    is_creator: bool = False  # the target makes one env; otherwise it registers some
    is_live: bool = False  # it copies an env that the caller holds, and so knows the caller's files
    seed: int = 0  # of the global random generators

    @property
    def imports(self) -> str:
        """What a reader would import to get the same envs: `MODULE` or `MODULE:function`."""
        return self.suite.partition(":")[0].removesuffix(".py") if self.is_creator else self.target


class Task(Record):
    """One job on one env."""

    job: Job
    recipe: Recipe
    may_reach_outside: bool = False  # to a device or a service; a depth that someone chose allows it
    afresh: bool = Field(default=False, exclude=True)  # no answer from the cache will do

    @property
    def second_interpreter(self) -> bool:
        """Whether it runs with another hash seed, and other seeds for the global generators."""
        return isinstance(self.job, RepeatSample) or (isinstance(self.job, CheckRuns) and self.job.is_trial)


class TaskResult(Record):
    suite: Suite | None = None
    env: Env | None = None
    extras: Extras = Field(default_factory=Extras)
    modules: list[str] = []  # the top-level modules that the env is built on
