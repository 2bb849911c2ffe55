"""Scores through the commands: `show --scores`, the columns of `list`, notes, the depth and the gate."""

import pytest
from helpers import trolley

LAKE = """
    import gymnasium as gym
    for name, threshold in (("Fair", 0.7), ("Unfair", 0.78)):
        entry = "gymnasium.envs.toy_text:FrozenLakeEnv"
        gym.register(f"{name}-v0", entry, max_episode_steps=100, reward_threshold=threshold)
"""
NOTE = """\
    ---
    score_defaults: {source: A paper, url: "https://example.org/paper", measured_on: Lake-v0}
    scores:
      - {ids: "*air-v0", policy: PPO, mean: 0.7123, std: 0.4, episodes: 100}
      - {ids: Fair-v0, policy: human, mean: 0.5, measured_on: a board}
    ---
"""


@pytest.fixture
def lakes(folder):
    folder.write("lakes.py", LAKE)
    folder.write("envdoc.toml", "suites = ['lakes']\nsections = []\nsteps = 200\nsearch = 200\njobs = 1\n")
    return folder


def test_only_a_threshold_above_the_optimum_is_unreachable(lakes):
    found = [one for one in lakes.json("check", status=None) if one["rule"] == "unreachable-threshold"]
    assert [(one["subject"], one["severity"]) for one in found] == [("Unfair-v0", "warning")]
    assert "expects 0.74419 within the time limit of 100 steps" in found[0]["message"]


def test_a_note_gives_published_scores_to_the_ids_that_it_names(lakes):
    lakes.write("envdoc-notes/scores.md", NOTE)
    rows = {row["policy"]: row for row in lakes.json("show", "Fair-v0", "--scores")}
    assert list(rows) == ["random", "constant", "optimal", "PPO", "human"]
    assert rows["PPO"] == {
        "components": None,
        **{"subject": "Fair-v0", "policy": "PPO", "mean": 0.7123, "stderr": 0.04, "episodes": 100},
        **{"basis": "published", "source": "A paper", "url": "https://example.org/paper", "measured_on": "Lake-v0"},
    }
    assert (rows["human"]["measured_on"], rows["human"]["stderr"]) == ("a board", None)
    table = lakes.run("show", "Unfair-v0", "--scores").stdout
    assert "0.71 ± 0.04" in table and "human" not in table


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        (", measured_on: Lake-v0", "", "scores.md:4: scores.0.measured_on"),
        (", episodes: 100", "", "std needs episodes"),
        ("mean: 0.5", "mean: .nan", "scores.md:5: scores.1.mean"),
    ],
)
def test_a_published_score_that_could_not_be_cited_is_refused(lakes, old, new, message):
    lakes.write("envdoc-notes/scores.md", NOTE.replace(old, new))
    assert message in lakes.refuse("show", "Fair-v0", "--scores")


def test_latex_has_each_score_with_its_error(folder):
    arguments = ("list", "--episodes", "30", "--columns", "random_return,random_stderr")
    (row,) = trolley(folder).json(*arguments)
    assert row["random_stderr"] > 0
    assert r" $\pm$ " in folder.run(*arguments, "--format", "latex").stdout
    assert "episodes" in folder.refuse("list", "--episodes", "0")


def test_deep_depth_plays_ten_times_as_much(lakes):
    lakes.write("envdoc-notes/Fair-v0.md", "---\ndepth: deep\n---\n")
    assert {id: row["steps_sampled"] for id, row in lakes.rows().items()} == {"Fair-v0": 2000, "Unfair-v0": 200}
    lakes.run("lock")
    assert "changed" not in lakes.run("check", "--depth", "full", status=None).stdout
