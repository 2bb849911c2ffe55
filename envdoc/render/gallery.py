"""Which previews the gallery and the home page show of a suite, and why the others have none."""

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from envdoc.model.envs import Env
from envdoc.render.relatives import Family, Relatives
from envdoc.views.summary import summary

MAX_FEATURED = 12


class Gallery(NamedTuple):
    """One suite's envs, sorted by whether they have a preview."""

    pictured: list[Env]
    missing: dict[str, list[Env]]  # by the reason
    families: list[Family]
    featured: list[tuple[Env, str | None]]  # for the home page, each with a sentence


def of_suite(envs: Sequence[Env], relatives: Relatives) -> Gallery:
    pictured: list[Env] = []
    missing: dict[str, list[Env]] = {}
    for env in envs:
        if env.preview and (env.preview.animation or env.preview.text):
            pictured.append(env)
        else:
            missing.setdefault(_why_no_preview(env), []).append(env)
    families = [family for family in relatives.families if family.suite == envs[0].suite]
    return Gallery(pictured, missing, families, _featured(pictured, relatives))


def _why_no_preview(env: Env) -> str:
    if env.failure:
        return "It could not be run."
    if env.preview and env.preview.problem:
        return env.preview.problem
    if not {"rgb_array", "ansi"} & set(env.render_modes):
        return "It renders neither pictures nor text."
    return "The site was built without previews."


def _featured(pictured: Sequence[Env], relatives: Relatives) -> list[tuple[Env, str | None]]:
    """Current ids from across the suite, the plainest of each family."""
    by_family: dict[tuple[str, str], list[Env]] = {}
    for env in filter(relatives.is_current, pictured):
        by_family.setdefault((relatives.family(env) or env).key, []).append(env)
    envs = [min(members, key=lambda env: len(env.id)) for members in by_family.values()]
    count = min(len(envs), MAX_FEATURED)
    chosen = [envs[place * len(envs) // count] for place in range(count)]
    uses = Counter(map(summary, chosen))  # a sentence that fits several says nothing of one
    return [(env, summary(env) if uses[summary(env)] == 1 else None) for env in chosen]
