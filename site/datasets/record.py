"""Records the site's own dataset: Pendulum under the swing-up controller, as LeRobot v2.1 metadata without frames."""

import json
import runpy
from collections.abc import Iterable
from pathlib import Path
from typing import Any

import gymnasium as gym
import numpy as np

HERE = Path(__file__).parent
META = HERE / "pendulum-swing-up/meta"
EPISODES = 10
TASK = "Swing the pendulum up and hold it."
NAMES = {"observation.state": ["cos", "sin", "angular_velocity"], "action": ["torque"]}


def play(seed: int) -> dict[str, Any]:
    swing_up = runpy.run_path(str(HERE.parent / "notes/gymnasium/controllers.py"))["swing_up"]
    env, states, actions, truncated = gym.make("Pendulum-v1"), [], [], False
    observation, _ = env.reset(seed=seed)
    while not truncated:
        states.append(observation)
        actions.append(swing_up(observation))
        observation, _, _, truncated, _ = env.step(actions[-1])
    return {"observation.state": np.array(states, float), "action": np.array(actions, float)}


def statistics(frames: Any) -> dict[str, list[float]]:
    found = {name: getattr(frames, name)(axis=0).round(6).tolist() for name in ("min", "max", "mean", "std")}
    return found | {"count": [len(frames)]}


def write_lines(name: str, objects: Iterable[dict[str, Any]]) -> None:
    (META / name).write_text("".join(json.dumps(found) + "\n" for found in objects))


if __name__ == "__main__":
    episodes = [play(seed) for seed in range(EPISODES)]
    info = {
        "codebase_version": "v2.1",
        "robot_type": "pendulum",
        "fps": 20,
        "total_episodes": EPISODES,
        "total_frames": sum(len(episode["action"]) for episode in episodes),
        "total_tasks": 1,
        "splits": {"train": f"0:{EPISODES}"},
        "features": {key: {"dtype": "float32", "shape": [len(names)], "names": names} for key, names in NAMES.items()},
    }
    META.mkdir(parents=True, exist_ok=True)
    (META / "info.json").write_text(json.dumps(info, indent=2) + "\n")
    write_lines("tasks.jsonl", [{"task_index": 0, "task": TASK}])
    write_lines(
        "episodes_stats.jsonl",
        (
            {"episode_index": index, "stats": {key: statistics(frames) for key, frames in episode.items()}}
            for index, episode in enumerate(episodes)
        ),
    )
