"""Words for the run that shows a finding, so that a reader can repeat it."""

import json

from envdoc.model.envs import Env
from envdoc.model.runs import Run

MAX_ACTIONS_TEXT = 80


def run_at(env: Env, index: int | None) -> Run | None:
    return env.reached.runs[index] if env.reached and index is not None else None


def shown_by(env: Env, run: Run | None) -> str:
    """A clause to follow what happened on the run's last step. It is empty where no run was kept."""
    if run is None:
        return ""
    if not run.steps:
        return f" (at the reset with seed {run.seed})"
    held = (json.dumps(action) + (f" ×{times}" if times > 1 else "") for action, times in run.holds)
    actions = f"actions: {', '.join(held)}"
    how = actions if len(actions) <= MAX_ACTIONS_TEXT else f"`envdoc show {env.name} --runs` gives the actions"
    return f" (step {run.steps} from seed {run.seed}; {how})"
