"""An env or a dataset as flat text by name, so that two can be compared key by key."""

from envdoc.model.datasets import BOOKKEEPING, Dataset
from envdoc.model.envs import Env
from envdoc.model.specification import Specification, as_text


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
    return arguments | {name: value for name, value in env.simulator.items() if name not in arguments}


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
