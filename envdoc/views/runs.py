"""An env's kept runs: as a page numbers and cites them, and as the rows of `show --runs`."""

from collections.abc import Iterator, Sequence

from envdoc.model.base import Number
from envdoc.model.envs import Env
from envdoc.model.runs import Run
from envdoc.plumbing import wording
from envdoc.views.cells import Grid, Row, RunNumber, grid

KEYS = ("subject", "shows", "seed", "steps", "reward", "return", "terminated", "truncated", "actions")
MIN_ACTIONS_WIDTH = 20
SHOWS = {
    "reward-min": "least reward",
    "reward-max": "greatest reward",
    "best-return": "best return",
    "termination": "a termination",
    "truncation": "a truncation",
    "reward-value": "another reward",
    "observation-extreme": "an extreme observation",
    "fault": "a fault",
    "policy": "the note's policy",
}


def numbered(env: Env) -> dict[int, Run]:
    """The kept runs that take a step, by the number that a page cites."""
    return {number: run for number, run in enumerate(env.reached.runs if env.reached else [], 1) if run.steps}


def cited(index: int | None) -> RunNumber | None:
    """The number by which a page cites the run at this index."""
    return None if index is None else RunNumber(index + 1)


def best(env: Env, best_return: Number | None) -> RunNumber | None:
    """The kept run that has this return, if one has."""
    for number, run in numbered(env).items():
        if "best-return" in run.shows and list(map(wording.number, run.total)) == [wording.number(best_return)]:
            return RunNumber(number)
    return None


def listing(env: Env) -> Grid:
    """What each kept run shows."""
    return grid(
        {
            "Run": str(number),
            "Shows": shown_by(run),
            "Seed": str(run.seed),
            "Steps": f"{run.steps:,}",
            "Last reward": reward_text(run.reward),
            "Return": reward_text(run.total),
        }
        for number, run in numbered(env).items()
    )


def shown_by(run: Run) -> str:
    """What a run was kept for. That it shows some reward goes without saying, where it shows more."""
    notable = [what for what in run.shows if what != "reward-value"]
    return ", ".join(SHOWS.get(what, what) for what in notable or run.shows)


def reward_text(reward: Sequence[Number]) -> str:
    numbers = list(map(wording.measured, reward))
    return f"({', '.join(numbers)})" if len(set(numbers)) > 1 or len(numbers) == 2 else wording.each(numbers)


def rows(env: Env) -> list[Row]:
    """A row for each run and each thing that it shows. `actions` are JSON values, and `reward` is the last step's."""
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
        reward, total = (reward_text(values).strip("()").replace(",", "") for values in (run.reward, run.total))
        end = "terminated" if run.terminated else "truncated" if run.truncated else ""
        actions = wording.count(run.steps, "random action") if run.draws else run.moves
        table.append([shows, str(run.seed), f"{run.steps:,}", reward, total, end, actions])
    taken = sum(max(map(len, column)) + 2 for column in list(zip(*table, strict=True))[:-1])
    return [[*row[:-1], wording.shorten(row[-1], max(width - taken, MIN_ACTIONS_WIDTH))] for row in table]


def _shown(env: Env) -> Iterator[tuple[str, Run]]:
    for run in env.reached.runs if env.reached else []:
        for shows in run.shows:
            yield shows, run
