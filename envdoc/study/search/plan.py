"""The parts of a search in order, each with its share of the steps."""

import functools

import numpy as np
from numpy.typing import NDArray

from envdoc.model.behaviour import OPENING_STEPS
from envdoc.model.jobs import Study
from envdoc.study.best_runs import GREATEST_REWARD, NOT_FLAT
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.search import confirming, shortening, tactics
from envdoc.study.search.archive import Archive, Cells
from envdoc.study.search.player import SEED, Player
from envdoc.study.watchers.base import Watchers

# Shares of the search's steps. What one part leaves goes to the archive.
GUIDED, HELD, OPENINGS, SHORTENING = 0.25, 0.4, 0.1, 0.15
HELD_BEFORE_A_GOAL = 0.03  # where only the goal pays, holding an action seldom finds it
NATIVE_SHARE = 0.2  # an env whose state can't be saved runs on a simulator, and its steps cost more
MANY_STARTS = 3  # seeds to explore from, where the seed matters


def search(subject: Subject, job: Study, watchers: Watchers, sampled: dict[str, NDArray[np.float64]]) -> int:
    """Shows the watchers what a search meets, and gives the number of steps that it played.

    `sampled` has the values that the sample met.
    """
    draft, best_runs, pays_only_at_the_goal = subject.draft, subject.best_runs, subject.adapter.pays_only_at_the_goal
    if not job.search or not actions.is_plain(subject.env.action_space):
        return 0
    player = Player(subject, watchers)
    can_replay = draft.randomness.can_replay
    if can_replay and job.may_restore:
        player.try_restoring()
    draft.can_restore = player.can_restore
    steps = _affordable_steps(subject, job)
    part = functools.partial(player.part, out_of_time=subject.clock.search_timer("search"))
    archive = Archive(player, cells := Cells(subject, sampled))

    with part(round((HELD_BEFORE_A_GOAL if pays_only_at_the_goal else HELD) * steps)):
        tactics.hold_each_action(player, archive)
    if not can_replay or (subject.adapter.costly_seeding and not player.can_restore):
        return player.steps
    if job.policy:
        with part(round(GUIDED * steps)):
            tactics.follow_note(player, job.policy)

    before = player.steps
    with part(round(OPENINGS * steps)):
        archive.explore(SEED, is_done=lambda: NOT_FLAT in best_runs, horizon=OPENING_STEPS)
    draft.opening_search_steps = player.steps - before

    def is_solved() -> bool:
        return pays_only_at_the_goal and best_runs.score(GREATEST_REWARD) > 0

    seed_matters = draft.randomness.random_start.value or draft.randomness.random_step.value
    for_shortening = 0 if pays_only_at_the_goal else round(SHORTENING * steps)  # or the search stops at the goal
    with part(steps - for_shortening - player.steps):
        archive.explore(SEED, is_solved)
        draft.reached.is_exhausted = archive.is_exhausted and bool(player.repertoire.each(None)) and not is_solved()
        for seed in range(SEED + 1, SEED + MANY_STARTS) if seed_matters else []:
            Archive(player, cells).explore(seed, is_solved)
    confirming.spot_check(subject, player.spot_checks)
    return player.steps


def shorten(subject: Subject, job: Study, watchers: Watchers) -> int:
    """Shortens the runs to a goal that any stage has found, and gives the number of steps that it played."""
    can_replay = subject.draft.randomness.can_replay and not subject.adapter.costly_seeding
    if not job.search or not can_replay or not actions.is_plain(subject.env.action_space):
        return 0
    subject.close()  # the last copy may have been restored
    player = Player(subject, watchers)
    steps = SHORTENING * _affordable_steps(subject, job)
    with player.part(round(max(steps, subject.clock.pace * job.steps)), subject.clock.search_timer("shortening")):
        shortening.shorten_runs_to_goals(player)
    return player.steps


def _affordable_steps(subject: Subject, job: Study) -> int:
    """The job's steps, cut down as the sample's were, and for an env whose steps are known to be slow."""
    share = subject.adapter.search_share or (1 if subject.draft.can_restore else NATIVE_SHARE)
    steps, sample = round(job.search * share * subject.clock.pace), subject.draft.sample
    return min(steps, sample.steps // 2) if sample and subject.clock.cut_short else steps
