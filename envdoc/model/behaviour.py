"""What running an env showed."""

from typing import Literal, Self

from envdoc.model.base import Number, Origin, Record
from envdoc.model.features import Stats

SAMPLE_SEED = 1  # some envs take 0 for no seed
ENOUGH_STEPS = 50  # to say that something was not seen
OPENING_STEPS = 20  # tag 9 looks this far into an episode
# How a witness was found. `templates/snippets/witness.py.jinja` has the code that repeats each.
Method = Literal["fresh", "plain", "start", "reseeded", "native", "reused", "outside", "interpreters"]


class Witness(Record):
    """How to see a finding again: play episodes seeded `seed`, `seed + 1`, ... and look at `step`."""

    method: Method
    seed: int
    step: int = 0  # 0 is the first reset
    other_seed: int | None = None
    other_steps: int | None = None


class Answer(Record):
    """A yes or no about an env, with where it came from and why. None is unknown."""

    value: bool | None = None
    origin: Origin = "unknown"
    reason: str = "not measured"
    witness: Witness | None = None
    too_few_steps: bool = False  # it is unknown because the time budget ran out

    @classmethod
    def measured(cls, value: bool, reason: str, witness: Witness | None = None) -> Self:
        return cls(value=value, origin="measured", reason=reason, witness=witness)


class Randomness(Record):
    reproducible: Answer = Answer()
    random_start: Answer = Answer()
    random_step: Answer = Answer()
    history_dependent: Answer = Answer()

    @property
    def is_none_seen(self) -> bool:
        """Whether the same actions gave the same episode, whatever the seed and whatever came before."""
        return self.random_start.value is self.random_step.value is self.history_dependent.value is False

    @property
    def can_replay(self) -> bool:
        """Whether a seeded episode can be played again. That may hold where those after a plain reset differ."""
        witness = self.reproducible.witness
        return self.reproducible.value is not False or bool(witness and witness.method == "plain")


class Limit(Record):
    """The time limit in agent steps."""

    steps: int
    shortest: int | None = None  # set where the limit varies
    cycles: int | None = None  # where the env counts in those. Each has a move of every agent
    origin: Origin
    source: str
    is_deadline: bool = False  # only the env's code or its terminations show it
    terminates: bool = False  # reaching it sets `terminated`

    @property
    def earliest(self) -> int:
        """The first step on which it can end an episode."""
        return self.shortest or self.steps


class Bin(Record):
    low: Number
    high: Number
    count: int


class Rewards(Record):
    stats: Stats  # one row per component
    names: list[str] = []  # the keys of a reward that is a dict
    nonzero: int
    distribution: list[list[Bin]] = []  # per component; low equals high where the values are few
    terms: dict[str, Stats] = {}

    @property
    def components(self) -> int:
        return len(self.stats.min)


class Sample(Record):
    """The episodes of one policy. `returns` and `lengths` cover whole episodes only."""

    policy: str
    seed: int
    steps: int
    rewards: Rewards
    terminated: int = 0
    truncated: int = 0
    unfinished_steps: int = 0
    returns: Stats | None = None
    lengths: Stats | None = None
    info_keys: dict[str, int] = {}  # how many resets and steps gave each
    masked: bool = False
    outside: Answer = Answer()


class Transitions(Record):
    """Exact facts from a table `P`, over the states that can be reached."""

    states: int
    reachable: int
    starts: int
    terminal: int
    stochastic: bool
    chances: list[Number] = []  # of the outcomes of an action that has several, as most such actions have them
    rewards: list[Number]
    fewest_steps_to_end: int | None = None
    flat_opening: bool
