"""Renders the best run, or else a short random episode, as a small animation, or as text."""

import base64
import io
import math
import re
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.envs import Preview
from envdoc.model.jobs import Render
from envdoc.study.adapters import adapter_for
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.source.stack import simulations

FRAMES = 60
SIDE = 280
MAX_FPS = 30  # a faster env skips frames, and so keeps its own speed
DEFAULT_FPS = 10
BLANK_SPREAD = 0.5
MAX_TEXT = 4000
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def render(subject: Subject, job: Render) -> Preview:
    """The preview's record. Its pictures go into the draft's extras."""
    return _as_text(subject) if job.mode == "ansi" else _as_animation(subject, job)


def _as_text(subject: Subject) -> Preview:
    env = subject.fresh(render_mode="ansi").env
    subject.reset(SAMPLE_SEED)
    drawn: Any = subject.call("render", env.render)
    text = _TERMINAL_CODES.sub("", drawn.getvalue() if isinstance(drawn, io.StringIO) else str(drawn or ""))
    return Preview(text=text.strip("\n")[:MAX_TEXT]) if text.strip() else Preview(problem="It rendered no text.")


def _as_animation(subject: Subject, job: Render) -> Preview:
    frames, milliseconds = _frames(subject, job)
    if not frames:
        return Preview(problem="It declares rgb_array, but render returned no frame.", broken=True)
    if job.one_frame:
        return Preview()
    # A frame is blank by its variance: dark games are not.
    lively = [frame for frame in frames if np.asarray(frame.reduce(2)).std(axis=(0, 1)).max() > BLANK_SPREAD]
    if not lively:
        return Preview(problem="It rendered only blank frames.")
    middle = len(lively) // 2
    lossless = min((True, False), key=lambda choice: len(_webp(lively[middle : middle + 4], milliseconds, choice)))
    pictures = {"animation": _webp(lively, milliseconds, lossless), "still": _webp([lively[middle]], 0, lossless)}
    subject.draft.extras.pictures = {name: base64.b64encode(data).decode() for name, data in pictures.items()}
    return Preview(width=lively[0].width, height=lively[0].height, shows="best-return" if job.run else "random")


def _frames(subject: Subject, job: Render) -> tuple[list[Any], int]:
    from PIL import Image  # late: only previews need it

    frames: list[Image.Image] = []
    env = subject.fresh(render_mode="rgb_array").env
    for simulation in simulations(env):
        adapter_for(simulation).prepare_to_render(simulation, SIDE)
    fps = float(env.metadata.get("render_fps") or DEFAULT_FPS)
    stride, spent = math.ceil(fps / MAX_FPS), subject.clock.timer("preview", share=1)
    milliseconds, wanted = round(1000 * stride / fps), 1 if job.one_frame else FRAMES
    if run := job.run:
        events = subject.episode(run.seed, run.steps, actions.following(run, env.action_space))
        stride = max(stride, math.ceil(run.steps / (FRAMES - 2)))  # a long run is sped up, so that its end shows
    else:
        events = subject.play(SAMPLE_SEED, FRAMES * stride, subject.random_policy(SAMPLE_SEED))
    for index, event in enumerate(events):
        if index % stride == 0 or (job.run and event.ended):
            pixels = np.asarray(subject.call("render", env.render))
            if pixels.ndim in (2, 3) and pixels.size:
                frames.append(_small(Image.fromarray(_as_bytes(pixels)).convert("RGB"), frames))
        if len(frames) == wanted or (len(frames) > 1 and spent()):
            break
    return frames, milliseconds


def _as_bytes(pixels: Any) -> Any:
    scale = 255 if pixels.dtype.kind == "f" and pixels.max() <= 1 else 1
    flat = pixels[..., 0] if pixels.ndim == 3 and pixels.shape[2] == 1 else pixels
    return flat if flat.dtype == np.uint8 else (flat * scale).clip(0, 255).astype(np.uint8)


def _small(frame: Any, earlier: list[Any]) -> Any:
    from PIL import Image

    shrink = max(frame.size) / SIDE
    scale = 1 / shrink if shrink > 1 else int(1 / shrink)  # whole steps keep a tiny grid sharp
    size = earlier[0].size if earlier else tuple(max(1, round(side * scale)) for side in frame.size)
    return frame.resize(size, Image.Resampling.BOX)


def _webp(frames: list[Any], milliseconds: int, lossless: bool) -> bytes:
    file = io.BytesIO()
    options = {"lossless": lossless, "quality": 30 if lossless else 55, "method": 2}
    options |= {"kmin": FRAMES, "kmax": FRAMES + 1}  # key frames serve only seeking, and double the time and size
    frames[0].save(file, "WEBP", save_all=True, append_images=frames[1:], duration=milliseconds, loop=0, **options)
    return file.getvalue()
