"""The parts of a search in order, each with its share of the steps, and the replays that confirm what they found."""

import functools
from collections.abc import Callable, Iterator

from envdoc.model.behaviour import OPENING_STEPS, Randomness
from envdoc.study import actions
from envdoc.study.clock import OVERTIME, STAGE_SHARE
from envdoc.study.events import Event, Path
from envdoc.study.highlights import ESSENTIAL
from envdoc.study.search import climb, guides, held
from envdoc.study.search.archive import Archive
from envdoc.study.search.cells import Cells
from envdoc.study.search.player import SEED, Player
from envdoc.study.subject import Subject
from envdoc.study.watchers.dimensions import Dimensions
from envdoc.study.watchers.faults import note_error
from envdoc.study.watchers.openings import OpeningWatch
from envdoc.study.watchers.rewards import BEST_RETURN, RewardWatch
from envdoc.study.watchers.team import Team
from envdoc.study.watchers.transitions import TransitionTable

# Shares of the search's steps. What one part leaves goes to the archive.
GUIDED, HELD, OPENINGS, CLIMB = 0.25, 0.4, 0.1, 0.15
HELD_BEFORE_A_GOAL = 0.03  # where only the goal pays, holding an action seldom finds it
NATIVE_SHARE = 0.2  # an env whose state can't be saved runs on a simulator, and its steps cost more
MANY_STARTS = 3  # seeds to explore from, where the seed matters
COSTLY_REPLAYS = 1


def search(subject: Subject, team: Team) -> int:
    """Shows the team what a search meets. Gives the number of steps that it played."""
    randomness: Randomness = team.known["randomness"]
    if not subject.options.search or not actions.is_plain(subject.env.action_space):
        return 0
    player = Player(subject, team.viewer("search"), needs_fresh_envs=bool(randomness.history_dependent.value))
    can_replay = randomness.reproducible.value is not False
    if can_replay:
        player.try_restoring()
    steps = _affordable_steps(subject, player, team)
    part = functools.partial(player.part, out_of_time=_timer(subject))
    archive = Archive(player, cells := Cells(subject, team[Dimensions].sampled()))

    with part(round((HELD_BEFORE_A_GOAL if subject.adapter.pays_only_at_the_goal else HELD) * steps)):
        held.hold_each_action(player, archive)
    if not can_replay or (subject.adapter.costly_seeding and not player.can_restore):
        return player.steps
    if subject.options.policy:
        with part(round(GUIDED * steps)):
            guides.follow_note(player)
    if team.known["transitions"]:
        with part(round(GUIDED * steps)):
            guides.follow_table(player, team[TransitionTable].best_actions())

    openings, rewards = team[OpeningWatch], team[RewardWatch]
    with part(round(OPENINGS * steps)):
        before = player.steps
        archive.explore(SEED, is_done=lambda: openings.has_lead, horizon=OPENING_STEPS)
    openings.searched_steps = player.steps - before

    def is_solved() -> bool:
        return subject.adapter.pays_only_at_the_goal and rewards.has_paid

    seed_matters = randomness.random_start.value or randomness.random_step.value
    climbing = 0 if subject.adapter.pays_only_at_the_goal else round(CLIMB * steps)
    with part(steps - climbing - player.steps):
        archive.explore(SEED, is_solved)
        for seed in range(SEED + 1, SEED + MANY_STARTS) if seed_matters else []:
            Archive(player, cells).explore(seed, is_solved)
    if (best := subject.highlights.best(BEST_RETURN)) and climbing:
        with part(climbing):
            climb.climb(player, best.path)
    return player.steps


def confirm(subject: Subject, team: Team) -> None:
    """Replays the best moments, each on a fresh env, so that a reader gets only runs that work."""
    if team.known["randomness"].reproducible.value is False or not actions.is_plain(subject.env.action_space):
        return
    highlights, out_of_time, show = subject.highlights, _timer(subject), team.viewer("replay")
    replayed: set[Path] = set()
    further_steps = subject.clock.scaled(subject.options.steps) // 2
    for aim in highlights.aims():
        moment = highlights.best(aim)
        if not moment or moment.is_confirmed or (moment.path in replayed and aim != guides.NOTED_POLICY):
            continue
        if aim.shows and aim.shows not in ESSENTIAL:
            if moment.path.age > further_steps:
                continue
            further_steps -= moment.path.age
        if subject.adapter.costly_seeding and len(replayed) == COSTLY_REPLAYS:
            return
        replayed.add(moment.path)
        for event in _replay(subject, moment.path, out_of_time):
            show(event)
            if aim == guides.NOTED_POLICY:  # no watcher can tell a policy's run by its steps
                highlights.offer(aim, event.age, event)


def _affordable_steps(subject: Subject, player: Player, team: Team) -> int:
    """The options' steps, cut down as the sample's were, and for an env whose steps are known to be slow."""
    share = subject.adapter.search_share or (1 if player.can_restore else NATIVE_SHARE)
    steps = round(subject.options.search * share * subject.clock.pace)
    return min(steps, team.known["sample"].steps // 2) if subject.clock.cut_short else steps


def _timer(subject: Subject) -> Callable[[], bool]:
    return subject.clock.timer(STAGE_SHARE if subject.clock.cut_short else OVERTIME)


def _replay(subject: Subject, path: Path, out_of_time: Callable[[], bool]) -> Iterator[Event]:
    if out_of_time():
        return
    subject.fresh()
    event = subject.reset(path.seed)
    event.is_confirmed = True
    yield event
    for step in path.steps():
        if event.ended or out_of_time():
            return
        try:
            event = subject.step(event, step.action)
        except Exception as error:
            note_error(subject, event, step.action, error)
            return
        yield event
