"""The facts that open an env's page."""

import re

import pytest
from page_records import page_of, spec, text, words, working

from envdoc.model.base import Location
from envdoc.model.features import Label
from envdoc.model.findings import Finding
from envdoc.model.runs import Ending, Reached, RewardValue, Run
from envdoc.model.scores import Score

RANDOM = Score(policy="random", basis="measured", mean=[2], stderr=[0.5], least=[0], greatest=[5], episodes=30)
OPTIMAL = Score(policy="optimal", basis="exact", mean=[7.5])
PUBLISHED = [
    Score(policy=policy, basis="published", mean=[mean], source="A paper", measured_on="Pond-v0, with ten seeds")
    for policy, mean in {"DQN": 30, "human": 20, "PPO": 40}.items()
]
VALUES = [RewardValue(value=[-1], ongoing=True), RewardValue(value=[9], terminated=True)]
REACHED = Reached(reward_min=[-1], reward_max=[9], values=VALUES)
WON = Ending(terminated=True, truncated=False, reward_min=[9], reward_max=[9], fewest_steps=1, most_steps=1, run=0)
SOLVED = Reached(best_return=9, endings=[WON], runs=[Run(seed=1, moves="0")])


def glance(env, **options):
    found = re.findall(r"<dt>(.*?)</dt><dd>(.*?)</dd>", page_of(env, **options), re.DOTALL)
    return {title: words(said) for title, said in found}


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"scores": [RANDOM]}, "not known 5 is the best episode found here; random play gets 2.0 ± 0.5."),
        ({"scores": [RANDOM], "reached": Reached(best_return=9)}, "not known 9 is the best episode found here;"),
        ({"scores": [RANDOM], "reached": SOLVED}, "9 is the best episode found here Random"),
        ({"spec": spec("Pond-v1", reward_threshold=8)}, "8 is registered as solved"),
        (
            {"spec": spec("Pond-v1", reward_threshold=8), "scores": [OPTIMAL]},
            "7.5 is the best possible mean 8 is registered as solved.",
        ),
        ({"scores": PUBLISHED}, "40 is published for Pond-v0 (PPO) 20 is published for Pond-v0 (human)."),
    ],
)
def test_a_good_score_is_the_firmest_figure_that_is_known(fields, said):
    assert glance(working(**fields))["Good score"].startswith(said)


def test_the_spaces_are_told_by_their_names_or_else_by_the_author():
    env = working(docstring=text("A duck.\n\n## Observation\n\nWhere it is.\n\n## Action\n\nIts feet."))
    meanings = {value: Label(name=name, source="note") for value, name in enumerate(["paddle", "rest"])}
    env = env.model_copy(
        update={"features": [env.features[0], env.features[1].model_copy(update={"meanings": meanings})]}
    )
    assert glance(env)["Observation"].endswith("Its docs say: Where it is.")
    assert glance(env)["Action"] == "one of 2 values Discrete(2) paddle; rest"


@pytest.mark.parametrize(
    ("rewards", "said"),
    [
        ("A crumb pays 1.\n\nMore.", "Its docs say: A crumb pays 1."),
        ("It pays:\n\n- 9 for bread\n- -1 a step", "Its docs say: It pays: 9 for bread -1 a step"),
        (
            "Each step has a reward.\n\nMore.",
            "Runs were paid -1 during an episode, and 9 on the step that terminated one.",
        ),
        ("A crumb pays 1. " + "It is " + "very " * 60 + "good.", "Its docs say: A crumb pays 1."),
        ("Set `pay`:\n\n- `sparse`: 1 at the end.\n- `shaped`: the distance.", "Its docs say: shaped: the distance."),
        ("A crumb pays 1.\n\nWith `dense`, it is the distance.", "that terminated one."),
    ],
)
def test_the_reward_is_quoted_only_where_the_text_is_short_and_about_this_id(rewards, said):
    made = {
        "spec": spec("Pond-v1", kwargs={"dense": "True", "pay": "'shaped'"}),
        "defaults": {"dense": "False"},
        "reached": REACHED,
    }
    assert glance(working(docstring=text(f"A duck.\n\n## Rewards\n\n{rewards}"), **made))["Reward per step"].endswith(
        said
    )


def test_a_false_statement_is_not_quoted():
    place = Location(path="pond.py", line=14)
    false = Finding(rule="wrong-reward", subject="Pond-v1", suite="pond", message="It does not.", location=place)
    env = working(docstring=text("A duck.\n\n## Rewards\n\nA crumb pays 100."))
    assert "100" in glance(env)["Reward per step"]
    assert "100" not in glance(env, findings=[false])["Reward per step"]


def test_one_long_paragraph_gives_way_to_its_first_sentence():
    page = page_of(working(docstring=text("A duck swims for bread. " + "It quacks. " * 100)))
    above, _, below = page.partition("<dl")
    assert ("A duck swims for bread." in above, "quacks" in above, below.count("quacks")) == (True, False, 100)


def test_a_page_does_not_open_with_a_citation_alone():
    written = "This environment was introduced in a paper.\n\nA duck swims for bread. " + "It quacks. " * 100
    above = page_of(working(docstring=text(written))).partition("<dl")[0]
    assert "introduced in a paper" in above and "A duck swims for bread." in above
