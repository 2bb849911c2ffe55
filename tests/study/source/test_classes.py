"""Whose docstring documents a class."""

import enum
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest
from studies import declared_by

from envdoc.check.rules.coverage import CUT_DOCSTRING
from envdoc.model.base import MAX_DOCSTRING
from envdoc.study.source import classes


class Level(enum.Enum):
    HARD = 1


class Robot:
    pass


class Recall(gym.Env):
    """Repeat a card."""

    observation_space = action_space = gym.spaces.Discrete(2)

    def __init__(self, delay=4, **more):
        """Start a game.

        Args:
            delay: How many steps ago.
        """


class Same(Recall):
    deck = 52


class Hard(Same):
    def __init__(self, **more):
        super().__init__(delay=int(np.ceil(31.5)), level=Level.HARD, **more)


class Configured(Recall):
    @classmethod
    def default_config(cls):
        return {"delay": 9}


class Steps(Recall):
    def step(self, action):
        return super().step(1 - action)


class AfterSteps(Steps):
    pass


class Builds(Recall):
    def __init__(self):
        super().__init__(robot=Robot())


class Bare(gym.Env):
    pass


@pytest.mark.parametrize("cls", [Same, Hard, Configured])
def test_a_subclass_that_only_sets_parameters_has_its_parents_docstring(cls):
    env = declared_by(cls())
    assert env.docstring.markdown.startswith("Repeat a card.") and env.documented_by.endswith(".Recall")
    assert env.env_class.endswith(cls.__name__) and env.source.line > env.docstring.location.line


@pytest.mark.parametrize("cls", [Steps, AfterSteps, Builds, Bare])
def test_any_other_subclass_has_none(cls):
    assert classes.documenting(cls) is cls and classes.docstring(cls, Path()) is None


def test_numbers_in_dicts_of_settings_are_known_by_key():
    class Maze(Recall):
        default_options = {"size": 5, "agent": {"speed": [1, 2.5]}, "name": "a", "lives": 1}

        def __init__(self):
            self.config, self.scores = {"lives": 3, "size": 5}, {"best": 9}

    assert declared_by(Maze()).code.settings == {"size": "5", "speed": "[1, 2.5]"}


def test_the_arguments_of_the_constructor_are_a_part_of_the_docstring():
    text = classes.docstring(Recall, Path(__file__).parent)
    assert text.markdown == "Repeat a card.\n\nArgs:\n    delay: How many steps ago."
    assert Path(__file__).read_text().split("\n")[text.locate(3).line - 1].strip() == "delay: How many steps ago."


@pytest.mark.parametrize(("length", "findings"), [(MAX_DOCSTRING, 0), (MAX_DOCSTRING + 1, 1)])
def test_a_docstring_that_is_cut_says_so(length, findings):
    env = declared_by(type("Long", (Recall,), {"__doc__": "a" * length})())
    assert len(env.docstring.markdown) == MAX_DOCSTRING and len(list(CUT_DOCSTRING.find(env, None))) == findings
