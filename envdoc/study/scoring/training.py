"""Trains a linear policy with an evolution strategy, and keeps the best one that it meets.

The candidates of a generation all play from one seed, so that they differ by their parameters and not by luck. A
generation's winners may still suit only that seed. So from time to time they play a fixed set of other seeds, and only
those episodes decide which policy is kept.
"""

import contextlib
import itertools
import math
import statistics
from collections.abc import Callable
from functools import partial

import numpy as np

from envdoc.model.scores import SCORE_SEED, LinearPolicy
from envdoc.study.play.subject import Policy, Subject
from envdoc.study.scoring import linear
from envdoc.study.scoring.linear import Floats
from envdoc.study.search.player import STEPS_PER_RESET
from envdoc.study.watchers.faults import note_error

TRAINING_SEED, VALIDATION_SEED = 2 * SCORE_SEED, 3 * SCORE_SEED
STEPS_PER_WEIGHT, LEAST_GENERATIONS = 200, 4  # with less, a short training is not worth its time
LONG_TRAINING = 200_000  # so many steps are worth it for any number of weights
SCALING_STEPS = 1000  # of random play, for the mean and scale of each input
SHORT_TRAINING = 40_000  # steps; a longer one has more candidates, and longer episodes for them
SHORT_EPISODE, EPISODES_OF_LONG_TRAINING = 250, 4000
BRIEF_EPISODE, BATCH = 8, 20  # one hand of cards is mostly luck, so such episodes count in batches
VALIDATION_SHARE = 0.25  # of the steps so far
ONE_VALIDATION = 0.1  # of all the steps, for a policy that is not on its way to the threshold
LEAST_VALIDATIONS, MOST_VALIDATIONS = 20, 30  # episodes, to say that a policy meets the threshold
LEAST_SHARE = 0.5  # of the steps, before training stops at the threshold
PATIENCE = 500_000  # steps with no better policy, after which a long training starts again
IDLE_GENERATIONS = 20  # that tied, or whose winners proved no better, after which a short one stops
WIDER, WIDEST = 1.5, 8  # how the first step size grows while all candidates tie


class _Stopped(Exception):
    """The time is spent, or the env has raised."""


class Strategy:
    """An evolution strategy with mirrored samples and cumulative step-size adaptation (Hansen, arXiv 1604.00772)."""

    def __init__(self, shape: tuple[int, int], population: int, seed: int) -> None:
        self._chance, self._pairs = np.random.default_rng(seed), population // 2
        self.mean, self._path = np.zeros((2, math.prod(shape)))
        self._step = self._first_step = 1 / math.sqrt(shape[1])
        ranks = np.log(self._pairs + 0.5) - np.log(np.arange(1, self._pairs + 1))
        self._weights = ranks / ranks.sum()

    def advance(self, fitness: Callable[[Floats], float]) -> Floats | None:
        """Plays one generation, and moves towards its better half. Gives its winner, unless all candidates tied."""
        size, half = len(self.mean), self._chance.standard_normal((self._pairs, len(self.mean)))
        noise = np.vstack([half, -half])
        candidates = self.mean + self._step * noise
        returns = np.array([fitness(candidate) for candidate in candidates])
        if returns.min() == returns.max():
            self._step = min(WIDER * self._step, WIDEST * self._first_step)
            return None
        order = np.argsort(-returns, kind="stable")
        move = self._weights @ noise[order[: self._pairs]]
        self.mean = self.mean + self._step * move

        # The step grows while moves keep their direction, and shrinks while they cancel out.
        parents = 1 / (self._weights**2).sum()
        rate = (parents + 2) / (size + parents + 5)
        self._path = (1 - rate) * self._path + math.sqrt(rate * (2 - rate) * parents) * move
        length_by_chance = math.sqrt(size) * (1 - 1 / (4 * size))
        self._step *= math.exp(rate / (1 + rate) * (np.linalg.norm(self._path) / length_by_chance - 1))
        return np.array(candidates[order[0]])


class Training:
    def __init__(self, subject: Subject, steps: int, longest_episode: int) -> None:
        self._subject, self._steps, self._longest = subject, steps, longest_episode
        self._weights = math.prod(linear.shape(subject))
        breadth = max(1, steps / SHORT_TRAINING) ** 0.4
        self._population = round(breadth * (4 + 3 * math.log(self._weights)))
        self._horizon = min(longest_episode, max(SHORT_EPISODE, steps // EPISODES_OF_LONG_TRAINING))
        self._out_of_time: Callable[[], bool] = lambda: False
        self._batch = 1
        self._played = self._validating = self._last_gain = 0
        self._best: Floats | None = None
        self._best_returns: list[float] = []
        # Where every seed gives the same episode, one tells all.
        self._validations = (1, 1) if subject.draft.randomness.is_none_seen else (LEAST_VALIDATIONS, MOST_VALIDATIONS)

    def is_worthwhile(self, episode_steps: float) -> bool:
        """`episode_steps` is how long a random episode lasts."""
        generation = self._population * min(episode_steps, self._horizon)
        needed = max(min(STEPS_PER_WEIGHT * self._weights, LONG_TRAINING), LEAST_GENERATIONS * generation)
        return self._steps >= needed

    def run(self, out_of_time: Callable[[], bool]) -> tuple[Policy, LinearPolicy] | None:
        """The best policy, to play and as a record. None if no candidate ever did better than another."""
        subject, self._out_of_time = self._subject, out_of_time
        self._played = min(SCALING_STEPS, self._steps // 10)
        events = subject.play(TRAINING_SEED, self._played, subject.random_policy(TRAINING_SEED))
        space = subject.env.observation_space
        ages, inputs = zip(*((event.age, linear.flattened(space, event.observation)) for event in events), strict=True)
        family = linear.Family(subject, list(inputs))
        if max(ages) <= BRIEF_EPISODE and not subject.draft.randomness.is_none_seen:
            self._batch = BATCH
        with contextlib.suppress(_Stopped):
            self._evolve(family)
        if self._best is None:
            return None
        return family.policy(self._best), family.record(self._best, self._played)

    def _evolve(self, family: linear.Family) -> None:
        strategy = Strategy(family.shape, self._population, TRAINING_SEED)
        idle = 0
        for seed in itertools.count(TRAINING_SEED + 1):
            before = self._played
            winner = strategy.advance(partial(self._fitness, family, seed))
            has_signal = bool(strategy.mean.any() or self._best_returns)
            # The last, if another would not fit. Where all candidates still tie, half the steps will do.
            is_last = 2 * self._played - before > self._steps * (1 if has_signal else 0.5)
            is_due = strategy.mean.any() and (is_last or self._validating <= VALIDATION_SHARE * self._played)
            if is_due:
                for candidate in (strategy.mean, winner):
                    if candidate is not None and not self._is_good_enough():
                        self._validate(family.policy(candidate), candidate)
            idle = 0 if self._last_gain > before else idle + bool(is_due or winner is None)
            if is_last or self._is_good_enough() or (idle > IDLE_GENERATIONS and self._steps < LONG_TRAINING):
                return
            if self._played > self._last_gain + PATIENCE:
                strategy, self._last_gain = Strategy(family.shape, self._population, seed), self._played

    def _fitness(self, family: linear.Family, seed: int, candidate: Floats) -> float:
        return self._return(family.policy(candidate), seed, self._horizon)

    def _validate(self, policy: Policy, parameters: Floats) -> None:
        """Keeps the policy if it beats the best so far. It is dropped as soon as it is clearly behind."""
        before, best, returns = self._played, self._best_returns, list[float]()
        threshold = self._subject.draft.spec.reward_threshold
        is_behind = False
        while len(returns) < self._validations[1] and not (is_behind or self._meets_threshold(returns)):
            returns.append(self._return(policy, VALIDATION_SEED + len(returns), self._longest))
            mean, rivals = statistics.fmean(returns), best[: len(returns)]
            is_behind = bool(best) and mean <= statistics.fmean(rivals) - np.std(best) / math.sqrt(len(returns))
            if self._played - before > ONE_VALIDATION * self._steps and (threshold is None or mean < threshold):
                break
        self._validating += self._played - before
        merits = [(self._meets_threshold(one), statistics.fmean(one)) for one in (returns, best) if one]
        if not best or (not is_behind and merits[0] > merits[1]):
            self._best, self._best_returns, self._last_gain = parameters, returns, self._played

    def _is_good_enough(self) -> bool:
        """The first policy to meet the threshold only just does, unless every episode has the full return."""
        may_stop = self._played >= LEAST_SHARE * self._steps or len(set(self._best_returns)) == 1
        return may_stop and self._meets_threshold(self._best_returns)

    def _meets_threshold(self, returns: list[float]) -> bool:
        """By two standard errors, so that other seeds will most likely meet it too."""
        threshold = self._subject.draft.spec.reward_threshold
        if threshold is None or len(returns) < self._validations[0]:
            return False
        return bool(np.mean(returns) - 2 * np.std(returns) / math.sqrt(len(returns)) >= threshold)

    def _return(self, policy: Policy, seed: int, steps: int) -> float:
        """The mean of one batch of episodes, or of the first `steps` of each."""
        seeds = range(self._batch * seed, self._batch * (seed + 1))
        return statistics.fmean(self._episode_return(policy, one, steps) for one in seeds)

    def _episode_return(self, policy: Policy, seed: int, steps: int) -> float:
        for event in self._subject.episode(seed, steps, policy, may_raise=True):
            if event.error:
                note_error(self._subject, event)
            if event.error or self._out_of_time():
                raise _Stopped
        self._played += event.age + STEPS_PER_RESET
        if not math.isfinite(event.trajectory.total):
            raise _Stopped
        return event.trajectory.total
