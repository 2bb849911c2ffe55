"""The agents of an env that has several, or whose API names them: who they are, and how they act and are paid."""

from typing import Literal

from envdoc.model.base import Record
from envdoc.model.behaviour import Answer
from envdoc.model.features import Space

ApiName = Literal["gymnasium", "vector", "aec", "parallel"]  # the last two are PettingZoo's
Sharing = Literal["zero-sum", "shared", "general"]
MASK = "action_mask"  # its key, in an observation or in `info`


class Group(Record):
    """Agents whose spaces are the same."""

    members: list[str]
    part: str = ""  # its features are `observation.PART` and `action.PART`; with none, the env has only this group
    observation_space: Space
    action_space: Space


class Agents(Record):
    names: list[str]  # in the order of the reward's components
    groups: list[Group]
    are_listed: bool = True  # false where the env makes its agents up as it goes: `names` are then one reset's
    turns: Literal["turn-based", "simultaneous"] = "simultaneous"
    step: Literal["move", "cycle"] = "cycle"  # what the record counts as one: one agent's action, or one of each
    state_space: Space | None = None  # of the global state, whose leaves are features with the role `state`

    # What play showed.
    sharing: Sharing | None = None
    paid_steps: int = 0  # on which that rests
    most_at_once: int = 0
    leave: Answer = Answer()  # while others play on
    join: Answer = Answer()
    move_twice: Answer = Answer()  # one moves twice in a row
    mask_in: Literal["observation", "info"] | None = None
    state_fits: Answer = Answer()  # `state()` gives values of its space
