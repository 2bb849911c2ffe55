"""Plays the runs that a catalog or a lock stores, and fingerprints them.

Their seeds and actions may never change, since stored fingerprints are compared with what they give.
"""

import contextlib
import itertools
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace
from typing import Any

from envdoc.model.agents import MASK
from envdoc.model.fingerprints import Checkpoint, Fingerprint, RoughEnd, thinned
from envdoc.study.play import actions, masks
from envdoc.study.play.events import Event
from envdoc.study.play.fingerprints import Sums
from envdoc.study.play.subject import Subject

CHECKPOINTS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)  # and a run's last step
READ_AT = (0, 1, 10)  # and the last step: where the observation's values are kept, and not only its signature
SHORT_STEPS = 20  # of a run that was not nudged, and that might be chaotic
WHOLE_STEPS = 200  # whole numbers don't drift, so they can be followed for longer
MAX_WHOLE_BYTES = 1024  # a larger observation is a picture
RANDOM_SEEDS = (11, 2011, 4011)
BeforeStep = Callable[[Event, Any], Any]  # gives the action to take, in place of the run's


def random_runs(subject: Subject) -> list[Fingerprint]:
    """The short runs of a catalog, for `diff`. Their actions are the same for any two envs with the same spaces."""
    is_small = sum(leaf.feature.bytes or 0 for leaf in subject.observed) <= MAX_WHOLE_BYTES
    has_floats = any(str(leaf.feature.dtype).startswith("float") for leaf in subject.observed)
    steps = WHOLE_STEPS if is_small and not has_floats else SHORT_STEPS
    seeds = random_seeds(subject)
    return [random_run(subject, seeds[index], steps) for index in subject.clock.rounds("random runs", len(seeds))]


def random_seeds(subject: Subject) -> tuple[int, ...]:
    return RANDOM_SEEDS[:1] if subject.adapter.costly_seeding else RANDOM_SEEDS


def random_run(subject: Subject, seed: int, steps: int) -> Fingerprint:
    """One of a catalog's runs. Stored ones keep only to a mask in `info`, so another counts only if the env insists.

    A team's env never does: it ends the game on an illegal move.
    """
    if not subject.team:
        with contextlib.suppress(Exception, SystemExit):
            return _random_run(subject, seed, steps, lambda space, last: masks.fitted(space, last.info.get(MASK)))
    return _random_run(subject, seed, steps, lambda _, last: last.mask)


def _random_run(subject: Subject, seed: int, steps: int, mask_of: Callable[[Any, Event], Any]) -> Fingerprint:
    if subject.needs_fresh_envs or not subject.adapter.costly_seeding:
        subject.fresh()
    spent, space = subject.clock.timer(f"random run {seed}", share=1), subject.env.action_space
    draw, checkpoints = actions.portable_draws(space, seed), []

    def policy(last: Event) -> Any:
        return draw and draw(mask_of(space, last))

    each_step = map(Sums(subject.observed).checkpoint, subject.play(seed, steps if draw else 0, policy))
    for checkpoint in thinned(each_step, checkpoint_steps(steps)):
        # NaN is stored as 0 here. The rule `not-finite` reports it.
        checkpoints.append(_rounded(replace(checkpoint, total=0) if math.isnan(checkpoint.total) else checkpoint))
        if 0 < checkpoint.step < steps and spent():
            break
    return Fingerprint(seed=seed, checkpoints=checkpoints)


def play(subject: Subject, run: Fingerprint, steps: int, before_step: BeforeStep | None = None) -> Iterator[Event]:
    """A kept run on a fresh env, up to a step that raises. Past its moves, it holds the last one."""
    space = subject.fresh().env.action_space
    draw = actions.portable_draws(space, run.seed) if run.is_random else None
    planned = [actions.from_json(space, action) for action in run.run.actions]
    moves = itertools.chain(planned, itertools.cycle(planned[-1:]))

    def policy(last: Event) -> Any:
        action = draw(last.mask) if draw else next(moves)
        return before_step(last, action) if before_step else action

    for event in subject.play(run.seed, steps if draw or planned else 0, policy, may_raise=True):
        yield event
        if event.error or (event.ended and not run.is_random):
            return


def checkpoint_steps(last: int, further: Iterable[int] = ()) -> list[int]:
    return [*sorted({step for step in (*CHECKPOINTS, *further) if step < last}), last]


def as_stored(each_step: Iterable[Checkpoint], steps: list[int]) -> list[Checkpoint]:
    """The checkpoints at these steps, with no more numbers than it takes to say what changed."""
    *earlier, last = thinned(each_step, steps)
    bare = (replace(one, values=one.values if one.step in READ_AT else (), info={}) for one in earlier)
    return [*map(_rounded, bare), _rounded(last)]


def rough_end(last: Checkpoint) -> RoughEnd:
    return RoughEnd(end=last.end, step=last.step, rewards=list(map(_short, last.rewards)))


def _rounded(checkpoint: Checkpoint) -> Checkpoint:
    return replace(
        checkpoint,
        values=tuple(map(_short, checkpoint.values)),
        rewards=tuple(map(_short, checkpoint.rewards)),
        info={key: _short(value) for key, value in checkpoint.info.items()},
        signature=_short(checkpoint.signature),
        signatures={name: _short(value) for name, value in checkpoint.signatures.items()},
        total=_short(checkpoint.total),
    )


def _short(value: float) -> float:
    """The number with the digits that are stored, and as an int where it is whole."""
    if not math.isfinite(value):
        return value
    rounded = float(f"{round(value, 7):.7g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e15 else rounded
