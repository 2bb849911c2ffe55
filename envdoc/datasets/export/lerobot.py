"""An export as an empty LeRobot v3.0 dataset, which LeRobot can load and record into."""

from envdoc.datasets.export.schema import Field, Schema
from envdoc.datasets.part import Json
from envdoc.model.envs import Env
from envdoc.plumbing import wording

HOLDS_IMAGES = True
ON_STATISTICS = "If you record into this folder, LeRobot pools these statistics with those of your episodes."
_BOOKKEEPING = {
    "timestamp": "float32",
    **dict.fromkeys(("frame_index", "episode_index", "index", "task_index"), "int64"),
}


def documents(schema: Schema) -> dict[str, object]:
    storage = {
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": None,
    }
    features = {field.key: feature(field) for field in schema.fields}
    stats = {
        field.key: field.statistics() | {"count": [field.frames or schema.sample.steps]} for field in schema.fields
    }
    return {"meta/info.json": info(schema.env, "v3.0", storage, features), "meta/stats.json": stats}


def remarks(schema: Schema) -> list[str]:
    """They hold for GR00T too, whose format builds on this one."""
    rate, reason = fps(schema.env)
    renamed = [f"{field.leaf.key} is called {field.key}" for field in schema.fields if field.key != field.leaf.key]
    lines = [f"In the files, {', and '.join(renamed)}."] if renamed else []
    return [*lines, f"fps is {rate}: {reason}.", "The files describe features only, and list no episode."]


def info(env: Env, version: str, details: Json, features: Json) -> Json:
    """The `info.json` of a dataset with no episode. `details` are the keys that differ between versions."""
    bookkeeping = {key: {"dtype": dtype, "shape": [1], "names": None} for key, dtype in _BOOKKEEPING.items()}
    return {
        "codebase_version": version,
        "robot_type": None,
        **dict.fromkeys(("total_episodes", "total_frames", "total_tasks"), 0),
        "chunks_size": 1000,
        "fps": fps(env)[0],
        "splits": {},
        **details,
        "features": features | bookkeeping,
    }


def feature(field: Field) -> Json:
    if field.image:
        return {"dtype": "image", "shape": field.shape, "names": ["height", "width", "channels"]}
    return {"dtype": field.leaf.dtype, "shape": field.shape, "names": field.names}


def fps(env: Env) -> tuple[int, str]:
    """The agent's steps per second, and where that figure comes from."""
    if env.dt:
        return max(1, round(1 / env.dt)), f"one over dt ({wording.number(env.dt)} s), as a whole number"
    if not env.render_fps:
        return 1, "a stand-in, since the env declares neither dt nor render_fps"
    repeats = f" over its {env.action_repeat} repeats of an action" if env.action_repeat > 1 else ""
    return max(1, round(env.render_fps / env.action_repeat)), f"the env's render_fps{repeats}, since it declares no dt"
