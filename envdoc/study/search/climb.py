"""Improves the best episode by changing a stretch of its actions, and keeping the change where the return rises."""

from typing import Any

from envdoc.study.events import Event, Path
from envdoc.study.search.player import Place, Player

PATIENCE = 60  # changes in a row that did not help
MAX_CHANGES = 400  # of a large action; a better run than that would be too long to write
BOOKMARK_STEPS = 6
HOLDS = (1, 1, 2, 4, 10, 25)
NEAR_THE_END = 4  # bookmarks; half the changes fall here, which makes an episode last longer


def climb(player: Player, best: Path) -> None:
    assert best.seed is not None
    if player.repertoire.least_hold > 1 and best.changes * player.repertoire.least_hold > MAX_CHANGES:
        return
    chance = player.repertoire.chance
    best, places = _finish(player, player.start(best.seed), [step.action for step in best.steps()])
    failures = 0
    while places and failures < PATIENCE:
        earliest = max(0, len(places) - NEAR_THE_END) if chance.random() < 0.5 else 0
        kept = chance.randrange(earliest, len(places))
        event = player.return_to(places[kept])
        plan = [step.action for step in best.steps()[event.age :]]
        start, hold = chance.randrange(BOOKMARK_STEPS), chance.choice(HOLDS)
        plan[start : start + hold] = [player.repertoire.draw(event.mask)] * hold
        path, new_places = _finish(player, event, plan)
        failures += 1
        if path.total > best.total:
            best, places, failures = path, places[:kept] + new_places, 0


def _finish(player: Player, event: Event, plan: list[Any]) -> tuple[Path, list[Place]]:
    """Plays the plan, and then random actions to the episode's end. Gives the episode, and places along it."""
    repertoire, places, planned = player.repertoire, [], iter(plan)
    while not event.ended:
        if event.age % BOOKMARK_STEPS == 0:
            places.append(player.bookmark(event))
        action = next(planned, event.action if event.age % repertoire.least_hold else None)
        if action is None or not repertoire.allows(action, event.mask):
            action = repertoire.draw(event.mask)
        event = player.step(event, action)
    return event.path, places
