"""A suite with one env for each case of a test, so that one run of the command answers them all."""

ENV = """
import ctypes, glob, os, pathlib, shutil, subprocess, sys
import gymnasium as gym
import numpy as np

HERE = os.path.dirname(os.path.dirname(__file__))
{top}

class Case(gym.Env):
    observation_space = action_space = gym.spaces.Discrete(2)

    def __init__(self, **kwargs):
        self.dt = float({expression})
"""


def write_cases(folder, cases):
    """Each case is an expression, which the env gives as its `dt`, after any lines for the top of its own module."""
    for name, code in cases.items():
        top, _, expression = code.rpartition("\n")
        folder.write(f"cases/{name}.py", ENV.format(top=top, expression=expression))
    registers = (f"gymnasium.register('{name}', 'cases.{name}:Case')" for name in cases)
    folder.write("cases/__init__.py", "\n".join(["import gymnasium", *registers]))
    folder.write("envdoc.toml", 'suites = ["cases"]\ndepth = "spec"\njobs = 1')


def answers(folder):
    """By case, the value of its expression, or else the error."""
    return {name: row["error"] or row["dt"] for name, row in folder.rows().items()}
