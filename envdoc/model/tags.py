"""What the challenge tags (openai/gym issue 106) and Russell and Norvig's D-SOAKED properties mean."""

from typing import NamedTuple


class Tag(NamedTuple):
    title: str
    rule: str


TAGS = {
    "1A": Tag("Discrete observation", "No part of the observation is continuous."),
    "1B": Tag("Continuous observation", "A part is a float Box, or an integer Box of over a million states."),
    "2A": Tag("Discrete action", "A part of the action is discrete. A mixed action has 2A and 2B."),
    "2B": Tag("Continuous action", "A part of the action is continuous."),
    "3A": Tag("One action dimension", "The action is one scalar, such as one Discrete. A note may say otherwise."),
    "3B": Tag("Several action dimensions", "The action has several scalars, or a note says so."),
    "4A": Tag("Two discrete actions", "The discrete parts of the action allow at most two choices."),
    "4B": Tag("More than two discrete actions", "The discrete parts of the action allow more than two choices."),
    "5": Tag("Several rewards at once", "The reward is a vector, or a note says so."),
    "6": Tag("An action's effect is random", "From one state, the same actions can give different outcomes."),
    "7": Tag("The goal changes", "The observation's desired_goal varies, or a note says so."),
    "8": Tag(
        "The observation is incomplete",
        "With no random step, one observation and action led to two different outcomes, or a note says so.",
    ),
    "9": Tag(
        "The reward is flat near the start",
        "No change of reward and no termination within 20 steps: exact from a transition table, otherwise as sampled.",
    ),
    "10": Tag("Task recognition", "A note says so."),
    "11": Tag("Generalisation", "A note says so."),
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
