"""What a policy's episodes return on average, and how well that is known."""

from typing import Literal, Self

from pydantic import JsonValue, NonNegativeInt, model_validator

from envdoc.model.base import Number, Record

RANDOM, RANDOM_LEGAL, CONSTANT, LEARNED, OPTIMAL = OWN_POLICIES = (
    "random", "random-legal", "constant", "learned", "optimal",
)  # fmt: skip
SCORE_SEED = 1_000_000  # of a policy's first scored episode. Neither the sample nor training gets that far
ENOUGH_EPISODES = 5  # for a standard error to mean something
MAX_EPISODES = 100_000
SCORE_TIMERS = ("training", *OWN_POLICIES)  # the timer for a policy's episodes has its name


class LinearPolicy(Record):
    """Its outputs are `weights @ ((flat observation - mean) / scale) + bias`.

    In a `Discrete` it takes the legal action with the greatest output. Elsewhere the outputs are the action, once they
    are rounded to `decimals` and clipped to `low` and `high`.
    """

    mean: list[Number]
    scale: list[Number]
    weights: list[list[Number]]
    bias: list[Number]
    low: list[Number] = []
    high: list[Number] = []
    decimals: int = 0
    steps: NonNegativeInt = 0  # that its training took


class Score(Record):
    """One policy's mean return. Each list has a value for each component of the reward."""

    policy: str  # one of OWN_POLICIES, a note's MODULE:function, or the name that a note gives to a published score
    basis: Literal["measured", "exact", "published"] = "measured"
    mean: list[Number] = []  # empty where no episode ended
    stderr: list[Number] = []  # empty where it is not known
    episodes: NonNegativeInt | None = None

    # Of a measured score.
    least: list[Number] = []
    greatest: list[Number] = []
    differing: NonNegativeInt | None = None  # episodes whose return was not the commonest one
    unfinished_steps: NonNegativeInt = 0  # of an episode that was given up, and that the mean leaves out

    # What the policy is.
    action: JsonValue = None  # the constant one
    actions_tried: NonNegativeInt = 0  # of which that was the best
    linear: LinearPolicy | None = None

    # Of a published score.
    source: str | None = None
    url: str | None = None
    measured_on: str | None = None  # the id and version, and whatever else set it apart

    @model_validator(mode="after")
    def _components_agree(self) -> Self:
        if any(len(values) not in (0, len(self.mean)) for values in (self.stderr, self.least, self.greatest)):
            raise ValueError("stderr, least and greatest need a value for each mean, or none")
        return self

    @property
    def value(self) -> Number | None:
        """The mean as one number, which a vector reward does not have."""
        return self.mean[0] if len(self.mean) == 1 else None
