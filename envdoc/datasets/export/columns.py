"""An env's features as the columns of a LeRobot dataset, which GR00T's format builds on."""

from collections import Counter

import numpy as np

from envdoc.datasets.part import Json
from envdoc.model.envs import Env
from envdoc.model.features import Feature, channel_axis
from envdoc.plumbing import wording

_BOOKKEEPING = {
    "timestamp": "float32",
    **dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), "int64"),
}


def is_image(leaf: Feature) -> bool:
    return (
        leaf.layout == "channel" and leaf.dtype == "uint8" and len(leaf.shape or []) == 3 and leaf.role == "observation"
    )


def vectors(leaves: list[Feature]) -> list[Feature]:
    return [leaf for leaf in leaves if not is_image(leaf)]


def fps(env: Env) -> tuple[int, str]:
    if env.dt:
        return max(1, round(1 / env.dt)), f"one over dt ({wording.number(env.dt)} s), as a whole number"
    if env.render_fps:
        return max(1, round(env.render_fps)), "the env's render_fps, since it declares no dt"
    return 1, "a stand-in, since the env declares neither dt nor render_fps"


def names(leaf: Feature) -> list[str] | None:
    """A name for each dimension. The formats want every one named, and no name twice."""
    if not leaf.labels:
        return None
    names = [leaf.labels[row].name if row in leaf.labels else leaf.role for row in range(leaf.rows)]
    times = Counter(names)
    return [f"{name} {row}" if times[name] > 1 else name for row, name in enumerate(names)]


def column(leaf: Feature, flat: bool) -> Json:
    shape = leaf.shape or [1]
    if is_image(leaf):
        shape = [*shape[1:], shape[0]] if channel_axis(tuple(shape)) == -3 else shape
        return {"dtype": "image", "shape": shape, "names": ["height", "width", "channels"]}
    shape = [leaf.rows] if flat else shape
    return {"dtype": leaf.dtype, "shape": shape, "names": names(leaf) if len(shape) == 1 else None}


def statistics(leaf: Feature, flat: bool) -> Json:
    assert leaf.stats
    shape, scale = ([leaf.rows, 1, 1], 255) if is_image(leaf) else (column(leaf, flat)["shape"], 1)
    return {
        name: (np.array(values, float).reshape(shape) / scale).tolist() for name, values in leaf.stats.columns().items()
    }


def info(env: Env, version: str, columns: Json, paths: Json) -> Json:
    bookkeeping = {key: {"dtype": dtype, "shape": [1], "names": None} for key, dtype in _BOOKKEEPING.items()}
    totals = dict.fromkeys(("total_episodes", "total_frames", "total_tasks"), 0)
    head: Json = {
        "codebase_version": version,
        "robot_type": None,
        **totals,
        "chunks_size": 1000,
        "fps": fps(env)[0],
        "splits": {},
    }
    return head | paths | {"features": columns | bookkeeping}
