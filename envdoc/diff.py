"""Compares two envs, two datasets, two catalogs, or a dataset with an env."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from envdoc import facts, wording
from envdoc.model.behaviour import Rollout
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import BOOKKEEPING, Dataset
from envdoc.model.envs import Env
from envdoc.model.features import Feature, channel_axis

TOLERANCE = 1e-4  # far above float32 rounding over 20 steps, and far below a changed constant
BOUND_SLACK = 1e-6
STATE_KEYS = ("state", "proprio", "observation.state", "observation")
ACTION_KEYS = ("action", "actions")
_EXTREMES = (("min", "max"), ("q01", "q99"), ("mean",))


@dataclass(frozen=True)
class Line:
    """One fact on both sides. None is a side that lacks it."""

    subject: str
    fact: str
    a: str | None
    b: str | None
    differs: bool = True


def changed_facts(subject: str, a: dict[str, str], b: dict[str, str]) -> list[Line]:
    return [Line(subject, fact, a.get(fact), b.get(fact)) for fact in a | b if a.get(fact) != b.get(fact)]


def envs(a: Env, b: Env) -> list[Line]:
    subject = a.id if a.id == b.id else f"{a.id} → {b.id}"
    if "ok" not in (a.status, b.status) or a.status != b.status:  # one side was not fully seen
        registered = [
            {"status": env.status, "entry point": str(env.spec.entry_point), **env.spec.kwargs} for env in (a, b)
        ]
        return changed_facts(subject, *registered)
    measured = a.depth == b.depth == "full"
    lines = changed_facts(subject, facts.of_env(a, measured), facts.of_env(b, measured))
    if not any(line.fact.startswith(("observation", "action")) for line in lines):
        lines += behaviour(subject, a.rollouts, b.rollouts)
    return lines


def behaviour(subject: str, a: list[Rollout], b: list[Rollout]) -> list[Line]:
    """The first difference in each of reward, dynamics and endings, as far as both sides ran."""
    found: dict[str, Line] = {}
    for old, new in zip(a, b, strict=False):
        series: dict[str, tuple[str, Sequence[float], Sequence[float]]] = {
            "dynamics": ("observation signature", old.observation, new.observation),
            "reward": ("sum", old.reward, new.reward),
            "episode ends": ("count", old.episodes, new.episodes),
        }
        for fact, (noun, before, after) in series.items():
            for step, x, y in zip(old.steps, before, after, strict=False):
                if fact not in found and not math.isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                    found[fact] = Line(
                        subject, f"{fact} ({noun} at step {step} of seed {old.seed})", f"{x:g}", f"{y:g}"
                    )
    return list(found.values())


def datasets(a: Dataset, b: Dataset) -> list[Line]:
    subject = a.name if a.name == b.name else f"{a.name} → {b.name}"
    return changed_facts(subject, facts.of_dataset(a), facts.of_dataset(b))


def catalogs(a: Catalog, b: Catalog) -> list[Line]:
    # A suite may be renamed between releases, so ids are matched alone where they are unique.
    by_id = all(len({env.id for env in side.envs}) == len(side.envs) for side in (a, b))
    old, new = ({env.id if by_id else ":".join(env.key): env for env in side.envs} for side in (a, b))
    lines = []
    for id in old | new:
        lines += envs(old[id], new[id]) if id in old and id in new else [_one_sided(id, "id", id in old)]
    return lines + dataset_lists(a.datasets, b.datasets)


def dataset_lists(a: list[Dataset], b: list[Dataset]) -> list[Line]:
    old, new = ({dataset.name: dataset for dataset in side} for side in (a, b))
    lines = []
    for name in old | new:
        lines += (
            datasets(old[name], new[name])
            if name in old and name in new
            else [_one_sided(name, "dataset", name in old)]
        )
    return lines


def _one_sided(subject: str, fact: str, in_first: bool) -> Line:
    return Line(subject, fact, "present" if in_first else None, None if in_first else "present")


def fit(dataset: Dataset, env: Env) -> list[Line]:
    """Every feature lined up. Only another shape, or a value outside the bounds, is a difference."""
    subject, lines, matched = f"{dataset.name} → {env.id}", [], set()
    for feature in dataset.features:
        if feature.key in BOOKKEEPING or feature.key in dataset.placeholders:
            continue
        if not (leaf := _counterpart(feature, env)):
            lines.append(Line(subject, feature.key, feature.text, None, differs=False))
            continue
        matched.add(leaf.key)
        misfits = not _same_shape(feature, leaf)
        lines.append(Line(subject, feature.key, feature.text, leaf.text, misfits))
        if not misfits and feature.layout == leaf.layout == "each":
            lines += _ranges(subject, feature, leaf)
    return lines + [
        Line(subject, leaf.key, None, leaf.text, differs=False) for leaf in env.features if leaf.key not in matched
    ]


def dataset_key(leaf: Feature, env: Env) -> str:
    """What LeRobot calls an env's feature."""
    role, _, path = leaf.key.partition(".")
    if role == "action":
        return leaf.key
    if path.startswith("pixels."):
        return f"observation.images.{path.removeprefix('pixels.')}"
    if path == "pixels" or (not path and leaf.layout == "channel"):
        return "observation.image"
    has_state = any(other.key == "observation.state" for other in env.features)
    return "observation.state" if not path or (path == "agent_pos" and not has_state) else leaf.key


def _counterpart(feature: Feature, env: Env) -> Feature | None:
    by_key = {leaf.key: leaf for leaf in env.features if leaf.layout != "channel" or feature.key == leaf.key}
    by_key |= {dataset_key(leaf, env): leaf for leaf in env.features}
    aliases = ACTION_KEYS if feature.key in ACTION_KEYS else STATE_KEYS if feature.key in STATE_KEYS else ()
    return next((by_key[key] for key in (feature.key, *aliases) if key in by_key), None)


def _same_shape(feature: Feature, leaf: Feature) -> bool:
    if leaf.shape is None:
        return True
    if feature.shape is None:  # slices alone give only a least size
        return feature.rows <= (leaf.size or 0) or feature.layout != "each"
    if "channel" in (feature.layout, leaf.layout):
        return _channels_last(feature.shape) == _channels_last(leaf.shape)
    return feature.shape == leaf.shape or (feature.size == leaf.size and min(len(feature.shape), len(leaf.shape)) <= 1)


def _channels_last(shape: list[int]) -> list[int]:
    return [*shape[1:], shape[0]] if channel_axis(tuple(shape)) == -3 else shape


def _ranges(subject: str, feature: Feature, leaf: Feature) -> list[Line]:
    lines = []
    for row in range(min(feature.rows, leaf.rows)):
        stats = feature.stats.at(row) if feature.stats else {}
        # A float32 mean can drift past the extremes, so it counts only where they are missing.
        names = next((pair for pair in _EXTREMES if any(stats.get(name) is not None for name in pair)), ())
        seen = [value for name in names if (value := stats[name]) is not None]
        low, high = leaf.bounds(row)
        if not seen:  # Minari gives a space: wider bounds may hold a value that the env's do not
            seen = [bound for bound in feature.bounds(row) if bound is not None]
        if seen and low is not None and high is not None:
            outside = min(seen) < low - BOUND_SLACK * (1 + abs(low)) or max(seen) > high + BOUND_SLACK * (1 + abs(high))
            both = wording.interval(min(seen), max(seen)), wording.interval(low, high)
            lines.append(Line(subject, f"{feature.key}[{row}]", *both, differs=outside))
    return lines
