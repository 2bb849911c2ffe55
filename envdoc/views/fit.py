"""Lines up a dataset's features with an env's spaces."""

from envdoc.model.datasets import BOOKKEEPING, Dataset
from envdoc.model.envs import Env
from envdoc.model.features import Feature, channel_axis
from envdoc.plumbing import wording
from envdoc.views.diff import Line

BOUND_SLACK = 1e-6
STATE_KEYS = ("state", "proprio", "observation.state", "observation")
ACTION_KEYS = ("action", "actions")
_EXTREMES = (("min", "max"), ("q01", "q99"), ("mean",))


def fit(dataset: Dataset, env: Env) -> list[Line]:
    """Each feature beside its counterpart in the env. Only another shape or a value out of bounds differs."""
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
