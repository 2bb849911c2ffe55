"""The files of an export, and the note that says where their figures come from."""

import json
from collections import Counter
from importlib import import_module

import numpy as np

from envdoc.datasets.export import columns
from envdoc.errors import EnvdocError
from envdoc.model.envs import Env
from envdoc.model.features import STATISTICS, Feature
from envdoc.plumbing import escaping, wording
from envdoc.views.fit import dataset_key

PROVENANCE_FILE = "PROVENANCE.md"
_ARRAYS = ("Box", "Discrete", "MultiDiscrete", "MultiBinary")


def files_for(env: Env, format: str) -> dict[str, str]:
    """The text of each file, by its path in the output folder."""
    if env.status != "ok":
        raise EnvdocError(f"{env.id} cannot be exported: {env.failure}.")
    if not env.sample:
        raise EnvdocError(f"{env.id} has no statistics to export. Measure it with --depth full.")
    for leaf in env.features:
        if cause := _why_not(leaf):
            raise EnvdocError(f"{format} cannot hold {leaf.key} of {env.id}: {cause}.")
    if repeated := [
        key for key, times in Counter(dataset_key(leaf, env) for leaf in env.features).items() if times > 1
    ]:
        raise EnvdocError(f"{format} cannot hold {env.id}: two of its features would both be {repeated[0]}.")
    written = {
        path: json.dumps(content, indent=4, ensure_ascii=False) + "\n"
        for path, content in import_module(f"{__package__}.{format}").documents(env, env.sample).items()
    }
    return written | {PROVENANCE_FILE: "".join(f"- {escaping.markdown(line)}\n" for line in provenance(env, format))}


def provenance(env: Env, format: str) -> list[str]:
    assert env.sample
    packages = ", ".join(f"{name} {version}" for name, version in env.packages.items())
    lines = [
        f"The statistics of {env.id} come from {wording.count(env.sample.steps, 'step')} of the {env.sample.policy} "
        f"policy, from seed {env.sample.seed}, with {packages}. A trained policy visits other states."
    ]
    return [*lines, *import_module(f"{__package__}.{format}").remarks(env)]


def _why_not(leaf: Feature) -> str | None:
    if leaf.within or leaf.kind not in _ARRAYS:
        return f"a {leaf.within or leaf.kind} space is not an array of fixed shape"
    if "/" in leaf.key:
        return "a key may not hold a slash"
    if leaf.layout != "each" and not columns.is_image(leaf):
        return f"{leaf.text} is no uint8 image of an observation, and its statistics are not kept per dimension"
    if not leaf.stats or any(len(getattr(leaf.stats, name)) != leaf.rows for name in STATISTICS):
        return "it has no statistics"
    if not np.isfinite(np.array(list(leaf.stats.columns().values()), float)).all():
        return "its statistics are not finite"
    return None
