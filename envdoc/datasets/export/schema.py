"""Lays out an env's spaces as the columns of a dataset, and says what that changes or leaves out."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from envdoc.errors import EnvdocError
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import STATISTICS, Feature, Stats
from envdoc.plumbing import wording
from envdoc.views.fit import dataset_key, image_shape

_ARRAYS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary")


class CannotHold(EnvdocError):
    """A format has no place for a part of an env."""

    def __init__(self, part: str, cause: str) -> None:
        super().__init__(cause)
        self.part = part


@dataclass(frozen=True)
class Field:
    """One part of a space as a dataset holds it: a flat vector, or an RGB image with its channels last."""

    key: str
    leaf: Feature
    stats: Stats
    image: list[int] | None = None  # the env's height, width and channels

    @property
    def shape(self) -> list[int]:
        return [*self.image[:2], 3] if self.image else [self.leaf.rows]

    @property
    def frames(self) -> int:
        """How many values of the part the statistics cover. Those of an image count its pixels."""
        return (self.stats.count or 0) // math.prod(self.image[:2] if self.image else [])

    @property
    def names(self) -> list[str] | None:
        """A name for each dimension. The formats want every one named, and no name twice."""
        labels = self.leaf.labels
        if not labels:
            return None
        names = [labels[row].name if row in labels else self.leaf.role for row in range(self.leaf.rows)]
        times = Counter(names)
        return [f"{name} {row}" if times[name] > 1 else name for row, name in enumerate(names)]

    def statistics(self) -> dict[str, list[object]]:
        """Each statistic as the formats keep it: an image's has the shape (3, 1, 1), and runs from 0 to 1."""
        arrays = {name: np.array(values, float) for name, values in self.stats.columns().items()}
        if self.image:
            arrays = {name: np.resize(values, (3, 1, 1)) / 255 for name, values in arrays.items()}
        return {name: values.tolist() for name, values in arrays.items()}


@dataclass(frozen=True)
class Schema:
    """An env's spaces as the columns of a dataset. A format's writer starts from it."""

    env: Env
    sample: Sample
    fields: list[Field]
    left_out: list[Feature]

    def remarks(self) -> list[str]:
        """What someone who records or feeds this env must do to match the files."""
        lines = []
        for field in self.fields:
            key, shape = field.leaf.key, field.leaf.shape or []
            if field.image and field.image[2] == 1:
                lines.append(f"{key} is grey, and the format takes three channels: repeat it three times.")
            elif not field.image and len(shape) > 1:
                lines.append(f"{key} is flattened from {wording.shape(shape)} to {field.leaf.rows} values, row by row.")
        for leaf in self.left_out:
            if leaf.kind not in _ARRAYS:
                lines.append(
                    f"{leaf.key} is left out, since it is no array. If it is an instruction, make it the task."
                )
            else:
                lines.append(f"{leaf.key} is left out, since the format holds no images.")
        return lines


def lay_out(env: Env, sample: Sample, holds_images: bool) -> Schema:
    left_out = [leaf for leaf in env.leaves("observation") if _is_left_out(leaf, holds_images)]
    fields = [_field(leaf.finest, env) for leaf in env.features if leaf not in left_out and leaf.size != 0]
    for key, times in Counter(field.key for field in fields).items():
        if times > 1:
            raise CannotHold(key, "two parts of the spaces would both have that name")
    if not any(field.leaf.role == "action" for field in fields):
        raise CannotHold("the action", "it has no dimension")
    return Schema(env, sample, fields, left_out)


def _is_left_out(leaf: Feature, holds_images: bool) -> bool:
    if leaf.within:
        return False
    return leaf.kind not in _ARRAYS or (not holds_images and image_shape(leaf) is not None)


def _field(leaf: Feature, env: Env) -> Field:
    image = image_shape(leaf) if leaf.dtype == "uint8" and leaf.role == "observation" else None
    if leaf.within or leaf.kind not in _ARRAYS:
        raise CannotHold(leaf.key, f"a {leaf.within or leaf.kind} space is not an array of fixed shape")
    if "/" in leaf.key:
        raise CannotHold(leaf.key, "a key may not hold a slash")
    if image and (len(image) != 3 or image[2] not in (1, 3)):
        cause = f"an image is one frame of 3 channels, or of 1, and this has the shape {wording.shape(leaf.shape)}"
        raise CannotHold(leaf.key, f"{cause}. Convert it with --wrapper")
    if leaf.layout != "each" and not image:
        cause = f"{leaf.text} is no uint8 image of an observation, and its statistics are not kept per dimension"
        raise CannotHold(leaf.key, cause)
    if not leaf.stats or any(len(getattr(leaf.stats, name)) != leaf.rows for name in STATISTICS):
        raise CannotHold(leaf.key, "it has no statistics")
    if not np.isfinite(np.array(list(leaf.stats.columns().values()), float)).all():
        raise CannotHold(leaf.key, "its statistics are not finite")
    return Field(dataset_key(leaf, env), leaf, leaf.stats, image)
