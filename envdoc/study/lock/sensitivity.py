"""Measures how much of a run survives nudges, and fingerprints that much.

A *gap* is how far a number of a nudged play lies from the plain play's. Its slack in the lock is a multiple of the
largest gap so far. The numbers are *lost* at the first step where a gap is large, or where an episode ends otherwise.
"""

import contextlib
import math
from collections.abc import Iterable, Sequence
from dataclasses import replace

from envdoc.model.fingerprints import INFO, OF_KEPT_RUNS, Checkpoint, Fingerprint, KeptRuns, RoughEnd
from envdoc.model.runs import as_moves
from envdoc.study.lock import replays
from envdoc.study.lock.nudges import Nudger
from envdoc.study.lock.numbers import Checkpoints
from envdoc.study.play.subject import Subject

NUDGED_PLAYS = 3
# A rough end is locked only if this many plays agree, and has changed only if as many disagree. Chance does both in at
# most one run of 4 ** ROUGH_PLAYS.
ROUGH_PLAYS = 8
SAFETY = 10  # slack, in gaps
ROUGH_SAFETY = 3
LOST = 3e-3  # a gap in a signature
LOST_REWARD = 0.05  # as a share of the reward, or of 1
LOST_PICTURE = 20  # a gap in a large array's signature, in units of its least slack
REPEATS = 1e-11  # a gap between two plain plays that is mere rounding
NEGLIGIBLE = OF_KEPT_RUNS.reward / 10  # as slack


class NudgedRun:
    """A run, played plainly and with nudges. Of `run`, only the seed, the actions and the steps are used."""

    def __init__(self, subject: Subject, nudger: Nudger, run: Fingerprint) -> None:
        self.run, self._subject, self._nudger = run, subject, nudger
        self._checkpoints = Checkpoints(subject.observed, subject.setting.root)
        self._plain = self._play_plainly()
        self._least_slack = dict(self._checkpoints.slack)
        self._nudged: list[list[Checkpoint]] = []
        self.held = self._plain  # a checkpoint for each reset and step, until the numbers are lost
        self._end = self._plain_end()  # for as long as every play ends that way
        while self.held and self._needs_a_nudged_play():
            self._play_nudged()
        self.rough_end = self._rough_end() if self.held and self.is_lost else None

    @property
    def is_lost(self) -> bool:
        return len(self.held) < len(self._plain)

    @property
    def steps(self) -> int:
        """As far as anything of it is locked."""
        return self.rough_end.step if self.rough_end else self.held[-1].step

    def unsteady_info(self, repeated: Sequence[Checkpoint]) -> set[str]:
        """The keys of `info` whose numbers differ in a second plain play, or jump under a nudge."""
        allowed = [(repeated, REPEATS), *((nudged, LOST_REWARD) for nudged in self._nudged)]
        return {
            key
            for other, most in allowed
            for was, now in zip(self.held, other, strict=False)
            if was.info != now.info
            for key in was.info | now.info
            if _relative_gap(was.info.get(key, math.inf), now.info.get(key, math.inf)) > most
        }

    def fingerprint(self, kept: KeptRuns) -> Fingerprint:
        each_step, largest = [], dict[str, float]()
        for at, checkpoint in enumerate(self.held):
            was = self._checkpoints.as_locked(checkpoint, kept)
            for nudged in (nudged[at] for nudged in self._nudged if nudged[at] != checkpoint):
                gaps = _gaps(was, self._checkpoints.as_locked(nudged, kept))
                largest = {name: max(gap, largest.get(name, 0)) for name, gap in gaps.items()}
            each_step.append(replace(was, slack=largest))
        last = self.held[-1].step
        steps = [*(planned.step for planned in self.run.checkpoints if planned.step < last), last]
        checkpoints = [replace(one, slack=self._slack(one.slack)) for one in replays.as_stored(each_step, steps)]
        moves = self.run.moves and as_moves(self.run.run.actions[: self.steps])
        draws = self.run.draws and self.run.draws.model_copy(update={"steps": self.steps})
        run = {"seed": self.run.seed, "moves": moves, "draws": draws}
        return Fingerprint.model_validate(run | {"checkpoints": checkpoints, "rough_end": self.rough_end})

    def _play_plainly(self) -> list[Checkpoint]:
        """As far as the env does not raise, in a step or in a reset."""
        plain = []
        with contextlib.suppress(Exception):
            for event in replays.play(self._subject, self.run, self.run.checkpoints[-1].step, self._nudger.learn):
                plain += [] if event.error else [self._checkpoints.checkpoint(event)]
        return plain

    def _plain_end(self) -> Checkpoint | None:
        """The last step, if it ends the episode. The registered time limit is locked anyway."""
        if self.run.is_random or not self._plain or not (last := self._plain[-1]).end:
            return None
        return None if last.end == "truncated" and last.step == self._subject.draft.spec.max_episode_steps else last

    def _needs_a_nudged_play(self) -> bool:
        """One is enough for a run that it left as it was."""
        if not self._nudged or not self._nudger.has_moved:
            return not self._nudged
        if self.is_lost:
            return len(self._nudged) < (ROUGH_PLAYS if self._end else NUDGED_PLAYS)
        pairs = zip(self.held, self._nudged[0], strict=False)
        gaps = (max(_gap(was.signature, now.signature), _gap(was.total, now.total)) for was, now in pairs)
        return len(self._nudged) < NUDGED_PLAYS and any(SAFETY * gap > NEGLIGIBLE for gap in gaps)

    def _play_nudged(self) -> None:
        """Shortens `held` to where this play departs from it. It goes on from there only to see the end."""
        steps = 2 * self._end.step + replays.SHORT_STEPS if self._end else self.held[-1].step
        nudged: list[Checkpoint] = []
        with self._nudger.nudging(len(self._nudged)) as nudge:
            for at, event in enumerate(replays.play(self._subject, self.run, steps, nudge)):
                nudged.append(self._checkpoints.checkpoint(event))
                if at < len(self.held) and self._is_lost(self.held[at], nudged[at]):
                    self.held = self.held[:at]
                if at >= len(self.held) and not self._end:
                    break
        if self._nudger.is_blind:
            self.held, self._end = [one for one in self.held if one.step <= replays.SHORT_STEPS], None
        if self._end and (nudged[-1].end, len(nudged[-1].rewards)) != (self._end.end, len(self._end.rewards)):
            self._end = None
        self._nudged.append(nudged)

    def _is_lost(self, was: Checkpoint, now: Checkpoint) -> bool:
        if was == now:
            return False
        if (was.end, was.error, len(was.rewards)) != (now.end, now.error, len(now.rewards)):
            return True
        signatures = {"": (was.signature, now.signature)} | {
            name: (value, now.signatures[name]) for name, value in was.signatures.items()
        }
        return max(map(_relative_gap, was.rewards, now.rewards), default=0) > LOST_REWARD or any(
            _gap(*pair) > LOST + LOST_PICTURE * self._least_slack.get(name, 0) for name, pair in signatures.items()
        )

    def _rough_end(self) -> RoughEnd | None:
        if not (end := self._end) or len(self._nudged) < ROUGH_PLAYS:
            return None
        others = [nudged[-1] for nudged in self._nudged]
        step_gap = max(abs(other.step - end.step) for other in others)
        reward_gap = max(_largest_gap(end.rewards, other.rewards) for other in others)
        # The longer the numbers were lost, the further another machine may stray.
        step_slack = ROUGH_SAFETY * step_gap + math.ceil((end.step - self.held[-1].step) / 4)
        slack = {"step_slack": step_slack, "reward_slack": _rounded_up(ROUGH_SAFETY * reward_gap)}
        return replays.rough_end(end).model_copy(update=slack) if math.isfinite(reward_gap) else None

    def _slack(self, gaps: dict[str, float]) -> dict[str, float]:
        names = gaps | self._least_slack
        slack = {name: _rounded_up(SAFETY * gaps.get(name, 0) + self._least_slack.get(name, 0)) for name in names}
        return {name: amount for name, amount in slack.items() if amount}


def _gaps(was: Checkpoint, now: Checkpoint) -> dict[str, float]:
    """By the names of `Checkpoint.slack`."""
    gaps = {name: _gap(value, now.signatures[name]) for name, value in was.signatures.items()}
    if INFO in gaps:
        gaps[INFO] = max([gaps[INFO], *(_relative_gap(value, now.info[key]) for key, value in was.info.items())])
    return gaps | {
        "value": _largest_gap(was.values, now.values),
        "signature": _gap(was.signature, now.signature),
        "reward": _largest_gap((was.total, *was.rewards), (now.total, *now.rewards)),
    }


def _largest_gap(was: Iterable[float], now: Iterable[float]) -> float:
    return max(map(_gap, was, now), default=0)


def _gap(was: float, now: float) -> float:
    if was == now or (math.isnan(was) and math.isnan(now)):
        return 0
    return math.inf if math.isnan(was - now) else abs(was - now)


def _relative_gap(was: float, now: float) -> float:
    return _gap(was, now) / (max(1, abs(was)) if math.isfinite(was) else 1)


def _rounded_up(slack: float) -> float:
    """To one digit, so that a lock stays short. It is 0 where the tolerance is enough."""
    if slack < NEGLIGIBLE or math.isinf(slack):
        return 0 if slack < NEGLIGIBLE else slack
    unit = 10.0 ** math.floor(math.log10(slack))
    return float(f"{math.ceil(slack / unit) * unit:.1g}")
