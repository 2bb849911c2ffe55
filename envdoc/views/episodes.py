"""How an env's episodes go: how much was played, the time limit, the endings, and where chance enters."""

from envdoc.model.behaviour import Limit
from envdoc.model.envs import CONTACTS, Env, HeldBack
from envdoc.model.runs import Ending, Reached
from envdoc.model.scores import LEARNED, OPTIMAL
from envdoc.plumbing import wording
from envdoc.views import runs
from envdoc.views.cells import Grid, Verbatim, grid


def steps_played(env: Env) -> str:
    """How much was played, such as `2,000 random steps and 8,000 steps of search`."""
    random = wording.count(env.sample.steps if env.sample else 0, "random step")
    reached = env.reached or Reached()
    player = OPTIMAL if any(score.policy == OPTIMAL for score in env.scores) else LEARNED
    further = {"search": reached.steps, f"the {player} policy": reached.policy_steps}
    *first, last = random, *(f"{wording.count(steps, 'step')} of {name}" for name, steps in further.items() if steps)
    return f"{', '.join(first)} and {last}" if first else last


def held_back(kind: HeldBack, contact: str | None = None) -> str:
    """Why an env was not played, and how to allow it. It completes "It was"; `contact` is just what it opened."""
    if kind == "file":
        advice = "To measure it, pass a function that makes one with files of its own."
        return f"held back, since a copy might have changed {contact or CONTACTS[kind]}. {advice}"
    advice = "If random and extreme actions are safe there, use --depth full, or set depth in the config or a note."
    return f"held back for opening {contact or CONTACTS[kind]}. {advice}"


def info_keys(env: Env) -> list[str]:
    """The keys of `info` that any reset or step gave."""
    return sorted({*(env.sample.info_keys if env.sample else []), *(env.reached.info_keys if env.reached else [])})


def max_steps(env: Env) -> int | None:
    return env.limit.steps if env.limit else env.spec.max_episode_steps


def stated_limit(env: Env) -> int | None:
    """The limit in the env's own `unit`."""
    return (env.limit and env.limit.cycles) or max_steps(env)


def unit(env: Env) -> str:
    if env.limit and env.limit.cycles:
        return "cycle"
    return env.agents.step if env.agents and env.spec.api == "aec" else "step"


def limit_steps(limit: Limit) -> str:
    return f"{limit.shortest} to {limit.steps}" if limit.shortest else str(limit.cycles or limit.steps)


def time_limit(env: Env) -> str | None:
    """The limit in words, such as `10 to 20` where it varies."""
    if env.limit:
        return limit_steps(env.limit)
    if env.spec.max_episode_steps:
        return str(env.spec.max_episode_steps)
    return "none found" if env.status == "ok" else None


def limit_is_untested(env: Env) -> bool:
    """Whether the limit was only read in the env. Its own test of it may be off by a step or two."""
    lengths = [ending.most_steps for ending in env.reached.endings] if env.reached else []
    is_attribute = env.limit and (env.limit.source.startswith("unwrapped.") or env.limit.is_deadline)
    return bool(env.limit and is_attribute and max(lengths, default=0) < env.limit.earliest)


def ends_only_at_the_limit(env: Env) -> bool:
    endings = env.reached.endings if env.reached else []
    return bool(endings) and all(ending.fewest_steps == max_steps(env) for ending in endings)


def terminated(env: Env) -> bool | None:
    """True where random play or the search terminated. Runs cannot show that none ever does."""
    in_search = env.reached and env.reached.terminates
    in_sample = env.sample and env.sample.terminated
    return True if in_search or in_sample else None


def can_terminate(env: Env) -> bool:
    """Whether any run terminated, a note's policy too, or the transition table has an end within reach."""
    by_policy = env.policy_sample and env.policy_sample.terminated
    by_table = env.transitions and env.transitions.fewest_steps_to_end
    return bool(terminated(env) or by_policy or by_table)


def endings(env: Env, cites_runs: bool) -> Grid:
    """Each kind of ending that was seen, with the conditions in the code that held."""
    return grid(
        {
            "Ending seen": _how_it_ended(ending),
            "Because": Verbatim(" or ".join(ending.causes)) or ("the time limit" if _is_timed(ending, env) else None),
            "True in info": ", ".join(ending.info_flags),
            "Last reward": wording.each(list(map(wording.interval, ending.reward_min, ending.reward_max))),
            "Fewest steps found": f"{ending.fewest_steps:,}",
            "Shown by run": runs.cited(ending.run) if cites_runs and _is_shown(ending, env) else None,
        }
        for ending in _by_cause(env.reached.endings if env.reached else [])
    )


def _is_shown(ending: Ending, env: Env) -> bool:
    """Whether its run is the shortest. One that was not seeded, or that there was no time to replay, is not kept."""
    return bool(env.reached and ending.run is not None and env.reached.runs[ending.run].steps == ending.fewest_steps)


def _by_cause(kinds: list[Ending]) -> list[Ending]:
    """The kinds, with those joined that share a cause and differ only in the sign of their reward."""
    joined: list[Ending] = []
    for kind in kinds:
        alike = (row for row in joined if _flags(row) == _flags(kind) and set(row.causes) & set(kind.causes))
        if not (row := next(alike, None)):
            joined.append(kind)
            continue
        update = {
            "causes": list(dict.fromkeys(row.causes + kind.causes)),
            "reward_min": list(map(min, row.reward_min, kind.reward_min)),
            "reward_max": list(map(max, row.reward_max, kind.reward_max)),
        }
        joined[joined.index(row)] = min(row, kind, key=lambda ending: ending.fewest_steps).model_copy(update=update)
    return joined


def _flags(ending: Ending) -> object:
    return ending.terminated, ending.truncated, ending.info_flags


def _is_timed(ending: Ending, env: Env) -> bool:
    limit = env.limit
    return bool(limit and ending.fewest_steps >= limit.earliest and (limit.terminates or not ending.terminated))


def _how_it_ended(ending: Ending) -> str:
    if ending.terminated and ending.truncated:
        return "terminated and truncated"
    return "terminated" if ending.terminated else "truncated"


def determinism(env: Env) -> str | None:
    """Where chance enters an episode, as one of a few values that programs read."""
    answers = env.randomness
    if answers.reproducible.value is False:
        return "not reproducible"
    if answers.random_step.value:
        return "random start and steps" if answers.random_start.value else "random steps"
    if answers.random_step.value is None:
        return "random start, steps unknown" if answers.random_start.value else None
    if answers.random_start.value is None or (env.starts and env.starts.varies_with_history):
        return "no random step seen"
    return "random start" if answers.random_start.value else "no randomness seen"
