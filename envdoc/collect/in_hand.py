"""Studies what a Python caller holds: a name, a live env, or a class or function that makes one."""

import contextlib
import tempfile
from pathlib import Path
from typing import Any, NamedTuple

from envdoc import paths
from envdoc.collect import changes
from envdoc.collect.gather import collect
from envdoc.config import Project
from envdoc.errors import EnvdocError, as_sentence
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Changes, Env
from envdoc.plumbing.ids import split_variant
from envdoc.plumbing.secrets import Secrets
from envdoc.workers import foreign, packing, suites
from envdoc.workers.packing import Parcel
from envdoc.workers.protocol import PICKLE_SUFFIX

_NOT_RUN = "The env was not run: this is only what it declares, with no rewards, endings or randomness."
_CAVEATS = {
    "spec": "The env was made again from its spec, so changes since `gym.make` are not seen.",
    "outline": f"{_NOT_RUN} To measure it, pass a function that makes one.",
}


class Studied(NamedTuple):
    env: Env
    catalog: Catalog
    warnings: list[str]
    caveat: str | None = None


def study(thing: Any, project: Project) -> Studied:
    if isinstance(thing, str):
        return _named(thing, project)
    if isinstance(thing, type) or (callable(thing) and not hasattr(thing, "step")):
        return _sent(packing.of_creator(thing), project)
    foreign.refuse_other_apis(type(thing))
    if not foreign.is_env(type(thing)):
        kind = type(thing).__name__
        raise EnvdocError(f"describe takes an id, an env, or a class or function that makes one, and not {kind}.")
    return _live(thing, project)


def _named(name: str, project: Project) -> Studied:
    """An id that the caller has registered means that registration, even if no suite of the project has it."""
    id, variant = split_variant(name)
    if not (own := packing.of_id(id)):
        return _collected(name, project, tests_rendering=":" not in id)  # a factory need not take `render_mode`
    candidates = [*project.suites, *project.config_suites, *suites.KNOWN]
    if suite := next((target for target in candidates if suites.top_module(target) == own.suite), None):
        with contextlib.suppress(EnvdocError):  # the suite's own import may not register it
            studied = _collected(name, project.model_copy(update={"suites": [suite]}))
            listed, spec = studied.env.spec, next(iter(own.thing.values()))
            limit = getattr(spec, "max_episode_steps", None)
            if (listed.max_episode_steps, set(listed.kwargs)) == (limit, set(spec.kwargs)):
                return studied
    return _sent(own, project, variant)


def _live(env: Any, project: Project) -> Studied:
    """Tries each way to get envs like this one, and says so if a copy was not among those that worked."""
    errors: list[EnvdocError] = []
    for parcel in packing.of_env(env):
        if parcel.kind == "spec" and isinstance(errors[0].__cause__, packing.InUse):
            continue
        depth = {"depth": "spec", "depth_from": "flag"} if parcel.kind == "outline" else {}
        try:
            studied = _sent(parcel, project.model_copy(update={"has_live_env": True, **depth}))
        except EnvdocError as error:
            errors.append(error)
        else:
            said = [*map(str, errors), _CAVEATS.get(parcel.kind), _NOT_RUN if studied.env.held_back else None]
            return studied._replace(caveat=" ".join(dict.fromkeys(filter(None, said))) or None)
    raise errors[0]


def _sent(parcel: Parcel, project: Project, variant: str | None = None) -> Studied:
    try:
        content = parcel.packed()
    except Exception as error:  # an object's own hooks may raise anything
        said = str(error) if isinstance(error, packing.InUse) else f"{type(error).__name__}: {error}"
        cause = Secrets().hide_text(paths.portable(said, project.root))
        raise EnvdocError(f"No copy of it can be sent to another process: {as_sentence(cause)}") from error
    with tempfile.TemporaryDirectory(prefix="envdoc-") as folder:
        file = Path(folder, parcel.suite + PICKLE_SUFFIX)
        file.write_bytes(content)
        name = f"{file}:{parcel.id}@{variant}" if variant else f"{file}:{parcel.id}"
        takes_render_mode = parcel.kind == "id" or isinstance(parcel.thing, type)
        return _collected(name, project.model_copy(update={"cache": False, "catalogs": []}), takes_render_mode)


def _collected(name: str, project: Project, tests_rendering: bool = True) -> Studied:
    """Measures as `check` does, but with no lock: a description says what the env is, not what it was."""
    unlocked = project.model_copy(update={"lock": Path(".envdoc-no-lock")})
    collection = collect(unlocked, only=[name], details=True, for_site=False, gate="check" if tests_rendering else None)
    env = collection.env(name)
    changes.require_made(env, Changes())
    return Studied(env, collection.catalog, collection.warnings)
