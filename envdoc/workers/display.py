"""Lets MuJoCo render on a machine with no display."""

import ctypes.util
import os
import re
import sys
from functools import cache

ADVICE = "MuJoCo renders without a display only through OSMesa or EGL. On Debian or Ubuntu: apt install libosmesa6"
NEEDS_A_SCREEN = re.compile(
    r"display|video (device|system)|x11|xcb|wayland|glfw|osmesa|opengl|\b(e?gl|glx)\b|_gl\b", re.I
)


def is_headless() -> bool:
    return sys.platform == "linux" and not {"MUJOCO_GL", "DISPLAY"} & os.environ.keys()


def variables() -> dict[str, str]:
    """What a worker needs in its environment, where it needs anything. MuJoCo reads it on import.

    Only those that render get it: it doubles the import's time and memory, and OSMesa can clash with other libraries.
    """
    return {"MUJOCO_GL": library} if is_headless() and (library := _library()) else {}


@cache
def _library() -> str | None:
    return next((name.lower() for name in ("OSMesa", "EGL") if ctypes.util.find_library(name)), None)
