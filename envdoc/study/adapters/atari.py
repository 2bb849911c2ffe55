"""The Arcade Learning Environment."""

import math
import tomllib
from pathlib import Path
from typing import Any

from envdoc.model.behaviour import Answer, Limit
from envdoc.plumbing import wording
from envdoc.study.adapters.base import Adapter
from envdoc.study.values import positive

FRAMES_PER_SECOND = 60
_GAMES = tomllib.loads(Path(__file__).with_name("atari_games.toml").read_text("utf-8"))
_OBSERVATIONS = {
    "rgb": "The game's screen, in colour.",
    "grayscale": "The game's screen, in shades of grey.",
    "ram": "The console's memory (RAM), in place of its screen.",
}
_EXPLAINER = """\
An Atari 2600 game: {task}. The agent plays it in an emulator of the console, with a joystick and one button.

## Observation

{observation}

## Action

A position of the joystick, with or without its button.

**Frame skip:** each action is held for {held}. The game shows 60 frames a second.

{sticky}

## Rewards

The points that the game gives or takes during the step. They are not clipped.

## Episode end

It terminates when the game is over, and not when one of several lives is lost.
"""
_STICKY = (
    "**Sticky actions:** on each frame, with probability {:g}, the emulator repeats the previous action in place of "
    "the chosen one. So an agent cannot rely on a memorised sequence of actions."
)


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

    def explainer(self, env: Any) -> str | None:
        task = _GAMES.get(self.family(env))
        if not task or not type(env).__module__.startswith(f"{self.package}."):  # a subclass may set another task
            return None
        fewest, most = _frames_per_step(env)
        held = wording.count(most, "frame") if fewest == most else f"{fewest} to {most} frames, chosen at random"
        return _EXPLAINER.format(
            task=task,
            observation=_OBSERVATIONS[env._obs_type],
            held=held,
            sticky=_STICKY.format(_stickiness(env)) if _stickiness(env) else "",
        )

    def simulator(self, env: Any) -> dict[str, str]:
        return {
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
            repeat = "a frame repeats the previous action in place of the chosen one"
            reasons.append(f"sticky actions: with probability {_stickiness(env):g}, {repeat}")
        if fewest != most:
            reasons.append(f"a random frame skip: an action is held for {fewest} to {most} frames")
        return Answer(value=True, origin="declared", reason="; ".join(reasons)) if reasons else None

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
