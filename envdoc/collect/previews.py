"""Decides how each env is rendered, and files the pictures."""

import base64
import ctypes.util
import hashlib
import os
import sys
from functools import cache

from envdoc.model.envs import Env, Preview
from envdoc.probe.protocol import Task

GL_ADVICE = "MuJoCo renders without a display only through OSMesa or EGL. On Debian or Ubuntu: apt install libosmesa6"


def task_for(env: Env, base: Task) -> Task | Preview | None:
    """The task that renders the env, or the reason that it can't be, or nothing if it does not render."""
    mode = next((mode for mode in ("rgb_array", "ansi") if mode in env.render_modes), None)
    if mode is None or env.depth != "full":
        return None
    is_headless = sys.platform == "linux" and not {"MUJOCO_GL", "DISPLAY"} & os.environ.keys()
    if is_headless and "mujoco" in env.packages and not _headless_gl():
        return Preview(problem=GL_ADVICE)
    variables = {"MUJOCO_GL": _headless_gl()} if is_headless and _headless_gl() else {}  # MuJoCo reads it on import
    return base.as_job("preview", render_mode=mode).model_copy(update={"variables": variables})


def from_answer(answer: Env, encoded: dict[str, str], pictures: dict[str, bytes]) -> Preview:
    if answer.failure or not answer.preview:
        cause = answer.failure.cause if answer.failure else "It gave no frame."
        return Preview(problem=f"{cause}. {GL_ADVICE}" if "mujoco" in cause.lower() or "GL" in cause else cause)
    return filed(answer.preview, {kind: base64.b64decode(text) for kind, text in encoded.items()}, pictures)


def filed(preview: Preview, found: dict[str, bytes], pictures: dict[str, bytes]) -> Preview:
    """A file is named by its content, so ids that look alike share one, and no id becomes a path."""
    names = {kind: f"previews/{hashlib.sha256(content).hexdigest()[:16]}.webp" for kind, content in found.items()}
    pictures.update({names[kind]: content for kind, content in found.items()})
    return preview.model_copy(update=names)


@cache
def _headless_gl() -> str | None:
    return next((name.lower() for name in ("OSMesa", "EGL") if ctypes.util.find_library(name)), None)
