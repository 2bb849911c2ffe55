"""All that envdoc knows about particular suites and simulators, one small adapter each."""

from envdoc.probe.adapters.atari import Atari
from envdoc.probe.adapters.base import Adapter
from envdoc.probe.adapters.box2d import Box2d
from envdoc.probe.adapters.highway import Highway
from envdoc.probe.adapters.minigrid import Minigrid
from envdoc.probe.adapters.mujoco import Mujoco

ADAPTERS: tuple[type[Adapter], ...] = (Atari, Box2d, Highway, Minigrid, Mujoco)


def adapter_for(env: object) -> Adapter:
    return next((adapter for adapter in ADAPTERS if adapter.fits(env)), Adapter)()
