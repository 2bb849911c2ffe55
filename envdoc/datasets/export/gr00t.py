"""An export as an empty GR00T dataset: LeRobot v2.1, with named slices of its columns."""

import re

from envdoc.datasets.export import columns
from envdoc.datasets.part import Json
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.views.fit import dataset_key


def documents(env: Env, _: Sample) -> dict[str, Json]:
    leaves = {dataset_key(leaf, env): leaf for leaf in env.features}
    described = {key: columns.column(leaf, flat=True) for key, leaf in leaves.items()}
    modality: Json = {"state": {}, "action": {}, "video": {}}
    for key, leaf in leaves.items():
        group = "video" if columns.is_image(leaf) else "action" if leaf.role == "action" else "state"
        for name, span in _slices(leaf, key).items():
            while name in modality[group]:
                name += "_"
            modality[group][name] = span | {"original_key": key}
        if group == "video":
            described[key] |= {
                "dtype": "video",
                "names": ["height", "width", "channel"],
                "video_info": {"video.fps": columns.fps(env)[0]},
            }
    paths = {
        "data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "video_path": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    }
    return {
        "meta/info.json": columns.info(env, "v2.1", described, paths),
        "meta/modality.json": modality,
        "meta/stats.json": {
            key: columns.statistics(leaf, flat=True) for key, leaf in leaves.items()
        },  # its loader slices a count too
    }


def _slices(leaf: Feature, key: str) -> dict[str, Json]:
    """A feature's slices: one for each named dimension of a plain space, else one for the whole part."""
    whole = _identifier(key.removeprefix(f"{leaf.role}."))
    if columns.is_image(leaf):
        return {whole: {}}
    names = list(map(_identifier, columns.names(leaf) or [])) if leaf.key == leaf.role else []
    if len(set(names)) == leaf.rows and all(names):
        return {name: {"start": row, "end": row + 1, "dtype": leaf.dtype} for row, name in enumerate(names)}
    return {whole: {"start": 0, "end": leaf.rows, "dtype": leaf.dtype}}


def _identifier(name: str) -> str:
    """A name as a modality's key, which may hold no dot."""
    return re.sub(r"\W+", "_", name).strip("_").lower()


def remarks(env: Env) -> list[str]:
    return [
        "fps is {}: {}.".format(*columns.fps(env)),
        "Arrays are flattened. Whether a slice is absolute or a rotation is not measured, so is left out.",
        "The files describe features only, and list no episode.",
    ]
