"""Envs that count their steps where a snapshot can't see. No episode has over 50, so `beyond` is out of reach."""

import os
import signal
import sys
import time

import gymnasium as gym
from gymnasium.spaces import Discrete

WORLD = {}


class Outside(gym.Env):
    observation_space, action_space = Discrete(41), Discrete(2)

    def __init__(self, beyond=None):
        self.beyond = beyond

    def reset(self, *, seed=None, options=None):
        WORLD["steps"] = self.place = 0
        return 0, {}

    def step(self, action):
        WORLD["steps"] += 1
        self.place = min(40, max(0, self.place + (1 if action else -1)))
        paid = float(self.place == 40)
        usual = self.place, paid, False, False, {"goal_reward": paid}
        return self.beyond(*usual) if WORLD["steps"] > 60 else usual


def register(name, beyond):
    gym.register(f"out/{name}-v0", lambda: Outside(beyond), max_episode_steps=50)


register("Exits", lambda *_: sys.exit("past the end"))
register("Vanishes", lambda *_: os._exit(3))
register("Crashes", lambda *_: os.kill(os.getpid(), signal.SIGSEGV))
register("Hangs", lambda *_: time.sleep(600))
