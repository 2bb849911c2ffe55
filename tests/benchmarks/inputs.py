"""Synthetic suites and datasets of any size."""

import json
from pathlib import Path

import numpy as np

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
