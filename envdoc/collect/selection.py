"""Which of the available envs a command is about: those that it names, or those that the globs select."""

from collections.abc import Iterable

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.base import Shard
from envdoc.model.catalog import Suite
from envdoc.model.envs import Env
from envdoc.plumbing.ids import matches, split_variant, without_variant

Key = tuple[str, str]  # a suite's name and an id


def registered(suites: Iterable[Suite]) -> list[Key]:
    return [(suite.name, spec.id) for suite in suites for spec in suite.registered]


def lookup(id: str, available: list[Key]) -> Key | None:
    """The suite and id that `ID` or `SUITE:ID` stands for. A bare id means the first suite that has it."""
    return next((key for key in available if id in (key[1], ":".join(key))), None)


def resolve(id: str, available: list[Key]) -> Key:
    """As `lookup`, for an id that must be there."""
    if key := lookup(id, available):
        return key
    names = ", ".join(dict.fromkeys(suite for suite, _ in available))
    hint = suggest(id.rpartition(":")[2], (known for _, known in available)) or " Name its suite with --suite."
    raise EnvdocError(f"'{id}' is not an id of {names or 'any suite'}.{hint}")


def by_globs(project: Project, available: list[Key], suites: list[Suite]) -> set[Key]:
    """The ids that the globs select, or select a variant of. A glob that matches nothing is a mistake."""
    known = registered(suites)
    for glob in (*project.include, *(project.exclude if project.exclude_is_flag else [])):
        if not any(matches([without_variant(glob)], id, suite) for suite, id in known):
            hint = suggest(without_variant(glob), (id for _, id in known))
            names = ", ".join(suite.name for suite in suites)
            raise EnvdocError(f"'{glob}' matches no id of {names or 'any suite'}.{hint}")
    of_ids = project.model_copy(update={"include": list(map(without_variant, project.include))})
    return {(suite, id) for suite, id in available if of_ids.selects(id, suite)}


def in_shard(keys: set[Key], shard: Shard) -> set[Key]:
    """The ids are dealt out in turn. Neighbours by name take about as long, so the slow ones are spread out."""
    return set(sorted(keys)[shard.number - 1 :: shard.total])


def with_selected_variants(envs: list[Env], project: Project) -> list[Env]:
    """The envs with only the variants that the globs select. An id stays if it, or one of its variants, is selected."""
    if not any("@" in glob for glob in (*project.include, *project.exclude)):
        return envs
    known = [variant for env in envs for variant in env.variants.values()]
    for glob in project.include:
        is_known = any(matches([glob], variant.name, variant.suite) for variant in known)
        if "@" in glob and not is_known and not project.shard:  # another shard may have it
            hint = suggest(glob, (variant.name for variant in known))
            raise EnvdocError(f"'{glob}' matches no variant that a note names.{hint}")
    kept = []
    for env in envs:
        variants = {name: one for name, one in env.variants.items() if project.selects(f"{env.id}@{name}", env.suite)}
        if variants or project.selects(env.id, env.suite):
            kept.append(env.model_copy(update={"variants": variants}))
    return kept


def variant_of(env: Env, name: str | None) -> Env:
    """One of an env's variants, or with no name the env itself."""
    if name is None:
        return env
    if found := env.variants.get(name):
        return found
    if env.failure:
        raise EnvdocError(f"{env.id} has no variants, since it failed: {env.failure}.")
    others = f" It has: {', '.join(env.variants)}." if env.variants else ""
    raise EnvdocError(f"No note gives {env.id} a variant '{name}'.{suggest(name, env.variants) or others}")


def names_a_variant(names: Iterable[str]) -> bool:
    return any(split_variant(name)[1] is not None for name in names)
