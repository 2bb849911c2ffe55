"""An env or a dataset as flat text by name, so that two can be compared key by key."""

import math
from typing import NamedTuple

from envdoc.model.datasets import BOOKKEEPING, Dataset
from envdoc.model.envs import Env
from envdoc.model.scores import ENOUGH_EPISODES
from envdoc.model.specification import Specification, as_text
from envdoc.views import rewards, scores
from envdoc.views.env_facts import ENV_FACTS, OF_AGENTS

# The facts that the site sets side by side.
FACTS = (
    "suite", "status", *OF_AGENTS, "observation_space", "action_space", "obs_size", "act_size", "reward_range",
    "reward_terms", "max_steps", "terminates", "reward_threshold", "random_return", "learned_return", "optimal_return",
    "best_return", "dt", "reproducible", "random_start", "random_step", "history_dependent", "tags", "render_modes",
)  # fmt: skip
STANDARD_ERRORS = 3  # to each side of a mean


class Sampled(NamedTuple):
    """A value that another seed would change. Two differ only if their intervals lie apart, and most have none."""

    text: str
    low: float = -math.inf
    high: float = math.inf


Value = str | Sampled | None  # None is unknown, and differs from nothing


def value(env: Env, key: str) -> Value:
    """One of `FACTS`, as far as it can be told from another env's."""
    if (text := ENV_FACTS[key].in_comparison(env)) is None:
        return ENV_FACTS[key].known(env)
    if key == "random_return":
        score = scores.of(env, scores.random_policy(env))
        is_firm = score and (score.basis == "exact" or (score.episodes or 0) >= ENOUGH_EPISODES)
        if score and is_firm and (mean := scores.one_number(env, score.mean)) is not None:
            margin = STANDARD_ERRORS * max(score.stderr, default=0)
            return Sampled(text, mean - margin, mean + margin)
    is_reached = key == "reward_range" and (best := rewards.best_range(env)) and best.basis == "reached"
    return Sampled(text) if is_reached or key in ("random_return", "learned_return", "best_return") else text


def differences(a: Env, b: Env) -> list[tuple[str, str, str]]:
    """The heading and both sides of each fact that differs by more than chance."""
    found = []
    for key in FACTS:
        match value(a, key), value(b, key):
            case str(one), str(other) if one != other:
                found.append((ENV_FACTS[key].heading, one, other))
            case Sampled() as first, Sampled() as second if first.high < second.low or second.high < first.low:
                found.append((ENV_FACTS[key].heading, first.text, second.text))
    return found


def spaces(spec: Specification) -> dict[str, str]:
    """The kind, shape and bounds of each part of the observation and the action."""
    found = {}
    for key, space in spec.spaces.items():
        found[key] = space.type
        if space.bounds:
            found[f"{key} bounds"] = " to ".join(
                side if isinstance(side, str) else as_text(side) for side in space.bounds
            )
    return found


def specification(spec: Specification) -> dict[str, str]:
    """All that a lock holds of an id, for the message on what changed."""
    numbers = {"reward threshold": spec.reward_threshold, "dt": spec.dt}
    found = spaces(spec) | {name: as_text([value]) for name, value in numbers.items() if value is not None}
    if spec.reward_range:
        found["declared reward range"] = "; ".join(f"{as_text([a])} to {as_text([b])}" for a, b in spec.reward_range)
    if spec.agents:
        found |= {"the list of agents": ", ".join(spec.agents), "the order of play": str(spec.turns)}
    return found | {f"kwarg {name}": source for name, source in spec.kwargs.items()}


def settings(env: Env) -> dict[str, str]:
    """What the env is made with, and then what its simulator was found set to."""
    arguments = {name: value or "required" for name, value in sorted(env.arguments.items())}
    # A simulator's "Frame skip" is another version's argument `frame_skip`, or its own `frameskip`.
    taken = {name.replace("_", "") for name in arguments}
    found = {name.lower().replace(" ", "_"): value for name, value in env.simulator.items()}
    return arguments | {name: value for name, value in found.items() if name.replace("_", "") not in taken}


def registration(env: Env) -> dict[str, str]:
    """What is known of an id that could not be made."""
    return {"status": env.status, "entry point": str(env.spec.entry_point), **env.spec.kwargs, **env.made_with}


def of_dataset(dataset: Dataset) -> dict[str, str]:
    plain = {name: getattr(dataset, name) for name in ("robot", "fps", "episodes", "frames", "total_tasks")}
    found = {"format": ", ".join(dataset.formats)}
    found |= {name.replace("_", " "): str(value) for name, value in plain.items() if value is not None}
    if dataset.reference_scores:
        found["reference scores"] = as_text(list(dataset.reference_scores))
    found |= {f"split {name}": value for name, value in dataset.splits.items()}
    for feature in dataset.features:
        found[feature.key] = feature.text
        if feature.labels:
            found[f"{feature.key} names"] = ", ".join(label.name for label in feature.labels.values())
        for name, values in feature.stats.columns().items() if feature.stats else []:
            found[f"{feature.key} {name}"] = as_text(values)
    found |= {f"{key} mask": str(mask) for key, mask in dataset.masks.items()}
    found |= {f"{camera.key} codec": camera.codec for camera in dataset.cameras if camera.codec}
    for part in dataset.slices:
        details = [f"{part.column}[{part.start}:{part.end}]", part.motion, part.rotation_type]
        found[f"slice {part.key}"] = ", ".join(filter(None, details))
    return found


def of_frames(dataset: Dataset) -> dict[str, str]:
    columns = dataset.measured.columns if dataset.measured else {}
    return {
        f"{key} {name} in the frames": as_text(values)
        for key, column in columns.items()
        for name, values in column.stats.columns().items()
        if key not in BOOKKEEPING
    }
