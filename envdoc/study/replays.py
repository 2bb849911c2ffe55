"""Plays kept runs again for the lock, and reduces each to a trace."""

import dataclasses
from collections.abc import Iterator

from envdoc.model.replays import Replays, Trace
from envdoc.model.runs import Run, as_moves
from envdoc.study import actions
from envdoc.study.events import Event, info_items
from envdoc.study.nudging import Nudger
from envdoc.study.reach import Reach
from envdoc.study.readings import Reader, stored
from envdoc.study.subject import Found, Subject

CHECKPOINTS = (0, 1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)  # and a run's last step
READ_AT = (0, 1, 10)  # and the last step: where the observation's values are kept, and not only its signature
UNTRIED_STEPS = 20  # kept of a run that could not be perturbed, and that might be chaotic
NUDGED_TOLERANCE = 1e-6  # well within the lock's own


@dataclasses.dataclass
class _Playing:
    """What was seen of one run, step by step."""

    run: Run
    events: list[Event] = dataclasses.field(default_factory=list)  # without their observations
    signatures: list[float] = dataclasses.field(default_factory=list)
    values: list[list[float]] = dataclasses.field(default_factory=list)
    info_keys: dict[str, int] = dataclasses.field(default_factory=dict)  # the first step that gave each
    error: str | None = None


def for_lock(subject: Subject) -> Iterator[Found]:
    """Traces the options' runs, each only as far as a tiny perturbation leaves it unchanged."""
    reader, played = Reader(subject.leaves), []
    for run in _without_prefixes(list(map(_written_out, subject.options.runs))):
        plain = _play(subject, reader, run)
        nudger = Nudger(subject.adapter)
        nudged = _play(subject, reader, run, nudger)
        steps = _agreeing_steps(plain, nudged, reader)
        if nudger.could_not_try and reader.has_floats:
            steps = min(steps, UNTRIED_STEPS)
        if steps >= 0:
            played.append(_shortened(plain, steps))
    reach = Reach(subject.env, subject.setting.root)
    with reach.tracing():
        for playing in played:
            _play(subject, reader, playing.run)
    yield {"replays": _summed_up(played, reader).model_copy(update={"unreached": reach.unreached()})}


def for_check(subject: Subject) -> Iterator[Found]:
    """Traces the options' runs, which a lock holds."""
    reader = Reader(subject.leaves)
    yield {"replays": _summed_up([_play(subject, reader, run) for run in subject.options.runs], reader)}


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


def _play(subject: Subject, reader: Reader, run: Run, nudger: Nudger | None = None) -> _Playing:
    playing, space = _Playing(run), subject.fresh().action_space

    def note(event: Event) -> None:
        playing.events.append(dataclasses.replace(event, observation=None, info={}))
        playing.signatures.append(reader.signature(event.observation, event.age))
        playing.values.append(reader.values(event.observation))
        for key, _ in info_items(event.info):
            playing.info_keys.setdefault(key, event.age)

    note(event := subject.reset(run.seed))
    try:
        for written in run.actions:
            if event.ended:
                break
            action = actions.from_json(space, written)
            note(event := subject.step(event, nudger.perturb(event.env, action) if nudger else action))
    except Exception as error:
        playing.error = f"{type(error).__name__}: {error}"
    return playing


def _agreeing_steps(plain: _Playing, nudged: _Playing, reader: Reader) -> int:
    """The last step up to which two playings are alike. It is -1 if even their starts differ."""
    for age, (one, other) in enumerate(zip(plain.events, nudged.events, strict=False)):
        numbers = zip(
            [*one.rewards, plain.signatures[age], *plain.values[age]],
            [*other.rewards, nudged.signatures[age], *nudged.values[age]],
            strict=False,
        )
        flags_differ = (one.terminated, one.truncated) != (other.terminated, other.truncated)
        if flags_differ or any(abs(a - b) > NUDGED_TOLERANCE * max(1, abs(a)) for a, b in numbers):
            return age - 1
    return min(len(plain.events), len(nudged.events)) - 1


def _shortened(playing: _Playing, steps: int) -> _Playing:
    return _Playing(
        Run(seed=playing.run.seed, moves=as_moves(playing.run.actions[:steps])),
        playing.events[: steps + 1],
        playing.signatures[: steps + 1],
        playing.values[: steps + 1],
        {key: age for key, age in playing.info_keys.items() if age <= steps},
    )


def _summed_up(played: list[_Playing], reader: Reader) -> Replays:
    return Replays(
        traces=list(map(_trace, played)),
        readings=reader.readings,
        info_keys=sorted({key for playing in played for key in playing.info_keys}),
        errors={index: playing.error for index, playing in enumerate(played) if playing.error},
    )


def _trace(playing: _Playing) -> Trace:
    events, last = playing.events, playing.events[-1]
    steps = [*(step for step in CHECKPOINTS if step < last.age), last.age]
    windows = [slice(before + 1, step + 1) for before, step in zip([-1, *steps], steps, strict=False)]
    paid = [sum(value * (1 + index / 8) for index, value in enumerate(event.rewards)) for event in events]
    return Trace(
        seed=playing.run.seed,
        moves=playing.run.moves,
        steps=steps,
        rewards=[stored(value) for step in steps for value in events[step].rewards],
        returns=[stored(sum(paid[window])) for window in windows],
        signatures=[stored(sum(playing.signatures[window])) for window in windows],
        observations={step: list(map(stored, playing.values[step])) for step in steps if step in (*READ_AT, last.age)},
        terminated=last.terminated,
        truncated=last.truncated,
    )
