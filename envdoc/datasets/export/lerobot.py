"""An export as an empty LeRobot v3.0 dataset, which LeRobot can load and record into."""

from envdoc.datasets.export.schema import Field, Schema
from envdoc.datasets.part import Json
from envdoc.model.envs import Env
from envdoc.model.features import STATISTICS
from envdoc.plumbing import wording
from envdoc.views.fit import ENVIRONMENT_STATE

HOLDS_IMAGES = True
ON_STATISTICS = "If you record into this folder, LeRobot pools these statistics with those of your episodes."
_POLICY_INPUTS = ("observation.state", ENVIRONMENT_STATE)
_READ_BY_POLICIES = ("action", *_POLICY_INPUTS)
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
    stats: Json = {
        field.key: field.statistics() | {"count": [field.frames or schema.sample.steps]} for field in schema.fields
    }
    for key, parts in _added(schema).items():
        stats[key] = {name: [value for field in parts for value in stats[field.key][name]] for name in STATISTICS}
        stats[key]["count"] = stats[parts[0].key]["count"]
    return {"meta/info.json": info(schema.env, "v3.0", storage, _features(schema)), "meta/stats.json": stats}


def _features(schema: Schema) -> Json:
    features = {field.key: feature(field) for field in schema.fields}
    for field in _retyped(schema):
        features[field.key]["dtype"] = "float32"
    for key, parts in _added(schema).items():
        names = [name for field in parts for name in _names_within(field, is_alone=len(parts) == 1)]
        size = sum(field.shape[0] for field in parts)
        features[key] = {"dtype": "float32", "shape": [size], "names": names or None}
    return features


def _added(schema: Schema) -> dict[str, list[Field]]:
    """The columns that LeRobot's policies need of an env with no image, each with the fields that it joins.

    ACT and Diffusion refuse a dataset with neither an image nor the env's state, and Diffusion needs the robot's too.
    """
    observed = [field for field in schema.fields if field.leaf.role == "observation"]
    if not observed or any(field.image for field in observed):
        return {}
    return {key: observed for key in _POLICY_INPUTS if all(field.key != key for field in observed)}


def _retyped(schema: Schema) -> list[Field]:
    """The fields that policies read and that the env gives in another dtype than their weights'."""
    read = (field for field in schema.fields if field.key in _READ_BY_POLICIES)
    return [field for field in read if field.leaf.dtype != "float32" and not any(one.image for one in schema.fields)]


def _names_within(field: Field, is_alone: bool) -> list[str]:
    if is_alone:
        return field.names or []
    part = field.key.removeprefix("observation.")
    return [f"{part}.{name}" for name in field.names or range(field.shape[0])]


def remarks(schema: Schema) -> list[str]:
    added = [
        f"LeRobot's policies need {key}: record {', then '.join(field.key for field in parts)} there too, as float32."
        for key, parts in _added(schema).items()
    ]
    if retyped := [field.key for field in _retyped(schema)]:
        added.append(f"Record {' and '.join(retyped)} as float32, which LeRobot's policies need.")
    if single := [key for key, one in _features(schema).items() if key in _READ_BY_POLICIES and one["shape"] == [1]]:
        added.append(
            "LeRobot loads a column of one number without its last axis. "
            f"Before a policy gets a batch, call unsqueeze(-1) on {', '.join(single)}."
        )
    return [*added, *shared_remarks(schema)]


def shared_remarks(schema: Schema) -> list[str]:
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
