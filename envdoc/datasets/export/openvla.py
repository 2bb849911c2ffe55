"""An export as OpenVLA's normalisation statistics."""

from envdoc.datasets.export import columns
from envdoc.datasets.part import Json
from envdoc.errors import EnvdocError
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.model.features import STATISTICS


def documents(env: Env, sample: Sample) -> dict[str, Json]:
    entry: Json = {}
    for key, role in {"action": "action", "proprio": "observation"}.items():
        if leaves := columns.vectors(env.leaves(role)):
            entry[key] = {
                name: [value for leaf in leaves for value in columns.statistics(leaf, flat=True)[name]]
                for name in STATISTICS
            }
    if "action" not in entry:
        raise EnvdocError(f"openvla cannot hold {env.id}: its action has no dimension.")
    entry["action"]["mask"] = [bool(leaf.continuous) for leaf in env.leaves("action") for _ in range(leaf.rows)]
    episodes = sample.terminated + sample.truncated + bool(sample.unfinished_steps)
    return {
        "dataset_statistics.json": {env.id: entry | {"num_transitions": sample.steps, "num_trajectories": episodes}}
    }


def remarks(env: Env) -> list[str]:
    return [
        f"action and proprio join, in order: {', '.join(leaf.key for leaf in columns.vectors(env.features))}.",
        "The format holds no names and no images. The mask is false for discrete dimensions.",
    ]
