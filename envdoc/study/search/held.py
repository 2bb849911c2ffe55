"""Episodes that hold one action, which go further in one direction than random play does."""

from typing import Any

from envdoc.study.search.archive import Archive
from envdoc.study.search.player import SEED, Player

FIRST_SHARE = 0.7  # of the steps for holding, at most
PATIENCE = 60  # steps with nothing new, after which an action is given up


def hold_each_action(player: Player, archive: Archive) -> None:
    actions = player.repertoire.worth_holding()
    for index, action in enumerate(actions):
        if index:
            share = player.steps_left // (len(actions) - index)
            _hold(player, archive, action, share, max(PATIENCE, share // 8))
        else:  # the first is held to the end, in case the ending needs only time
            share = round(player.steps_left * FIRST_SHARE)
            _hold(player, archive, action, share, share)


def _hold(player: Player, archive: Archive, action: Any, steps: int, patience: int) -> None:
    event, last_news = player.start(SEED), 0
    while not event.ended and event.age < min(steps, last_news + patience):
        is_legal = player.repertoire.allows(action, event.mask)
        event = player.step(event, action if is_legal else player.repertoire.draw(event.mask))
        if archive.consider(event):
            last_news = event.age
