"""The Arcade Learning Environment."""

import math
from typing import Any

from envdoc.model.behaviour import Answer, Limit
from envdoc.study.adapters.base import Adapter
from envdoc.study.values import positive

FRAMES_PER_SECOND = 60


class Atari(Adapter):
    package = "ale_py"
    costly_seeding = True  # it reloads the ROM
    search_share = 0.02
    shares_actions = True
    classes_to_skip = ("ALEInterface",)

    @classmethod
    def fits(cls, env: object) -> bool:
        return super().fits(env) and hasattr(env, "_frameskip")

    def family(self, env: Any) -> str:
        return str(env._game)

    def simulator(self, env: Any) -> dict[str, str]:
        fewest, most = _frames_per_step(env)
        return {
            "Sticky actions": f"{_stickiness(env):g}",
            "Frame skip": str(most) if fewest == most else f"{fewest} to {most}, at random",
            "Frame limit": str(_frame_limit(env) or "none"),
            "Modes": ", ".join(map(str, env.ale.getAvailableModes())),
            "Difficulties": ", ".join(map(str, env.ale.getAvailableDifficulties())),
        }

    def dt(self, env: Any) -> float | None:
        fewest, most = _frames_per_step(env)
        return positive(most / FRAMES_PER_SECOND) if fewest == most else None

    def limit(self, env: Any) -> Limit | None:
        if not (frames := _frame_limit(env)):
            return None
        fewest, most = _frames_per_step(env)
        shortest = math.ceil(frames / most) if fewest != most else None
        source = f"{frames:,} frames (max_num_frames_per_episode), divided by the frame skip"
        return Limit(steps=math.ceil(frames / fewest), shortest=shortest, origin="declared", source=source)

    def random_step(self, env: Any) -> Answer | None:
        fewest, most = _frames_per_step(env)
        reasons = []
        if _stickiness(env) > 0:
            reasons.append(f"sticky actions, with probability {_stickiness(env):g}")
        if fewest != most:
            reasons.append(f"a random frame skip of {fewest} to {most}")
        return Answer(value=True, origin="declared", reason=" and ".join(reasons)) if reasons else None

    def save(self, env: Any) -> Any:
        return env.ale.cloneState(include_rng=True)

    def restore(self, env: Any, saved: Any) -> None:
        env.ale.restoreState(saved)


def _frames_per_step(env: Any) -> tuple[int, int]:
    skip = env._frameskip
    return (skip, skip) if isinstance(skip, int) else (skip[0], skip[1] - 1)  # the range excludes its end


def _stickiness(env: Any) -> float:
    return float(env.ale.getFloat("repeat_action_probability"))


def _frame_limit(env: Any) -> int:
    return int(env.ale.getInt("max_num_frames_per_episode"))
