"""What people run without envdoc. Usage: baselines.py make SUITE GLOB | parse FILE | read FOLDER"""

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


def parse(file):
    with Path(file).open(encoding="utf-8") as lines:
        for line in lines:
            json.loads(line)


def read(folder):
    import pyarrow.parquet as pq

    pq.read_table(folder)


if __name__ == "__main__":
    {"make": make, "parse": parse, "read": read}[sys.argv[1]](*sys.argv[2:])
