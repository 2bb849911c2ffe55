"""What experiments showed: what each action and argument does, where chance enters, and flaws of design.

An experiment shows that something happens, never that it cannot. So each record says how much was tried.
"""

from typing import Literal

from envdoc.model.base import Number, Record
from envdoc.model.behaviour import Answer
from envdoc.model.runs import Run

Changed = Literal["observation-space", "action-space", "start", "dynamics", "reward", "ending"]


class Dimension(Record):
    """One number of the observation. With no row, a whole part: a Discrete, a picture or a text."""

    feature: str
    row: int | None = None

    def __str__(self) -> str:
        return self.feature if self.row is None else f"{self.feature}[{self.row}]"


class Move(Record):
    """How an action, or chance, moves a dimension of the next observation."""

    dimension: Dimension
    change: Number | None = None  # the mean for an action, the standard deviation for chance; a picture has none
    states: int | None = None  # in how many it moved, if not in all
    either_way: bool = False  # it moved up in one state and down in another, so the mean says little
    usual: int | None = None  # of a whole number: what most steps that changed it added to it


class Effect(Record):
    """What the experiments found in the next step."""

    states: int  # in which it was tried
    moves: list[Move] = []  # strongest first
    further_moves: int = 0  # weaker ones, which are left out
    changes_reward: bool = False
    changes_ending: bool = False


class ActionEffect(Effect):
    """Of one value of a Discrete, against the average value; or of one dimension, per unit."""

    feature: str
    index: int
    is_value: bool = False  # the index is one of a Discrete's values
    same_as: list[int] = []  # the values that acted alike in every state tried
    is_idle: bool = False  # it changed nothing in any state tried
    acts_in: Run | None = None  # its last step changes the observation, where another action leaves that as it is


class Chance(Effect):
    """What differed when one step was repeated with other random draws."""

    repeats: int  # from each state
    outcomes: int  # the most that one step had
    likeliest: Number  # the share of the commonest outcome, over the steps that had several


class ArgumentEffect(Record):
    name: str  # `config.thrust` for a field
    value: str  # as Python source, like `tried`
    tried: list[str] = []
    changes: list[Changed] | None = None  # what differed first; null where no other value could be played
    needs: str | None = None  # the setting, such as `enable_wind=True`, without which no change was seen
    is_unread: bool = False  # the code never reads it


class Clip(Record):
    """Dimensions of the observation that are cut off at ±`limit`, though the state behind them goes on."""

    rows: list[int]
    limit: Number


class Experiments(Record):
    actions: list[ActionEffect] = []
    shares_actions: bool = False  # its suite gives every env the same ones, whether it needs them or not
    arguments: list[ArgumentEffect] = []
    chance: Chance | None = None
    clips: list[Clip] = []
    can_be_copied: Answer = Answer()  # `copy.deepcopy` saves its state

    # Flaws.
    refused: str | None = None  # what the API's own test raised, such as Gymnasium's `check_env`
    ignores_seed: Answer = Answer()
    shares_state: Answer = Answer()
    solved_start: int | None = None  # a seed from which every action that was tried succeeds at once
    reward_loop: Run | None = None  # it never succeeds, and earns more than the shortest run that does
