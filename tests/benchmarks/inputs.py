"""Synthetic suites and datasets of any size."""

import json
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq

TANK = (Path(__file__).parent.parent / "suites/documented_envs.py").read_text("utf-8").partition("def register(")[0]


def write_suite(folder, ids, files, config=""):
    """Each file holds one documented env class, which loads when one of its ids is made."""
    package = folder / "tanks"
    package.mkdir(parents=True)
    for number in range(files):
        (package / f"tank{number}.py").write_text(TANK.replace("doc/Tank-v0", f"Tank{number}-v0"), "utf-8")
    (package / "__init__.py").write_text(
        f"import gymnasium as gym\n\nfor number in range({ids}):\n"
        f'    entry = f"tanks.tank{{number % {files}}}:Tank"\n'
        '    gym.register(f"Tank{number}-v0", entry, max_episode_steps=40, reward_threshold=-5)\n'
    )
    (folder / "envdoc.toml").write_text(f'suites = ["tanks"]\n{config}\n')


def write_episodes(file, count):
    """The size of a two-armed robot's: 14 actions, 14 states, two cameras and the bookkeeping."""
    chance = np.random.default_rng(0)
    shapes = {"action": 14, "observation.state": 14, "observation.images.top": (3, 1, 1)}
    shapes |= {"observation.images.wrist": (3, 1, 1), "timestamp": 1, "frame_index": 1, "index": 1}

    def statistics(shape):
        values = {name: chance.random(shape) + low for name, low in {"min": -2, "max": 2, "mean": 0, "std": 0}.items()}
        return {name: value.tolist() for name, value in values.items()} | {"count": [int(chance.integers(50, 500))]}

    episodes = [json.dumps({key: statistics(shape) for key, shape in shapes.items()}) for _ in range(100)]
    with file.open("w") as lines:
        lines.writelines(f'{{"episode_index": {at}, "stats": {episodes[at % 100]}}}\n' for at in range(count))


def write_frames(folder, files, episodes_per_file, length=400):
    """A two-armed robot's frames: 14 actions, 14 states and the bookkeeping, as LeRobot stores them."""
    chance, rows = np.random.default_rng(0), episodes_per_file * length
    (folder / "data/chunk-000").mkdir(parents=True)
    for file in range(files):
        index = np.arange(rows) + file * rows
        action = chance.normal(size=(episodes_per_file, length, 14)).cumsum(axis=1).astype(np.float32).ravel()
        columns = {
            "action": pa.FixedSizeListArray.from_arrays(action, 14),
            "observation.state": pa.FixedSizeListArray.from_arrays(np.roll(action, 14), 14),
            "timestamp": np.float32(index % length / 30),
            "frame_index": index % length,
            "episode_index": index // length,
            "index": index,
            "task_index": index // length % 5,
        }
        pq.write_table(pa.table(columns), folder / f"data/chunk-000/file-{file:06}.parquet")
    features = {key: {"dtype": "int64", "shape": [1]} for key in columns}
    features |= {key: {"dtype": "float32", "shape": [14]} for key in ("action", "observation.state")}
    features["timestamp"]["dtype"] = "float32"
    episodes = files * episodes_per_file
    info = {"codebase_version": "v3.0", "fps": 30, "total_episodes": episodes, "total_frames": episodes * length}
    (folder / "meta").mkdir()
    (folder / "meta/info.json").write_text(json.dumps(info | {"features": features}))
    listed = (json.dumps({"episode_index": at, "length": length}) + "\n" for at in range(episodes))
    (folder / "meta/episodes.jsonl").write_text("".join(listed))
