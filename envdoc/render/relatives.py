"""How the envs of a catalog are related: versions of one name, and families of one class or game."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from envdoc.model.envs import Env


class Family(NamedTuple):
    """The ids of a suite that one class makes. Where a class plays many games, each game is a family."""

    suite: str
    name: str
    members: list[Env]

    @property
    def key(self) -> tuple[str, str]:
        return self.members[0].key


def short_name(env: Env) -> str:
    """The id without its namespace and version: what people call the env."""
    return env.spec.name.rpartition("/")[2]


class Relatives:
    """Finds an env's family, its other versions, and the id that replaces it."""

    def __init__(self, envs: Sequence[Env]) -> None:
        self._versions: dict[tuple[str, str], list[Env]] = defaultdict(list)
        self._namesakes: dict[str, list[Env]] = defaultdict(list)
        self._games: dict[tuple[str, str | None], list[Env]] = defaultdict(list)
        kin: dict[tuple[str, str], list[Env]] = defaultdict(list)
        for env in envs:
            self._versions[env.suite, env.spec.name].append(env)
            self._namesakes[short_name(env)].append(env)
            if env.family:
                self._games[env.suite, env.family].append(env)
            if shared := env.family or env.env_class:
                kin[env.suite, shared].append(env)
        self.families = [Family(suite, _family_name(group), group) for (suite, _), group in kin.items() if group[1:]]
        self._family_of = {env.key: family for family in self.families for env in family.members}

    def family(self, env: Env) -> Family | None:
        return self._family_of.get(env.key)

    def versions(self, env: Env) -> list[Env]:
        """The env and its other versions, oldest first."""
        return self._versions[env.suite, env.spec.name]

    def previous(self, env: Env) -> Env | None:
        return next((other for other in reversed(self.versions(env)) if _version(other) < _version(env)), None)

    def successor(self, env: Env) -> Env | None:
        """The working id to use in this one's place: a newer version, or any that works where this one fails."""
        namesakes = [other for other in self._namesakes[short_name(env)] if other.status == "ok"]
        same = [other for other in namesakes if other.spec.name == env.spec.name]
        same += [other for other in self._games[env.suite, env.family] if other.status == "ok"]
        if env.status == "ok":
            same = [other for other in same if _version(other) > _version(env)]
        elif not same:
            same = [other for other in namesakes if other.suite == env.suite]
        return max(same, key=lambda other: (_version(other), other.spec.name == env.spec.name), default=None)

    def is_current(self, env: Env) -> bool:
        return env.status == "ok" and not self.successor(env)

    def leads_search(self, env: Env) -> bool:
        """Whether a search for its name should put it first. "HumanoidStandup" must not also lead for "Humanoid"."""
        name = short_name(env)
        return self.is_current(env) and not any(name[:end] in self._namesakes for end in range(1, len(name)))


def _version(env: Env) -> int:
    return env.spec.version or 0


def _family_name(members: list[Env]) -> str:
    """A game goes by its plainest id, and other families by their class."""
    if members[0].family:
        return min(map(short_name, members), key=len)
    module, _, class_name = (members[0].env_class or "").rpartition(".")
    if class_name in ("env", "raw_env", "parallel_env"):  # every PettingZoo class is called so
        return module.rpartition(".")[2]
    return class_name.removesuffix("Env").rstrip("_") or class_name
