"""Envs of several agents, in PettingZoo's APIs and behind Gymnasium's."""

import functools
import sys

import gymnasium as gym
import numpy as np
import pytest
from gymnasium import spaces
from helpers import SUITES
from pettingzoo.test.example_envs import generated_agents_parallel_v0
from studies import declared_by, findings_against, locked, record_of

from envdoc.views import agents, episodes, rewards, scores

sys.path.append(str(SUITES))
from zoo import nim, relay

study = functools.cache(record_of)


def test_a_game_with_turns_is_played_within_its_masks():
    env = study(nim.env)
    found = env.agents

    assert (found.names, found.turns, found.step) == (["player_0", "player_1"], "turn-based", "move")
    assert (found.sharing, found.mask_in, found.move_twice.value) == ("zero-sum", "observation", False)
    assert rewards.seen_ranges(env) == [(-1, 1), (-1, 1)]  # an illegal move would pay -5
    assert (env.sample.lengths.min, env.sample.lengths.max[0] <= 7) == ([3], True)  # last turns are no moves
    assert (env.limit, env.experiments.refused) == (None, None)


@pytest.mark.parametrize("make", [relay.env, relay.parallel_env])
def test_both_apis_give_the_same_facts(make):
    env = study(make)
    found = env.agents

    assert [(group.members, group.action_space.text) for group in found.groups] == [
        (["runner_0", "runner_1", "runner_2"], "Discrete(2)"),
        (["coach"], "Discrete(3)"),
    ]
    assert (found.turns, found.sharing, found.state_fits.value) == ("simultaneous", "shared", True)
    assert (found.leave.value, found.join.value) == (True, False)
    assert "runner_0 did, at step 2" in found.leave.reason
    assert (episodes.stated_limit(env), episodes.unit(env), env.sample.terminated) == (6, "cycle", 0)
    assert env.sample.returns.mean == study(relay.parallel_env).sample.returns.mean
    assert env.properties["agency"].value == "multi-agent"


def test_returns_are_given_once_for_agents_that_have_the_same():
    env = study(relay.parallel_env)
    by_agent = scores.by_agent(scores.of(env, "random"), env)
    assert [who for who, _ in by_agent] == ["runner_0", "runner_1, runner_2, coach"]


def test_spaces_alone_tell_who_the_agents_are():
    env = declared_by(relay.parallel_env())
    assert (agents.count(env), env.agents.sharing, env.limit.cycles) == (4, None, 6)


def test_sharing_is_not_known_where_nothing_was_paid():
    class Unpaid(relay.parallel_env):
        def step(self, actions):
            observations, paid, *rest = super().step(actions)
            return observations, dict.fromkeys(paid, 0), *rest

    assert record_of(Unpaid).agents.sharing is None


def test_agents_that_the_env_makes_up_as_it_goes():
    env = record_of(generated_agents_parallel_v0.parallel_env, steps=60, search=0)
    assert (env.agents.are_listed, env.agents.join.value) == (False, True)
    assert agents.count(env) > len(env.agents.names)


def test_each_agent_may_have_several_objectives():
    env = record_of(lambda: relay.parallel_env(objectives=2))
    assert (agents.objectives(env), agents.reward_part(env, 7)) == (2, "coach, objective 1")
    assert (env.tags["5"].value, study(relay.env).tags["5"].value) == (True, False)
    assert env.experiments.refused is None  # PettingZoo's test is for single numbers


def test_pettingzoos_own_test_is_run():
    class Forgetful(nim.raw_env):
        def _accumulate_rewards(self):
            pass

    assert "reward returned by last is not the accumulated" in record_of(Forgetful).experiments.refused.lower()


def test_a_reset_with_no_seed_need_not_repeat():
    class Dealt(relay.parallel_env):
        def reset(self, seed=None, options=None):
            _, infos = super().reset()
            self.places[0] = -np.random.default_rng(seed).random()
            return self.observations(), infos

    reproducible = record_of(Dealt).randomness.reproducible
    assert reproducible.value
    assert "Seed every reset" in reproducible.reason


def test_a_state_outside_its_space_is_seen():
    class Narrow(relay.parallel_env):
        def __init__(self):
            super().__init__()
            self.state_space = spaces.Box(0, 1, (3,), np.float32)

    assert record_of(Narrow).agents.state_fits.value is False


def test_the_lock_names_the_agent_whose_reward_changed():
    class Generous(nim.raw_env):
        def step(self, action):
            super().step(action)
            self.rewards = {agent: max(paid, 0) for agent, paid in self.rewards.items()}

    env, stored = locked(nim.raw_env)
    assert [found for found in findings_against(stored, env, nim.raw_env) if found.rule == "changed"] == []
    (changed,) = (found for found in findings_against(stored, env, Generous) if found.rule == "changed")
    assert "the reward of player_" in changed.message


class Joint(gym.Env):
    """Its spaces have two parts each, and `pay` gives the reward."""

    def __init__(self, pay, keys=None):
        self.pay, self.keys = pay, keys
        parts = [spaces.Discrete(2), spaces.Discrete(2)]
        self.observation_space = self.action_space = (
            spaces.Dict(dict(zip(keys, parts, strict=True))) if keys else spaces.Tuple(parts)
        )

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.age = 0
        return dict.fromkeys(self.keys, 0) if self.keys else (0, 0), {}

    def step(self, action):
        self.age += 1
        return action, self.pay(*(action.values() if self.keys else action)), False, self.age == 5, {}


@pytest.mark.parametrize(
    ("pay", "keys", "count", "sharing"),
    [
        (lambda a, b: [a - b, b - a], None, 2, "zero-sum"),
        (lambda a, b: np.array([a + b, a + b]), None, 2, "shared"),
        (lambda a, b: {"x": a, "y": b}, "xy", 2, "general"),
        (lambda a, b: float(a + b), None, 1, None),
        (lambda a, b: np.array([a, b, a]), None, 1, None),
        (lambda a, b: {"speed": a, "fuel": b}, "xy", 1, None),
    ],
)
def test_a_gymnasium_env_has_several_agents_only_if_its_rewards_line_up(pay, keys, count, sharing):
    env = record_of(lambda: Joint(pay, keys), search=100)
    assert (agents.count(env), env.agents and env.agents.sharing) == (count, sharing)


def test_a_reward_must_be_seen_before_parts_count_as_agents():
    assert agents.count(declared_by(Joint(None))) is None


@pytest.mark.parametrize(
    ("names", "words"),
    [
        (["a_0", "a_1"], "a_0, a_1"),
        (["a_0", "a_1", "a_2", "b", "a_4"], "a_0 to a_2, b, a_4"),
        (["0", "1", "2"], "agents 0 to 2"),
        (["1"], "agent 1"),
    ],
)
def test_numbered_agents_are_named_as_a_run(names, words):
    assert agents.label(names) == words
