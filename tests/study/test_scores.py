"""Each policy's score is right, says how well it is known, and feeds only what it may."""

import contextlib
import io
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.toy_text.frozen_lake import FrozenLakeEnv
from gymnasium.spaces import Box, Dict, Discrete, MultiBinary, MultiDiscrete
from gymnasium.wrappers import TimeLimit
from helpers import TAXI, needs
from studies import QUICK, draft_of, maker, record_of, replay, studied

from envdoc.collect import previews
from envdoc.model.jobs import Study
from envdoc.model.scores import SCORE_SEED
from envdoc.render import snippets
from envdoc.study.scoring.training import Training
from envdoc.views import scores, spaces


def means(env):
    return {score.policy: score.value for score in scores.listed(env)}


def bases(env):
    return {score.policy: score.basis for score in scores.listed(env)}


@pytest.mark.parametrize(
    ("id", "random", "optimal"),
    [(TAXI, -771.09, 7.93), ("FrozenLake-v1", 0.01394, 0.7442), ("FrozenLake8x8-v1", 0.001901, 0.9132)],
)
def test_a_table_gives_exact_scores_within_the_time_limit(id, random, optimal):
    env = studied(id)
    assert [means(env)["random"], means(env)["optimal"]] == pytest.approx([random, optimal], rel=1e-3)
    assert bases(env)["random"] == bases(env)["optimal"] == "exact"
    assert scores.best_return(env) >= optimal


def lake(limit=None, kind=FrozenLakeEnv, **options):
    return record_of(lambda: TimeLimit(kind(**options), limit) if limit else kind(**options), search=300)


@needs("gymnasium", "1.2.1")
def test_with_no_time_limit_they_are_the_limits_of_ever_longer_episodes():
    assert means(lake())["optimal"] == pytest.approx(14 / 17)  # the known chance of crossing the 4x4 lake
    # On SG, each step moves right with a chance of 1/4, and nothing else ends the episode.
    assert means(lake(desc=["SG"], is_slippery=False, reward_schedule=(0, 0, -1)))["random"] == pytest.approx(-3)


@needs("gymnasium", "1.2.1")
def test_no_exact_score_rests_on_an_episode_that_never_ends():
    env = lake(desc=["SFG"], is_slippery=False, reward_schedule=(1, 0, 1))
    assert "optimal" not in means(env) and bases(env)["random"] == "exact"


def test_the_optimal_policy_weighs_outcomes_by_their_chances():
    class Bet(gym.Env):
        observation_space, action_space = Discrete(2), Discrete(2)
        sure, long_shot = [(1, 1, 1.0, True)], [(0.05, 1, 10.0, True), (0.95, 1, 0.0, True)]
        P = ((long_shot, sure), (sure, sure))

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            return 0, {}

        def step(self, action):
            return 1, 1.0 if action else 10.0 * (self.np_random.random() < 0.05), True, False, {}

    env = record_of(Bet)
    assert (means(env)["random"], means(env)["optimal"], scores.measured(env, "optimal").mean) == (0.75, 1, [1])


def test_the_optimal_policy_does_not_dawdle():
    draft = draft_of(lambda: TimeLimit(FrozenLakeEnv(is_slippery=False), 100), Study(**QUICK))
    assert draft.extras.typical_runs["optimal"].steps == 6


@needs("gymnasium", "1.2.1")
def test_a_table_whose_chances_are_wrong_gives_no_exact_score():
    class Firmer(FrozenLakeEnv):
        def step(self, action):
            declared, self.P = self.P, self.real
            try:
                return super().step(action)
            finally:
                self.P = declared

        real = FrozenLakeEnv(success_rate=0.95).P

    env = lake(100, Firmer)
    assert set(bases(env).values()) == {"measured"} and "optimal" not in bases(env)


def test_a_start_that_never_varies_overrules_the_declared_chances():
    class Near(FrozenLakeEnv):
        def reset(self, **options):
            super().reset(**options)
            self.s = 1
            return 1, {}

    assert means(lake(1, Near, desc=["SSG"], is_slippery=False))["optimal"] == 1


class Picky(gym.Env):
    """Action 0 is illegal. It costs 100, or raises."""

    observation_space, action_space = Discrete(1), Discrete(3)

    def __init__(self, raises=False):
        self.raises = raises

    def reset(self, *, seed=None, options=None):
        return 0, {"action_mask": np.array([0, 1, 1], np.int8)}

    def step(self, action):
        if self.raises and not action:
            raise ValueError("illegal")
        return (0 if action else 7), float(action or -100), False, False, self.reset()[1]


def test_steps_outside_a_mask_feed_only_the_uniform_score():
    env = record_of(lambda: TimeLimit(Picky(), 6))
    assert means(env)["random"] < -100 < 8 < means(env)["random-legal"] < 10
    assert (env.reached.reward_min, env.reached.faults, env.features[0].seen.max) == ([1], [], [0])
    assert scores.cell(scores.of(env, scores.random_policy(env)), env).endswith("(within the mask)")


def test_an_env_that_refuses_illegal_actions_has_no_uniform_score():
    env = record_of(lambda: TimeLimit(Picky(raises=True), 6))
    assert ("random" in means(env), "random-legal" in means(env), env.reached.faults) == (False, True, [])


@pytest.mark.parametrize(("illegal", "optimal"), [([], [-1]), ([(1, 0, 5.0, True)], None)])
def test_the_optimal_policy_is_played_only_within_the_mask(illegal, optimal):
    class Toll(Picky):
        P = ((illegal, [(1, 0, -1.0, True)], [(1, 0, -2.0, True)]),)

        def step(self, action):
            assert action
            return 0, -float(action), True, False, {}

    env = record_of(Toll)
    played = scores.measured(env, "optimal")
    assert (played and played.mean, env.reached.faults) == (optimal, [])


class Target(gym.Env):
    """Pays for moving a point to 0. `push` turns an action into a move."""

    observation_space = Dict(place=Box(-99, 99, (1,), np.float64), lamp=Discrete(2))

    def __init__(self, action_space=None, push=lambda action: action[0], seeds=None):
        self.action_space, self.push, self.seeds = action_space or Box(-1, 1, (1,)), push, seeds

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.seeds is None or self.seeds.append(seed)
        self.place = self.np_random.uniform(-8, 8)
        return self.observe(), {"action_mask": np.array([1, 0, 1])} if self.action_space == Discrete(3) else {}

    def step(self, action):
        self.place += float(self.push(action))
        info = {"action_mask": np.array([1, 0, 1])} if self.action_space == Discrete(3) else {}
        return self.observe(), -abs(self.place), False, False, info

    def observe(self):
        return {"place": np.array([self.place]), "lamp": 1}


ACTIONS = {
    "Box": (Box(-2, 1, (1, 1)), lambda action: action[0, 0]),
    "unbounded": (Box(-np.inf, np.inf, (1,)), lambda action: np.clip(action[0], -1, 1)),
    "Discrete": (Discrete(2, start=4), lambda action: 2 * action - 9),
    "masked": (Discrete(3), lambda action: action - 1),
    "MultiDiscrete": (MultiDiscrete([3, 2]), lambda action: action[0] - 1),
    "MultiBinary": (MultiBinary(2), lambda action: action[0] - action[1]),
}


@pytest.mark.parametrize("kind", ACTIONS)
def test_a_policy_is_learned_and_the_pages_code_gives_its_score(kind, monkeypatch):
    def make(*_):
        return TimeLimit(Target(*ACTIONS[kind]), 12)

    env = record_of(make)
    learned = scores.of(env, "learned")
    assert learned.value > 0.6 * scores.of(env, scores.random_policy(env)).value
    assert scores.best_return(env) >= learned.value

    monkeypatch.setattr(gym, "make", make)
    with contextlib.redirect_stdout(printed := io.StringIO()):
        exec(snippets.learned(env, "gymnasium", learned), {})
    assert printed.getvalue() == f"mean return {learned.value:.6g} in {learned.episodes} episodes\n"


def test_a_policy_is_scored_on_seeds_that_training_never_used(monkeypatch):
    seeds, trained_on, train = [], [], Training.run

    def spied(*arguments):
        seeds.clear()
        policy = train(*arguments)
        trained_on.extend(seeds)
        return policy

    monkeypatch.setattr(Training, "run", spied)
    learned = scores.of(record_of(lambda: TimeLimit(Target(seeds=seeds), 12)), "learned")
    assert trained_on and not set(trained_on) & set(range(SCORE_SEED, SCORE_SEED + learned.episodes))


def test_competent_play_widens_the_ranges_and_leaves_the_means():
    trained, plain = studied("MountainCarContinuous-v0", search=20_000), studied("MountainCarContinuous-v0", search=0)
    wide, narrow = (spaces.dimension_rows("", env.features)[0] for env in (trained, plain))
    assert narrow["max"] < 0.45 <= wide["max"]
    assert [wide[key] for key in ("mean", "std", "q01", "q99")] == [
        narrow[key] for key in ("mean", "std", "q01", "q99")
    ]
    assert trained.features[0].stats == plain.features[0].stats  # which `export --statistics` writes


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda seen: seen * np.nan, "not finite"),
        (lambda seen: np.zeros(3), "did not fit its space"),
    ],
)
def test_a_bad_observation_costs_only_the_learned_score(change, reason):
    def make():
        env = gym.wrappers.FlattenObservation(Target())
        return TimeLimit(gym.wrappers.TransformObservation(env, lambda seen: change(seen[-1:]), Box(-9, 9, (1,))), 12)

    env = record_of(make)
    assert reason in env.why_not_learned and list(means(env)) == ["random", "constant"]


def test_the_constant_action_is_the_best_of_those_tried():
    constant = scores.of(record_of(lambda: TimeLimit(Target(), 40), search=0), "constant")
    assert (constant.action, constant.actions_tried) == ([0], 3)


@pytest.mark.parametrize("episodes", [1, 3, 60])
def test_as_many_episodes_as_asked_for_whatever_the_budget(episodes):
    cut = {"random": 1, "constant": 1, "learned": 1}
    env = record_of(lambda: TimeLimit(Target(), 12), episodes=episodes, cutoffs=cut)
    assert {score.policy: score.episodes for score in env.scores} == dict.fromkeys(cut, episodes)


def test_a_cut_in_training_does_not_make_the_env_count_as_slow():
    env = record_of(lambda: TimeLimit(Target(), 12), cutoffs={"training": 1500})
    assert (env.cut_short, env.is_slow, "learned" in means(env)) == (True, False, True)


def test_an_episode_that_never_ends_is_not_scored():
    env = record_of(Target)
    assert [scores.figure(score) for score in env.scores] == ["no episode ended in 1,500 steps"]
    assert env.why_not_learned == "no random episode ended"


def test_an_episode_that_outlasts_the_sample_is_scored():
    class Long(Target):
        def step(self, action):
            self.age = getattr(self, "age", 0) + 1
            return *super().step(action)[:2], self.age % 400 == 0, False, {}

    assert scores.of(record_of(Long, search=300), "random").episodes > 0


def test_a_vector_reward_has_a_random_score_for_each_component():
    def make():
        return gym.wrappers.TransformReward(TimeLimit(Target(), 4), lambda reward: np.array([reward, 1]))

    (row,) = scores.rows(record_of(make))
    assert (row["policy"], row["mean"][1], row["stderr"][1]) == ("random", 4, 0) and row["stderr"][0] > 0


@pytest.mark.parametrize("id", ["MiniGrid-LavaGapS6-v0", "MiniGrid-LavaGapS7-v0"])
def test_a_run_to_a_goal_is_made_short(id):
    env = studied(id, steps=1000, search=10_000)
    best = env.reached.run_that_shows("best-return")
    assert replay(maker(id), best)[1] == pytest.approx(env.reached.best_return) and env.reached.best_return > 0.9


def shown(make):
    draft = draft_of(make, Study(**QUICK))
    return draft, *previews.best_play(draft.record(), draft.extras.typical_runs)


def test_a_preview_shows_a_typical_episode_of_the_best_policy_and_not_a_lucky_start():
    draft, policy, run = shown(partial(gym.make, TAXI))
    assert policy == "optimal" and 5 < run.total[0] < 11 < draft.reached.best_return


def test_a_preview_shows_the_searchs_run_where_no_policy_gets_that_far():
    draft, policy, run = shown(maker("far/Combination-v0"))
    assert (policy, run.total) == (None, [draft.reached.best_return])


def test_a_game_of_chance_is_learned_from_batches_of_episodes():
    env = studied("Blackjack-v1", steps=2000, search=30_000)
    assert means(env)["learned"] > means(env)["random"] + 0.1
