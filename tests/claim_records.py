"""Two hand-made records, and what the gate says of a text about them."""

import math
from pathlib import Path

from envdoc.check import gate, statements
from envdoc.config import Project
from envdoc.model import catalog as catalogs
from envdoc.model.base import Location, Text
from envdoc.model.behaviour import Limit, Rewards, Sample
from envdoc.model.code import Code
from envdoc.model.envs import Env, Registration
from envdoc.model.features import Feature, Label, Space, Stats
from envdoc.model.runs import Ending, Reached, RewardValue, Run, StartRange, Starts

ACTION, OBSERVATION, REWARDS, START, END, ARGUMENTS = (
    f"## {title}\n" for title in ("Actions", "Observations", "Rewards", "Starting State", "Episode End", "Arguments")
)


def box(key, low, high, shape, **more):
    rows = math.prod(shape) if len(shape) < 3 else shape[-1]
    fields = {"kind": "Box", "text": "a Box", "dtype": "float32", "continuous": True, "rows": rows} | more
    return Feature(key=key, low=low, high=high, shape=shape, **fields)


RUNS = [
    Run(seed=0, moves="1", reward=[-1], shows=["reward-min"]),
    Run(seed=3, moves="12*1 0", reward=[25], terminated=True, shows=["reward-max", "termination"]),
]
# It pays -1 for a step, and 25 on the one that ends the episode. It starts at a temperature from 60 to 80.
OVEN = Env(
    suite="mine",
    spec=Registration(id="Oven-v0", name="Oven", version=0, entry_point="mine:Oven", max_episode_steps=90),
    depth="full",
    env_class="mine.Oven",
    defaults={"target": "180.0", "mode": "'fan'", "noise": "0.0005", "window": "(1, 2)"},
    code=Code(reset_options=["heat"], names=["target", "mode", "door"]),
    dt=0.04,
    limit=Limit(steps=90, origin="declared", source="spec.max_episode_steps"),
    observation_space=Space(kind="Box", text="a Box"),
    action_space=Space(kind="Discrete", text="Discrete(4)"),
    features=[
        box(
            "observation",
            [20, 0, 0],
            [300, 1, 1],
            [3],
            labels={0: Label(name="Temperature of the oven", source="note"), 1: Label(name="Fan speed", source="note")},
            stats=Stats(min=[20, 0, 0], max=[200, 1, 0]),
        ),
        Feature(key="action", kind="Discrete", text="Discrete(4)", shape=[], low=[0], high=[3], continuous=False),
    ],
    sample=Sample(
        policy="random", seed=0, steps=900, rewards=Rewards(stats=Stats(min=[-1]), nonzero=900), info_keys={"ready": 9}
    ),
    reached=Reached(
        reward_min=[-1],
        reward_max=[25],
        ongoing_min=[-1],
        ongoing_max=[-1],
        values=[RewardValue(value=[-1], ongoing=True, run=0), RewardValue(value=[25], terminated=True, run=1)],
        endings=[
            Ending(terminated=True, truncated=False, fewest_steps=13, most_steps=90, run=1),
            Ending(terminated=False, truncated=True, fewest_steps=90, most_steps=90),
        ],
        runs=RUNS,
    ),
    starts=Starts(
        resets=9,
        features={"observation": StartRange(min=[61, 0, 0], max=[79, 0, 0], min_seeds=[1, 0, 0], max_seeds=[7, 0, 0])},
    ),
)
# It has a Dict of observations, continuous actions and two rewards, and never terminates.
ARM = OVEN.model_copy(
    update={
        "observation_space": Space(kind="Dict", text="a Dict"),
        "action_space": Space(kind="Box", text="a Box"),
        "features": [
            box("observation.goal", [-5], [5], [3]),
            box("observation.camera", [0], [255], [48, 64, 3], dtype="uint8"),
            box("action", [-1], [1], [2]),
        ],
        "reached": Reached(reward_min=[-1, 0], reward_max=[-1, 3.7], endings=OVEN.reached.endings[1:]),
    }
)


def catalog_of(*envs):
    suite = catalogs.Suite(name="mine", target="mine", registered=[env.spec for env in envs])
    return catalogs.Catalog(format=catalogs.FORMAT, version=catalogs.VERSION, suites=[suite], envs=list(envs))


def documented(env, markdown, **changes):
    text = Text(markdown=markdown, location=Location(path="mine.py", line=1))
    return env.model_copy(update={"docstring": text, **changes})


def claims(*envs):
    return statements.judge(catalog_of(*envs), Project(root=Path()))


def findings(*envs, **settings):
    found = gate.for_pages(catalog_of(*envs), Project(root=Path(), sections=[], **settings))
    return [finding for finding in found if finding.rule != "undocumented"]
