"""Fingerprints runs for the lock and for `diff`, where the thing changed is the env's code, or the id.

The second playing comes later, and perhaps on another machine. So a kept run is first played with a nudge, and is
locked only as far as that changes nothing. A random run is kept short instead, unless its numbers are whole.

Locks and catalogs hold these runs, so their seeds and actions may never change.
"""

import math
from collections.abc import Iterable, Iterator
from dataclasses import replace

from envdoc.model.fingerprints import Checkpoint, Fingerprint, Replays, thinned
from envdoc.model.runs import Run, as_moves
from envdoc.study.experiments.changes import Nudger
from envdoc.study.experiments.experiment import Experiment, Recording
from envdoc.study.play import actions
from envdoc.study.play.events import Event, info_items
from envdoc.study.play.fingerprints import Portable, Sums
from envdoc.study.play.subject import Subject
from envdoc.study.reach import Reach

CHECKPOINTS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)  # and a kept run's last step
READ_AT = (0, 1, 10)  # and the last step: where the observation's values are kept, and not only its signature
SHORT_STEPS = 20  # of a run that was not nudged, and that might be chaotic
WHOLE_STEPS = 200  # whole numbers don't drift, so they can be followed for longer
MAX_WHOLE_BYTES = 1024  # a larger observation is a picture
RANDOM_SEEDS = (11, 2011, 4011)


def random_runs(subject: Subject) -> list[Fingerprint]:
    """Short runs whose actions are the same for any two envs with the same spaces."""
    is_small = sum(leaf.feature.bytes or 0 for leaf in subject.observed) <= MAX_WHOLE_BYTES
    steps = WHOLE_STEPS if is_small and not _has_floats(subject) else SHORT_STEPS
    found = []
    for index in subject.clock.rounds("random runs", 1 if subject.adapter.costly_seeding else len(RANDOM_SEEDS)):
        if subject.needs_fresh_envs or not subject.adapter.costly_seeding:
            subject.fresh()
        seed = RANDOM_SEEDS[index]
        found.append(Fingerprint(seed=seed, checkpoints=list(_random_run(subject, seed, steps))))
    return found


def lock_runs(subject: Subject, runs: list[Run]) -> Replays:
    """Fingerprints the runs, each as far as a nudge leaves it unchanged, and finds the lines that none reaches."""
    steady = []
    for run in _without_prefixes(list(map(_written_out, runs))):
        if (steps := _steady_steps(subject, run)) >= 0:
            steady.append(Run(seed=run.seed, moves=as_moves(run.actions[:steps])))
    reach = Reach(subject.env, subject.setting.root)
    with reach.tracing():
        replays = _replays(subject, [(run, _checkpoint_steps(run.steps)) for run in steady])
    return replays.model_copy(update={"unreached": reach.unreached()})


def check_runs(subject: Subject, locked: list[Fingerprint]) -> Replays:
    """Fingerprints a lock's runs again, at the lock's own steps."""
    return _replays(subject, [(one.run, [checkpoint.step for checkpoint in one.checkpoints]) for one in locked])


def _random_run(subject: Subject, seed: int, steps: int) -> Iterator[Checkpoint]:
    spent = subject.clock.timer(f"random run {seed}", share=1)
    draw = actions.portable_draws(subject.api.action_space(), seed)
    events = subject.play(seed, steps if draw else 0, lambda last: draw and draw(last.info))
    for checkpoint in thinned(map(Sums(subject.observed).checkpoint, events), _checkpoint_steps(steps)):
        # NaN is stored as 0 here. The rule `not-finite` reports it.
        yield _as_stored(replace(checkpoint, total=0) if math.isnan(checkpoint.total) else checkpoint)
        if 0 < checkpoint.step < steps and spent():
            return


def _steady_steps(subject: Subject, run: Run) -> int:
    """The last step up to which a nudge changes nothing. It is -1 if even the starts differ."""
    first = Recording(run.seed, Portable(subject.observed)).of(one for one in _play(subject, run) if not one.error)
    nudger = Nudger()
    nudged = Experiment("the run is chaotic from step {step}", before_step=nudger.perturb, may_raise=True)
    found = nudged.difference(subject, first)
    steps = found.step - 1 if found else len(first.actions)
    return min(steps, SHORT_STEPS) if nudger.could_not_try and _has_floats(subject) else steps


def _replays(subject: Subject, runs: Iterable[tuple[Run, list[int]]]) -> Replays:
    """Fingerprints each run at its steps."""
    portable, fingerprints, info_keys = Portable(subject.observed), [], set[str]()
    for run, steps in runs:
        each_step = []
        for event in _play(subject, run):
            each_step.append(portable.checkpoint(event))
            info_keys.update(key for key, _ in info_items(event.info))
        *earlier, last = thinned(each_step, steps)
        kept = [*(one if one.step in READ_AT else replace(one, values=()) for one in earlier), last]
        fingerprints.append(Fingerprint(seed=run.seed, moves=run.moves, checkpoints=list(map(_as_stored, kept))))
    return Replays(fingerprints=fingerprints, readings=portable.readings, info_keys=sorted(info_keys))


def _play(subject: Subject, run: Run) -> Iterator[Event]:
    space = subject.fresh().action_space()
    return subject.episode(run.seed, run.steps, actions.following(run, space), may_raise=True)


def _checkpoint_steps(last: int) -> list[int]:
    return [*(step for step in CHECKPOINTS if step < last), last]


def _has_floats(subject: Subject) -> bool:
    return any(str(leaf.feature.dtype).startswith("float") for leaf in subject.observed)


def _written_out(run: Run) -> Run:
    """The run as moves. Of drawn actions, which are long to write, only the first are kept."""
    if not run.draws:
        return run
    return Run(seed=run.seed, moves=as_moves(run.actions[: actions.MAX_WRITTEN_DRAWS // len(run.draws.low)]))


def _without_prefixes(runs: list[Run]) -> list[Run]:
    """Leaves out each run that a longer one begins with."""
    kept: list[Run] = []
    for run in sorted(runs, key=lambda run: -run.steps):
        if not any(run.seed == other.seed and run.actions == other.actions[: run.steps] for other in kept):
            kept.append(run)
    return kept[::-1]


def _as_stored(checkpoint: Checkpoint) -> Checkpoint:
    return replace(
        checkpoint,
        values=tuple(map(_short, checkpoint.values)),
        rewards=tuple(map(_short, checkpoint.rewards)),
        signature=_short(checkpoint.signature),
        total=_short(checkpoint.total),
    )


def _short(value: float) -> float:
    """The number with the digits that are stored, and as an int where it is whole."""
    if not math.isfinite(value):
        return value
    rounded = float(f"{round(value, 7):.7g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
