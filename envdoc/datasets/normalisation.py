"""The normalisation statistics of OpenVLA, Octo and openpi."""

from collections.abc import Iterator

from envdoc.datasets.part import Count, Json, JsonKind, Part, Raw, add_statistics, is_statistics, one_by_one

_TOTALS = {"num_transitions", "num_trajectories"}


class _Totals(Raw):
    num_transitions: Count | None = None
    num_trajectories: Count | None = None


class _Masked(Raw):
    mask: list[bool] | None = None


def is_octo(found: Json) -> bool:
    action = found.get("action")
    if not isinstance(action, dict) or not is_statistics(action):
        return False
    return bool({"proprio", *_TOTALS} & found.keys() or {"p01", "mask"} & action.keys())


def is_openpi(found: Json) -> bool:
    return isinstance(inner := found.get("norm_stats"), dict) and any(map(is_statistics, inner.values()))


def is_openvla(found: Json) -> bool:
    return bool(_named_entries(found))


def read_octo(found: Json) -> Iterator[Part]:
    yield _part(found, "Octo")


def read_openpi(found: Json) -> Iterator[Part]:
    yield _part(found["norm_stats"], "openpi")


def read_openvla(found: Json) -> Iterator[Part]:
    return (_part(entry, "OpenVLA", name) for name, entry in _named_entries(found).items())


def _named_entries(found: Json) -> dict[str, Json]:
    """OpenVLA's statistics by dataset name. A model's `config.json` holds them under `norm_stats`."""
    entries = inner if isinstance(inner := found.get("norm_stats"), dict) else found
    return {
        name: entry for name, entry in entries.items() if isinstance(entry, dict) and is_statistics(entry.get("action"))
    }


def _part(entry: Json, format: str, name: str | None = None) -> Part:
    part, totals, masks = Part("stats", format, name=name), _Totals.model_validate(entry), {}
    for key, given in sorted(entry.items()):
        if is_statistics(given):
            add_statistics(part, key, given)
            if (mask := _Masked.model_validate(given).mask) is not None:
                masks[key] = mask
    proprio = part.stats.get("proprio")
    is_placeholder = proprio and all(value == 0 for values in proprio.columns().values() for value in values)
    part.fields = {
        "frames": totals.num_transitions,
        "episodes": totals.num_trajectories,
        "masks": masks,
        "placeholders": ["proprio"] if is_placeholder else [],
    }
    return part


KINDS = (
    JsonKind("OpenVLA", is_openvla, one_by_one(read_openvla)),
    JsonKind("Octo", is_octo, one_by_one(read_octo)),
    JsonKind("openpi", is_openpi, one_by_one(read_openpi)),
)
