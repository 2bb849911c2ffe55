"""Runs the API's own test; Gymnasium's `check_env` without the alarms that it raises on envs that break no promise."""

import copy
import re
import traceback
import warnings
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np
from gymnasium.utils.env_checker import check_env

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject

CYCLES = 100  # of a test that plays
_OF_A_CLOCK = re.compile(r"time|clock|stamp|date|elapsed|duration|latency|fps|_[mnu]?s$|^t$", re.IGNORECASE)


def refusal(subject: Subject) -> str | None:
    """What the checker raises, or what closing the env does. Rendering is left to the job that has a screen for it."""
    if subject.adapter.costly_seeding or not (subject.team or isinstance(subject.env.unwrapped, gym.Env)):
        return None
    if subject.team and (sample := subject.draft.sample) and sample.rewards.components > len(subject.seats):
        return None  # PettingZoo's tests take a reward for one number
    subject.reset(SAMPLE_SEED)  # so that the checker's plain resets are the same every time
    if subject.team:
        test = partial(subject.call, "step", subject.api.run_own_test, subject.clock.scaled(CYCLES))
    else:
        test = partial(check_env, _Fair(subject), skip_render_check=True, skip_close_check=True)
    try:
        with warnings.catch_warnings(action="ignore"):
            test()
    except AssertionError as error:
        return str(error) or f"`{traceback.extract_tb(error.__traceback__)[-1].line}` failed"
    except Exception as error:
        return f"{type(error).__name__}: {error}"
    try:
        subject.call("close", subject.env.close)
    except Exception as error:
        return f"close raised {type(error).__name__}: {error}"
    return None


class _Fair(gym.Wrapper[Any, Any, Any, Any]):
    """Takes only seeded and legal actions, gives each end flag as one plain bool, and leaves clocks out of `info`."""

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject.env)
        self._subject, self._mask = subject, None
        self.action_space = copy.deepcopy(subject.env.action_space)
        self.action_space.seed(SAMPLE_SEED)

    def reset(self, *, seed: int | None = None, options: Any = None) -> Any:
        if options is not None:
            self._subject.call("reset", self.env.reset, options=options)
        event = self._subject.reset(seed)
        self._mask = event.mask
        return event.observation, _without_clocks(event.info)

    def step(self, action: Any) -> Any:
        if self._mask is not None:
            action = actions.Repertoire(self.action_space, SAMPLE_SEED).legal(action, self._mask)
        turn = self._subject.call("step", self._subject.api.step, copy.deepcopy(action))
        self._mask, limit = turn.mask, self._subject.draft.limit
        is_one_step_long = bool(limit and limit.steps == 1)
        truncated = turn.truncated and not is_one_step_long
        return turn.observation, turn.reward, turn.terminated, truncated, _without_clocks(turn.info)


def _without_clocks(info: dict[str, Any]) -> dict[str, Any]:
    """Any float may be a duration. With nothing to leave out it is the same object, since the checker tests that."""
    kept = {
        key: _without_clocks(value) if isinstance(value, dict) else value
        for key, value in info.items()
        if not isinstance(value, float | np.floating) and not _OF_A_CLOCK.search(str(key))
    }
    return info if len(kept) == len(info) and all(kept[key] is info[key] for key in info) else kept
