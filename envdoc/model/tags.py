"""What the challenge tags (openai/gym issue 106) and Russell and Norvig's D-SOAKED properties mean."""

from typing import NamedTuple


class Tag(NamedTuple):
    title: str
    rule: str  # how envdoc decides it
    meaning: str = ""  # for a person who must decide it
    other_names: tuple[str, ...] = ()  # what a reader may search for


TAGS = {
    "1A": Tag("Discrete observation", "No part of the observation is continuous or very large."),
    "1B": Tag(
        "Continuous or very large observation",
        "A part holds floats, or whole numbers with over a million states, as an image or a grid does.",
    ),
    "2A": Tag("Discrete action", "A part of the action is discrete. A mixed action has 2A and 2B."),
    "2B": Tag("Continuous action", "A part of the action is continuous."),
    "3A": Tag("One action dimension", "The action is one scalar, such as one Discrete. A note may say otherwise."),
    "3B": Tag("Several action dimensions", "The action has several scalars, or a note says so."),
    "4A": Tag("Two discrete actions", "The discrete parts of the action allow at most two choices."),
    "4B": Tag("More than two discrete actions", "The discrete parts of the action allow more than two choices."),
    "5": Tag(
        "Several rewards at once",
        "The reward is a vector, or a note says so.",
        "The agent must trade off objectives that the env does not add up for it, such as speed against fuel.",
        ("multi-objective",),
    ),
    "6": Tag(
        "An action's effect is random",
        "From one state, the same actions can give different outcomes.",
        "Chance acts during an episode, as on slippery ice or with sticky actions. A random start alone is not enough.",
        ("stochastic", "nondeterministic"),
    ),
    "7": Tag(
        "The goal changes",
        "The observation's desired_goal varies, or a note says so.",
        "The rules stay the same, but what the agent must reach differs between episodes, like a taxi's destination.",
        ("goal-conditioned", "multi-goal"),
    ),
    "8": Tag(
        "The observation is incomplete",
        "With no random step, one observation and action led to two different outcomes, or a note says so.",
        "Ask whether an agent that remembers earlier steps, or sees inside the env, could predict more than one that "
        "sees only the current observation. A hidden card, a view of part of a maze and a picture that shows no "
        "speed all earn the tag. A step counter that only the time limit uses does not.",
        ("partially observable", "POMDP"),
    ),
    "9": Tag(
        "The reward is flat near the start",
        "No change of reward and no termination within 20 steps. This is exact where there is a transition table. "
        "Otherwise the tag is given when neither random play nor a search of 20-step runs shows either.",
        "Ask whether any 20 actions from the start can earn a different reward from any other, or end the episode. "
        "If none can, the agent must explore with nothing to guide it. A car that pays -1 a step until it tops a "
        "far hill earns the tag. A maze whose exit is five steps away does not, however sparse its reward.",
        ("sparse reward", "hard exploration"),
    ),
    "10": Tag(
        "Task recognition",
        "A note says so.",
        "Ask whether the agent must first work out which of several tasks it faces, because each needs different "
        "behaviour. An env that picks one of several games at each reset earns the tag. One task whose target "
        "moves is tag 7.",
        ("multi-task",),
    ),
    "11": Tag(
        "Generalisation",
        "A note says so.",
        "Ask whether the agent is judged on situations that it never met in training, so that learning them by "
        "heart fails. Levels that are generated anew for each episode, or held back for testing, earn the tag. "
        "Small noise on one fixed start does not.",
        ("generalization", "procedural generation"),
    ),
}
PROPERTIES = {
    "determinism": ("deterministic", "stochastic"),
    "staticness": ("static", "dynamic", "semidynamic"),
    "observability": ("full", "partial"),
    "agency": ("single-agent", "multi-agent"),
    "knowledge": ("known", "unknown"),
    "episodicness": ("episodic", "sequential"),
    "discreteness": ("discrete", "continuous"),
}
