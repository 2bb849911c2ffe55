"""Any env built on a Box2D world."""

from typing import Any

from envdoc.study.adapters.base import Adapter

NUDGE = 1 + 2e-7  # about the last place of a float32, which Box2D computes in


class Box2d(Adapter):
    search_share = 0.15

    @classmethod
    def fits(cls, env: object) -> bool:
        return type(vars(env).get("world")).__name__ == "b2World"

    def nudge(self, env: Any) -> bool:
        for body in env.world.bodies:
            if body.awake:  # setting a velocity would wake it
                body.linearVelocity = body.linearVelocity * NUDGE
        return True
