"""Small dataset files in each format, made up for the tests, and ways to read and check them."""

import copy
import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from page_records import catalog_of

from envdoc.check.rules import FOR_DATASETS
from envdoc.config import DatasetSource
from envdoc.datasets import reader


def read_all(folder, *paths):
    """The datasets at some paths. A pair is a path and its env."""
    pairs = [path if isinstance(path, tuple) else (path, None) for path in paths]
    return reader.read([DatasetSource(path=Path(path), env=env) for path, env in pairs], folder.path)


def read(folder, path, env=None):
    (dataset,) = read_all(folder, (path, env))
    return dataset


def feature(dataset, key):
    return next(found for found in dataset.features if found.key == key)


def findings(dataset, catalog=None):
    breaches = ((rule, breach) for rule, find in FOR_DATASETS for breach in find(dataset, catalog or catalog_of()))
    return [rule.finding(breach, dataset.name, None, None) for rule, breach in breaches]


def listing(*lengths):
    """An `episodes.jsonl`. A pair is an index and a length."""
    pairs = (one if isinstance(one, tuple) else (at, one) for at, one in enumerate(lengths))
    return lines({"episode_index": index, "tasks": ["lift"], "length": length} for index, length in pairs)


def statistics(values):
    found = {name: getattr(values, name)(axis=0).tolist() for name in ("min", "max", "mean", "std")}
    return found | {"count": [len(values)]}


def lines(objects):
    return "".join(json.dumps(found) + "\n" for found in objects)


def episode_lines(episodes):
    return lines({"episode_index": at, "stats": {"action": statistics(one)}} for at, one in enumerate(episodes))


def write_episode_tables(folder, episodes, per_file):
    for start in range(0, len(episodes), per_file):
        rows = [
            {"length": len(one), **{f"stats/action/{name}": value for name, value in statistics(one).items()}}
            for one in episodes[start : start + per_file]
        ]
        file = folder / f"meta/episodes/chunk-000/file-{start:03}.parquet"
        file.parent.mkdir(parents=True, exist_ok=True)
        pq.write_table(pa.Table.from_pylist(rows), file)


def changed(original, path, value):
    """A copy with the value at a path such as "features/action/shape" replaced."""
    *outer, last = path.split("/")
    result = holder = copy.deepcopy(original)
    for key in outer:
        holder = holder[key]
    holder[last] = value
    return result


PAIR = {"min": [0, -0.4], "max": [2, 0.4], "mean": [1, 0], "std": [0.5, 0.1]}
ONE = {"min": [0], "max": [1], "mean": [0.5], "std": [0.5]}
ARM = {
    "info.json": {
        "codebase_version": "v2.0",
        "robot_type": "arm",
        "fps": 10,
        "total_episodes": 2,
        "total_frames": 50,
        "splits": {"train": "0:2"},
        "features": {
            "observation.state": {"dtype": "float32", "shape": [2], "names": {"motors": ["Höhe", "angle"]}},
            "action": {"dtype": "float32", "shape": [1], "names": None},
            "observation.images.top": {
                "dtype": "video",
                "shape": [3, 48, 64],
                "names": ["channel", "height", "width"],
                "video_info": {"video.codec": "av1"},
            },
            "index": {"dtype": "int64", "shape": [1]},
        },
    },
    "stats.json": {"observation.state": PAIR, "action": ONE},
    "modality.json": {
        "state": {"body": {"start": 0, "end": 2}},
        "action": {"grip": {"start": 0, "end": 1, "absolute": False, "rotation_type": "axis_angle"}},
        "video": {"top": {"original_key": "observation.images.top"}},
    },
}
_BOX = {"type": "Box", "dtype": "float32", "shape": [2], "low": [0, -np.inf], "high": [4.8, np.inf]}
SINGLE_FILES = {
    "OpenVLA": {"kitchen": {"action": PAIR | {"mask": [True, False]}, "num_transitions": 9, "num_trajectories": 3}},
    "Octo": {"action": PAIR | {"p01": [0.1, -0.3], "p99": [1.9, 0.3]}, "num_transitions": 9},
    "openpi": {"norm_stats": {"actions": {"mean": [1, 0], "std": [1, 1], "q01": [0, -1], "q99": [2, 1]}}},
    "Minari": {
        "dataset_id": "toy/random-v0",
        "total_steps": 9,
        "observation_space": json.dumps(_BOX),
        "action_space": json.dumps({"type": "Discrete", "dtype": "int64", "start": 0, "n": 2}),
    },
    "GR00T": ARM["modality.json"],
    "LeRobot v2.0": ARM["info.json"],
}


def write_arm(folder, files=ARM):
    for name, content in files.items():
        folder.write(f"arm/meta/{name}", content)
