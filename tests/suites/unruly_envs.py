"""Envs that harm their surroundings. TEST_MARKS names a folder where they leave signs of life."""

import os
import subprocess
import tempfile
import time
from pathlib import Path

import gymnasium as gym
import numpy as np
from gymnasium import spaces

SHARED = {"reward": 1.0}


class Calm(gym.Env):
    """Rewards what a global says."""

    observation_space = action_space = spaces.Discrete(2)

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        return 0, {}

    def step(self, action):
        litter = Path("spoiled").exists() + Path(tempfile.gettempdir(), "spoiled.xml").exists()
        return 0, SHARED["reward"] + float(os.environ.get("SPOILED", 0)) + litter, True, False, {}


class AaSpoiler(Calm):
    def __init__(self):
        SHARED["reward"], os.environ["SPOILED"] = 50.0, "7"
        Path("spoiled").touch()
        Path(tempfile.gettempdir(), "spoiled.xml").touch()
        np.random.seed(1)
        gym.registry.pop("un/Calm-v0", None)


class EatsMemory(Calm):
    def __init__(self):
        self.hoard = []
        for _ in range(100):
            self.hoard.append(np.ones(2**21))
            time.sleep(0.02)


class Floods(Calm):
    def __init__(self):
        for stream in (1, 2) * 20:
            os.write(stream, b"x" * 2**20)


class FailsLate(Calm):
    def step(self, action):
        raise ValueError("the tank burst")


class Daemonises(Calm):
    def __init__(self):
        subprocess.Popen(["sleep", "300"], start_new_session=True)


class ZzWaits(Daemonises):
    def __init__(self):
        super().__init__()
        marks = Path(os.environ["TEST_MARKS"])
        (marks / "waiting").touch()
        while not (marks / "go").exists():
            time.sleep(0.02)


for env in (*Calm.__subclasses__(), Calm, ZzWaits):
    gym.register(f"un/{env.__name__}-v0", env)
