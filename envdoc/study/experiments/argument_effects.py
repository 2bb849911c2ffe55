"""What each argument changes: the env is made with another value, and plays the same runs.

Only what differs first counts. Once the observations differ, so may all else, and that says nothing more.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any, NamedTuple, get_args

from envdoc.model.experiments import ArgumentEffect, Changed
from envdoc.model.fingerprints import differences_at
from envdoc.study.experiments import variations
from envdoc.study.experiments.experiment import Recording
from envdoc.study.experiments.runs import Runs
from envdoc.study.experiments.trials import Result, trial
from envdoc.study.experiments.variations import Argument
from envdoc.study.play.subject import Subject
from envdoc.study.source import uses
from envdoc.study.source.functions import attempt
from envdoc.study.values import literal

MAX_FLAGS = 3  # that are switched for an argument that changed nothing by itself
Kwargs = dict[str, Any]


class _Baseline(NamedTuple):
    """What a changed env is held against."""

    kwargs: Kwargs
    spaces: tuple[Any, Any]
    runs: list[Recording]
    setting: str | None = None  # the flag that its kwargs switch


def measure(subject: Subject, runs: Runs) -> list[ArgumentEffect]:
    """The subject must be left with the copy that the id makes."""
    prepared = trial(subject, "arguments", partial(_prepare, runs=runs), is_guarded=True)
    return _Comparison(subject, *prepared).effects(runs.timer("arguments")) if prepared else []


def _prepare(subject: Subject, runs: Runs) -> tuple[list[Argument], uses.Uses | None, _Baseline]:
    env, found = subject.env, variations.of(subject)
    code = attempt(uses.Uses, env, subject.setting.creator) if found else None
    can_be_tried = not subject.adapter.costly_seeding and any(map(variations.may_be_varied, found))
    spaces = env.observation_space, env.action_space
    return found, code, _Baseline({}, spaces, [runs.short, *runs.recorded()] if can_be_tried else [])


class _Comparison:
    def __init__(self, subject: Subject, found: list[Argument], code: uses.Uses | None, usual: _Baseline) -> None:
        self._subject, self._arguments, self._code, self._usual = subject, found, code, usual
        self._effects = {one.name: ArgumentEffect(name=one.name, value=literal(one.value)) for one in found}
        self._values = {one.name: self._others(one) for one in found if usual.runs}  # to try
        self._is_faithful: dict[str, bool] = {}  # by config: passing it as it is changes nothing

    def effects(self, out_of_time: Callable[[], bool]) -> list[ArgumentEffect]:
        untried = list(self._effects.values())
        varied = [one for one in self._arguments if self._values.get(one.name)]
        unread = [one for one in varied if self._code and attempt(self._code.is_unread, one.path)]
        for argument in varied:
            is_unread = any(argument is one for one in unread)
            if is_unread or not out_of_time():  # the gate needs the unread ones, on any machine
                self._try(argument, self._usual, is_unread=is_unread)
        for flag in [one for one in varied if self._is_switch(one)][:MAX_FLAGS]:
            silent = [one for one in varied if self._effects[one.name].changes == [] and one is not flag]
            silent = [one for one in silent if not self._effects[one.name].is_unread]
            if (
                silent
                and not out_of_time()
                and (switched := self._trial(f"argument {flag.name}", partial(self._switched, flag)))
            ):
                for argument in (one for one in silent if not out_of_time()):
                    self._try(argument, switched)
        # A value may have stayed behind in the class or a module, and then passed for the next argument's doing.
        is_unspoilt = not varied or self._compare(
            "arguments again", {}, self._usual._replace(runs=self._usual.runs[:1])
        )
        return list(self._effects.values()) if is_unspoilt in (True, set()) else untried

    def _others(self, argument: Argument) -> list[Any]:
        if not variations.may_be_varied(argument) or argument.only_for_rendering:
            return []
        is_text = isinstance(argument.value, str) and self._code
        modes = attempt(self._code.modes, argument.path[-1]) if self._code and is_text else None
        return variations.others(argument.value, modes or [])

    def _is_switch(self, argument: Argument) -> bool:
        """Whether it is a flag that leaves the spaces as they are, so that the same runs can be played."""
        changes = self._effects[argument.name].changes
        return isinstance(argument.value, bool) and changes is not None and not any("space" in one for one in changes)

    def _try(self, argument: Argument, baseline: _Baseline, **fields: bool) -> None:
        """Tries its other values until one changes something."""
        if not self._can_be_passed(argument):
            return
        for value in self._values[argument.name][: 1 if baseline.setting else None]:
            effect = self._effects[argument.name]
            changes = self._compare(f"argument {argument.name}", argument.set_to(value, baseline.kwargs), baseline)
            if changes is None or (baseline.setting and not changes):
                continue
            tried = [literal(value)] if changes else list(dict.fromkeys([*effect.tried, literal(value)]))
            in_order = [kind for kind in get_args(Changed) if kind in changes]
            update = {"tried": tried, "changes": in_order, "needs": baseline.setting}
            self._effects[argument.name] = effect.model_copy(
                update=update | {"is_unread": False} | ({} if changes else fields)
            )
            if changes:
                return

    def _can_be_passed(self, argument: Argument) -> bool:
        """A config that the env filled in may not mean the same when it is passed back whole."""
        name, *field = argument.path
        if field and name not in self._is_faithful:
            short = self._usual._replace(runs=self._usual.runs[:1])
            self._is_faithful[name] = self._compare(f"argument {name}", argument.set_to(argument.value), short) == set()
        return not field or self._is_faithful[name]

    def _trial(self, name: str, experiment: Callable[[Subject], Result]) -> Result | None:
        return trial(self._subject, name, experiment, is_guarded=True, share=1)

    def _switched(self, flag: Argument, subject: Subject) -> _Baseline:
        kwargs, usual = flag.set_to(not flag.value), self._usual.runs[-1]
        subject.fresh(**flag.set_to(not flag.value))
        run = Recording(usual.seed).at_random(subject, len(usual.actions))
        return _Baseline(kwargs, self._usual.spaces, [run], f"{flag.name}={not flag.value}")

    def _compare(self, name: str, kwargs: Kwargs, baseline: _Baseline) -> set[Changed] | None:
        """None if the env can't be made or played so."""
        return self._trial(name, lambda subject: _changes(subject, kwargs, baseline))


def _changes(subject: Subject, kwargs: Kwargs, baseline: _Baseline) -> set[Changed]:
    env = subject.fresh(**kwargs).env
    observed, acted = baseline.spaces
    found = set[Changed]()
    if subject.call("make", lambda: env.observation_space != observed):
        found.add("observation-space")
    if subject.call("make", lambda: env.action_space != acted):
        found.add("action-space")
    if "action-space" in found or (found and not env.observation_space.shape == observed.shape is not None):
        return found
    for index, run in enumerate(baseline.runs):
        if index and (subject.needs_fresh_envs or not subject.draft.randomness.can_replay):
            subject.fresh(**kwargs)
        if seen := set(_first_changes(subject, run)):
            return found | seen
    return found


def _first_changes(subject: Subject, run: Recording) -> Iterator[Changed]:
    events: Iterable[Any] = subject.play(run.seed, len(run.actions), lambda last: run.actions[last.step])
    for was, event in zip(run.checkpoints, events, strict=False):
        now = run.fingerprinter.checkpoint(event)
        parts = (
            {one.part for one in differences_at(was, now, run.fingerprinter.tolerance, event.step)}
            if now != was
            else set()
        )
        if "observation" in parts:
            yield "start" if event.is_reset else "dynamics"
            return
        if "reward" in parts:
            yield "reward"
        if "ending" in parts:
            yield "ending"
            return
