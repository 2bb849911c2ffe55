"""The catalog as rows: one per env, dataset or dimension."""

import math
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from statistics import fmean
from typing import Any

from envdoc.errors import EnvdocError, suggest
from envdoc.model.envs import Env
from envdoc.model.features import Feature, Stats
from envdoc.model.tags import TAGS
from envdoc.plumbing.ordering import natural

Row = dict[str, Any]


def _extreme(choose: Callable[..., Any], name: str) -> Callable[[Env], Any]:
    return lambda env: (
        env.sample and choose((v for v in getattr(env.sample.rewards.stats, name) if v is not None), default=None)
    )


def _random_return(env: Env) -> Any:
    """A vector reward has no single return."""
    returns = env.sample and env.sample.returns
    return returns.mean[0] if returns and len(returns.mean) == 1 else None


COLUMNS: dict[str, Callable[[Env], Any]] = {
    "id": lambda env: env.id,
    "suite": lambda env: env.suite,
    "status": lambda env: env.status,
    "error": lambda env: env.failure and str(env.failure),
    "observation_space": lambda env: env.observation_space and env.observation_space.text,
    "action_space": lambda env: env.action_space and env.action_space.text,
    "obs_size": lambda env: env.observation_space and env.observation_space.size,
    "act_size": lambda env: env.action_space and env.action_space.size,
    "obs_bytes": lambda env: env.observation_space and env.observation_space.bytes,
    "act_bytes": lambda env: env.action_space and env.action_space.bytes,
    "obs_continuous": lambda env: env.tag("1B").value,
    "act_continuous": lambda env: env.tag("2B").value,
    "max_steps": lambda env: env.limit.steps if env.limit else env.spec.max_episode_steps,
    "reward_threshold": lambda env: env.spec.reward_threshold,
    "reward_min": _extreme(min, "min"),
    "reward_max": _extreme(max, "max"),
    "random_return": _random_return,
    "dt": lambda env: env.dt,
    "reproducible": lambda env: env.randomness.reproducible.value,
    "random_start": lambda env: env.randomness.random_start.value,
    "random_step": lambda env: env.randomness.random_step.value,
    "history_dependent": lambda env: env.randomness.history_dependent.value,
    "tags": lambda env: env.tag_list,
    "steps_sampled": lambda env: env.sample and env.sample.steps,
    "episodes_sampled": lambda env: env.sample and env.sample.terminated + env.sample.truncated,
    "cut_short": lambda env: env.cut_short,
}


def env_rows(envs: Iterable[Env], abilities: set[str] | None = None) -> list[Row]:
    """An env that could not be made has no tags, and no algorithm can take it on."""
    able = (env for env in envs if abilities is None or (env.status == "ok" and set(env.tag_list) <= abilities))
    return [{name: read(env) for name, read in COLUMNS.items()} for env in able]


def dimension_rows(subject: str, features: Iterable[Feature]) -> list[Row]:
    rows = []
    for feature in features:
        for index in range(feature.rows):
            label, (low, high) = feature.labels.get(index), feature.bounds(index)
            place = {"subject": subject, "feature": feature.key, "index": index}
            named = {"name": label and label.name, "low": low, "high": high}
            extra = {"unit": label and label.unit, "name_source": label and label.source}
            values = [f"{value}: {meaning.name}" for value, meaning in sorted(feature.meanings.items())]
            rows.append(place | named | (feature.stats or Stats()).at(index) | extra | {"values": values})
    return rows


def parse_abilities(given: str | Sequence[str]) -> set[str]:
    words = re.findall(r"[^\s,]+", given if isinstance(given, str) else ",".join(map(str, given)))
    if unknown := [word for word in words if word.upper() not in TAGS]:
        raise EnvdocError(f"'{unknown[0]}' is not a tag. The tags are {', '.join(TAGS)}.")
    return {word.upper() for word in words}


def require_columns(names: Iterable[str], known: Iterable[str]) -> None:
    columns = list(known)
    if unknown := [name for name in names if name not in columns]:
        hint = suggest(unknown[0], columns) or f" The columns are {', '.join(columns)}."
        raise EnvdocError(f"'{unknown[0]}' is not a column.{hint}")


def sort(rows: list[Row], column: str) -> list[Row]:
    """`-column` sorts downwards. Unknown values come last either way."""
    name = column.removeprefix("-")
    known = [row for row in rows if row[name] is not None]
    known.sort(key=lambda row: natural(row[name]), reverse=name != column)
    return known + [row for row in rows if row[name] is None]


PIVOT_MEANS = ("obs_size", "act_size", "obs_bytes", "act_bytes")


def pivot_columns(by: Sequence[str]) -> list[str]:
    return [*by, "count", *(f"mean_{name}" for name in PIVOT_MEANS)]


def pivot(rows: list[Row], by: Sequence[str]) -> list[Row]:
    """Counts and mean sizes per group. A mean covers the envs whose size is known."""
    groups = defaultdict(list)
    for row in rows:
        groups[tuple(" ".join(row[name]) if name == "tags" else row[name] for name in by)].append(row)
    found = []
    for key, members in groups.items():
        sizes = ([row[name] for row in members if row[name] is not None] for name in PIVOT_MEANS)
        means = [round(fmean(known), 2) if known else None for known in sizes]
        found.append(dict(zip(pivot_columns(by), [*key, len(members), *means], strict=True)))
    for name in reversed(by):
        found = sort(found, name)
    return found


def strict(value: Any) -> Any:
    """The value as strict JSON can hold it."""
    if isinstance(value, dict):
        return {key: strict(item) for key, item in value.items()}
    if isinstance(value, list):
        return [strict(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"
    return value
