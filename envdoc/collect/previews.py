"""Decides how each env is rendered, and files the pictures."""

import base64
import hashlib

from envdoc.model.envs import Env, Preview
from envdoc.model.jobs import Render
from envdoc.model.runs import Run
from envdoc.model.scores import OPTIMAL
from envdoc.views import scores
from envdoc.workers import display
from envdoc.workers.protocol import Task


def task_for(env: Env, typical_runs: dict[str, Run], base: Task, one_frame: bool) -> Task | Preview | None:
    """The task that renders the env, or the reason that it can't be, or nothing if it does not render."""
    if not (mode := next((mode for mode in ("rgb_array", "ansi") if mode in env.render_modes), None)):
        return None
    if "mujoco" in env.packages and display.is_headless() and not display.variables():
        return Preview(problem=display.ADVICE)
    policy, run = (None, None) if one_frame else best_play(env, typical_runs)
    can_replay = env.randomness.reproducible.value is True
    job = Render(budget=base.job.budget, mode=mode, run=run, policy=policy, one_frame=one_frame, can_replay=can_replay)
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


def best_play(env: Env, typical_runs: dict[str, Run]) -> tuple[str | None, Run | None]:
    """The best policy with a typical episode of it, or else the best single run. Neither, unless it beats random play.

    The best run is often only a lucky start. So it is shown where it beats every episode of the best policy.
    """
    random = scores.of(env, scores.random_policy(env))
    random_return = random.value if random else None
    best = env.reached.run_that_shows("best-return") if env.reached else None
    if best and not (best.terminated if random_return is None else scores.is_above(sum(best.total), random_return)):
        best = None

    can_replay = env.randomness.can_replay and not env.randomness.history_dependent.value
    played = (scores.measured(env, policy) for policy in typical_runs if can_replay)
    rivals = [score for score in played if score and score.value is not None]
    leader = max(rivals, key=lambda score: (score.policy == OPTIMAL, score.mean), default=None)
    if not leader or (random_return is not None and not scores.is_above(leader.mean[0], random_return)):
        return None, best
    is_outdone = best and leader.policy != OPTIMAL and scores.is_above(sum(best.total), leader.greatest[0])
    return (None, best) if is_outdone else (leader.policy, typical_runs[leader.policy])


def filed(preview: Preview, found: dict[str, bytes], pictures: dict[str, bytes]) -> Preview:
    """Adds the files to `pictures`, named by their content: ids that look alike share one, and no id is a path."""
    names = {kind: f"previews/{hashlib.sha256(content).hexdigest()[:16]}.webp" for kind, content in found.items()}
    pictures.update({names[kind]: content for kind, content in found.items()})
    return preview.model_copy(update=names)
