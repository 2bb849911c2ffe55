"""Renders a given run, or else a short random episode, as a small animation, or as text."""

import base64
import io
import math
import re
from functools import partial
from typing import Any

import numpy as np

from envdoc.model.behaviour import SAMPLE_SEED
from envdoc.model.envs import Preview
from envdoc.model.jobs import Render
from envdoc.study.adapters import adapter_for
from envdoc.study.adapters.base import AnyEnv
from envdoc.study.experiments import isolation
from envdoc.study.experiments.trials import trial
from envdoc.study.play import actions
from envdoc.study.play.subject import Subject
from envdoc.study.source.stack import simulations

FRAMES = 60
SIDE = 280
MAX_FPS = 30  # a faster env skips frames, and so keeps its own speed
MAX_SPEED = 4  # times the env's own, for a run with no ending to show. Any faster, and a gait is a flicker
DEFAULT_FPS = 10
BLANK_SPREAD = 0.5
MAX_TEXT = 4000
_TERMINAL_CODES = re.compile(r"\x1b\[[\d;]*[A-Za-z]")


def render(subject: Subject, job: Render) -> Preview:
    """The preview's record. Its pictures go into the draft's extras."""
    preview = _as_text(subject) if job.mode == "ansi" else _as_animation(subject, job)
    if preview.problem or not job.can_replay or subject.adapter.costly_seeding:
        return preview
    make = partial(_made_to_render, mode=job.mode)
    changes_run = trial(subject, "rendering", partial(isolation.render_changes_run, make=make))
    return preview.model_copy(update={"changes_run": changes_run}) if changes_run else preview


def _made_to_render(subject: Subject, mode: str) -> AnyEnv:
    env = subject.fresh(render_mode=mode).env
    for simulation in simulations(env):
        adapter_for(simulation).prepare_to_render(simulation, SIDE)
    return env


def _as_text(subject: Subject) -> Preview:
    env = _made_to_render(subject, "ansi")
    subject.reset(SAMPLE_SEED)
    drawn: Any = subject.call("render", env.render)
    text = _TERMINAL_CODES.sub("", drawn.getvalue() if isinstance(drawn, io.StringIO) else str(drawn or ""))
    return Preview(text=text.strip("\n")[:MAX_TEXT]) if text.strip() else Preview(problem="It rendered no text.")


def _as_animation(subject: Subject, job: Render) -> Preview:
    frames, milliseconds, wrong = _frames(subject, job)
    if not frames:
        return Preview(problem="It declares rgb_array, but render returned no frame.", broken=True)
    if job.one_frame:
        return Preview(wrong_frame=wrong)
    # A frame is blank by its variance: dark games are not.
    lively = [frame for frame in frames if np.asarray(frame.reduce(2)).std(axis=(0, 1)).max() > BLANK_SPREAD]
    if not lively:
        return Preview(problem="It rendered only blank frames.", wrong_frame=wrong)
    middle = len(lively) // 2
    lossless = min((True, False), key=lambda choice: len(_webp(lively[middle : middle + 4], milliseconds, choice)))
    pictures = {"animation": _webp(lively, milliseconds, lossless), "still": _webp([lively[middle]], 0, lossless)}
    subject.draft.extras.pictures = {name: base64.b64encode(data).decode() for name, data in pictures.items()}
    width, height = lively[0].size
    preview = Preview(width=width, height=height, policy=job.policy, wrong_frame=wrong)
    return preview.model_copy(update={"shows": "policy" if job.policy else "best-return"}) if job.run else preview


def _frames(subject: Subject, job: Render) -> tuple[list[Any], int, str | None]:
    """The frames, how long each is shown, and what was wrong with the first as the env gave it."""
    from PIL import Image  # late: only previews need it

    frames: list[Image.Image] = []
    env, wrong = _made_to_render(subject, "rgb_array"), None
    fps = float(env.metadata.get("render_fps") or DEFAULT_FPS)
    stride, spent = math.ceil(fps / MAX_FPS), subject.clock.timer("preview", share=1)
    milliseconds, wanted = round(1000 * stride / fps), 1 if job.one_frame else FRAMES
    if run := job.run:
        events = subject.episode(run.seed, run.steps, actions.following(run, env.action_space))
        to_the_end = max(stride, math.ceil(run.steps / (FRAMES - 2)))  # a long run is sped up
        stride = to_the_end if run.terminated else min(to_the_end, MAX_SPEED * stride)
    else:
        events = subject.play(SAMPLE_SEED, FRAMES * stride, subject.random_policy(SAMPLE_SEED))
    for index, event in enumerate(events):
        if index % stride == 0 or (job.run and event.ended):
            pixels = np.asarray(frame := subject.call("render", env.render))
            wrong = wrong if frames else _what_is_wrong(frame)
            if pixels.ndim in (2, 3) and pixels.size:
                frames.append(_small(Image.fromarray(_as_bytes(pixels)).convert("RGB"), frames))
        if len(frames) == wanted or (len(frames) > 1 and spent()):
            break
    return frames, milliseconds, wrong


def _what_is_wrong(frame: Any) -> str | None:
    if not isinstance(frame, np.ndarray):
        return f"a {type(frame).__name__}"
    is_picture = frame.dtype == np.uint8 and frame.ndim == 3 and frame.shape[2] == 3
    return None if is_picture else f"an array of {frame.dtype} with the shape {frame.shape}"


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
