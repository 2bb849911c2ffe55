import gymnasium as gym


class Corridor(gym.Env):
    """
    ## Description
    Walk to the right end of a corridor.

    ## Observation Space
    The observation space is `Discrete(5)`: the cell that the agent is in.

    ## Action Space
    - 0: Step left
    - 1: Step right

    ## Episode End
    It terminates at the last cell. It is truncated after 50 steps.
    """

    observation_space = gym.spaces.Discrete(5)
    action_space = gym.spaces.Discrete(2)

    def __init__(self, slip=0.0):
        self.slip = slip

    def reset(self, *, seed=None, options=None):
        super().reset(seed=seed)
        self.cell = 0
        return self.cell, {}

    def step(self, action):
        if self.np_random.random() >= self.slip:
            self.cell = max(0, self.cell + 2 * int(action) - 1)
        return self.cell, float(self.cell == 4), self.cell == 4, False, {}


gym.register("Corridor-v0", Corridor, max_episode_steps=30)
