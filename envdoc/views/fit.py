"""Lines up a dataset's features with an env's spaces."""

from envdoc.model.base import Number
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import ACTION_KEYS, BOOKKEEPING, STATE_KEYS, Dataset, without_misfits
from envdoc.model.envs import Env
from envdoc.model.features import Feature, channel_axis
from envdoc.plumbing import secrets, wording
from envdoc.views.diff import Line

BOUND_SLACK = 1e-6
ENVIRONMENT_STATE = "observation.environment_state"  # in LeRobot, what a policy sees in place of an image
_KEEP_SPACES = ("RecordEpisodeStatistics", "RecordVideo", "TimeLimit", "DataCollector")
_EXTREMES = (("min", "max"), ("q01", "q99"), ("mean",))


def env_of(dataset: Dataset, catalog: Catalog) -> Env | None:
    """The env that the config pairs a dataset with, or else the one that its files say it was recorded in."""
    id = dataset.env or dataset.recorded_in
    return catalog.find(id) if id else None


def why_unchecked(dataset: Dataset, env: Env) -> str | None:
    """Why a dataset can't be held against its env, if so: other arguments or wrappers may give other spaces."""
    if not env.features:
        return "the env could not be made"
    if dataset.env:
        return None
    other = [
        f"{name}={value}"
        for name, value in dataset.recorded_kwargs.items()
        if name != "render_mode" and not _same_source(value, env.arguments.get(name))
    ]
    other += [wrapper for wrapper in dataset.recorded_wrappers if wrapper not in (*env.wrappers, *_KEEP_SPACES)]
    return f"it was recorded with {wording.listed(other)}" if other else None


def _same_source(recorded: str, registered: str | None) -> bool:
    """Whether two values are written alike. JSON has turned the recorded one's tuples into lists."""
    as_lists = str.maketrans("()", "[]")
    return registered is not None and secrets.may_be_equal(recorded.translate(as_lists), registered.translate(as_lists))


def fit(dataset: Dataset, env: Env) -> list[Line]:
    """Each feature beside its counterpart in the env. Only another shape or a value out of bounds differs."""
    subject, lines, matched = f"{dataset.name} → {env.id}", [], set()
    for feature in map(dataset.best_known, dataset.features):
        if feature.key in BOOKKEEPING or feature.key in dataset.placeholders:
            continue
        if not (leaf := counterpart(feature, env)):
            lines.append(Line(subject, feature.key, feature.text, None, differs=False))
            continue
        matched.add(leaf.key)
        leaf = leaf.finest
        misfits = not same_shape(feature, leaf)
        lines.append(Line(subject, feature.key, feature.text, leaf.text, misfits))
        if not misfits and feature.layout == leaf.layout == "each":
            lines += _ranges(subject, without_misfits(feature), leaf)
    return lines + [
        Line(subject, leaf.key, None, leaf.text, differs=False) for leaf in env.features if leaf.key not in matched
    ]


def dataset_key(leaf: Feature, env: Env) -> str:
    """What LeRobot calls an env's feature."""
    role, _, path = leaf.key.partition(".")
    if role == "action":
        return leaf.key
    if path.startswith("pixels.") and image_shape(leaf):
        return f"observation.images.{path.removeprefix('pixels.')}"
    if path in ("pixels", "") and image_shape(leaf):
        return "observation.image"
    has_state = any(other.key == "observation.state" for other in env.features)
    if not path or (path == "agent_pos" and not has_state):
        return "observation.state"
    return leaf.key if image_shape(leaf) else leaf.key.replace("image", "img")  # LeRobot tells images by their key


def image_shape(feature: Feature) -> list[int] | None:
    """An image's shape with its channels last, or None for what is no image. A grey one gets one channel."""
    if feature.cells:
        return None
    shape = feature.shape or []
    is_grey = feature.layout == "pooled" and feature.dtype == "uint8"
    if len(shape) == 2 and (is_grey or feature.layout == "channel"):
        return [*shape, 1]
    if feature.layout != "channel" or not shape:
        return None
    return [*shape[:-3], *shape[-2:], shape[-3]] if channel_axis(tuple(shape)) == -3 else shape


def counterpart(feature: Feature, env: Env) -> Feature | None:
    """The part of the env's spaces that a dataset's feature records."""
    by_key = {leaf.key: leaf for leaf in env.features if not image_shape(leaf) or feature.key == leaf.key}
    by_key |= {dataset_key(leaf, env): leaf for leaf in env.features}
    aliases = ACTION_KEYS if feature.key in ACTION_KEYS else STATE_KEYS if feature.key in STATE_KEYS else ()
    if feature.key == ENVIRONMENT_STATE and (whole := by_key.get("observation")) and whole.size == feature.size:
        return whole
    return next((by_key[key] for key in (feature.key, *aliases) if key in by_key), None)


def same_shape(feature: Feature, leaf: Feature) -> bool:
    if leaf.shape is None or leaf.shape == feature.shape:
        return True
    if feature.shape is None:  # slices alone give only a least size
        return feature.rows <= (leaf.size or 0) or feature.layout != "each"
    if "channel" in (feature.layout, leaf.layout):
        stored, observed = image_shape(feature) or feature.shape, image_shape(leaf) or leaf.shape
        return stored == observed or (observed[-1:] == [1] and stored == [*observed[:-1], 3])  # grey is kept as RGB
    return feature.size == leaf.size and min(len(feature.shape), len(leaf.shape)) <= 1


def _ranges(subject: str, feature: Feature, leaf: Feature) -> list[Line]:
    lines = []
    for row in range(min(feature.rows, leaf.rows)):
        seen, (low, high) = seen_range(feature, row), leaf.bounds(row)
        if seen and low is not None and high is not None:
            both = wording.interval(*seen), wording.interval(low, high)
            lines.append(Line(subject, f"{feature.key}[{row}]", *both, differs=is_outside(seen, low, high)))
    return lines


def seen_range(feature: Feature, row: int) -> tuple[Number, Number] | None:
    """The least and the greatest value that a dataset's dimension is known to have."""
    stats = feature.stats.at(row) if feature.stats else {}
    # A float32 mean can drift past the extremes, so it counts only where they are missing.
    names = next((pair for pair in _EXTREMES if any(stats.get(name) is not None for name in pair)), ())
    seen = [value for name in names if (value := stats[name]) is not None]
    if not seen:  # Minari gives a space: wider bounds may hold a value that the env's do not
        seen = [bound for bound in feature.bounds(row) if bound is not None]
    return (min(seen), max(seen)) if seen else None


def is_outside(seen: tuple[Number, Number], low: Number, high: Number) -> bool:
    return seen[0] < low - BOUND_SLACK * (1 + abs(low)) or seen[1] > high + BOUND_SLACK * (1 + abs(high))
