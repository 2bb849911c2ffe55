"""How an env is listed, made and played: one small class for each API.

The rest of a study sees every env as a series of steps, each with one action and one observation. Where several agents
act at once, both have a part for each. Where they take turns, a step is one agent's move.
"""

from collections import ChainMap
from collections.abc import Mapping
from typing import Any

from envdoc.study.play.apis.base import Api, Spec
from envdoc.study.play.apis.gymnasium_env import Gymnasium
from envdoc.study.play.apis.pettingzoo_env import Aec, Parallel
from envdoc.study.play.apis.vector_env import Vector

APIS: list[type[Api]] = [Aec, Parallel, Gymnasium, Vector]  # of those that make an id, the first plays it


def api_of(env: Any) -> Api:
    return next(api for api in APIS if api.fits(env))(env)


def apis_that_make(spec: Spec) -> list[type[Api]]:
    return [api for api in APIS if api.makes(spec)]


def registered() -> Mapping[str, Spec]:
    """The entries of every API's registry, by id."""
    return ChainMap(*(api.registry() for api in APIS))
