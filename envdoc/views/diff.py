"""Compares two envs, two datasets or two catalogs."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from envdoc.model.behaviour import Rollout
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.views import comparable

TOLERANCE = 1e-4  # far above float32 rounding over 20 steps, and far below a changed constant


@dataclass(frozen=True)
class Line:
    """One fact on both sides. None is a side that lacks it."""

    subject: str
    fact: str
    a: str | None
    b: str | None
    differs: bool = True


def changed_facts(subject: str, a: dict[str, str], b: dict[str, str]) -> list[Line]:
    return [Line(subject, fact, a.get(fact), b.get(fact)) for fact in a | b if a.get(fact) != b.get(fact)]


def envs(a: Env, b: Env) -> list[Line]:
    subject = a.id if a.id == b.id else f"{a.id} → {b.id}"
    if "ok" not in (a.status, b.status) or a.status != b.status:  # one side was not fully seen
        registered = [
            {"status": env.status, "entry point": str(env.spec.entry_point), **env.spec.kwargs} for env in (a, b)
        ]
        return changed_facts(subject, *registered)
    measured = a.depth == b.depth == "full"
    lines = changed_facts(subject, comparable.of_env(a, measured), comparable.of_env(b, measured))
    if comparable.spaces(a) == comparable.spaces(b):  # or the rollouts differ anyway
        lines += behaviour(subject, a.rollouts, b.rollouts)
    return lines


def behaviour(subject: str, a: list[Rollout], b: list[Rollout]) -> list[Line]:
    """The first difference in each of reward, dynamics and endings, as far as both sides ran."""
    found: dict[str, Line] = {}
    for old, new in zip(a, b, strict=False):
        series: dict[str, tuple[str, Sequence[float], Sequence[float]]] = {
            "dynamics": ("observation signature", old.observation, new.observation),
            "reward": ("sum", old.reward, new.reward),
            "episode ends": ("count", old.episodes, new.episodes),
        }
        for fact, (noun, before, after) in series.items():
            for step, x, y in zip(old.steps, before, after, strict=False):
                if fact not in found and not math.isclose(x, y, rel_tol=TOLERANCE, abs_tol=TOLERANCE):
                    found[fact] = Line(
                        subject, f"{fact} ({noun} at step {step} of seed {old.seed})", f"{x:g}", f"{y:g}"
                    )
    return list(found.values())


def datasets(a: Dataset, b: Dataset) -> list[Line]:
    subject = a.name if a.name == b.name else f"{a.name} → {b.name}"
    return changed_facts(subject, comparable.of_dataset(a), comparable.of_dataset(b))


def catalogs(a: Catalog, b: Catalog) -> list[Line]:
    # A suite may be renamed between releases, so ids are matched alone where they are unique.
    by_id = all(len({env.id for env in side.envs}) == len(side.envs) for side in (a, b))
    old, new = ({env.id if by_id else ":".join(env.key): env for env in side.envs} for side in (a, b))
    lines = []
    for id in old | new:
        lines += envs(old[id], new[id]) if id in old and id in new else [_one_sided(id, "id", id in old)]
    return lines + dataset_lists(a.datasets, b.datasets)


def dataset_lists(a: list[Dataset], b: list[Dataset]) -> list[Line]:
    old, new = ({dataset.name: dataset for dataset in side} for side in (a, b))
    lines = []
    for name in old | new:
        lines += (
            datasets(old[name], new[name])
            if name in old and name in new
            else [_one_sided(name, "dataset", name in old)]
        )
    return lines


def _one_sided(subject: str, fact: str, in_first: bool) -> Line:
    return Line(subject, fact, "present" if in_first else None, None if in_first else "present")
