"""The stages of one env's study. Each yields the facts that it found, so a later failure keeps them."""

import pkgutil
import sys
from collections.abc import Iterator
from typing import Any

from envdoc.model.behaviour import OPENING_STEPS, Fact, Randomness, Transitions
from envdoc.model.features import Feature
from envdoc.probe.adapters.base import AnyEnv
from envdoc.probe.study import randomness, rollouts
from envdoc.probe.study.policies import random_policy
from envdoc.probe.study.sampling import SEED, Tally, play_sample
from envdoc.probe.study.spaces import Leaf
from envdoc.probe.study.subject import Subject
from envdoc.probe.study.watchers.hidden_state import HiddenState
from envdoc.probe.study.watchers.limits import LimitWatch
from envdoc.probe.study.watchers.openings import Openings, Starts
from envdoc.probe.study.watchers.transitions import TransitionTable
from envdoc.probe.values import digest

Facts = dict[str, Any]
OPENINGS = 16
COSTLY_OPENINGS = 2
OPENING_SEEDS = 100_000


class Study:
    def __init__(self, subject: Subject, env: AnyEnv, leaves: list[Leaf]) -> None:
        self._subject, self._leaves = subject, leaves
        self.limits = LimitWatch(subject, env)
        self.declared_step = subject.adapter.random_step(env.unwrapped)
        self._trace = randomness.Trace(SEED)
        self._hidden, self._openings = HiddenState(), Openings()
        self._first_start, self._starts = b"", Starts()
        self._transitions: Transitions | None = None

    def sample(self, env: AnyEnv, features: list[Feature]) -> Iterator[Facts]:
        subject, tally, table = self._subject, Tally(env, self._leaves), TransitionTable(env)
        try:
            for event in play_sample(subject, env, self._leaves, random_policy(env.action_space, SEED)):
                seen = digest(event.observation)
                was_seeded = event.seed == SEED or not subject.adapter.costly_seeding
                if was_seeded and event.step <= randomness.LONG_STEPS:
                    self._trace.add(event, seen)
                if was_seeded and not event.age:
                    self._first_start = self._first_start or seen
                    self._starts.add(event.seed, seen)
                tally.add(event)
                table.add(event)
                self._openings.add(event)
                self._hidden.add(event, seen)
                self.limits.add(env, event)
                subject.adapter.watch(env.unwrapped, event.observation, event.action)
        finally:
            stats = tally.stats()
            measured = [feature.model_copy(update={"stats": stats.get(feature.key)}) for feature in features]
            yield {"features": measured, "sample": tally.sample("random"), "limit": self.limits.declared()}
        self._transitions = table.facts()
        if subject.pace < 0.25:  # no time to replay it all
            del self._trace.actions[subject.scaled(randomness.ROUND_STEPS) :]
        named = [subject.adapter.name_dimensions(env.unwrapped, feature) for feature in measured]
        yield {"features": named, "transitions": self._transitions}

    def behaviour(self) -> Iterator[Facts]:
        table = self._transitions
        if table and table.stochastic:
            self.declared_step = _from_table(True, "an action can have several outcomes")
        facts = randomness.measure(self._subject, self._trace, self.declared_step)
        yield {"randomness": Randomness(**facts)}

        self._play_openings(each_fresh=bool(facts["history_dependent"].value))
        flat, hidden = self._openings.flat_opening(), self._hidden.fact(facts["random_step"])
        if table:
            can = "no" if table.flat_opening else "a"
            flat = _from_table(
                table.flat_opening, f"{can} change of reward or termination can come within {OPENING_STEPS} steps"
            )
            hidden = hidden if hidden.value else _from_table(False, "the observation is the whole state")
        yield {
            "randomness": Randomness(**facts, random_start=self._starts.fact()),
            "goal_varies": self._openings.goal_varies(),
            "flat_opening": flat,
            "hidden_state": hidden,
        }
        yield {"limit": self.limits.measured()}
        if facts["reproducible"].value:
            yield {"rollouts": rollouts.record(self._subject, self._leaves)}

    def _play_openings(self, each_fresh: bool) -> None:
        subject = self._subject
        rounds = subject.rounds(COSTLY_OPENINGS if subject.adapter.costly_seeding else OPENINGS)
        if each_fresh:  # on a reused env, starts may differ for another reason than the seed
            self._starts = Starts()
            self._starts.add(SEED, self._first_start)
            for index in rounds:
                with subject.fresh() as env:
                    self._play_opening(env, index)
        else:
            with subject.fresh() as env:
                for index in rounds:
                    self._play_opening(env, index)

    def _play_opening(self, env: AnyEnv, index: int) -> None:
        seed = OPENING_SEEDS + index
        steps = 0 if self._openings.flat_opening().value is False else OPENING_STEPS
        for event in self._subject.play(
            env, seed, self._subject.scaled(steps * 5) // 5 if steps else 0, random_policy(env.action_space, seed)
        ):
            if not event.age:
                self._starts.add(seed, digest(event.observation))
            self._openings.add(event)
            self.limits.add(env, event)
            if event.ended:
                break


def policy_sample(subject: Subject, env: AnyEnv, leaves: list[Leaf]) -> Facts:
    name = subject.task.policy or ""
    sys.path.append(str(subject.root / (subject.task.policy_folder or "")))
    function, tally = subject.call("policy", pkgutil.resolve_name, name), Tally(env, leaves)
    for event in play_sample(
        subject, env, leaves, lambda observation, _: subject.call("policy", function, observation)
    ):
        tally.add(event)
    return {"sample": tally.sample(name)}


def _from_table(value: bool, reason: str) -> Fact:
    return Fact(value=value, origin="declared", reason=f"by its transition table P, {reason}")
