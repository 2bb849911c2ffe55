"""PettingZoo's two APIs. PettingZoo is no dependency: this looks at it only once a suite has imported it.

In AEC one agent moves at a time. An env that is *parallelizable* changes only once all have moved, so there a step is a
whole cycle of moves, as in Parallel. The last turn of an agent that is done is no move, and is part of the step before.
"""

import contextlib
import importlib
import io
import sys
from collections import ChainMap
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from types import ModuleType
from typing import Any, ClassVar, NamedTuple

import gymnasium as gym

from envdoc.model.agents import MASK
from envdoc.model.behaviour import SAMPLE_SEED, Limit
from envdoc.study.play import masks
from envdoc.study.play.apis.base import Api, Spec, Turn
from envdoc.study.play.teams import Seat, Team
from envdoc.study.values import number, optional

PACKAGE = "pettingzoo"
CREATORS = ("env", "parallel_env", "raw_env")  # what a module calls its env, by custom
# They only refuse wrong use, or turn one API into the other.
_USUAL_WRAPPERS = {
    "OrderEnforcingWrapper", "AssertOutOfBoundsWrapper", "ClipOutOfBoundsWrapper", "TerminateIllegalWrapper",
    "CaptureStdoutWrapper", "parallel_to_aec_wrapper", "aec_to_parallel_wrapper", "turn_based_aec_to_parallel_wrapper",
}  # fmt: skip


class _Seen(NamedTuple):
    """What one agent got."""

    observation: Any
    info: Any
    terminated: bool = False
    truncated: bool = False


class _PettingZoo(Api):
    env: Team
    base: ClassVar[str]  # the class that such envs derive from
    test: ClassVar[str]
    seed_outlasts_episode = False

    def __init__(self, env: Any) -> None:
        super().__init__(env if isinstance(env, Team) else self._team(env))  # a copy of a team is one already
        self._played = self.env.played
        self.is_step_one_call = self.env.by_move == _is_a(env.unwrapped, Aec.base)

    @classmethod
    def registry(cls) -> dict[str, Spec]:
        return getattr(sys.modules.get(PACKAGE), f"{cls.name}_registry", {})

    @classmethod
    def fits(cls, env: object) -> bool:
        return _is_a(env.played if isinstance(env, Team) else env, cls.base)

    @classmethod
    def makes(cls, spec: Spec) -> bool:
        return _is_a(spec, "EnvSpec") and spec.id in cls.registry()

    @classmethod
    def make(cls, spec: Spec, kwargs: dict[str, Any]) -> Any:
        return sys.modules[PACKAGE].make(cls.name, spec.id, **kwargs)

    def seats(self) -> list[Seat] | None:
        if not self.env.is_listed and not self.env.acting:
            return None
        return self.env.seats(self.env.agents or list(self._played.agents))

    def reward_keys(self, reward: dict[Any, Any]) -> list[Any]:
        return self.env.agents

    def limit(self) -> Limit | None:
        inner = self.env.unwrapped
        for name, holder in (("unwrapped", inner), ("unwrapped.env", vars(inner).get("env"))):  # SISL's simulators
            cycles = number(optional(holder, "max_cycles"))
            if isinstance(cycles, int) and cycles > 0:
                moves = len(self.env.agents) if self.env.by_move else 1
                source = f"{name}.max_cycles"
                return Limit(steps=cycles * moves, cycles=cycles, origin="declared", source=source) if moves else None
        return None

    def documenting_modules(self, creator: Any) -> list[ModuleType]:
        """That of the class, and that of the function that makes it. One that holds other envs too speaks for none."""
        kind, home = type(self.env.unwrapped), home_of(creator)
        modules = (sys.modules.get(name) for name in (kind.__module__, (home or "").partition(":")[0]))
        return [module for module in modules if module and not _holds_others(module, kind)]

    def acting(self, policy: Callable[[Any], Any], observation: Any) -> Any:
        """Every agent follows the policy, each from its own observation."""
        return self.env.joined({agent: policy(observation[agent]) for agent in self.env.acting})

    def run_own_test(self, cycles: int) -> None:
        for agent in self.env.agents:
            self._played.action_space(agent).seed(SAMPLE_SEED)
        with contextlib.redirect_stdout(io.StringIO()):
            getattr(importlib.import_module(f"{PACKAGE}.test"), self.test)(self._played, num_cycles=cycles)

    def _team(self, env: Any) -> Team:
        inner, listed = env.unwrapped, optional(env, "possible_agents") or None
        is_native = _is_a(inner, Aec.base)
        is_turn_based = is_native and not (optional(env, "metadata") or {}).get("is_parallelizable")
        # Such a mask may hold only on its agent's own turn.
        has_masks = is_native and any(_has_mask(env.observation_space(agent)) for agent in listed or [])
        team = Team(env, listed, by_move=self.name == "aec" and (is_turn_based or has_masks))
        team.is_turn_based = is_turn_based
        team.wrappers = {name: name not in _USUAL_WRAPPERS for name in _wrappers(env)}
        team.result_attributes = {1: "rewards", 2: "terminations", 3: "truncations"} if is_native else {}
        team.state_space = space if isinstance(space := optional(env, "state_space"), gym.Space) else None
        return team

    def _turn(self, seen: Mapping[Hashable, _Seen], live: Iterable[Hashable], rewards: Any = None) -> Turn:
        """`seen` has those that act next, and those that this step was the last of. Their `info` counts as one."""
        live = tuple(live)
        acting = {agent: masks.given(one.observation, one.info) for agent, one in seen.items() if agent in live}
        mask = self.env.expect(acting)
        observation = {agent: one.observation for agent, one in seen.items()}
        info = dict(ChainMap(*(one.info for one in seen.values() if isinstance(one.info, dict))))
        mover = next(iter(acting), None) if self.env.by_move else None
        truncated = not live and any(one.truncated for one in seen.values())
        terminated = not live and (not truncated or all(one.terminated for one in seen.values()))
        return Turn(observation, info, mask, mover, live, rewards, terminated, truncated)


class Aec(_PettingZoo):
    name, base, test = "aec", "AECEnv", "api_test"

    def reset(self, seed: int | None) -> Turn:
        self._played.reset(seed=seed)
        return self._after_moves({}, None)

    def step(self, action: Any) -> Turn:
        env, waiting = self._played, self.env.split(action)
        rewards: dict[Hashable, Any] = {}
        done: dict[Hashable, _Seen] = {}
        while env.agents and env.agent_selection in waiting and env.agent_selection not in done:
            env.step(waiting.pop(env.agent_selection))
            rewards |= {agent: rewards.get(agent, 0) + paid for agent, paid in env.rewards.items()}
            self._dismiss(done)
        return self._after_moves(done, rewards)

    def _dismiss(self, done: dict[Hashable, _Seen]) -> None:
        """Takes the last turn of each agent that is done, and notes what it got."""
        env = self._played
        if not env.agents:  # the env has dropped them with no last turn
            done |= {agent: _Seen(None, {}, ended, env.truncations[agent]) for agent, ended in env.terminations.items()}
        while env.agents and self._is_done(agent := env.agent_selection) and agent not in done:
            observation, _, terminated, truncated, info = env.last()
            done[agent] = _Seen(observation, info, terminated, truncated)
            env.step(None)

    def _after_moves(self, done: dict[Hashable, _Seen], rewards: Any) -> Turn:
        env = self._played
        live = [agent for agent in env.agents if not self._is_done(agent)]
        if live and env.agent_selection not in live:
            raise RuntimeError(f"{env.agent_selection} is done, and it is still its turn after step(None)")
        acting = [env.agent_selection] if live and self.env.by_move else live
        seen = {agent: _Seen(env.observe(agent), env.infos[agent]) for agent in acting}
        turn = self._turn(seen if live and self.env.by_move else done | seen, live, rewards)
        last = [(agent, value) for agent, value in turn.observation.items() if value is not None or agent in live]
        return turn._replace(observation=dict(last[: 1 if self.env.by_move else None]))

    def _is_done(self, agent: Hashable) -> bool:
        return bool(self._played.terminations.get(agent, True) or self._played.truncations.get(agent))


class Parallel(_PettingZoo):
    name, base, test = "parallel", "ParallelEnv", "parallel_api_test"

    def reset(self, seed: int | None) -> Turn:
        observations, infos = self._played.reset(seed=seed)
        return self._from_dicts(observations, None, {}, {}, infos)

    def step(self, action: Any) -> Turn:
        observations, rewards, terminations, truncations, infos = self._played.step(self.env.split(action))
        return self._from_dicts(observations, dict(rewards), terminations, truncations, infos)

    def _from_dicts(self, observations: Any, rewards: Any, terminations: Any, truncations: Any, infos: Any) -> Turn:
        seen = {
            agent: _Seen(observations.get(agent), infos.get(agent), terminations.get(agent), truncations.get(agent))
            for agent in dict.fromkeys(
                [*self.env.acting, *self._played.agents] if rewards is not None else self._played.agents
            )
        }
        live = [agent for agent in self._played.agents if not (seen[agent].terminated or seen[agent].truncated)]
        turn = self._turn(seen, live, rewards)
        return turn._replace(observation={agent: observations[agent] for agent in seen if agent in observations})


def is_creator(name: str, found: object) -> bool:
    """Whether what a module has under a name makes a PettingZoo env."""
    bases = [getattr(sys.modules.get(PACKAGE), api.base, ()) for api in (Aec, Parallel)]
    if isinstance(found, type):
        return any(issubclass(found, base) for base in bases)
    return name in CREATORS and PACKAGE in sys.modules and callable(found)


def home_of(creator: Any) -> str | None:
    """`MODULE:name` for a function that another one built, as `env = make_env(raw_env)` does: the deepest."""
    if PACKAGE not in sys.modules or creator is None:
        return None
    modules = ((name, getattr(module, "__dict__", {})) for name, module in list(sys.modules.items()))
    homes = [f"{module}:{name}" for module, held in modules for name in CREATORS if held.get(name) is creator]
    return max(sorted(homes), key=lambda home: home.count("."), default=None)


def _is_a(thing: object, name: str) -> bool:
    return isinstance(thing, getattr(sys.modules.get(PACKAGE), name, ()))


def _has_mask(space: object) -> bool:
    return isinstance(space, gym.spaces.Dict) and MASK in space.spaces


def _wrappers(env: Any) -> Iterator[str]:
    """A simulator inside the env may be called `env` too, so this stops at the unwrapped one."""
    while env is not None and env is not env.unwrapped:
        yield type(env).__name__
        env = next((vars(env)[name] for name in ("env", "aec_env") if name in vars(env)), None)


def _holds_others(module: ModuleType, kind: type) -> bool:
    """Whether the module defines another env of the class's API, apart from the class's own bases."""
    base = next(base for base in kind.__mro__ if base.__module__ == f"{PACKAGE}.utils.env")
    classes = (one for one in vars(module).values() if isinstance(one, type) and one.__module__ == module.__name__)
    return any(issubclass(one, base) and one not in kind.__mro__ for one in classes)
