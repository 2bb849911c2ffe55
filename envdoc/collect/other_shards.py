"""Looks into other shards as far as the gate needs to, so that a split run gives the verdict of a whole one.

A statement is false only if it is false for every id that shares its text, and some of those may be in other shards.
"""

from envdoc.check import statements
from envdoc.collect.gather import collect
from envdoc.collect.measure import Progress
from envdoc.config import Project
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.plumbing.ids import without_variant


def needed_for(catalog: Catalog, project: Project, progress: Progress) -> list[Env]:
    """None, unless a statement is false for an env of this shard. Then all are made, and played if that can decide."""
    if not any(judged.is_refuted for judged in statements.judge(catalog, project)):
        return []
    whole, own = project.model_copy(update={"shard": None, "datasets": []}), {env.key for env in catalog.envs}

    def probed(settings: Project, only: list[str]) -> dict[tuple[str, str], Env]:
        found = collect(settings, progress, only=only, details=True, for_site=False, gate="sync").catalog.envs
        return {env.key: env for env in found if env.key not in own}

    others = probed(whole.model_copy(update={"depth": "spec", "depth_from": "flag"}), [])
    undecided = {
        (judged.envs[0].suite, without_variant(name))
        for judged in statements.judge(catalog, project, list(others.values()))
        if judged.is_refuted and judged.outcome == "unsure"
        for name in judged.undecided
    }
    if names := [":".join(key) for key in others if key in undecided]:
        others |= probed(whole, names)
    return list(others.values())
