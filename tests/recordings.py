"""LeRobot folders with frames, made up for the tests. Their statistics are computed as each writer does it."""

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from samples import lines, statistics

from envdoc import config
from envdoc.collect import datasets
from envdoc.config import DatasetSource

JOINTS = ["pan", "lift", "gripper"]


def noise(seed=0, episodes=6, length=200, size=3):
    chance = np.random.default_rng(seed)
    return [np.float32(chance.uniform(-1, 1, (length, size))) for _ in range(episodes)]


def exact(episodes):
    """As GR00T: over all frames at once, in float32, with no count."""
    values = np.concatenate(episodes)
    found = {name: getattr(values, name)(axis=0) for name in ("min", "max", "mean", "std")}
    found |= {"q01": np.quantile(values, 0.01, axis=0), "q99": np.quantile(values, 0.99, axis=0)}
    return {name: value.tolist() for name, value in found.items()}


def pooled(episodes, low=np.average, high=np.average):
    """As LeRobot v3: float32 mean squares of each episode, pooled. `low` and `high` join the episodes' quantiles."""
    counts = np.array([len(one) for one in episodes])
    means = np.array([one.mean(axis=0) for one in episodes])
    variances = np.maximum(0, [(one**2).mean(axis=0) for one in episodes] - means**2)
    mean = np.average(means, axis=0, weights=counts)
    std = np.sqrt(np.average(variances + (means - mean) ** 2, axis=0, weights=counts))
    tails = np.array([np.quantile(one, [0.01, 0.99], axis=0, method="inverted_cdf") for one in episodes])
    found = {"mean": mean, "std": std, "q01": low(tails[:, 0], axis=0), "q99": high(tails[:, 1], axis=0)}
    return exact(episodes) | {name: value.tolist() for name, value in found.items()} | {"count": [int(counts.sum())]}


def record(folder, actions, states=None, name="arm", stats=exact, names=JOINTS, per_file=1, by_episode=False, **info):
    """One file for each episode is v2.1, and more episodes to a file v3.0. `stats` may be None."""
    columns = {"action": actions} | ({"observation.state": states} if states else {})
    for start in range(0, len(actions), per_file):
        chosen = range(start, min(start + per_file, len(actions)))
        table = {key: [row for at in chosen for row in values[at].tolist()] for key, values in columns.items()}
        table["episode_index"] = [at for at in chosen for _ in actions[at]]
        table["task_index"] = [0] * len(table["action"])
        write_frames(folder, f"episode_{start:06}" if per_file == 1 else f"file-{start:03}", table, name)
    features = {
        key: {"dtype": "float32", "shape": values[0].shape[1:], "names": names} for key, values in columns.items()
    }
    features |= {key: {"dtype": "int64", "shape": [1]} for key in ("episode_index", "task_index")}
    totals = {"total_episodes": len(actions), "total_frames": sum(map(len, actions))}
    version = {"codebase_version": "v2.1" if per_file == 1 else "v3.0"}
    folder.write(f"{name}/meta/info.json", version | totals | {"fps": 30, "features": features} | info)
    listed = ({"episode_index": at, "tasks": ["reach"], "length": len(one)} for at, one in enumerate(actions))
    folder.write(f"{name}/meta/episodes.jsonl", lines(listed))
    folder.write(f"{name}/meta/tasks.jsonl", lines([{"task_index": 0, "task": "reach"}]))
    if stats:
        folder.write(f"{name}/meta/stats.json", {key: stats(values) for key, values in columns.items()})
    if by_episode:
        each = ({key: statistics(values[at]) for key, values in columns.items()} for at in range(len(actions)))
        objects = ({"episode_index": at, "stats": one} for at, one in enumerate(each))
        folder.write(f"{name}/meta/episodes_stats.jsonl", lines(objects))
    return name


def frames_file(folder, stem, name="arm"):
    return folder / f"{name}/data/chunk-000/{stem}.parquet"


def write_frames(folder, stem, columns, name="arm"):
    frames_file(folder, stem, name).parent.mkdir(parents=True, exist_ok=True)
    pq.write_table(pa.table(columns), frames_file(folder, stem, name))


def edit_frames(folder, stem, **columns):
    """Replaces columns of a file. None drops one."""
    table = pq.read_table(frames_file(folder, stem)).to_pydict() | columns
    write_frames(folder, stem, {key: values for key, values in table.items() if values is not None})


def read(folder, name="arm", progress=lambda *_: None, **flags):
    (dataset,) = datasets.read([DatasetSource(path=name)], config.load(folder.path, **flags), progress)
    return dataset
