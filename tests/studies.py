"""Studies an env in the test's own process."""

import functools
import importlib
import sys
import warnings

import gymnasium as gym
import numpy as np
from helpers import SUITES

from envdoc.collect.annotate import annotate
from envdoc.model.envs import Env, Registration
from envdoc.model.options import Extras, Options
from envdoc.study import generators
from envdoc.study.jobs import study
from envdoc.study.subject import Setting

QUICK = {"steps": 300, "search": 3000, "effort": {}}  # with no clock, so that a busy machine changes nothing
SUITE_OF = {"walk": "behaviour_envs", "sub": "subtle_envs", "doc": "documented_envs", "far": "distant_envs"}


def found_by(make, job="study", **options):
    """All the fields that a job yields."""
    fields = {}
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        setting = Setting(on_made=lambda _: generators.settle())
        for found in study(make, Options(**QUICK | options), setting, job):
            fields |= found
    return fields


def record_of(make, id="Mine-v0", suite="mine", **options):
    fields = {name: value for name, value in found_by(make, **options).items() if name not in Extras.model_fields}
    return annotate(Env(suite=suite, spec=Registration(id=id, name=id), depth="full", **fields), [])


def maker(id):
    if str(SUITES) not in sys.path:
        sys.path.append(str(SUITES))
    importlib.import_module(suite_of(id))
    return functools.partial(gym.make, id)


def suite_of(id):
    return SUITE_OF.get(id.partition("/")[0], "minigrid" if id.startswith("MiniGrid") else "gymnasium")


@functools.cache
def studied(id, **options):
    return record_of(maker(id), id, suite_of(id), **options)


def replay(make, run):
    """The last step of a run, and its return, with no help from envdoc."""
    env = make()
    env.reset(seed=run.seed)
    total, last = 0, None
    for action in run.actions:
        assert not (last and any(last[2:4])), "the run goes on past the end"
        last = env.step(np.asarray(action, env.action_space.dtype)[()])
        total += last[1]
    return last, total
