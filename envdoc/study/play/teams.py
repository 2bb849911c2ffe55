"""Envs of several agents as a study looks at them: the groups of like agents, their leaves, and a step's action."""

import copy
from collections.abc import Hashable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any, NamedTuple

import gymnasium as gym
from gymnasium import spaces as gym_spaces

from envdoc.study.play import masks, spaces

SEEDS = 1_000_000


class Seat(NamedTuple):
    """One of several agents."""

    agent: Hashable
    observation_space: gym.Space[Any]
    action_space: gym.Space[Any]
    place: Hashable = None  # of its part in a step's action; None where it has no part of its own


class Team(gym.Env[Any, Any]):
    """Stands for an env whose API has spaces for each agent. Its `Api` steps `played`, and never this.

    An observation is a dict by agent, of those that have one on this step. A step's action is one of three things:

    - the mover's own, where agents with one action space take turns;
    - a tuple with an action for each listed agent, of which only those that act are used;
    - a seed from which legal actions are drawn, where the env does not list its agents and so has no fixed spaces.

    `templates/snippets/team.py.jinja` does the same.
    """

    def __init__(self, played: Any, listed: Sequence[Hashable] | None, by_move: bool) -> None:
        self.played, self.by_move = played, by_move
        self.metadata = getattr(played, "metadata", {})
        self.is_listed = listed is not None
        self.agents = list(listed or [])
        self.acting: dict[Hashable, Any] = {}  # who acts next, each with its mask
        self.wrappers: dict[str, bool] = {}  # by name, from the outside in: whether it is particular to this env
        self.result_attributes: dict[int, str] = {}  # where `step` leaves its results, by their place in Gymnasium's
        self.is_turn_based = by_move
        self.state_space: gym.Space[Any] | None = None

        acted = [played.action_space(agent) for agent in self.agents]
        self.observation_space = gym_spaces.Dict({str(agent): played.observation_space(agent) for agent in self.agents})
        self._has_parts = not by_move or any(space != acted[0] for space in acted)
        if not self.is_listed:
            self.action_space = gym_spaces.Discrete(SEEDS)
        else:
            self.action_space = gym_spaces.Tuple(acted) if self._has_parts else acted[0]

    @property
    def unwrapped(self) -> Any:
        return self.played.unwrapped

    def render(self) -> Any:
        return self.played.render()

    def close(self) -> None:
        self.played.close()

    def seats(self, agents: Sequence[Hashable]) -> list[Seat]:
        has_places = self.is_listed and self._has_parts
        return [
            Seat(
                agent, self.played.observation_space(agent), self.played.action_space(agent), at if has_places else None
            )
            for at, agent in enumerate(agents)
        ]

    def expect(self, given: Mapping[Hashable, Any]) -> Any:
        """Notes who acts next, with the masks that the env gave them. It returns the mask for the step's action."""
        self.acting = {
            agent: None if mask is None else masks.fitted(self.played.action_space(agent), mask)
            for agent, mask in given.items()
        }
        if not self.is_listed or all(mask is None for mask in self.acting.values()):
            return None
        return tuple(map(self.acting.get, self.agents)) if self._has_parts else next(iter(self.acting.values()))

    def split(self, action: Any) -> dict[Hashable, Any]:
        """The action of each agent that acts on this step."""
        if self.is_listed:
            return {agent: action[self.agents.index(agent)] if self._has_parts else action for agent in self.acting}
        return {
            agent: self._drawn(agent, int(action) + at, mask) for at, (agent, mask) in enumerate(self.acting.items())
        }

    def joined(self, actions: Mapping[Hashable, Any]) -> Any:
        """The step's action, from that of each agent that acts."""
        if not self.is_listed:
            raise ValueError("a policy cannot play an env that does not list its agents")
        if not self._has_parts:
            return next(iter(actions.values()))
        return tuple(actions[agent] if agent in actions else self._drawn(agent, 0, None) for agent in self.agents)

    def _drawn(self, agent: Hashable, seed: int, mask: Any) -> Any:
        space = copy.deepcopy(self.played.action_space(agent))  # the env may draw from the original
        space.seed(seed)
        return space.sample(mask)


class Like(NamedTuple):
    """Agents whose spaces are the same."""

    seats: list[Seat]
    part: str  # as in the record's `Group`

    def key(self, role: str) -> str:
        return f"{role}.{self.part}" if self.part else role


def grouped(env: object, seats: Sequence[Seat]) -> list[Like]:
    """Behind Gymnasium's API each agent has features of its own, and the first member's stand for its group."""
    groups: list[list[Seat]] = []
    for seat in seats:
        if same := next((group for group in groups if group[0][1:3] == seat[1:3]), None):
            same.append(seat)
        else:
            groups.append([seat])
    if not isinstance(env, Team):
        return [Like(group, str(group[0].agent)) for group in groups]
    return [Like(group, str(group[0].agent).replace(".", "_") if groups[1:] else "") for group in groups]


def leaves(team: Team, groups: Sequence[Like]) -> list[spaces.Leaf]:
    """Those of each group, once. A leaf picks the values of all the group's members."""
    observed, acted = [], []
    for group in groups:
        first, pick = group.seats[0], partial(_observed, group.seats, team.is_listed)
        observed += spaces.leaves(first.observation_space, group.key("observation"), pick=pick)
        acted += spaces.leaves(
            first.action_space, group.key("action"), pick=partial(_acted, group.seats, team.is_listed)
        )
    return observed + acted


def _observed(seats: list[Seat], is_listed: bool, whole: Any) -> Iterator[Any]:
    if is_listed:
        return (whole[seat.agent] for seat in seats if seat.agent in whole)
    return (value for value in whole.values() if value in seats[0].observation_space)


def _acted(seats: list[Seat], is_listed: bool, whole: Any) -> list[Any]:
    if not is_listed:
        return []
    return [whole] if seats[0].place is None else [whole[seat.place] for seat in seats]
