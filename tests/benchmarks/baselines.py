"""What people run without envdoc. Usage: baselines.py make SUITE GLOB | gifs | parse FILE"""

import contextlib
import fnmatch
import importlib
import json
import sys
from pathlib import Path


def makeable(suite, glob):
    import gymnasium as gym

    importlib.import_module(suite)
    for id in fnmatch.filter(list(gym.registry), glob):
        with contextlib.suppress(Exception):
            yield id, gym.make(id)


def make(suite, glob):
    for id, env in makeable(suite, glob):
        print(id, env.observation_space, env.action_space)
        env.close()


def gifs():
    """As Gymnasium's docs do: 300 full-size random frames for the latest id of each env."""
    import gymnasium as gym
    from PIL import Image

    latest = {type(env.unwrapped).__name__: id for id, env in makeable("gymnasium", "*")}
    for id in latest.values():
        env, frames = gym.make(id, render_mode="rgb_array"), []
        env.reset(seed=0)
        while len(frames) < 300:
            frames.append(Image.fromarray(env.render()))
            if any(env.step(env.action_space.sample())[2:4]):
                env.reset()
        env.close()
        frames[0].save(f"{id}.gif", save_all=True, append_images=frames[1:], duration=50, loop=0)


def parse(file):
    with Path(file).open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def read(folder):
    import pyarrow.parquet as pq

    pq.read_table(folder)


if __name__ == "__main__":
    {"make": make, "gifs": gifs, "parse": parse, "read": read}[sys.argv[1]](*sys.argv[2:])
