"""What can be asked of one env: a record for each job, and what a job gives beside the env's record."""

from typing import Annotated, Literal, Self

from pydantic import ConfigDict, Field

from envdoc.model.base import Depth, Record
from envdoc.model.behaviour import Answer, Randomness
from envdoc.model.fingerprints import Checkpoint, Fingerprint, KeptRuns
from envdoc.model.runs import Run

SAMPLE_STEPS = 2000
SEARCH_STEPS = 30_000
DEEP = 10  # times the steps and the time budget, at deep depth
IN_TRIAL = "the experiment on "  # with its name, what a worker is doing while it tries something
EVERY_TRIAL = "*"


class Timed(Record):
    """How long a job may play. One that plays given runs to their end needs no timer."""

    budget: float = 4  # seconds of processor time for the sample; later stages get a share
    cutoffs: dict[str, int] | None = None  # from a lock, in place of the budget
    skipped: list[str] = []  # the experiments that stopped a worker, in earlier tries at this job


class Scoring(Timed):
    """A job that plays a sample, and scores policies."""

    steps: int = SAMPLE_STEPS
    episodes: int | None = None  # for each measured score, in place of as many as the steps allow


class Searching(Timed):
    """A job that searches the env. One that fails after it has restored a state is done again without that."""

    may_restore: bool = True


class NotedPolicy(Record):
    """A function from an observation to an action, which a note names."""

    name: str  # MODULE:function
    folder: str = ""  # its module may stand beside the note


class Study(Scoring, Searching):
    """Finds an env's facts."""

    kind: Literal["study"] = "study"
    depth: Depth = "full"
    search: int = SEARCH_STEPS
    reads_code: bool = True  # for the reward's lines and the names that the code mentions, which takes time
    policy: NotedPolicy | None = None  # it guides the search
    not_reproducible: Answer | None = None  # as a second interpreter showed

    def at_depth(self, depth: Depth) -> Self:
        times = DEEP if depth == "deep" else 1
        effort = {"steps": times * self.steps, "search": times * self.search, "budget": times * self.budget}
        return self.model_copy(update={"depth": depth} | effort)


class SamplePolicy(Scoring):
    """Plays the sample with a note's policy, and scores it."""

    kind: Literal["policy"] = "policy"
    policy: NotedPolicy


class RepeatSample(Timed):
    """Plays the start of the sample again, in a second interpreter."""

    kind: Literal["repeat"] = "repeat"
    checkpoints: list[Checkpoint]  # from the first interpreter
    actions: dict[int, str]  # by the step of a checkpoint, a digest of the actions up to it


class LockRuns(Searching):
    """Chooses the runs that a lock should hold, and fingerprints them."""

    kind: Literal["lock"] = "lock"
    runs: list[Run]
    randomness: Randomness = Randomness()
    steps: int = 0  # that the study could afford for its sample, and for its search
    search: int = 0
    unlocked_info: list[str] = []  # keys or globs


class CheckRuns(Timed):
    """Reads what the env declares now, and plays a lock's runs again."""

    kind: Literal["check"] = "check"
    kept: KeptRuns = KeptRuns()
    random_runs: list[Fingerprint] = []
    is_trial: bool = False  # of a new lock, in a second interpreter


class Render(Timed):
    """Makes a preview."""

    kind: Literal["render"] = "render"
    mode: str
    run: Run | None = None  # shown in place of random play
    policy: str | None = None  # whose typical episode that is; otherwise it is the best run
    one_frame: bool = False  # only to learn whether the env renders
    can_replay: bool = False  # so that a run can show whether rendering changes it


Job = Annotated[Study | SamplePolicy | RepeatSample | LockRuns | CheckRuns | Render, Field(discriminator="kind")]


class Extras(Record):
    """Results that do not belong in the catalog. A job fills them in as it goes."""

    model_config = ConfigDict(frozen=False)

    pictures: dict[str, str] = {}  # base64
    repeat: RepeatSample | None = None  # the job that should follow a study
    has_restored: bool = False  # the search put the env into a state that play may be unable to reach
    typical_runs: dict[str, Run] = {}  # an episode of each scored policy, for the preview
    contact: str | None = None  # what an env that was held back had opened; an address may be private
