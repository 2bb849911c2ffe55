"""What a job on an env is asked to do, and what it gives beside the env's record."""

from envdoc.model.base import Depth, Record
from envdoc.model.behaviour import Answer
from envdoc.model.replays import Replays
from envdoc.model.runs import Run

SEARCH_STEPS = 30_000


class EchoPoint(Record):
    """The sample up to one step, in a form that another interpreter can compare with its own."""

    step: int
    actions: str  # a digest
    exact: str  # a digest of all that came back, but for the floats
    sum: float  # of the floats, weighted
    slack: float  # by which rounding may move the sum


class Options(Record):
    depth: Depth = "full"
    may_reach_outside: bool = False  # to a device or a service; a depth that someone chose allows it
    steps: int = 2000  # of the sample
    budget: float = 4  # seconds of processor time for the sample; later stages get a share
    search: int = SEARCH_STEPS
    reads_code: bool = True  # for the reward's lines and the names that the code mentions, which takes time
    effort: dict[str, int] | None = None  # from a lock, in place of the budget
    not_reproducible: Answer | None = None  # as another interpreter showed
    echo: list[EchoPoint] = []
    runs: list[Run] = []  # to replay, or to show in a preview
    policy: str | None = None  # MODULE:function, from a note
    policy_folder: str | None = None  # its module may stand beside the note
    render_mode: str | None = None
    one_frame: bool = False  # only to learn whether the env renders


class Extras(Record):
    """Results that do not belong in the catalog."""

    pictures: dict[str, str] = {}  # base64
    echo: list[EchoPoint] = []
    replays: Replays | None = None
    contact: str | None = None  # what an env that was held back had opened; an address may be private
