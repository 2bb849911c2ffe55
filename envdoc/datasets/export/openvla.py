"""An export as OpenVLA's normalisation statistics."""

import numpy as np

from envdoc.datasets.export.schema import Field, Schema
from envdoc.datasets.part import Json
from envdoc.plumbing import wording

HOLDS_IMAGES = False
TOKEN_VALUES = 255  # the centres of the tokenizer's bins
_ROLES = {"action": "action", "proprio": "observation"}


def documents(schema: Schema) -> dict[str, object]:
    entry: Json = {}
    for key, fields in _vectors(schema).items():
        parts = [_action(field) if key == "action" else field.statistics() for field in fields]
        entry[key] = {name: [value for part in parts for value in part[name]] for name in parts[0]}
    sample = schema.sample
    episodes = sample.terminated + sample.truncated + bool(sample.unfinished_steps)
    totals = {"num_transitions": sample.steps, "num_trajectories": episodes}
    return {"dataset_statistics.json": {schema.env.name: entry | totals}}


def remarks(schema: Schema) -> list[str]:
    vectors = _vectors(schema)
    lines = ["The format holds no names."]
    for key, fields in vectors.items():
        parts = ", then ".join(f"{field.leaf.key} ({wording.count(field.leaf.rows, 'value')})" for field in fields)
        lines.append(f"{key} holds {parts}.")
    discrete = [field.leaf for field in vectors["action"] if not field.leaf.continuous]
    if discrete:
        lines.append(
            "A discrete action has its bounds as min, max, q01 and q99, so that none is clipped. Its mask is false "
            "only within -1 to 1, where it needs no scaling. Round what the model gives."
        )
    for leaf in discrete:
        if max(leaf.high) - min(leaf.low) >= TOKEN_VALUES:
            lines.append(f"{leaf.key} has more values than the {TOKEN_VALUES} that OpenVLA's tokens tell apart.")
    return lines


def _vectors(schema: Schema) -> dict[str, list[Field]]:
    """The fields that `action` and `proprio` join, in order. One with none is left out."""
    joined = {key: [field for field in schema.fields if field.leaf.role == role] for key, role in _ROLES.items()}
    return {key: fields for key, fields in joined.items() if fields}


def _action(field: Field) -> Json:
    """An action's statistics and mask. The tokenizer clips what is not normalised to [-1, 1]."""
    leaf, statistics = field.leaf, field.statistics()
    if leaf.continuous:
        return statistics | {"mask": [True] * leaf.rows}
    low, high = np.array([leaf.bounds(row) for row in range(leaf.rows)], float).T
    bounds = {"min": low, "q01": low, "max": high, "q99": high, "mask": (low < -1) | (high > 1)}
    return statistics | {name: values.tolist() for name, values in bounds.items()}
