"""A dict of rewards is measured as components."""

import gymnasium as gym
import pytest
from gymnasium.spaces import Dict, Discrete
from page_records import page_of, section, words
from studies import record_of

from envdoc.render import snippets

pytestmark = pytest.mark.filterwarnings("ignore")


class Pays(gym.Env):
    """Pays the given rewards, one a step, and then ends."""

    observation_space = Discrete(9)

    def __init__(self, rewards=({"b": 2, "a": 1.5}, {"a": -1, "b": 3}), action_space=None):
        self.rewards, self.action_space = rewards, action_space or Discrete(2)

    def reset(self, *, seed=None, options=None):
        self.steps = 0
        return 0, {}

    def step(self, action):
        self.steps += 1
        return self.steps, self.rewards[self.steps - 1], self.steps == len(self.rewards), False, {}


def test_each_key_is_a_component_whatever_the_order():
    env = record_of(Pays)
    assert (env.sample.rewards.names, env.sample.returns.mean) == (["a", "b"], [0.5, 5])
    assert (env.reached.reward_min, env.reached.reward_max) == ([-1, 2], [1.5, 3])
    said = words(section(page_of(env), "Rewards"))
    assert "a dict of 2 components" in said
    assert "b 2 to 3" in said


def test_an_agent_that_comes_late_or_leaves_is_paid_nothing_meanwhile():
    agents = Dict({2: Discrete(2), 10: Discrete(2)})
    env = record_of(lambda: Pays([{10: 1.0}, {2: 4.0, 10: 1.0}, {2: 4.0}], agents))
    assert (env.sample.rewards.names, env.sample.returns.mean) == (["2", "10"], [8, 2])


def test_any_other_new_key_is_named():
    with pytest.raises(ValueError, match="with the key 'b', which its first one lacked"):
        record_of(lambda: Pays([{"a": 1}, {"b": 1}]))


def test_the_snippet_adds_up_each_key(capsys, monkeypatch):
    monkeypatch.setattr(gym, "make", lambda _: Pays())
    exec(snippets.runs(record_of(Pays), "gymnasium"), {})
    assert "return {'b': 5, 'a': 0.5}" in capsys.readouterr().out
