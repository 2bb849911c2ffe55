"""An env's kept runs as rows: one for each run and each thing that it shows."""

from collections.abc import Iterator

from envdoc.model.envs import Env
from envdoc.model.runs import Run
from envdoc.plumbing import wording
from envdoc.views.cells import Row

KEYS = ("subject", "shows", "seed", "steps", "reward", "return", "terminated", "truncated", "actions")
MIN_ACTIONS_WIDTH = 20


def rows(env: Env) -> list[Row]:
    """For programs: `actions` holds a JSON value for each step, and `reward` is the last step's."""
    found = []
    for shows, run in _shown(env):
        reward, total = (values[0] if len(values) == 1 else values for values in (run.reward, run.total))
        values = env.name, shows, run.seed, run.steps, reward, total, run.terminated, run.truncated, run.actions
        found.append(dict(zip(KEYS, values, strict=True)))
    return found


def cells(env: Env, width: int) -> list[list[str]]:
    """For readers: a header and the rows, with the actions in their short form, cut to fit `width`."""
    table = [["shows", "seed", "steps", "last reward", "return", "end", "actions"]]
    for shows, run in _shown(env):
        reward, total = (" ".join(map(wording.number, values)) for values in (run.reward, run.total))
        end = "terminated" if run.terminated else "truncated" if run.truncated else ""
        actions = wording.count(run.steps, "random action") if run.draws else run.moves
        table.append([shows, str(run.seed), f"{run.steps:,}", reward, total, end, actions])
    taken = sum(max(map(len, column)) + 2 for column in list(zip(*table, strict=True))[:-1])
    return [[*row[:-1], wording.shorten(row[-1], max(width - taken, MIN_ACTIONS_WIDTH))] for row in table]


def _shown(env: Env) -> Iterator[tuple[str, Run]]:
    for run in env.reached.runs if env.reached else []:
        for shows in run.shows:
            yield shows, run
