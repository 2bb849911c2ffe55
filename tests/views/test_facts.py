"""Each fact has one record, and every place that shows it reads that record."""

import math
from dataclasses import replace

import pytest
from helpers import REPOSITORY
from page_records import page_of, section, site_of, words
from views.records import box, catalog, dead, discrete, env, randomness, sample

from envdoc.model.behaviour import Answer, Limit, Randomness, Transitions
from envdoc.model.runs import Ending, Reached
from envdoc.model.scores import Score
from envdoc.views import brief, diff, episodes
from envdoc.views.env_facts import ENV_COLUMNS, ENV_FACTS
from envdoc.views.fact import Fact, Replies
from envdoc.views.spaces import in_words

TABLE = Transitions(states=2, reachable=2, starts=1, terminal=1, stochastic=False, rewards=[-1, 9], flat_opening=False)
SEARCHED = Reached(reward_min=[-3], reward_max=[100])


def test_the_reference_says_what_the_columns_say():
    page = (REPOSITORY / "site/docs/reference/columns.md").read_text("utf-8")
    rows = [
        f"| `{column.key}`{'' if column.listed else ' †'} | {column.heading} | {column.kind} | {column.meaning} |"
        for column in ENV_COLUMNS.values()
    ]
    table = "\n".join(["|---|---|---|---|", *rows, "", ""])
    assert table in page, f"The page's table should be:\n{table}"


@pytest.mark.parametrize(
    ("space", "kind"),
    [
        (discrete(4), "discrete"),
        (box(128, dtype="uint8"), "vector"),
        (box(5, 5), "vector"),
        (box(4, 128, dtype="uint8"), "vector"),
        (box(7, 7, 3, dtype="uint8"), "image"),
        (box(3, 64, 64, layout="channel"), "image"),
        (box(84, 84, dtype="uint8"), "image"),
        (box(8, 84, 84, dtype="uint8"), "image"),
        (box(3, within="Graph"), "other"),
        ({"kind": "Text", "text": "Text(1, 9)"}, "text"),
        ({"kind": "Mission", "text": "Mission", "dtype": "str"}, "text"),
        ({"kind": "Board", "text": "Board"}, "other"),
    ],
)
def test_kinds_of_observation(space, kind):
    assert ENV_COLUMNS["obs_kinds"].get(env("A-v0", space)) == [kind]


def test_only_a_few_channels_make_an_image():
    words = [in_words(env("A-v0", box(10, 10, channels, dtype="uint8")), "observation") for channels in (3, 7)]
    assert words == ["an image of 10 × 10 × 3", "a grid of 10 × 10 × 7"]


def test_rewards_and_endings_cover_the_search_and_fall_back_on_the_sample():
    keys = ("reward_min", "reward_max", "best_return", "terminates", "reward_terms")
    sampled = env("A-v0", sample=sample(0, 1), scores=[Score(policy="random", mean=[2], greatest=[3])])
    ending = Ending(terminated=True, truncated=False, fewest_steps=1, most_steps=1)
    reached = Reached(reward_min=[-1], reward_max=[9], best_return=12, endings=[ending], terms={"a": 1, "b": -0.5})
    searched = sampled.model_copy(update={"reached": reached})
    assert [ENV_COLUMNS[key].get(sampled) for key in keys] == [0, 1, 3, None, None]
    assert [ENV_COLUMNS[key].text(searched) for key in keys] == ["-1", "9", "12", "yes", "1 × a - 0.5 × b"]


def test_endings_with_one_cause_share_a_row_though_another_kind_stands_between_them():
    def ending(cause, reward, steps, truncated=False):
        paid = {"reward_min": [reward], "reward_max": [reward], "fewest_steps": steps, "most_steps": steps}
        return Ending(terminated=True, truncated=truncated, causes=[cause], **paid)

    kinds = [ending("dug", 8, 3), ending("dug", 9, 50, truncated=True), ending("sank", -5, 7), ending("dug", -1, 2)]
    table = episodes.endings(env("A-v0", reached=Reached(endings=kinds)), cites_runs=False)
    assert [list(row) for row in table.rows] == [
        ["terminated", "dug", "-1 to 8", "2"],
        ["terminated and truncated", "dug", "9", "50"],
        ["terminated", "sank", "-5", "7"],
    ]


def test_every_column_reads_an_id_that_cannot_be_made():
    known = {key for key, column in ENV_COLUMNS.items() if column.get(dead("A-v0")) not in (None, [], False)}
    assert known == {"id", "suite", "status", "error"}


@pytest.mark.parametrize(
    ("fields", "expected"),
    [
        ({}, "?"),
        ({"sample": sample(0, 2)}, "0 to 2 (reached)"),
        ({"sample": sample(0, 2), "reached": SEARCHED}, "-3 to 100 (reached)"),
        ({"reward_range": [(0, 5)]}, "0 to 5 (declared)"),
        ({"reward_range": [(0, 0.1)], "sample": sample(0, 0.10000000149)}, "0 to 0.1 (declared)"),
        ({"reward_range": [(0, 1)], "sample": sample(0, 2)}, "0 to 2 (reached)"),
        ({"reward_range": [(-math.inf, math.inf)], "sample": sample(1, 1)}, "1 (reached)"),
        ({"reward_range": [(0, math.inf)]}, "?"),
        ({"reward_range": [(0, 1), (-1, -1)]}, "0 to 1; -1 (declared)"),
        ({"reward_range": [(-50, 50)], "transitions": TABLE, "sample": sample(0, 0)}, "-1 to 9 (exact)"),
        ({"transitions": TABLE, "reached": SEARCHED}, "-3 to 100 (reached)"),
    ],
)
def test_a_reward_range_is_the_best_that_runs_do_not_contradict(fields, expected):
    assert ENV_FACTS["reward_range"].text(env("A-v0", **fields)) == expected


def test_determinism_claims_no_more_than_was_seen():
    cases = [randomness(), randomness(start=True), randomness(step=True), randomness(reproducible=False)]
    assert [ENV_FACTS["determinism"].get(env("A-v0", randomness=case)) for case in cases] == [
        "no randomness seen",
        "random start",
        "random steps",
        "not reproducible",
    ]
    assert ENV_FACTS["determinism"].get(dead("A-v0")) is None


def test_every_fact_has_words_for_an_id_that_cannot_be_made_and_says_only_what_is_known():
    gone = dead("A-v0")
    assert all(isinstance(fact.text(gone), str) for fact in ENV_FACTS.values())
    said = {key for key, fact in ENV_FACTS.items() if fact.in_full(gone)}
    assert said == {"id", "suite", "status", "error", "cut_short", "nondeterministic"}


@pytest.mark.parametrize(
    ("key", "answer", "fields", "cell"),
    [
        ("random_step", Answer.measured(True, ""), {}, "yes"),
        ("random_step", Answer.measured(False, ""), {}, "not seen"),
        ("random_step", Answer(value=False, origin="declared"), {}, "no"),
        ("random_step", Answer(), {}, "?"),
        ("random_step", Answer(too_few_steps=True), {"cut_short": True}, "too few steps"),
        ("random_step", Answer(), {"cut_short": True}, "?"),  # it is unknown for another reason
        ("reproducible", Answer.measured(True, ""), {}, "yes"),
        ("reproducible", Answer.measured(False, ""), {}, "no"),
    ],
)
def test_an_answer_is_a_value_and_its_words_claim_no_more_than_was_measured(key, answer, fields, cell):
    asked, fact = env("A-v0", randomness=Randomness(**{key: answer}), **fields), ENV_FACTS[key]
    assert (fact.get(asked), fact.text(asked)) == (answer.value, cell)
    assert fact.known(asked) == (None if answer.value is None else cell)


def test_a_difference_has_words_for_readers_and_a_plain_no_for_programs():
    slippery, firm = (env("A-v0", depth="full", randomness=randomness(step=step)) for step in (True, False))
    line = diff.envs(slippery, firm)[0]
    assert line.sides == ("yes", "not seen")
    assert line.row == {"subject": "A-v0", "fact": "random step", "a": "yes", "b": "no", "differs": True}

    declared = firm.randomness.model_copy(update={"random_step": Answer(value=False, origin="declared")})
    assert diff.envs(firm, firm.model_copy(update={"randomness": declared})) == []


def test_a_comparison_shows_what_a_cell_would_round_away():
    a, b = (env("A-v0", dt=dt) for dt in (0.100001, 0.100002))
    assert ENV_FACTS["dt"].text(a) == ENV_FACTS["dt"].text(b)
    assert [line.sides for line in diff.envs(a, b)] == [("0.100001", "0.100002")]


def test_a_variant_is_set_beside_its_id_in_the_words_of_the_columns():
    rich = env("A-v0", variant="rich", sample=sample(0, 5), randomness=randomness(step=True), dt=0.5)
    page = page_of(env("A-v0", sample=sample(0, 1), randomness=randomness(), variants={"rich": rich}))
    assert "Default rich Random step not seen yes Tags" in section(page, "Variants")  # a reached range is no difference


def test_new_words_in_a_record_reach_every_place(monkeypatch):
    reworded = replace(ENV_FACTS["random_step"], page_heading="It slips", replies=Replies(not_seen="never caught"))
    monkeypatch.setitem(ENV_FACTS, "random_step", reworded)
    monkeypatch.setattr(brief, "LINES", ("random_step",))
    slippery, firm = (env(f"A-v{n}", depth="full", randomness=randomness(step=not n)) for n in (0, 1))
    assert "It slips  never caught" in brief.as_text(firm, catalog(firm))
    assert "It slips never caught" in section(page_of(firm), "Randomness")
    assert "| It slips (random step) |" in site_of(firm)["envs/tags/index.md"]
    assert diff.envs(slippery, firm)[0].sides == ("yes", "never caught")


def test_a_new_fact_needs_a_record_and_its_key_where_it_should_appear(monkeypatch, tmp_path):
    monkeypatch.setitem(ENV_FACTS, "parts", Fact("parts", "Parts", "", "number", lambda env: len(env.features)))
    monkeypatch.setattr(brief, "LINES", ("parts",))
    (tmp_path / "env").mkdir()
    fragment = '{% for fact, phrase in facts.stated(env, "parts") %}{{ fact.title }}: {{ phrase }}{% endfor %}'
    (tmp_path / "env/facts.md").write_text(fragment, "utf-8")
    plain = env("A-v0")
    assert brief.as_text(plain, catalog(plain)).endswith("Parts  2")
    assert "Parts: 2" in words(page_of(plain, overrides=tmp_path))


def test_the_headline_of_an_episode_says_only_what_runs_showed():
    def said(key, steps, source="spec", **fields):
        endings = [Ending(terminated=True, truncated=False, fewest_steps=steps, most_steps=steps)]
        limit = Limit(steps=50, origin="declared", source=source)
        played = env("A-v0", limit=limit, sample=sample(0, 1), reached=Reached(endings=endings), **fields)
        return "; ".join(ENV_FACTS[key].in_full(played)[:2])

    assert said("terminates", 9) == "up to 50 steps; it can terminate sooner"
    assert said("terminates", 50, "unwrapped.max_steps") == "up to 50 steps; every run ended at the limit"
    assert said("terminates", 9, "unwrapped.max_steps").startswith("up to about 50 steps")
    assert said("reward_range", 9, cut_short=True) == "0 to 1; reached in runs, in only 100 steps; it may go further"


def test_a_variant_whose_samples_alone_differ_is_not_called_the_same():
    rich = env("A-v0", variant="rich", sample=sample(0, 5))
    page = page_of(env("A-v0", sample=sample(0, 1), variants={"rich": rich}))
    assert "Default rich No sure difference was found" in section(page, "Variants")
