"""Runs that anyone can repeat, and the rewards, endings and faults that runs reached."""

import itertools
import json
import math
import re
from collections.abc import Iterable, Sequence
from typing import Literal, Self

from pydantic import Field, JsonValue, model_validator

from envdoc.model.base import Number, Record

MAX_RUN_STEPS = 1_000_000
Shows = Literal[
    "reward-min", "reward-max", "best-return", "termination", "truncation", "reward-value", "observation-extreme",
    "fault", "policy",
]  # fmt: skip
FaultKind = Literal[
    "observation-outside", "reward-outside", "not-finite", "aliased-output", "raises", "wrong-type", "action-mutated",
]  # fmt: skip
SUCCESS = re.compile(
    r"success|solved|(goal|target)_?(reached|achieved)|reached_?(goal|target)", re.IGNORECASE
)  # in info


class Draws(Record):
    """A stretch of the random policy's actions in a Box, as the way to draw them. Written out, they take 200 kB."""

    seed: int = Field(ge=0)
    skipped: int = Field(ge=0, le=MAX_RUN_STEPS)
    steps: int = Field(ge=0, le=MAX_RUN_STEPS)
    low: list[Number]
    high: list[Number]
    dtype: Literal["float32", "float64"]

    @model_validator(mode="after")
    def _can_be_drawn(self) -> Self:
        if len(self.low) != len(self.high) or not math.isfinite(sum(self.high) - sum(self.low)):
            raise ValueError("low and high need one finite value for each dimension")
        return self

    @property
    def actions(self) -> list[JsonValue]:
        import numpy as np  # late: most commands never need it

        low, high = (np.array(bound, self.dtype) for bound in (self.low, self.high))
        drawn = np.random.default_rng(self.seed).uniform(low, high, (self.skipped + self.steps, len(low)))
        return [[float(str(value)) for value in action] for action in drawn[self.skipped :].astype(self.dtype)]


class Run(Record):
    """A seed and the actions of one episode. What the run shows happens on its last step."""

    seed: int
    moves: str = ""  # `3*1 0 2*[0.5,-1]`: each action as JSON, after the number of steps that it is held
    draws: Draws | None = None  # in place of long moves
    shows: list[Shows] = []
    reward: list[Number] = []  # of the last step, per component
    total: list[Number] = []
    terminated: bool = False
    truncated: bool = False

    @model_validator(mode="after")
    def _moves_can_be_read(self) -> Self:
        if self.steps > MAX_RUN_STEPS:
            raise ValueError(f"a run has more than the limit of {MAX_RUN_STEPS:,} steps")
        return self

    @property
    def holds(self) -> list[tuple[JsonValue, int]]:
        """Each action, and for how many steps in a row it is taken."""
        found = [(action, 1) for action in self.draws.actions] if self.draws else []
        for move in self.moves.split():
            times, _, action = move.partition("*")
            found.append((json.loads(action), int(times)) if times.isdigit() and action else (json.loads(move), 1))
        return found

    @property
    def actions(self) -> list[JsonValue]:
        return [action for action, times in self.holds for _ in range(times)]

    @property
    def steps(self) -> int:
        return self.draws.steps if self.draws else sum(times for _, times in self.holds)


def as_moves(actions: Iterable[JsonValue]) -> str:
    """The actions in the short form of `Run.moves`."""
    texts = (json.dumps(action, separators=(",", ":")).replace(" ", "\\u0020") for action in actions)
    holds = ((text, len(list(steps))) for text, steps in itertools.groupby(texts))
    return " ".join(f"{times}*{text}" if times > 1 else text for text, times in holds)


class RewardValue(Record):
    """One of an env's few distinct rewards, and the kinds of step that it came with."""

    value: list[Number]  # per component
    ongoing: bool = False  # the episode went on
    terminated: bool = False
    truncated: bool = False
    run: int | None = None  # an index into `Reached.runs`


class Ending(Record):
    """One kind of ending: its flags, the true flags of `info`, and the sign of a termination's reward."""

    terminated: bool
    truncated: bool
    info_flags: list[str] = []  # such as is_success
    reward_min: list[Number] = []  # of the last step, per component
    reward_max: list[Number] = []
    fewest_steps: int
    most_steps: int
    run: int | None = None  # an index into `Reached.runs`: the shortest that a replay confirmed
    causes: list[str] = []  # the conditions in the code that were seen to bring it about


class Fault(Record):
    """A broken promise of Gymnasium's API, at `step` of the episode that `seed` starts."""

    kind: FaultKind
    reason: str
    seed: int | None  # None where a seeded reset is too slow to make for each episode
    step: int
    run: int | None = None  # an index into `Reached.runs`


class Reached(Record):
    """What the sample, the search and the scored policies showed. A range is what was reached, never a bound."""

    steps: int = 0  # played by the search, beyond the sample
    policy_steps: int = 0  # played by the learned or the optimal policy
    restoring_failed: bool = False  # a first search that restored states went wrong, so this one used replays
    reward_min: list[Number] = []  # per component, over finite rewards
    reward_max: list[Number] = []
    ongoing_min: list[Number] = []  # the same over steps that did not terminate
    ongoing_max: list[Number] = []
    best_return: Number | None = None  # of a whole episode; a vector reward has none
    values: list[RewardValue] = []  # empty where there are many
    terms: dict[str, Number] | None = None  # weights by `info` key, whose sum was the reward on every step
    endings: list[Ending] = []
    info_keys: list[str] = []
    constant: dict[str, list[int]] = {}  # by feature, the rows that no run changed and no step's code is seen to
    shows_time: bool = False  # a dimension of the observation followed the number of steps
    is_exhausted: bool = False  # the search could tell all states apart, and ran out of new ones
    faults: list[Fault] = []
    runs: list[Run] = []

    @model_validator(mode="after")
    def _runs_exist(self) -> Self:
        cited = [item.run for items in (self.values, self.endings, self.faults) for item in items]
        if any(index is not None and not 0 <= index < len(self.runs) for index in cited):
            raise ValueError("a run is cited that the record does not hold")
        return self

    @property
    def terminates(self) -> bool:
        return any(ending.terminated for ending in self.endings)

    def is_success(self, ending: Ending) -> bool:
        """Whether `info` calls it one, or it is a termination that pays most."""
        return any(map(SUCCESS.search, ending.info_flags)) or (ending.terminated and self.pays_most(ending.reward_min))

    def pays_most(self, reward: Sequence[Number]) -> bool:
        """Whether a reward is above 0, and above that of every step that did not terminate."""
        return len(reward) == 1 and reward[0] > max([0, *self.ongoing_max])

    @property
    def shortest_success(self) -> Run | None:
        found = (self.runs[one.run] for one in self.endings if one.run is not None and self.is_success(one))
        return min(found, key=lambda run: run.steps, default=None)

    def run_that_shows(self, what: Shows) -> Run | None:
        return next((run for run in self.runs if what in run.shows), None)


class StartRange(Record):
    """The least and greatest value of each row of a feature at reset, with a seed that gives each."""

    min: list[Number | None]
    max: list[Number | None]
    min_seeds: list[int] = []  # kept for small features, where the seed decides the start
    max_seeds: list[int] = []


class Starts(Record):
    resets: int = Field(ge=0)
    varies_with_history: bool = False  # fresh envs all started alike, whatever the seed, and a reused one otherwise
    features: dict[str, StartRange] = {}
