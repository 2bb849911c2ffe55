"""
# Relay

| Import             | `from zoo import relay`                 |
|--------------------|-----------------------------------------|
| Parallel API       | Yes                                     |
| Agents             | `agents= [runner_0, ..., runner_2, coach]` |
| Agent Count        | 4                                       |
| Action Values      | Discrete(2), Discrete(3)                |
| Observation Shape  | (3),(1)                                 |
| Observation Values | [0,6]                                   |
| State Shape        | (3,)                                    |

Three runners move on, and all are paid for each stride. The first runner leaves after two cycles.
"""

import numpy as np
from gymnasium import spaces
from pettingzoo import ParallelEnv
from pettingzoo.utils import parallel_to_aec

RUNNERS = ["runner_0", "runner_1", "runner_2"]


def env(**kwargs):
    return parallel_to_aec(parallel_env(**kwargs))


class parallel_env(ParallelEnv):
    metadata = {"name": "relay_v0", "render_modes": []}
    render_mode = None

    def __init__(self, max_cycles=6, objectives=None):
        self.possible_agents, self.max_cycles, self.objectives = [*RUNNERS, "coach"], max_cycles, objectives
        self.state_space = spaces.Box(0, 6, (3,), np.float32)
        self._observed = {agent: spaces.Box(0, 6, (1,), np.float32) for agent in RUNNERS} | {"coach": self.state_space}
        self._acted = {agent: spaces.Discrete(2) for agent in RUNNERS} | {"coach": spaces.Discrete(3)}

    def observation_space(self, agent):
        return self._observed[agent]

    def action_space(self, agent):
        return self._acted[agent]

    def state(self):
        return self.places.copy()

    def observations(self):
        own = {agent: self.state()[at : at + 1] for at, agent in enumerate(RUNNERS)} | {"coach": self.state()}
        return {agent: own[agent] for agent in self.agents}

    def reset(self, seed=None, options=None):
        self.agents, self.places, self.cycle = self.possible_agents[:], np.zeros(3, np.float32), 0
        return self.observations(), {agent: {} for agent in self.agents}

    def step(self, actions):
        strides = np.array([actions.get(agent, 0) for agent in RUNNERS])
        self.places += strides
        self.cycle += 1
        paid = float(strides.sum() + actions["coach"])
        rewards = dict.fromkeys(self.agents, np.full(self.objectives, paid) if self.objectives else paid)
        terminations = {agent: agent == "runner_0" and self.cycle == 2 for agent in self.agents}
        truncations = dict.fromkeys(self.agents, self.cycle >= self.max_cycles)
        given = self.observations(), rewards, terminations, truncations, {agent: {} for agent in self.agents}
        self.agents = [agent for agent in self.agents if not (terminations[agent] or truncations[agent])]
        return given
