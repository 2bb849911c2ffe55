"""
# Nim

| Creation           | `make("aec", "zoo/nim-v0")`        |
|--------------------|------------------------------------|
| Actions            | Discrete                           |
| Parallel API       | No                                 |
| Agents             | `agents= ['player_0', 'player_1']` |
| Agents             | 2                                  |
| Action Shape       | (1,)                               |
| Action Values      | Discrete(3)                        |
| Observation Shape  | (1,)                               |
| Observation Values | [0,7]                              |

Two players take one to three matches in turn. Who takes the last one wins.

### Arguments

```python
make("aec", "zoo/nim-v0", matches=7, prize=1, first="player_0")
```

`matches`: how many there are at first
"""

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv
from pettingzoo.utils import wrappers


def env(**kwargs):
    return wrappers.OrderEnforcingWrapper(wrappers.TerminateIllegalWrapper(raw_env(**kwargs), illegal_reward=-5))


class raw_env(AECEnv):
    metadata = {"name": "nim_v0", "render_modes": []}

    def __init__(self, matches=7, prize=1, first="player_0"):
        self.prize, self.first = prize, first
        self.possible_agents, self.matches = ["player_0", "player_1"], matches
        parts = {"observation": spaces.Box(0, matches, (1,), np.int8), "action_mask": spaces.Box(0, 1, (3,), np.int8)}
        self._observed, self._acted = spaces.Dict(parts), spaces.Discrete(3)

    def observation_space(self, agent):
        return self._observed

    def action_space(self, agent):
        return self._acted

    def observe(self, agent):
        is_legal = (np.arange(3) < self.left) & (agent == self.agent_selection)
        return {"observation": np.array([self.left], np.int8), "action_mask": is_legal.astype(np.int8)}

    def reset(self, seed=None, options=None):
        self.agents, self.agent_selection, self.left = self.possible_agents[:], self.first, self.matches
        self.rewards, self._cumulative_rewards = dict.fromkeys(self.agents, 0), dict.fromkeys(self.agents, 0)
        self.terminations, self.truncations = dict.fromkeys(self.agents, False), dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}

    def step(self, action):
        if self.terminations[self.agent_selection]:
            self._was_dead_step(action)
            return
        mover, other = sorted(self.agents, key=lambda agent: agent != self.agent_selection)
        self.left -= int(action) + 1
        if self.left == 0:
            self.rewards = {mover: self.prize, other: -self.prize}
            self.terminations = dict.fromkeys(self.agents, True)
        self.agent_selection = other
        self._accumulate_rewards()
