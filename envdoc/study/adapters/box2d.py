"""Any env built on a Box2D world."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from envdoc.study.adapters.base import Adapter

QUICK_OBSERVATION = 8  # numbers


class Box2d(Adapter):
    search_share = 0.15

    @classmethod
    def fits(cls, env: object) -> bool:
        return type(vars(env).get("world")).__name__ == "b2World"

    def scoring_share(self, env: Any) -> float:
        """A larger observation comes from more joints and sensors, or from a drawing."""
        return min(1, QUICK_OBSERVATION / math.prod(env.observation_space.shape or [4 * QUICK_OBSERVATION]))

    def nudge(self, env: Any, moved: Callable[[Any], Any]) -> bool:
        for body in env.world.bodies:
            if body.awake and body.mass:  # setting a velocity would wake it
                state = np.array([*body.position, *body.linearVelocity, body.angularVelocity], np.float32)
                x, y, *velocity, spin = moved(state).tolist()
                body.position, body.linearVelocity, body.angularVelocity = (x, y), velocity, spin
        return True
