"""Whether an env is reproducible, depends on its history, or is random in its steps.

Each experiment but the first takes a replay to be exact. So a difference counts only where a fresh env shows none, and
an env that is not reproducible gets no other answer.
"""

from dataclasses import replace

from envdoc.model.behaviour import ENOUGH_STEPS, SAMPLE_SEED, Answer
from envdoc.model.fingerprints import differences, thinned
from envdoc.model.jobs import RepeatSample
from envdoc.plumbing import wording
from envdoc.study.clock import FULL_PACE
from envdoc.study.experiments import generators
from envdoc.study.experiments.experiment import NEEDS_REPRODUCIBLE, STEPS, Experiment, Recording
from envdoc.study.play.subject import Subject
from envdoc.study.values import digest
from envdoc.study.watchers.transitions import from_table

ROUNDS = 4
LONG_STEPS = 1000  # the start of the sample is replayed too, for rare events
ROUND_SEEDS = 10_000
PLAIN_RESETS, STEPS_BEFORE_PLAIN_RESET = 8, 3
OTHER_SEED = 987_654  # what generators are re-seeded with
SECOND_INTERPRETER_STEPS = (0, 1, 2, 5, 10, 20, 50, 100, 200)

FRESH = Experiment("two fresh envs, given seed {seed} and the same actions, differed at step {step}", method="fresh")
PLAIN = Experiment(
    "two fresh envs, reset with seed {seed} and from then on with none, differed at step {step}", method="plain"
)
SECOND_INTERPRETER = Experiment(
    "in two interpreters, seed {seed} and the same actions had differed by step {step}", method="interpreters"
)
REUSED = Experiment(
    "a reused env, reset with seed {seed}, differed from a fresh one at step {step}",
    method="reused",
    prepare=lambda subject: None,
)
RESEEDED = Experiment(
    "from seed {seed}, with the generators re-seeded after reset, the same actions differed at step {step}",
    method="reseeded",
    after_reset=lambda _, event: generators.reseed(OTHER_SEED + event.step),
)


def _other_native_seed(seed: int) -> Experiment:
    """A generator in native code can't be re-seeded from outside, but it keeps the seed of the first reset.

    A second reset, with no seed, then starts from the Python generators, which are pinned.
    """

    def prepare(subject: Subject) -> None:
        subject.fresh()
        subject.reset(seed)
        generators.reseed(OTHER_SEED)

    meaning = "after seeds {seed} and {other_seed}, equal starts and the same actions differed at step {step}"
    return Experiment(meaning, method="native", prepare=prepare)


class _NotReproducible(Exception):
    def __init__(self, answer: Answer) -> None:
        self.answer = answer


def measure(subject: Subject, sample: Recording, not_reproducible: Answer | None) -> None:
    """Answers all of `Randomness` but the random start. The sample's env must still be the last one made."""
    draft, answers = subject.draft, subject.draft.randomness
    declared_step = answers.random_step
    if draft.transitions and draft.transitions.stochastic:
        declared_step = from_table(True, "an action can have several outcomes")
    try:
        if not_reproducible:
            raise _NotReproducible(not_reproducible)
        draft.extras.repeat = _job_for_second_interpreter(subject, sample)
        runs = _record_runs(subject, sample)
        reproducible, history = _fresh_and_reused(subject, runs)
        if any(run.rounding for run in runs):  # it is harmless only if it never grows
            _require_reproducible(subject, sample)
        step = _random_step(subject, runs, declared_step, history)
    except _NotReproducible as found:
        reproducible, history = found.answer, NEEDS_REPRODUCIBLE
        step = declared_step if declared_step.value else NEEDS_REPRODUCIBLE
    else:
        if rounding := max(run.rounding for run in runs):
            reproducible = Answer.measured(True, "replays differed by rounding alone, which did not grow")
            draft.rounding = float(f"{rounding:.2g}")
        reproducible = _with_plain_resets(subject, reproducible)
    answers.reproducible, answers.history_dependent, answers.random_step = reproducible, history, step


def repeat_sample(subject: Subject, first: RepeatSample) -> None:
    """Holds the start of the sample against what another interpreter made of it. The actions are drawn anew."""
    steps = [checkpoint.step for checkpoint in first.checkpoints]
    again = Recording(SAMPLE_SEED).at_random(subject, steps[-1])
    found = next(differences(first.checkpoints, thinned(again.checkpoints, steps), again.fingerprinter.tolerance), None)
    # A space that draws other actions here is no fault of the env.
    if found and first.actions[found.step] == _digest_of_actions(again, found.step):
        subject.draft.randomness.reproducible = SECOND_INTERPRETER.answer(False, SAMPLE_SEED, found)


def _job_for_second_interpreter(subject: Subject, sample: Recording) -> RepeatSample:
    last = min(len(sample.actions), subject.clock.scaled(SECOND_INTERPRETER_STEPS[-1]))
    steps = [step for step in SECOND_INTERPRETER_STEPS if step <= last]
    return RepeatSample(
        checkpoints=[replace(checkpoint, values=()) for checkpoint in thinned(sample.checkpoints, steps)],
        actions={step: _digest_of_actions(sample, step) for step in steps},
    )


def _digest_of_actions(run: Recording, steps: int) -> str:
    return digest(run.actions[:steps]).hex()


def _has_one_run(subject: Subject) -> bool:
    """Whether only the sample is replayed: where seeding is slow, or several runs would each be too short to tell."""
    return subject.adapter.costly_seeding or subject.clock.scaled(STEPS) < ENOUGH_STEPS


def _replayed_steps(subject: Subject) -> int:
    """Of each run. A slow env's one run gets the steps of all."""
    steps = subject.clock.scaled(STEPS)
    return steps if steps >= ENOUGH_STEPS else max(ENOUGH_STEPS, min(STEPS, ROUNDS * steps))


def _record_runs(subject: Subject, sample: Recording) -> list[Recording]:
    """The start of the sample, and a few more random runs, each from a fresh env."""
    runs, steps = [sample], _replayed_steps(subject)
    if subject.clock.pace < FULL_PACE:  # no time to replay it all
        del sample.actions[steps:]
    for index in subject.clock.rounds("recordings", 0 if _has_one_run(subject) else ROUNDS - 1):
        seed = (index + 1) * ROUND_SEEDS
        subject.fresh()
        runs.append(Recording(seed).at_random(subject, steps))
    return runs


def _require_reproducible(subject: Subject, run: Recording, steps: int | None = None) -> None:
    if found := FRESH.difference(subject, run, steps):
        raise _NotReproducible(FRESH.answer(False, run.seed, found))


def _fresh_and_reused(subject: Subject, runs: list[Recording]) -> tuple[Answer, Answer]:
    """That the env is reproducible, and whether it is history dependent."""
    steps, history = _replayed_steps(subject), None
    lengths = [min(steps, len(run.actions)) for run in runs]
    # One replay on the used env answers both if it agrees. The second interpreter's env is fresh.
    if _has_one_run(subject) and not REUSED.difference(subject, runs[0], steps):
        return _no_difference(subject, lengths)
    for index in subject.clock.rounds("fresh replays", len(runs)):
        run, following = runs[index], runs[(index + 1) % len(runs)]
        _require_reproducible(subject, run, steps)
        if not history and (found := REUSED.difference(subject, following, steps)):
            _require_reproducible(subject, following, steps)  # a rare unseeded draw would look the same
            history = REUSED.answer(True, following.seed, found, other_seed=run.seed, other_steps=lengths[index])
    reproducible, no_history = _no_difference(subject, lengths[: index + 1])
    return reproducible, history or no_history


def _with_plain_resets(subject: Subject, seeded: Answer) -> Answer:
    """Training seeds only its first reset. The other answers stand either way, since seeded episodes do repeat."""
    if subject.adapter.costly_seeding:  # its sample had such resets
        return seeded
    subject.fresh()
    steps = subject.clock.scaled(PLAIN_RESETS * STEPS_BEFORE_PLAIN_RESET)
    run = Recording(SAMPLE_SEED, STEPS_BEFORE_PLAIN_RESET).at_random(subject, steps)
    if not (found := PLAIN.difference(subject, run)):
        return seeded
    if subject.api.seed_outlasts_episode:
        return PLAIN.answer(False, run.seed, found, other_steps=STEPS_BEFORE_PLAIN_RESET)
    return seeded.model_copy(update={"reason": f"{seeded.reason}. Seed every reset: one with no seed did not repeat"})


def _no_difference(subject: Subject, lengths: list[int]) -> tuple[Answer, Answer]:
    steps, extent = sum(lengths), _extent(lengths)
    reproducible = subject.clock.too_few(steps, extent) or Answer.measured(True, f"no difference seen in {extent}")
    return reproducible, subject.clock.not_seen(steps, extent)


def _random_step(subject: Subject, runs: list[Recording], declared: Answer, history: Answer) -> Answer:
    """A witness is preferred to a declaration, where one is cheap to look for."""
    if declared.value and subject.adapter.costly_seeding:
        return declared
    reseeded = _reseeded(subject, runs)
    if reseeded.value:
        return reseeded
    if declared.value:
        return declared
    return reseeded if history.value else _native(subject) or reseeded


def _reseeded(subject: Subject, runs: list[Recording]) -> Answer:
    compared = []
    for index in subject.clock.rounds("reseeded replays", len(runs)):
        run = runs[index]
        found = RESEEDED.difference(subject, run)
        if found and (_has_one_run(subject) or found.step >= _replayed_steps(subject)):  # no fresh replay looked there
            _require_reproducible(subject, run, found.step + 1)
        if found and not found.is_reset:
            return RESEEDED.answer(True, run.seed, found, other_seed=OTHER_SEED)
        compared.append(found.step if found else len(run.actions))
    return subject.clock.not_seen(sum(compared), _extent(compared))


def _native(subject: Subject) -> Answer | None:
    run = Recording(seed=None)
    for index in subject.clock.rounds("native replays", 2 if subject.adapter.costly_seeding else 3, least=2):
        experiment = _other_native_seed(seed := ROUND_SEEDS + index)
        if not index:
            experiment.prepare(subject)
            run.of(subject.episode(None, subject.clock.scaled(STEPS), subject.random_policy(seed)))
        elif (found := experiment.difference(subject, run)) and not found.is_reset:
            return experiment.answer(True, ROUND_SEEDS, found, other_seed=seed)
    return None


def _extent(steps: list[int]) -> str:
    return f"{wording.count(sum(steps), 'step')} over {wording.count(len(steps), 'run')}"
