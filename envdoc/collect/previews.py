"""Decides how each env is rendered, and files the pictures."""

import base64
import hashlib

from envdoc.model.envs import Env, Preview
from envdoc.model.jobs import Render
from envdoc.model.runs import Run
from envdoc.workers import display
from envdoc.workers.protocol import Task


def task_for(env: Env, base: Task, one_frame: bool) -> Task | Preview | None:
    """The task that renders the env, or the reason that it can't be, or nothing if it does not render."""
    if not (mode := next((mode for mode in ("rgb_array", "ansi") if mode in env.render_modes), None)):
        return None
    if "mujoco" in env.packages and display.is_headless() and not display.variables():
        return Preview(problem=display.ADVICE)
    run = None if one_frame else _better_than_random(env)
    can_replay = env.randomness.reproducible.value is True
    job = Render(budget=base.job.budget, mode=mode, run=run, one_frame=one_frame, can_replay=can_replay)
    return base.model_copy(update={"job": job})


def from_answer(answer: Env, encoded: dict[str, str], pictures: dict[str, bytes]) -> Preview:
    if not answer.failure:
        found = {kind: base64.b64decode(text) for kind, text in encoded.items()}
        return filed(answer.preview or Preview(), found, pictures)
    cause = answer.failure.cause
    if "mujoco" in answer.packages and display.NEEDS_A_SCREEN.search(cause):
        return Preview(problem=f"{cause}. {display.ADVICE}")
    is_its_own = answer.status == "error" and answer.failure.during in ("make", "render") and not answer.held_back
    return Preview(problem=cause, broken=is_its_own and not display.NEEDS_A_SCREEN.search(cause))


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
