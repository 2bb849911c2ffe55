"""Plays a policy, and sums up its observations, actions, rewards and episodes."""

import contextlib
from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from envdoc.model.behaviour import Bin, Fact, Rewards, Sample, Witness
from envdoc.model.features import Stats
from envdoc.plumbing import wording
from envdoc.plumbing.files import MB
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.study.policies import legal_actions
from envdoc.probe.study.spaces import Leaf, bounds
from envdoc.probe.study.subject import MIN_STEPS, OVERTIME, Event, Policy, Subject
from envdoc.probe.study.watchers.statistics import Moments, PixelCounts
from envdoc.probe.values import number

SEED = 1  # some envs take 0 for no seed
OBSERVED_BYTES_PER_STEP = MB // 20  # larger observations get fewer steps
FEW_VALUES = 12
BINS = 20
MAX_INFO_KEYS = 200
_MISSHAPEN = (TypeError, ValueError, KeyError, IndexError, AttributeError)


def play_sample(subject: Subject, env: AnyEnv, leaves: list[Leaf], policy: Policy) -> Iterator[Event]:
    size = sum(leaf.feature.bytes or 0 for leaf in leaves)
    steps = subject.task.steps
    steps = min(steps, max(4 * MIN_STEPS, steps * OBSERVED_BYTES_PER_STEP // max(size, 1)))
    budget_spent, overtime_spent = subject.timer(share=1), subject.timer(share=OVERTIME)
    for event in subject.play(env, SEED, steps, policy):
        yield event
        spent = overtime_spent if event.step * OVERTIME >= steps else budget_spent
        if MIN_STEPS <= event.step < steps and spent():
            break
    subject.pace = event.step / subject.task.steps


class Tally:
    def __init__(self, env: AnyEnv, leaves: list[Leaf]) -> None:
        self._env, self._leaves = env, leaves
        self._columns = {
            role: [(leaf, _accumulator(leaf)) for leaf in leaves if leaf.feature.role == role and leaf.feature.low]
            for role in ("observation", "action")
        }
        self._rewards: RewardTally | None = None
        self._lengths = Moments(1, "int64")
        self._endings: Counter[str] = Counter()
        self._info_keys: Counter[str] = Counter()
        self._masked = False
        self._outside: Fact | None = None
        self._steps = self._unfinished = 0

    def add(self, event: Event) -> None:
        self._measure("observation", event.observation)
        self._note_info(event.info)
        if not self._outside and (reason := self._why_outside(event.observation)):
            witness = Witness(method="outside", seed=SEED, step=event.step)
            self._outside = Fact(value=True, origin="measured", reason=reason, witness=witness)
        if not event.age:
            return
        self._measure("action", event.action)
        self._rewards = self._rewards or RewardTally(np.size(event.reward))
        self._rewards.add(event)
        self._steps, self._unfinished = event.step, 0 if event.ended else event.age
        if event.ended:
            self._endings["terminated" if event.terminated else "truncated"] += 1
            self._lengths.add(event.age)

    def stats(self) -> dict[str, Stats | None]:
        return {leaf.feature.key: columns.result() for group in self._columns.values() for leaf, columns in group}

    def sample(self, policy: str) -> Sample | None:
        if not self._rewards or not (rewards := self._rewards.result()):
            return None
        not_seen = Fact(value=False, origin="measured", reason=f"not seen in {wording.count(self._steps, 'step')}")
        return Sample(
            policy=policy,
            seed=SEED,
            steps=self._steps,
            rewards=rewards,
            terminated=self._endings["terminated"],
            truncated=self._endings["truncated"],
            unfinished_steps=self._unfinished,
            returns=self._rewards.returns.result(),
            lengths=self._lengths.result(),
            info_keys=dict(sorted(self._info_keys.items())),
            masked=self._masked,
            outside=self._outside or not_seen,
        )

    def _measure(self, role: str, whole: Any) -> None:
        for leaf, columns in self._columns[role]:
            with contextlib.suppress(*_MISSHAPEN):  # reported as outside its space
                for value in leaf.pick(whole):
                    columns.add(leaf.table(value))

    def _note_info(self, info: dict[str, Any]) -> None:
        for key, _ in _flat_items(info):
            if key in self._info_keys or len(self._info_keys) < MAX_INFO_KEYS:
                self._info_keys[key] += 1
        self._masked = self._masked or legal_actions(self._env.action_space, info) is not None

    def _why_outside(self, observation: Any) -> str | None:
        if _holds(self._env.observation_space.contains, observation):
            return None
        for leaf in self._leaves:
            with contextlib.suppress(*_MISSHAPEN):
                for value in leaf.pick(observation) if leaf.feature.role == "observation" else []:
                    if not _holds(leaf.space.contains, value):
                        return _misfit(leaf, value)
        return "the observation does not have the parts that its space lists"


class RewardTally:
    def __init__(self, components: int) -> None:
        self.returns, self._rewards = Moments(components), Moments(components)
        self._return = np.zeros(components)
        self._values: list[Counter[float]] = [Counter() for _ in range(components)]
        self._terms: dict[str, Moments] = {}
        self._nonzero = 0

    def add(self, event: Event) -> None:
        reward = components(event.reward)
        if len(reward) != len(self._return):
            raise ValueError(f"step returned a reward of {len(reward)} components after one of {len(self._return)}")
        self._rewards.add(reward)
        self._nonzero += any(reward)
        self._return += reward
        for counts, value in zip(self._values, reward, strict=True):
            if len(counts) <= FEW_VALUES:
                counts[value] += 1
        if event.ended:
            self.returns.add(self._return)
            self._return[:] = 0
        for key, value in _flat_items(event.info):
            if "reward" in key.lower() and isinstance(value, float | int | np.number | np.bool_):
                if key not in self._terms and len(self._terms) < MAX_INFO_KEYS:
                    self._terms[key] = Moments(1)
                if key in self._terms:
                    self._terms[key].add(value)

    def result(self) -> Rewards | None:
        if not (stats := self._rewards.result()):
            return None
        distribution = list(map(_distribution, self._values, self._rewards.kept().T))
        terms = {key: found for key, term in sorted(self._terms.items()) if (found := term.result())}
        return Rewards(stats=stats, nonzero=self._nonzero, distribution=distribution, terms=terms)


def components(reward: Any) -> list[float]:
    if type(reward) is float:
        return [reward]
    array = np.asarray(reward)
    if array.dtype.kind not in "fiub":
        raise TypeError(f"step returned a reward that is not a number: {type(reward).__name__}")
    return [
        float(str(value)) if array.dtype.kind == "f" else float(value) for value in array.flat
    ]  # float32 0.1 is 0.1


def _distribution(counts: Counter[float], values: Any) -> list[Bin]:
    if len(counts) <= FEW_VALUES:
        return [Bin(low=value, high=value, count=count) for value, count in sorted(counts.items()) if value == value]
    if not len(finite := values[np.isfinite(values)]):
        return []
    edges = np.linspace(finite.min(), finite.max(), BINS + 1)
    heights = np.histogram(finite, edges)[0]
    return [
        Bin(low=float(f"{a:.6g}"), high=float(f"{b:.6g}"), count=int(n))
        for a, b, n in zip(edges, edges[1:], heights, strict=False)
    ]


def _accumulator(leaf: Leaf) -> Moments | PixelCounts:
    feature = leaf.feature
    if feature.layout != "each" and feature.dtype == "uint8":
        return PixelCounts(feature.rows)
    return Moments(feature.rows, feature.dtype or "float64")


def _flat_items(info: dict[str, Any]) -> Iterator[tuple[str, Any]]:
    for key, value in info.items():
        yield str(key), value
        if isinstance(value, dict):
            yield from ((f"{key}.{inner}", item) for inner, item in value.items() if isinstance(inner, str))


def _holds(contains: Callable[[Any], Any], value: Any) -> bool:
    try:
        return bool(contains(value))
    except NotImplementedError:
        return True  # a space of the suite's own that can't say
    except _MISSHAPEN:
        return False


def _misfit(leaf: Leaf, value: Any) -> str:
    feature, array = leaf.feature, np.asarray(value)
    if not feature.low or array.dtype.kind not in "fiub":
        return f"{feature.key} was a {type(value).__name__} that {feature.text} does not contain"
    if list(array.shape) != feature.shape:
        return f"{feature.key} had shape {array.shape}, and its space has {wording.shape(feature.shape)}"
    low, high = bounds(leaf.space)
    if len(beyond := np.flatnonzero(~((array >= low) & (array <= high)))):
        at = beyond[0]
        allowed = f"{number(low.flat[at])} to {number(high.flat[at])}"
        return f"{feature.key}{f'[{at}]' if array.ndim else ''} was {array.flat[at]!s}, outside {allowed}"
    return f"{feature.key} had dtype {array.dtype}, and its space has {feature.dtype}"
