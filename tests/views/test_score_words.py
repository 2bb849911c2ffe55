"""A score is worded with no more than is known of it."""

import pytest
from page_records import page_of, section, spec, working

from envdoc.model.envs import Preview
from envdoc.model.runs import Reached
from envdoc.model.scores import Score
from envdoc.plumbing import wording
from envdoc.views import scores


@pytest.mark.parametrize(
    ("value", "error", "text"),
    [
        (-280.178, 12.3, "-280 ± 12"),
        (-280.178, 34, "-280 ± 30"),
        (31045.2, 412, "31000 ± 400"),
        (22.133, 1.26, "22.1 ± 1.3"),
        (0.0412, 0.0076, "0.041 ± 0.008"),
        (-0.04, 4, "0 ± 4"),
        (float("inf"), float("nan"), "inf"),
    ],
)
def test_a_mean_has_the_digits_that_its_error_supports(value, error, text):
    assert wording.estimate(value, error) == text


def score(policy="random", mean=1, spread=1, episodes=10, **fields):
    ends = {"least": [mean - spread], "greatest": [mean + spread], "stderr": [spread / 2]}
    return Score(policy=policy, mean=[mean], episodes=episodes, **ends | fields)


@pytest.mark.parametrize(
    ("given", "text"),
    [
        (score(mean=-223.7, episodes=2), "about -220, from only 2 episodes"),
        (score(mean=0, spread=0, episodes=8), "none in 8 episodes"),
        (score(mean=500, spread=0), "500 in each of 10 episodes"),
        (score(mean=5, spread=0, episodes=1), "about 5, from only 1 episode"),
        (score(unfinished_steps=900), "1.0 ± 0.5 (of the episodes that ended)"),
        (Score(policy="random", basis="exact", mean=[0.00190139], stderr=[0]), "0.001901 (exact)"),
    ],
)
def test_too_few_episodes_are_said_to_be(given, text):
    assert scores.cell(given, working()) == text


@pytest.mark.parametrize(("episodes", "differing", "share"), [(8, 0, 0), (8, 6, 0.75), (4, 3, None)])
def test_the_share_of_varied_returns_needs_a_few_episodes(episodes, differing, share):
    assert scores.varied_share(working(scores=[score(episodes=episodes, differing=differing)])) == share


def test_no_best_return_is_below_a_policys_mean():
    reached = Reached(best_return=3)
    assert scores.best_return(working(reached=reached, scores=[score("notes:drive", mean=9)])) == 10
    exact = Score(policy="optimal", basis="exact", mean=[4])
    assert scores.best_return(working(reached=reached, scores=[exact])) is None


@pytest.mark.parametrize(
    ("preview", "caption"),
    [
        ({"shows": "best-return"}, "The best run that was found. Return: -47, short of the threshold of 200."),
        ({"shows": "random"}, "Random actions. Mean return: 1.0 ± 0.5, short of the threshold of 200."),
        (
            {"shows": "policy", "policy": "learned"},
            "A typical episode of the learned policy. Mean return: 243 ± 5; the threshold is 200.",
        ),
    ],
)
def test_a_caption_has_the_score_beside_the_threshold(preview, caption):
    known = {"reached": Reached(best_return=-47), "scores": [score(), score("learned", 243, 10)]}
    env = working(spec=spec("Pond-v1", reward_threshold=200), preview=Preview(animation="a.webp", **preview), **known)
    assert caption in page_of(env)


def test_a_published_score_stays_text_and_does_not_pass_for_envdocs_own():
    said = {"source": "<script>x</script>", "url": "javascript:alert(1)", "measured_on": "<b>Pond-v0</b>"}
    published = [Score(policy=name, basis="published", mean=[77], **said) for name in ("random", "<img src=x>")]
    env = working(scores=[score(), *published])
    page = page_of(env)
    assert not any(markup in page for markup in ("<script>x", "<img src=x", "<b>Pond", "javascript:"))
    assert "random 77 Published by <script>x</script>, for <b>Pond-v0</b>" in section(page, "Rewards")
    assert scores.of(env, "random").mean == [1]
