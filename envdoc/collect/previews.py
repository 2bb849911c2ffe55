"""Decides how each env is rendered, and files the pictures."""

import base64
import ctypes.util
import hashlib
import os
import re
import sys
from functools import cache

from envdoc.model.envs import Env, Preview
from envdoc.model.jobs import Render
from envdoc.model.runs import Run
from envdoc.workers.protocol import Task

GL_ADVICE = "MuJoCo renders without a display only through OSMesa or EGL. On Debian or Ubuntu: apt install libosmesa6"
_NEEDS_A_SCREEN = re.compile(
    r"display|video (device|system)|x11|xcb|wayland|glfw|osmesa|opengl|\b(e?gl|glx)\b|_gl\b", re.I
)


def task_for(env: Env, base: Task, one_frame: bool) -> Task | Preview | None:
    """The task that renders the env, or the reason that it can't be, or nothing if it does not render."""
    modes = ("rgb_array",) if one_frame else ("rgb_array", "ansi")
    if not (mode := next((mode for mode in modes if mode in env.render_modes), None)):
        return None
    is_headless = sys.platform == "linux" and not {"MUJOCO_GL", "DISPLAY"} & os.environ.keys()
    if is_headless and "mujoco" in env.packages and not _headless_gl():
        return Preview(problem=GL_ADVICE)
    variables = {"MUJOCO_GL": _headless_gl()} if is_headless and _headless_gl() else {}  # MuJoCo reads it on import
    run = None if one_frame else _better_than_random(env)
    job = Render(budget=base.job.budget, mode=mode, run=run, one_frame=one_frame)
    return base.model_copy(update={"job": job, "variables": variables})


def from_answer(answer: Env, encoded: dict[str, str], pictures: dict[str, bytes]) -> Preview:
    if not answer.failure:
        found = {kind: base64.b64decode(text) for kind, text in encoded.items()}
        return filed(answer.preview or Preview(), found, pictures)
    cause = answer.failure.cause
    if "mujoco" in answer.packages and _NEEDS_A_SCREEN.search(cause):
        return Preview(problem=f"{cause}. {GL_ADVICE}")
    is_its_own = answer.status == "error" and answer.failure.during in ("make", "render") and not answer.held_back
    return Preview(problem=cause, broken=is_its_own and not _NEEDS_A_SCREEN.search(cause))


def _better_than_random(env: Env) -> Run | None:
    """The run with the best return, if that beats random play."""
    best = env.reached.run_that_shows("best-return") if env.reached else None
    if not best or not env.sample:
        return None
    returns = env.sample.returns
    random_return = returns.mean[0] if returns else None
    if random_return is None:  # no random episode ended
        return best if best.terminated else None
    return best if sum(best.total) > random_return + 1e-6 * (1 + abs(random_return)) else None


def filed(preview: Preview, found: dict[str, bytes], pictures: dict[str, bytes]) -> Preview:
    """Adds the files to `pictures`, named by their content: ids that look alike share one, and no id is a path."""
    names = {kind: f"previews/{hashlib.sha256(content).hexdigest()[:16]}.webp" for kind, content in found.items()}
    pictures.update({names[kind]: content for kind, content in found.items()})
    return preview.model_copy(update=names)


@cache
def _headless_gl() -> str | None:
    return next((name.lower() for name in ("OSMesa", "EGL") if ctypes.util.find_library(name)), None)
