"""Studies an env in the test's own process."""

import functools
import gc
import importlib
import sys
import warnings

import gymnasium as gym
import numpy as np
from helpers import SUITES

from envdoc.check import lock
from envdoc.collect.annotate import annotate
from envdoc.config import Project
from envdoc.model import catalog
from envdoc.model.envs import Registration
from envdoc.model.fingerprints import Replays
from envdoc.model.jobs import Study
from envdoc.study import jobs
from envdoc.study.draft import Draft
from envdoc.study.experiments import generators
from envdoc.study.play.subject import Setting
from envdoc.study.search.confirming import BadRestore

QUICK = {"steps": 300, "search": 3000, "cutoffs": {}}  # with no clock, so that a busy machine changes nothing
SUITE_OF = {"walk": "behaviour_envs", "sub": "subtle_envs", "doc": "documented_envs", "far": "distant_envs"}


def draft_of(make, job, id="Mine-v0", suite="mine", **setting):
    """All that a job finds."""
    draft = Draft(suite=suite, spec=Registration(id=id, name=id), depth="full")
    gc.collect()  # or the generators of every earlier test's envs would be kept, and re-seeded in all later ones
    generators.settle()
    try:
        with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
            jobs.run(job, make, draft, Setting(**setting))
    except BadRestore:  # as the prober does
        return draft_of(make, job.model_copy(update={"may_restore": False}), id, suite, **setting)
    return draft


def record_of(make, id="Mine-v0", suite="mine", **options):
    """The record after a quick study. The options are those of `Study`."""
    return annotate(draft_of(make, Study(**QUICK | options), id, suite).record(), [])


def locked(make, id="Mine-v0", suite="mine", **options):
    """The record after a quick study and the lock's own job, and the lock as it is read from its file."""
    env = record_of(make, id, suite, **options)
    job = lock.job_to_lock(env, Project(root=SUITES)).model_copy(update={"cutoffs": {}})
    env = env.model_copy(update={"replays": draft_of(make, job, id, suite).replays})
    return env, lock.Lock.model_validate_json(lock.to_json(lock.updated(None, _catalog(env), Project(root=SUITES))))


def findings_against(stored, env, make, **setting):
    """What a lock says, once its runs are played on what `make` gives."""
    try:
        replays = draft_of(make, lock.job_to_check(stored.entry(env.recipe), env), env.id, env.suite, **setting).replays
    except Exception as error:
        replays = Replays(failure=repr(error))
    return list(lock.check(stored, _catalog(env.model_copy(update={"replays": replays})), Project(root=SUITES)))


def _catalog(env):
    return catalog.Catalog(format=catalog.FORMAT, version=catalog.VERSION, envs=[env])


def declared_by(env, creator=None):
    return draft_of(lambda: env, Study(depth="spec"), creator=creator).record()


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
