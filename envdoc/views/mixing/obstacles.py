"""Pairs the features of two sides, and gathers what stands in the way of each."""

from collections.abc import Iterator

from envdoc.model.datasets import ACTION_KEYS, STATE_KEYS, Dataset
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import wording
from envdoc.views import fit
from envdoc.views.datasets import vector_size
from envdoc.views.mixing import conventions, values
from envdoc.views.mixing.vectors import Obstacle, Vector, paired

SAME_RATE = 0.02  # 29.97 frames a second are 30
_ROLES = {"action": ACTION_KEYS, "state": STATE_KEYS}
Side = tuple[str, Dataset]  # with what the reader calls it


def of_datasets(a: Side, b: Side) -> list[Obstacle]:
    """Of two datasets, either of which may be a checkpoint's statistics."""
    ours, theirs = _by_role(a[1]), _by_role(b[1])
    found = list(_rates(a[0], a[1].fps, b[0], b[1].fps))
    for role in dict.fromkeys([*_ROLES, *ours, *theirs]):
        if role in ours and role in theirs:
            found += _of_features(Vector.of(*a, ours[role]), Vector.of(*b, theirs[role]))
        elif role in _ROLES:
            found += _of_parts(role, a, b)
    return [*found, *_on_one_side(a, ours, b, theirs), *_on_one_side(b, theirs, a, ours)]


def _by_role(dataset: Dataset) -> dict[str, Feature]:
    """What a policy sees and does, by key. The main vectors go by their role, so that `state` meets `proprio`."""
    real = {one.key: one for one in dataset.features if one.key not in dataset.placeholders}
    found = {}
    for role, keys in _ROLES.items():
        if key := next((key for key in keys if key in real), None):
            found[role] = real.pop(key)
    sliced = {part.column for part in dataset.slices}
    return found | {key: one for key, one in real.items() if one.role in ("observation", "action") or key in sliced}


def _rates(a: str, ours: float | None, b: str, theirs: float | None) -> Iterator[Obstacle]:
    if not (ours and theirs):
        silent = " or ".join(side for side, rate in ((a, ours), (b, theirs)) if not rate)
        yield Obstacle("fps", None, f"Whether the frame rates agree: none is stated in {silent}.", known=False)
    elif abs(ours - theirs) > SAME_RATE * max(ours, theirs):
        yield Obstacle("fps", None, f"{a} has {wording.number(ours)} fps, and {b} has {wording.number(theirs)}.")


def _of_features(a: Vector, b: Vector) -> Iterator[Obstacle]:
    if a.key == b.key and not (_is_vector(a.feature) and _is_vector(b.feature)):
        shapes = [fit.image_shape(one.feature) or one.feature.shape for one in (a, b)]
        if None not in shapes and shapes[0] != shapes[1]:
            yield Obstacle("size", a.key, f"{a.key} is {a.feature.text} in {a.side}, and {b.feature.text} in {b.side}.")
        return
    pairs, found = paired(a, b)
    yield from found
    yield from conventions.rotations(a, b)
    pairs, found = conventions.motions(a, b, pairs)
    yield from found
    yield from conventions.grippers(a, b, pairs)
    has_bounds = a.feature.low and b.feature.low  # Minari's features are spaces
    if rows := [row for row, other in pairs if has_bounds and a.feature.bounds(row) != b.feature.bounds(other)]:
        yield Obstacle("bounds", a.key, f"{a.side} and {b.side} have other bounds for {a.listed(rows)}.")
    if pairs and (silent := [one.side for one in (a, b) if not one.feature.stats]):
        message = f"Whether the scale and the range of {a.key} agree: it has no statistics in {' or '.join(silent)}."
        yield Obstacle("scale", a.key, message, known=False)
        return
    pairs, found = values.scales(a, b, pairs)
    yield from found
    for data, scaler, in_turn in ((a, b, pairs), (b, a, [pair[::-1] for pair in pairs])):
        if scaler.is_checkpoint or not data.is_checkpoint:  # a checkpoint's own data is not going to be trained on
            yield from values.clipping(data, scaler, in_turn)


def _is_vector(feature: Feature) -> bool:
    return feature.layout == "each" and feature.kind not in ("string", "language", "unknown")


def _of_parts(role: str, a: Side, b: Side) -> Iterator[Obstacle]:
    """Of a state or an action that one side lacks, or keeps in several columns."""
    ours, theirs = (vector_size(dataset, _ROLES[role]) for _, dataset in (a, b))
    if ours and theirs and ours != theirs:
        yield Obstacle("size", role, f"The {role} has {ours:,} numbers in {a[0]}, and {theirs:,} in {b[0]}.")
    elif ours and theirs and any(role in _by_role(dataset) for _, dataset in (a, b)):
        yield Obstacle("order", role, f"How the {role}s line up: one is in several columns, the other in one.", False)
    elif bool(ours) != bool(theirs):
        having, (lacking, dataset) = (a[0], b) if ours else (b[0], a)
        if "info" in dataset.files:
            yield Obstacle("missing", role, f"Only {having} has the {role}.")
        else:
            yield Obstacle("missing", role, f"Whether the {role}s agree: {lacking} describes none.", known=False)
    elif not ours and role == "action":
        yield Obstacle("missing", role, "Whether the actions agree: neither side describes one.", known=False)


def _on_one_side(a: Side, ours: dict[str, Feature], b: Side, theirs: dict[str, Feature]) -> Iterator[Obstacle]:
    """The first side's other features. Only a full list of the second's can show that it lacks them."""
    if own := [key for key in ours if key not in theirs and key not in _ROLES]:
        if "info" in b[1].files:
            yield Obstacle("missing", None, f"Only {a[0]} has {wording.listed(own)}.")
        else:
            yield Obstacle("missing", None, f"Whether {b[0]} has {wording.listed(own)}, as {a[0]} does.", known=False)


def with_env(side: Side, env: Env) -> Iterator[Obstacle]:
    """Of a dataset and an env. Random play shows nothing of a task's values, so only the env's bounds count."""
    name, dataset = side
    rate = 1 / env.dt if env.dt else None
    yield from _rates(name, dataset.fps, env.name, dataset.fps if rate and round(rate) == dataset.fps else rate)
    unpaired = {leaf.key for leaf in env.features}
    own = []
    for feature in _by_role(dataset).values():
        if leaf := fit.counterpart(feature, env):
            unpaired.discard(leaf.key)
            space = leaf.finest.model_copy(update={"stats": None})
            yield from _with_space(Vector.of(name, dataset, feature), Vector(env.name, space))
        else:
            own.append(feature.key)
    if own:
        yield Obstacle("missing", None, f"Which part of {env.name}, if any, gives {wording.listed(own)}.", known=False)
    if unpaired:
        message = f"Which part of {name}, if any, records {wording.listed(sorted(unpaired))} of {env.name}."
        yield Obstacle("missing", None, message, known=False)


def _with_space(data: Vector, space: Vector) -> Iterator[Obstacle]:
    if not fit.same_shape(data.feature, space.feature):
        sizes = (f"{one.feature.text} in {one.side}" for one in (data, space))
        yield Obstacle("size", data.key, f"{data.key} is {', and '.join(sizes)}.")
        return
    if not (_is_vector(data.feature) and _is_vector(space.feature)):
        return
    pairs, found = paired(data, space)
    yield from found
    yield from values.against_bounds(data, space, pairs)
    if space.feature.role == "action" and space.feature.continuous:
        yield from conventions.motions(data, space, pairs)[1]
        yield from conventions.rotations(data, space)
        yield from conventions.grippers(data, space, pairs)
