"""An env's features and measured statistics, in the metadata formats of LeRobot, GR00T and OpenVLA."""

import json
import re
from collections import Counter
from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.errors import EnvdocError
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import STATISTICS, Feature, channel_axis
from envdoc.plumbing import escaping, wording
from envdoc.views.fit import dataset_key

Json = dict[str, Any]
PROVENANCE_FILE = "PROVENANCE.md"
_ARRAYS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary")
_BOOKKEEPING = {
    "timestamp": "float32",
    **dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), "int64"),
}


def files_for(env: Env, format: str) -> dict[str, str]:
    """The text of each file, by its path in the output folder."""
    if env.status != "ok":
        raise EnvdocError(f"{env.id} cannot be exported: {env.failure}.")
    if not env.sample:
        raise EnvdocError(f"{env.id} has no statistics to export. Measure it with --depth full.")
    for leaf in env.features:
        if cause := _why_not(leaf):
            raise EnvdocError(f"{format} cannot hold {leaf.key} of {env.id}: {cause}.")
    if repeated := [
        key for key, times in Counter(dataset_key(leaf, env) for leaf in env.features).items() if times > 1
    ]:
        raise EnvdocError(f"{format} cannot hold {env.id}: two of its features would both be {repeated[0]}.")
    written = {
        path: json.dumps(content, indent=4, ensure_ascii=False) + "\n"
        for path, content in WRITERS[format](env, env.sample).items()
    }
    return written | {PROVENANCE_FILE: "".join(f"- {escaping.markdown(line)}\n" for line in provenance(env, format))}


def provenance(env: Env, format: str) -> list[str]:
    assert env.sample
    packages = ", ".join(f"{name} {version}" for name, version in env.packages.items())
    lines = [
        f"The statistics of {env.id} come from {wording.count(env.sample.steps, 'step')} of the {env.sample.policy} "
        f"policy, from seed {env.sample.seed}, with {packages}. A trained policy visits other states."
    ]
    if format == "openvla":
        lines.append(f"action and proprio join, in order: {', '.join(leaf.key for leaf in _vectors(env.features))}.")
        return [*lines, "The format holds no names and no images. The mask is false for discrete dimensions."]
    lines.append("fps is {}: {}.".format(*_fps(env)))
    if format == "gr00t":
        lines.append("Arrays are flattened. Whether a slice is absolute or a rotation is not measured, so is left out.")
    return [*lines, "The files describe features only, and list no episode."]


def _why_not(leaf: Feature) -> str | None:
    if leaf.within or leaf.kind not in _ARRAYS:
        return f"a {leaf.within or leaf.kind} space is not an array of fixed shape"
    if "/" in leaf.key:
        return "a key may not hold a slash"
    if leaf.layout != "each" and not _is_image(leaf):
        return f"{leaf.text} is no uint8 image of an observation, and its statistics are not kept per dimension"
    if not leaf.stats or any(len(getattr(leaf.stats, name)) != leaf.rows for name in STATISTICS):
        return "it has no statistics"
    if not np.isfinite(np.array(list(leaf.stats.columns().values()), float)).all():
        return "its statistics are not finite"
    return None


def _is_image(leaf: Feature) -> bool:
    return (
        leaf.layout == "channel" and leaf.dtype == "uint8" and len(leaf.shape or []) == 3 and leaf.role == "observation"
    )


def _vectors(leaves: list[Feature]) -> list[Feature]:
    return [leaf for leaf in leaves if not _is_image(leaf)]


def _fps(env: Env) -> tuple[int, str]:
    if env.dt:
        return max(1, round(1 / env.dt)), f"one over dt ({wording.number(env.dt)} s), as a whole number"
    if env.render_fps:
        return max(1, round(env.render_fps)), "the env's render_fps, since it declares no dt"
    return 1, "a stand-in, since the env declares neither dt nor render_fps"


def _names(leaf: Feature) -> list[str] | None:
    """The formats want every dimension named, and no name twice."""
    if not leaf.labels:
        return None
    names = [leaf.labels[row].name if row in leaf.labels else leaf.role for row in range(leaf.rows)]
    times = Counter(names)
    return [f"{name} {row}" if times[name] > 1 else name for row, name in enumerate(names)]


def _column(leaf: Feature, flat: bool) -> Json:
    shape = leaf.shape or [1]
    if _is_image(leaf):
        shape = [*shape[1:], shape[0]] if channel_axis(tuple(shape)) == -3 else shape
        return {"dtype": "image", "shape": shape, "names": ["height", "width", "channels"]}
    shape = [leaf.rows] if flat else shape
    return {"dtype": leaf.dtype, "shape": shape, "names": _names(leaf) if len(shape) == 1 else None}


def _statistics(leaf: Feature, flat: bool) -> Json:
    assert leaf.stats
    shape, scale = ([leaf.rows, 1, 1], 255) if _is_image(leaf) else (_column(leaf, flat)["shape"], 1)
    return {
        name: (np.array(values, float).reshape(shape) / scale).tolist() for name, values in leaf.stats.columns().items()
    }


def _info(env: Env, version: str, columns: Json, paths: Json) -> Json:
    bookkeeping = {key: {"dtype": dtype, "shape": [1], "names": None} for key, dtype in _BOOKKEEPING.items()}
    totals = dict.fromkeys(("total_episodes", "total_frames", "total_tasks"), 0)
    head: Json = {
        "codebase_version": version,
        "robot_type": None,
        **totals,
        "chunks_size": 1000,
        "fps": _fps(env)[0],
        "splits": {},
    }
    return head | paths | {"features": columns | bookkeeping}


def _lerobot(env: Env, sample: Sample) -> dict[str, Json]:
    leaves = {dataset_key(leaf, env): leaf for leaf in env.features}
    paths = {
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": None,
    }
    return {
        "meta/info.json": _info(env, "v3.0", {key: _column(leaf, flat=False) for key, leaf in leaves.items()}, paths),
        "meta/stats.json": {
            key: _statistics(leaf, flat=False) | {"count": [(leaf.stats and leaf.stats.count) or sample.steps]}
            for key, leaf in leaves.items()
        },
    }


def _gr00t(env: Env, _: Sample) -> dict[str, Json]:
    leaves = {dataset_key(leaf, env): leaf for leaf in env.features}
    columns = {key: _column(leaf, flat=True) for key, leaf in leaves.items()}
    modality: Json = {"state": {}, "action": {}, "video": {}}
    for key, leaf in leaves.items():
        group = "video" if _is_image(leaf) else "action" if leaf.role == "action" else "state"
        for name, span in _slices(leaf, key).items():
            while name in modality[group]:
                name += "_"
            modality[group][name] = span | {"original_key": key}
        if group == "video":
            columns[key] |= {
                "dtype": "video",
                "names": ["height", "width", "channel"],
                "video_info": {"video.fps": _fps(env)[0]},
            }
    paths = {
        "data_path": "data/chunk-{episode_chunk:03d}/episode_{episode_index:06d}.parquet",
        "video_path": "videos/chunk-{episode_chunk:03d}/{video_key}/episode_{episode_index:06d}.mp4",
    }
    return {
        "meta/info.json": _info(env, "v2.1", columns, paths),
        "meta/modality.json": modality,
        "meta/stats.json": {
            key: _statistics(leaf, flat=True) for key, leaf in leaves.items()
        },  # its loader slices a count too
    }


def _slices(leaf: Feature, key: str) -> dict[str, Json]:
    """One for each named dimension of a plain space, else one for the whole part."""
    whole = _identifier(key.removeprefix(f"{leaf.role}."))
    if _is_image(leaf):
        return {whole: {}}
    names = list(map(_identifier, _names(leaf) or [])) if leaf.key == leaf.role else []
    if len(set(names)) == leaf.rows and all(names):
        return {name: {"start": row, "end": row + 1, "dtype": leaf.dtype} for row, name in enumerate(names)}
    return {whole: {"start": 0, "end": leaf.rows, "dtype": leaf.dtype}}


def _identifier(name: str) -> str:
    """GR00T splits a modality's key at dots."""
    return re.sub(r"\W+", "_", name).strip("_").lower()


def _openvla(env: Env, sample: Sample) -> dict[str, Json]:
    entry: Json = {}
    for key, role in {"action": "action", "proprio": "observation"}.items():
        if leaves := _vectors(env.leaves(role)):
            entry[key] = {
                name: [value for leaf in leaves for value in _statistics(leaf, flat=True)[name]] for name in STATISTICS
            }
    if "action" not in entry:
        raise EnvdocError(f"openvla cannot hold {env.id}: its action has no dimension.")
    entry["action"]["mask"] = [bool(leaf.continuous) for leaf in env.leaves("action") for _ in range(leaf.rows)]
    episodes = sample.terminated + sample.truncated + bool(sample.unfinished_steps)
    return {
        "dataset_statistics.json": {env.id: entry | {"num_transitions": sample.steps, "num_trajectories": episodes}}
    }


WRITERS: dict[str, Callable[[Env, Sample], dict[str, Json]]] = {
    "lerobot": _lerobot,
    "gr00t": _gr00t,
    "openvla": _openvla,
}
