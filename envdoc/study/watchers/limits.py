"""Finds the time limit in agent steps: declared by the spec, a wrapper or the env, or seen in its code or in play."""

import math
from collections import Counter, defaultdict, deque
from typing import Any

import gymnasium as gym

from envdoc.model.behaviour import Limit
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.draft import Draft
from envdoc.study.play.events import Event
from envdoc.study.play.subject import Subject
from envdoc.study.source import deadlines, timing
from envdoc.study.source.functions import attempt
from envdoc.study.source.stack import layers
from envdoc.study.values import number, optional
from envdoc.study.watchers.base import Watcher

ATTRIBUTES = (
    "max_steps",
    "max_episode_steps",
    "_max_episode_steps",
    "_max_steps",
    "max_episode_length",
    "max_path_length",
)
SEARCH_STEPS = 10_000
SEARCH_SEED = 500
OTHER_ACTIONS = 777
SAME_LENGTHS = 3  # episodes, before their length counts as a limit


class _SearchedTruncations(Watcher):
    """The steps at which the search's runs were truncated."""

    stages = ("search",)

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        self.lengths: Counter[int] = Counter()

    def add(self, event: Event) -> None:
        if event.truncated and not event.terminated:
            self.lengths[event.age] += 1

    scout = add


class LimitWatch(Watcher):
    stages = ("sample", "openings", "replay")

    def __init__(self, subject: Subject) -> None:
        super().__init__(subject)
        env = subject.env
        self.of_search = _SearchedTruncations(subject)
        self._repeats = subject.repeats or timing.declared_repeats(env)
        self._outer = _wrapper_limit(subject, self._repeats)
        self._inner = _in_agent_steps(subject.adapter.limit(env.unwrapped) or subject.api.limit(), env, self._repeats)
        self._attribute: str | None = None
        self._stated: set[int] = set()  # the attribute after each reset
        self._before_reset = self._read_attribute(env)
        self._current: int | None = None  # what the attribute allows this episode, in the agent's steps
        self._outlasted = False
        self._truncations: dict[int, int] = {}  # length, and a seed that gave it
        self._endings: Counter[int | None] = Counter()  # by length; None for those that were not truncated
        self._longest = 0
        self._lengths: set[int] = set()  # of whole episodes
        self._flags: dict[int, list[bool]] = defaultdict(list)  # by length, whether each random episode terminated

    def add(self, event: Event) -> None:
        if event.is_reset:
            stated, repeat = self._read_attribute(event.env), self._repeats[-1]
            self._stated |= {stated} if stated else set()
            self._current = math.ceil(stated / repeat[0]) if stated and repeat else None
        self._outlasted |= bool(self._current and event.age > self._current)
        self._longest = max(self._longest, event.age)
        if event.ended:
            self._endings[event.age if event.truncated else None] += 1
            self._lengths.add(event.age)
            if not event.is_confirmed or not self._flags[event.age]:  # a replay may be of an episode that is counted
                self._flags[event.age].append(event.terminated)
        declared = (self._current, *(limit.steps for limit in (self._outer, self._inner) if limit))
        if event.truncated and not event.terminated and (self._outlasted or event.age not in declared):
            self._truncations.setdefault(event.age, event.seed or SEARCH_SEED)

    def report(self, draft: Draft) -> None:
        draft.limit = self.declared()

    def declared(self) -> Limit | None:
        """The tightest of the limits that the wrappers, the adapter and the env's attribute state."""
        inner = self._inner if self._inner and self._longest <= self._inner.steps else None
        values = self._stated or ({self._before_reset} if self._before_reset else set())
        if not inner and values and not self._outlasted:
            varies = len(values) > 1
            source = f"unwrapped.{self._attribute}" + (", which varied between the seeds tried" if varies else "")
            stated = Limit(
                steps=max(values),
                shortest=min(values) if varies else None,
                origin="measured" if varies else "declared",
                source=source,
            )
            inner = _in_agent_steps(stated, self.subject.env, self._repeats)
        if inner and self._outer and inner.earliest < self._outer.steps < inner.steps:
            return inner.model_copy(
                update={"steps": self._outer.steps, "source": f"{inner.source}, within {self._outer.source}"}
            )
        return min(filter(None, (self._outer, inner)), key=lambda limit: limit.steps, default=None)

    def measured(self) -> Limit | None:
        """The tightest limit, whichever flag it sets. It may play more episodes."""
        limit = self._by_truncation()
        deadline = attempt(deadlines.find, self.subject.env) if self.subject.api.is_step_one_call else None
        limit = self._of_deadline(deadline, limit) or limit or self._by_termination()
        if not limit or limit.steps == 1 or not (flags := self._flags[limit.steps]) or not all(flags):
            return limit
        is_in_code = deadline and deadline.sets_terminated and deadline.steps == limit.steps
        return limit.model_copy(update={"terminates": len(flags) > 1 or bool(is_in_code)})

    def _of_deadline(self, deadline: deadlines.Deadline | None, other: Limit | None) -> Limit | None:
        """The limit that the code keeps, if it comes before the other and no episode went past it."""
        source = deadline and f"its own count of steps, {deadline.counter}"
        stated = deadline and Limit(steps=deadline.steps, origin="declared", source=str(source), is_deadline=True)
        limit = _in_agent_steps(stated, self.subject.env, self._repeats)
        if not limit or self._longest > limit.steps or (other and other.earliest <= limit.steps):
            return None
        if self._longest == limit.steps:
            return limit.model_copy(update={"origin": "measured"}) if limit.steps in self._lengths else None
        return limit

    def _by_termination(self) -> Limit | None:
        """The length of every episode, if the actions make no difference to it."""
        for more in range(1, SAME_LENGTHS):
            if self._lengths == {self._longest} and len(self._flags[self._longest]) < SAME_LENGTHS:
                self._search(f"long episode {more}", SEARCH_SEED + more)
        if self._lengths != {self._longest} or len(self._flags[self._longest]) < SAME_LENGTHS or self._longest == 1:
            return None
        return Limit(steps=self._longest, origin="measured", source="every episode ended there", is_deadline=True)

    def _by_truncation(self) -> Limit | None:
        """The declared limit, unless the env truncates sooner whatever the actions."""
        declared = self.declared()
        if not declared and not self._endings:
            self._search("long episode", SEARCH_SEED)
        episodes = sum(map(len, self._flags.values()))
        if not declared and self._truncations and episodes == 1:  # the seed may decide its length
            self._search("second long episode", SEARCH_SEED - 1)
        if not declared and not self._truncations and self._endings[self._longest] == self._endings.total() > 2:
            return Limit(steps=self._longest, origin="measured", source="truncation, with termination on the same step")
        if declared and declared.shortest:
            return declared
        lengths = [length for length in self._truncations if not declared or length < declared.steps]
        if not lengths:
            return declared
        shortest, longest = min(lengths), max(lengths)
        if (declared and self._longest >= declared.steps) or not self._is_timed(longest, "longest truncation"):
            return declared
        if shortest < longest and self._is_timed(shortest, "shortest truncation"):
            return Limit(
                steps=max(longest, self._longest),
                shortest=shortest,
                origin="measured",
                source="truncation, which varied between the seeds tried",
            )
        return declared if self._longest > longest else Limit(steps=longest, origin="measured", source="truncation")

    def _read_attribute(self, env: AnyEnv) -> int | None:
        for name in [self._attribute] if self._attribute else ATTRIBUTES:
            if steps := _whole(optional(env.unwrapped, name)):
                self._attribute = name
                return steps
        return None

    def _search(self, timer: str, seed: int) -> None:
        """Plays one long episode, for an env that has ended too few."""
        spent = self.subject.clock.timer(timer)
        self.subject.fresh()
        for event in self.subject.episode(seed, SEARCH_STEPS, self.subject.random_policy(seed)):
            self.add(event)
            if not event.ended and spent():
                return

    def _is_timed(self, length: int, timer: str) -> bool:
        """Whether truncation falls on this step under other actions too. Envs also truncate for leaving an area.

        Random actions may all terminate sooner. The search's runs then have to agree.
        """
        lasted = len(self._flags[length]) > 1
        for index in self.subject.clock.rounds(timer, 3):
            self.subject.fresh()
            policy = self.subject.random_policy(OTHER_ACTIONS + index)
            (last,) = deque(self.subject.episode(self._truncations[length], length, policy), maxlen=1)
            if not last.terminated and not (last.truncated and last.age == length):
                return False
            lasted |= last.age >= length
        return lasted or (set(self.of_search.lengths) == {length} and self.of_search.lengths[length] > 1)


def _wrapper_limit(subject: Subject, repeats: timing.Repeats) -> Limit | None:
    """The tightest limit that a TimeLimit wrapper sets. Each counts the steps at its own place in the stack."""
    env = subject.env
    registered = _whole(spec.max_episode_steps) if (spec := subject.setting.spec or env.spec) else None
    stated = {
        depth: _whole(layer._max_episode_steps)
        for depth, layer in enumerate(layers(env))
        if isinstance(layer, gym.wrappers.TimeLimit)
    }
    limits = []
    for depth, steps in (stated or {len(repeats) - 1: registered}).items():
        if steps:
            source = "spec.max_episode_steps" if steps == registered else "a TimeLimit wrapper"
            limit = Limit(steps=steps, origin="declared", source=source)
            limits.append(_in_agent_steps(limit, env, repeats[: depth + 1]))
    return min(filter(None, limits), key=lambda limit: limit.steps, default=None)


def _in_agent_steps(limit: Limit | None, env: AnyEnv, repeats: timing.Repeats) -> Limit | None:
    """Converts a limit that counts the steps of the last layer in `repeats`."""
    if not limit or not repeats[-1]:
        return None
    fewest, most = repeats[-1]
    if most == 1:
        return limit
    steps, shortest = math.ceil(limit.steps / fewest), math.ceil(limit.earliest / most)
    times = f"{most}" if fewest == most else f"{fewest} to {most}"
    wrappers = " and ".join(timing.repeaters(env, repeats))
    return Limit(
        steps=steps,
        is_deadline=limit.is_deadline,
        shortest=shortest if shortest < steps else None,
        origin=limit.origin if fewest == most else "measured",
        source=f"{limit.source}, with each action repeated {times} times by {wrappers}",
    )


def _whole(value: Any) -> int | None:
    steps = None if isinstance(value, bool) else number(value)
    return math.ceil(steps) if steps and 0 < steps < math.inf else None
