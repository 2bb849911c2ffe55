"""An export as an empty GR00T dataset: LeRobot v2.1, with named slices of its columns."""

import re

import numpy as np

from envdoc.datasets.export import lerobot
from envdoc.datasets.export.schema import Field, Schema
from envdoc.datasets.part import Json

HOLDS_IMAGES = True
ON_STATISTICS = (
    "The statistics of timestamp treat the sample as one run. "
    "If you add episodes, delete meta/stats.json: an older GR00T would keep these statistics and not compute yours. "
    "A newer one recomputes them, since the file has no __fingerprints__."
)


def documents(schema: Schema) -> dict[str, object]:
    fps = lerobot.fps(schema.env)[0]
    details = {
        "total_tasks": 1,
        "total_videos": 0,
        "total_chunks": 0,
        "data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "video_path": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    }
    features = {field.key: _video(field, fps) if field.image else lerobot.feature(field) for field in schema.fields}
    stats = {field.key: field.statistics() for field in schema.fields}  # no count: the loader would slice it too
    return {
        "meta/info.json": lerobot.info(schema.env, "v2.1", details, features),
        "meta/modality.json": _modality(schema.fields),
        "meta/stats.json": stats | {"timestamp": _timestamps(schema.sample.steps, fps)},
        "meta/episodes.jsonl": [],
        "meta/tasks.jsonl": [{"task_index": 0, "task": schema.env.name}],  # the older loader fails on an empty list
    }


def remarks(schema: Schema) -> list[str]:
    coded = [field.leaf.key for field in schema.fields if field.image and field.leaf.labels]
    return [
        *lerobot.shared_remarks(schema),
        *(f"The channels of {key} are not colours: encode its video without loss." for key in coded),
        "Whether a slice is absolute or a rotation is not measured, so is left out.",
        "The one task is the env's name, as a stand-in.",
    ]


def _video(field: Field, fps: int) -> Json:
    details = dict(zip(("video.height", "video.width", "video.channels"), field.shape, strict=True))
    return {
        "dtype": "video",
        "shape": field.shape,
        "names": ["height", "width", "channel"],
        "video_info": details | {"video.fps": fps},
    }


def _timestamps(steps: int, fps: int) -> Json:
    """The statistics of `timestamp`. GR00T rewrites the whole file if any float column lacks them."""
    times = np.arange(max(steps, 1)) / fps
    found = {name: getattr(times, name)() for name in ("min", "max", "mean", "std")}
    found |= {"q01": np.quantile(times, 0.01), "q99": np.quantile(times, 0.99)}
    return {name: [round(float(value), 6)] for name, value in found.items()}


def _modality(fields: list[Field]) -> Json:
    modality: Json = {"state": {}, "action": {}, "video": {}}
    for field in fields:
        vectors = "action" if field.leaf.role == "action" else "state"
        group = modality["video" if field.image else vectors]
        for name, span in _slices(field).items():
            while name in group:
                name += "_"
            group[name] = span | {"original_key": field.key}
    return modality | {"annotation": {"human.task_description": {"original_key": "task_index"}}}


def _slices(field: Field) -> dict[str, Json]:
    """A field's slices: one for each named dimension of a plain space, else one for the whole part."""
    leaf = field.leaf
    whole = _identifier(field.key.removeprefix(f"{leaf.role}.")) or leaf.role
    if field.image:
        return {whole: {}}
    names = list(map(_identifier, field.names or [])) if leaf.key == leaf.role else []
    if len(set(names)) == leaf.rows and all(names):
        return {name: {"start": row, "end": row + 1, "dtype": leaf.dtype} for row, name in enumerate(names)}
    return {whole: {"start": 0, "end": leaf.rows, "dtype": leaf.dtype}}


def _identifier(name: str) -> str:
    """A name as a modality's key, which may hold no dot."""
    return re.sub(r"\W+", "_", name).strip("_").lower()
