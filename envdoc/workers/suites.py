"""Finds the installed suites and where their source lives, and tells the kinds of target apart.

A target is what a server imports: a suite as `MODULE` or `MODULE:function`, or what makes one env, as `MODULE:Name`,
`FILE.py:Name`, or a pickled file and an id.
"""

from importlib import util

from envdoc.model.envs import Env
from envdoc.workers import installed
from envdoc.workers.protocol import PICKLE_SUFFIX

_FARAMA = "https://github.com/Farama-Foundation/"
_AT_TAG = "/blob/v{version}/{path}#L{line}"
KNOWN = {
    "gymnasium": f"{_FARAMA}Gymnasium{_AT_TAG}",
    "ale_py": f"{_FARAMA}Arcade-Learning-Environment",  # its wheel is laid out unlike its repository
    "minigrid": f"{_FARAMA}Minigrid{_AT_TAG}",
    "gymnasium_robotics": f"{_FARAMA}Gymnasium-Robotics{_AT_TAG}",
    "mo_gymnasium": f"{_FARAMA}MO-Gymnasium{_AT_TAG}",
    "highway_env": f"{_FARAMA}HighwayEnv{_AT_TAG}",
    "pettingzoo": f"{_FARAMA}PettingZoo/blob/{{version}}/{{path}}#L{{line}}",  # its tags have no v
    "mpe2": f"{_FARAMA}MPE2{_AT_TAG}",
}


def discover() -> list[str]:
    """Gymnasium, the known suites that are installed, and those that announce themselves by entry point."""
    known = [module for module in KNOWN if util.find_spec(module)]
    announced = {
        f"{point.module}:{point.attr}" if point.attr else point.module
        for point in installed.announced("gymnasium.envs")
        if point.module.partition(".")[0] not in known
    }
    return [*known, *sorted(announced)]


def by_name(targets: list[str]) -> dict[str, str]:
    """Each target under the name of its suite: the module, unless two of its functions are chosen."""
    unique = list(dict.fromkeys(targets))
    modules = [target.partition(":")[0] for target in unique]
    return {
        module if modules.count(module) == 1 else target: target for module, target in zip(modules, unique, strict=True)
    }


def is_in_a_file(name: str) -> bool:
    """Whether a name is `FILE.py:Name`, or stands for a pickled env."""
    return name.rpartition(":")[0].endswith((".py", PICKLE_SUFFIX))


def is_pickled(name: str) -> bool:
    """Whether a name stands for what the caller of `envdoc.describe` sent."""
    return name.rpartition(":")[0].endswith(PICKLE_SUFFIX)


def may_name_a_creator(name: str, available: list[tuple[str, str]]) -> bool:
    """Whether a name that is no known id is worth an import. After a listed suite, only a class or function is."""
    place, _, last = name.rpartition(":")
    is_suite = any(suite == place for suite, _ in available)
    return bool(place and last) and (last.replace(".", "_").isidentifier() or not is_suite)


def top_module(target: str) -> str:
    """The package that `a.b:function` lies in."""
    return target.partition(":")[0].partition(".")[0]


def source_url(env: Env, configured: str | None) -> str | None:
    """The address of an env's class: by the config's pattern, a known suite's, or else its package's repository."""
    if not env.source or not env.env_class:
        return None
    module = env.env_class.partition(".")[0]
    if env.source.base == "package" and module in KNOWN:
        url: str | None = KNOWN[module]
    else:
        url = configured or installed.repository(module)
    fields = {"version": installed.version(module) or "", "path": env.source.path, "line": env.source.line or 1}
    for name, value in fields.items():
        url = url and url.replace(f"{{{name}}}", str(value))
    return url
