"""An env's spaces: what each is in plain words, its kinds of value, and tables of its parts and dimensions."""

from collections.abc import Iterable
from typing import Literal

from envdoc.model.envs import Env
from envdoc.model.features import MATCH, MAX_COLOURS, Feature, Label, Stats, channel_axis
from envdoc.plumbing import wording
from envdoc.views.cells import Grid, Row, Verbatim, grid

MAX_BRIEF = 48  # characters
MAX_CONTENTS, MAX_NAME = 130, 90  # characters
MIN_IMAGE_SIDE = 3
MIN_GREY_PIXELS = 1024  # a smaller array with no channels is more likely a table of numbers


def in_words(env: Env, role: str) -> str:
    """What a space holds, for a reader who does not know Gymnasium's names for spaces."""
    leaves = env.leaves(role)
    if len(leaves) != 1:
        return wording.count(len(leaves), "part")
    return _in_words(leaves[0])


def _in_words(leaf: Feature) -> str:
    if _kind(leaf) == "text":
        return "text"
    if leaf.within or leaf.size is None:
        return "no fixed size"
    if leaf.kind == "Discrete" and leaf.low:
        return f"one of {wording.count(int(leaf.high[0] - leaf.low[0]) + 1, 'value')}"
    if _kind(leaf) == "image" and leaf.size:
        shape = leaf.shape or []
        is_grid = len(shape) == 3 and min(shape) > MAX_COLOURS  # each channel marks a kind of object
        return f"{'a grid' if is_grid else 'an image'} of {' × '.join(map(str, shape))}"
    return wording.count(leaf.size, "number" if leaf.continuous else "whole number")


def contents(env: Env, role: str) -> tuple[list[str], int]:
    """What the space's first parts, values or dimensions are, as far as two lines have room, and how many follow."""
    leaves = env.leaves(role)
    if len(leaves) == 1:
        labels = leaves[0].meanings or leaves[0].labels
        found = [label.name for _, label in sorted(labels.items()) if label.source != MATCH]
        total = len(leaves[0].values) or leaves[0].rows
        if leaves[0].layout != "each" or len(found) < total / 2:  # a few names would not stand for the rest
            return [], 0
    else:
        found, total = list(map(_part_in_words, leaves)), len(leaves)
    shown = wording.fitting([wording.shorten(name.rstrip("."), MAX_NAME) for name in found], MAX_CONTENTS)
    return shown, total - len(shown)


def _part_in_words(leaf: Feature) -> str:
    key = leaf.key.partition(".")[2]
    if key.isdigit():  # a Tuple's parts have only their places
        return leaf.labels[0].name if leaf.rows == 1 and 0 in leaf.labels else _in_words(leaf)
    return f"{key} ({_in_words(leaf)})"


def brief(env: Env, role: str) -> str:
    """The space as Gymnasium writes it or, where that is long, its shape or the names of its parts."""
    space, leaves = env.space(role), env.leaves(role)
    if space and len(space.text) <= MAX_BRIEF:
        return Verbatim(space.text)
    if len(leaves) == 1 and leaves[0].shape and not leaves[0].within:
        return Verbatim(f"{leaves[0].kind} {wording.shape(leaves[0].shape)} {leaves[0].dtype or ''}".strip())
    keys = [leaf.key.partition(".")[2] for leaf in leaves]
    is_named = any(key and not key[0].isdigit() for key in keys)
    return wording.shorten(wording.listed(keys if is_named else [leaf.kind for leaf in leaves], 4), 2 * MAX_BRIEF)


def parts(env: Env, role: str) -> Grid:
    """A row for each part of a compound space."""
    return grid(
        {
            "Part": Verbatim(leaf.key.partition(".")[2] or leaf.key),
            "Name": leaf.labels[0].name if leaf.rows == 1 and 0 in leaf.labels else None,
            "Space": Verbatim(leaf.text),
            "Inside a": leaf.within,
            "Seen in random play": whole_range(leaf) if role == "observation" else None,
        }
        for leaf in env.leaves(role)
    )


def meanings(feature: Feature) -> Grid:
    """What each value of a Discrete stands for."""
    return grid(
        {"Value": str(value), "Meaning": label.name, "Other name": label.detail}
        for value, label in sorted(feature.meanings.items())
    )


def dimensions(feature: Feature) -> Grid:
    """A row for each dimension. Actions get no statistics: those would describe only the random policy."""
    stats = feature.seen if feature.role == "observation" else None
    rows = []
    for row in range(feature.rows):
        label, (low, high) = feature.labels.get(row, Label(name="", source="")), feature.bounds(row)
        cells = _place(feature, row) | {"Other name": label.detail, "Unit": label.unit}
        if feature.low:
            cells |= {"Low": wording.number(low), "High": wording.number(high)}
        if stats:
            seen = stats.at(row)
            cells["Reached"] = wording.interval(seen["min"], seen["max"])
            cells |= {"Mean": wording.measured(seen["mean"]), "Std": wording.measured(seen["std"])}
        rows.append(cells)
    return grid(rows)


def has_dimensions(feature: Feature) -> bool:
    """Whether a table of its dimensions would hold anything."""
    if is_picture(feature) and not feature.labels:
        return False  # the statistics of a colour help nobody
    is_measured = feature.role == "observation" and feature.stats is not None
    return bool(feature.kind != "Discrete" and feature.rows and (feature.low or feature.labels or is_measured))


def at_reset(env: Env) -> Grid:
    """The range of each dimension of the first observation, over the resets that were seen."""
    leaves, rows = env.leaves("observation"), []
    for leaf in leaves:
        if not env.starts or not (start := env.starts.features.get(leaf.key)):
            continue
        part = {"Part": Verbatim(leaf.key.partition(".")[2]) if len(leaves) > 1 else None}
        for row, (least, most) in enumerate(zip(start.min, start.max, strict=False)):
            place = _place(leaf, row)
            index = place.get("Index", f"{leaf.layout} {row}")
            rows.append(part | {"Index": index, "Name": place["Name"], "At reset": wording.interval(least, most)})
    return grid(rows)


def _place(feature: Feature, row: int) -> dict[str, str | None]:
    """The cells that say which dimension a row is."""
    name = feature.labels[row].name if row in feature.labels else None
    is_whole = feature.layout == "pooled" and feature.rows == 1
    index = "all" if is_whole else None if feature.kind == "Discrete" else str(row)
    return {index_heading(feature): index, "Name": name}


def name_sources(features: Iterable[Feature]) -> list[str]:
    labels = (label for feature in features for label in (*feature.meanings.values(), *feature.labels.values()))
    return list(dict.fromkeys(label.source for label in labels))


def row_noun(feature: Feature) -> str:
    """What one row of the feature's table stands for."""
    return "dimension" if feature.layout in ("each", "pooled") else feature.layout


def index_heading(feature: Feature) -> str:
    return "Index" if feature.layout in ("each", "pooled") else feature.layout.capitalize()


def whole_range(feature: Feature) -> str | None:
    """The least and greatest value that was seen in any of its dimensions."""
    if not (seen := feature.seen):
        return None
    ends = [end for end in (*seen.min, *seen.max) if end is not None]
    return wording.interval(min(ends), max(ends)) if ends else None


def kinds(env: Env, role: str) -> list[str] | None:
    """The kinds of the space's parts, as someone who chooses a network sorts them. Unknown if the env was not made."""
    if env.space(role) is None:
        return None
    return sorted({_kind(part) for part in env.leaves(role) if part.size != 0})


def _kind(part: Feature) -> str:
    if part.within in ("Sequence", "Graph"):
        return "other"
    match part.kind:
        case "Discrete" | "MultiDiscrete" | "MultiBinary":
            return "discrete"
        case "Box" if _is_image(part):
            return "image"
        case "Box":
            return "vector"
        case "Text":
            return "text"
    return "text" if part.dtype == "str" else "other"


def _is_image(box: Feature) -> bool:
    """Whether the Box has a height and a width: pixels, a stack of frames, or a grid with channels."""
    return box.finest.layout == "channel" or is_picture(box)


def is_picture(box: Feature) -> bool:
    shape = tuple(box.shape or ())
    if box.dtype != "uint8" or sum(side >= MIN_IMAGE_SIDE for side in shape) < 2:
        return False
    return channel_axis(shape) is not None or (box.size or 0) > MIN_GREY_PIXELS


def dimension_rows(subject: str, features: Iterable[Feature]) -> list[Row]:
    """A row for each dimension of each feature: its name, bounds and statistics."""
    rows = []
    for feature in features:
        for index in range(feature.rows):
            label, (low, high) = feature.labels.get(index), feature.bounds(index)
            place = {"subject": subject, "feature": feature.key, "index": index}
            named = {"name": label and label.name, "low": low, "high": high}
            extra = {"unit": label and label.unit, "name_source": label and label.source}
            values = [f"{value}: {meaning.name}" for value, meaning in sorted(feature.meanings.items())]
            rows.append(place | named | (feature.seen or Stats()).at(index) | extra | {"values": values})
    return rows


def names(env: Env, role: str) -> list[str]:
    """What the dimensions, or the values, of a space are called."""
    leaves = env.leaves(role)
    if len(leaves) == 1 and leaves[0].meanings:
        return [f"{value} {label.name}" for value, label in sorted(leaves[0].meanings.items())]
    return [label.name for leaf in leaves for _, label in sorted(leaf.labels.items())]


def size(env: Env, role: str, unit: Literal["size", "bytes"] = "size") -> int | None:
    """The scalars or bytes in the space. Text, such as a mission, has no size that a network's input could take."""
    space, leaves = env.space(role), env.leaves(role)
    whole: int | None = getattr(space, unit, None)
    if whole is not None or any(leaf.within for leaf in leaves) or env.spec.has_spaces_by_agent:
        return whole
    amounts: list[int] = [getattr(leaf, unit) for leaf in leaves if _kind(leaf) != "text"]
    return sum(amounts) if amounts and None not in amounts else None


def size_order(env: Env, role: str) -> tuple[float, float] | None:
    """Orders spaces by their scalars, then a Discrete by its values."""
    if (scalars := size(env, role)) is None:
        return None
    choices = sum(part.high[0] - part.low[0] for part in env.leaves(role) if part.kind == "Discrete" and part.low)
    return scalars, choices
