"""An env's record while a study is still writing it."""

from pydantic import ConfigDict, Field

from envdoc.model.behaviour import Randomness
from envdoc.model.envs import Env
from envdoc.model.jobs import Extras
from envdoc.model.runs import Reached

_OPEN = ConfigDict(frozen=False)


class DraftRandomness(Randomness):
    model_config = _OPEN


class DraftReached(Reached):
    model_config = _OPEN


class Draft(Env):
    """It has every field of `Env`, and they can be set. Replace a list or a dict; an earlier record may share it."""

    model_config = _OPEN

    randomness: DraftRandomness = Field(default_factory=DraftRandomness)
    reached: DraftReached = Field(default_factory=DraftReached)

    # These are no part of the record.
    extras: Extras = Field(default_factory=Extras)
    opening_search_steps: int = 0  # that the search spent on runs as short as an episode's opening
    can_restore: bool = False  # its state is all in Python, so its steps are likely to be quick
    has_recurring_steps: bool = False  # the sample took one action from one observation twice

    def record(self) -> Env:
        """All that is known so far, checked and frozen."""
        fields = {name: getattr(self, name) for name in Env.model_fields}
        was_played = bool(self.reached.model_fields_set)
        fields["randomness"] = Randomness(**dict(self.randomness))
        fields["reached"] = Reached(**dict(self.reached)) if was_played else None
        return Env(**fields)
