"""All that envdoc knows about particular suites and simulators, one small adapter each.

An adapter is chosen by the classes of a made env, and never by an id. Every method has a default, so an env with no
adapter gets a whole study too.
"""

from envdoc.study.adapters.atari import Atari
from envdoc.study.adapters.base import Adapter
from envdoc.study.adapters.box2d import Box2d
from envdoc.study.adapters.highway import Highway
from envdoc.study.adapters.minigrid import Minigrid
from envdoc.study.adapters.mujoco import Mujoco

ADAPTERS: tuple[type[Adapter], ...] = (Atari, Box2d, Highway, Minigrid, Mujoco)


def adapter_for(env: object) -> Adapter:
    return next((adapter for adapter in ADAPTERS if adapter.fits(env)), Adapter)()
