"""What an env's page says, and in what order."""

import re

import pytest
from page_records import NOT_SEEN, SEEN, catalog_of, failing, page_of, section, site_of, spec, text, words, working

from envdoc.errors import EnvdocError
from envdoc.model.base import Location
from envdoc.model.behaviour import Answer, Randomness, Rewards, Transitions
from envdoc.model.code import Code, Excerpt, ResultCode
from envdoc.model.envs import Note, Preview
from envdoc.model.features import Label, Stats
from envdoc.model.findings import Finding
from envdoc.model.runs import Ending, Reached, RewardValue, Run, StartRange, Starts
from envdoc.render import standalone

DOCSTRING = """\
A duck swims for bread.

## Action Space

Paddle or rest.

## Observation Space

| Num | Observation |
|---|---|
| 0 | position |
| 1 | hunger |

## Rewards

A crumb pays 1.

## Credits

By the ducks.
"""
REACHED = Reached(
    steps=900,
    reward_min=[-2],
    reward_max=[40],
    best_return=38,
    terms={"cost": -0.5, "crumbs": 1},
    values=[RewardValue(value=[-2], ongoing=True), RewardValue(value=[40], terminated=True, run=0)],
    endings=[
        Ending(terminated=True, truncated=False, reward_min=[40], reward_max=[40], fewest_steps=7, most_steps=9, run=0)
    ],
    runs=[Run(seed=3, moves="7*1", shows=["reward-max", "termination"], reward=[40], total=[38], terminated=True)],
)


def headings(page):
    return re.findall(r"<h2[^>]*>(.*?)</h2>", page)


def named(env, *names):
    labels = {index: Label(name=name, source="docstring") for index, name in enumerate(names)}
    return env.model_copy(update={"features": [env.features[0].model_copy(update={"labels": labels}), env.features[1]]})


def test_a_page_opens_with_the_description_the_key_facts_and_the_code():
    page = page_of(working(docstring=text(DOCSTRING)))
    opening = words(page[: page.index("<h2")])
    order = ["A duck swims", "Observation 2 numbers", "Same seed, same episode yes", 'gym.make("Pond-v1")']
    assert sorted(order, key=opening.index) == order
    assert headings(page) == [
        "Observation", "Action", "Rewards", "Starting state", "Episode end", "Randomness", "Credits",
        "Evidence and details",
    ]  # fmt: skip


@pytest.mark.parametrize(
    "written",
    [
        {"docstring": text(DOCSTRING)},
        {"documents": [text(f"# The pond\n\n{DOCSTRING}")]},
        {"notes": [Note(ids=["Pond-v1"], text=text(DOCSTRING))]},
    ],
)
def test_the_authors_text_stands_with_the_facts_on_its_topic(written):
    page = page_of(working(**written))
    assert "A duck swims" in words(page[: page.index("<h2")])
    assert section(page, "Rewards").startswith("A crumb pays 1. Measured One step paid 0 to 1")
    assert section(page, "Action").startswith("Paddle or rest.")


def test_a_readme_opens_with_its_description_and_not_with_badges_or_commands():
    readme = (
        "# pond\n\n[![CI](https://a.org/b.svg)](https://a.org)\n\n## Install\n\npip it\n\n## About\n\nA duck swims."
    )
    page = page_of(working(documents=[text(readme)]))
    assert "Suite pond A duck swims." in words(page[: page.index("<h2")])
    assert headings(page)[0] == "Observation" and "pip it" not in page


def test_a_page_takes_the_envs_part_of_a_readme():
    parts = {
        "# pond": "Many ponds.\n\n- [Usage](#usage)\n- [Citing](#citing)",
        "## Description": "A duck swims.",
        "## Weather": "It rains.\n\n```{eval-rst}\n.. autoclass:: Pond\n```",
        "## Usage": "Import it.",
        "### Rewards": "A crumb pays.",
        "## Play by hand": "Run it.\n\n```sh\npython play.py\n```",
        "### Keys": "Arrows.",
        "## Training": "PPO.",
        "### Parameters": "A batch.",
        "## Citing": "Cite us.",
    }
    readme = "\n\n".join(f"{heading}\n\n{body}" for heading, body in parts.items())
    page = page_of(working(documents=[text(readme)]))
    assert "Suite pond A duck swims." in words(page[: page.index("<h2")])
    assert all(kept in page for kept in ("Many ponds.", "It rains.", "A crumb pays."))
    assert not [word for word in ("Usage", "autoclass", "Import", "Arrows", "PPO", "batch", "Cit") if word in page]
    assert "Cite us." in page_of(working(docstring=text(readme)))  # a docstring is all about its env


def test_what_a_readme_copies_from_the_docstring_is_shown_once():
    page = page_of(working(docstring=text(DOCSTRING), documents=[text(f"# pond\n\n{DOCSTRING}\nAnd the geese.")]))
    below_the_facts = words(page.partition("</dl>")[2])
    assert [below_the_facts.count(part) for part in ("A duck swims", "A crumb", "By the ducks", "geese")] == [
        0,
        1,
        1,
        1,
    ]


def test_code_in_a_description_goes_below_with_the_line_that_introduces_it():
    page = page_of(working(docstring=text("A duck swims.\n\nFeed it:\n\n```python\nfeed('<b>')\n```")))
    assert section(page, "More about the task") == "Feed it: feed('<b>')"
    assert '<code class="language-python">feed(' in page


def test_the_fullest_description_opens_the_page():
    note = Note(ids=["Pond-v1"], text=text("A duck swims for bread, and dives for weeds."))
    page = page_of(working(docstring=text("A wrapper."), notes=[note]))
    assert "A duck swims" in page[: page.index("<h2")]
    assert section(page, "More about the task") == "A wrapper."


def test_a_readme_of_the_whole_suite_gives_way_to_the_envs_own_description():
    rows = "".join(f"| `Lake-v{number}` | Deep |\n" for number in range(3))
    readme = text(f"# pond\n\n{'A suite of ponds. ' * 20}\n\n## All envs\n\n| Id | Water |\n|-|-|\n{rows}")
    page = page_of(working(docstring=text("A duck swims. " * 10), documents=[readme]))
    assert "A duck swims" in page[: page.index("<h2")] and "Lake-v1" not in page
    assert "A suite of ponds" in section(page, "pond")


def test_an_env_that_was_not_run_says_so_once():
    page = page_of(working(depth="spec", sample=None, randomness=Randomness()))
    assert "made but not run" in words(page)
    assert headings(page) == ["Observation", "Action", "Episode end", "Evidence and details"]


def test_a_long_description_goes_on_below_the_key_facts():
    page = page_of(working(docstring=text("A duck swims.\n\n" + "It quacks. " * 100)))
    assert "quacks" not in page[: page.index("<h2")]
    assert section(page, "More about the task").count("quacks") == 100


def test_the_authors_table_gains_measured_ranges_only_where_it_names_these_dimensions():
    env = working(docstring=text(DOCSTRING))
    assert "0 position -0.25 to 0.75 1 hunger 1 to 3" in words(page_of(named(env, "position", "hunger")))
    assert "envdoc-seen" not in page_of(named(env, "hunger", "position"))


@pytest.mark.parametrize(
    ("fields", "said"),
    [
        ({"reached": REACHED}, "paid -2 to 40 in 100 random steps and 900 steps of search. That is what was reached"),
        ({"reward_range": [(0, 5)]}, "The env declares that one step pays 0 to 5. In 100 random steps, it paid 0 to 1"),
        ({"reward_range": [(0, 5)], "reached": REACHED}, "may go further. The env declares 0 to 5."),
        (
            {
                "transitions": Transitions(
                    states=4, reachable=4, starts=1, terminal=1, stochastic=False, rewards=[0, 9], flat_opening=False
                )
            },
            "One step pays 0 to 9. This is exact",
        ),
    ],
)
def test_a_reward_range_says_how_it_is_known(fields, said):
    rewards = section(page_of(working(**fields)), "Rewards")
    assert said in rewards
    assert "bound" not in rewards


def test_what_the_search_found():
    starts = Starts(resets=20, features={"observation": StartRange(min=[-0.1, 2], max=[0.1, 2])})
    page = page_of(working(reached=REACHED, starts=starts))
    rewards = section(page, "Rewards")
    assert 'reward = info["crumbs"] - 0.5 * info["cost"]' in rewards
    assert "-2 goes on 40 terminates 1" in rewards
    assert "The best single episode played here returned 38." in rewards
    assert "terminated 40 7 1" in section(page, "Episode end")
    assert "0 -0.1 to 0.1 1 2" in section(page, "Starting state")
    assert "1: (3, [(1, 7)])" in section(page, "Evidence and details")


def test_the_rewards_source_has_its_file_and_lines_and_cannot_close_its_fence():
    lines = [(41, "        crumbs = self.eat()"), (44, "        return crumbs  # ```\n<script>")]
    excerpt = Excerpt(function="Pond.step", location=Location(path="pond.py", line=40), lines=lines)
    page = page_of(working(code=Code(reward=ResultCode(excerpts=[excerpt], native="self.lib.eat"))))
    assert "# Pond.step, in pond.py\n41  crumbs = self.eat()\n44  return crumbs  # ``` &lt;script&gt;" in page
    assert "native code, through self.lib.eat" in section(page, "Rewards")


def test_randomness_in_plain_words():
    assert "Same seed, same episode yes, up to rounding" in words(page_of(working(rounding=2.8e-17)))
    too_few = Answer(reason="too few steps; set steps = 500")
    page = page_of(working(randomness=Randomness(reproducible=SEEN, history_dependent=SEEN, random_step=too_few)))
    assert "Same seed, same episode only in a fresh env" in words(page)
    assert "an action's effect is random. Why: too few steps; set steps = 500." in section(page, "Randomness")


def test_a_tag_shows_its_name_and_those_that_are_unknown_share_a_line():
    page = page_of(working(tags={"6": SEEN, "8": Answer(), "9": NOT_SEEN, "11": Answer()}))
    assert section(page, "Challenges").endswith(
        "An action's effect is random (6). Not known: The observation is incomplete (8); Generalisation (11)."
    )
    assert "An action's effect is random (6) given measured: in 100 steps" in section(page, "Evidence and details")


@pytest.mark.parametrize(("shows", "caption"), [("random", "Random actions"), ("best-return", "The best run")])
def test_a_preview_says_which_run_it_shows(shows, caption):
    assert caption in page_of(
        working(preview=Preview(animation="previews/a.webp", still="previews/b.webp", shows=shows))
    )


def test_arguments_include_those_of_a_base_class():
    env = working(
        spec=spec("Pond-v1", kwargs={"depth": "3"}), defaults={"depth": "2"}, code=Code(passed_on={"g": "10"})
    )
    assert "depth 3 the registration 2 g 10 a base class" in section(page_of(env), "Arguments")


def test_an_id_that_cannot_be_made_says_why_and_what_to_do():
    page = page_of(failing("Pond-v0", install="pip install ducks"), working("Pond-v1"), working("Pond-v2"))
    said = words(page)
    assert "could not be made. Use Pond-v2, which works. ImportError: no ducks" in said
    assert "pip install ducks" in said
    assert ("gym.make" in said, "unknown" in said) == (False, False)
    assert headings(page) == ["Versions", "Evidence and details"]


def test_a_working_id_may_be_in_another_suite_or_left_out_of_the_site():
    assert "Use Pond-v0 of the suite lake" in words(page_of(failing("Pond-v0"), working("Pond-v0", suite="lake")))
    left_out = page_of(failing("Pond-v0"), registered=[spec("Pond-v3"), spec("Pond-v0")])
    assert "The newest registered version is Pond-v3." in words(left_out)


def test_search_favours_the_current_id_of_a_game():
    envs = [working("Duel-v4", family="duel"), working("arcade/Duel-v5", family="duel"), failing("Duel-v0")]
    site = site_of(*envs, working("DuelAtDawn-v0"), working("SlowDuel-v4", family="duel"))
    assert "tags: [" not in site["envs/pond/DuelAtDawn-v0/index.md"] + site["envs/pond/SlowDuel-v4/index.md"]
    assert 'tags: ["Duel"]' in site["envs/pond/arcade-Duel-v5/index.md"]
    assert "boost: 0.5" in site["envs/pond/Duel-v4/index.md"]
    assert "boost: 0.1" in site["envs/pond/Duel-v0/index.md"]


def test_a_page_that_stands_alone_needs_no_site():
    env = named(working(docstring=text(DOCSTRING), reached=REACHED, tags={"6": SEEN}), "position", "hunger")
    finding = Finding(rule="outside-space", subject="Pond-v1", suite="pond", message="It leaves its space.")
    page = standalone.markdown(catalog_of(env), env, [finding])
    assert page.startswith("# Pond-v1\n\nA duck swims for bread.\n")
    assert "It leaves its space." in page
    assert not re.search(r"href=|\]\(|data-search|<svg|<div", page)
    assert "<td>hunger</td>" in standalone.html(catalog_of(env), env)


@pytest.mark.parametrize("name", standalone.SECTIONS)
def test_a_section_has_no_heading_and_nothing_of_a_document(name):
    env = working(docstring=text(DOCSTRING), documents=[text("From the README.\n\n## Rewards\n\nFrom the README.")])
    part = standalone.markdown(catalog_of(env), env, section=name)
    assert not re.search(r"^#+ |README|crumb", part, re.MULTILINE)
    assert part.strip()


def test_a_wrong_section_is_refused_with_the_right_ones():
    with pytest.raises(EnvdocError, match=r"no section 'reward'.*rewards"):
        standalone.markdown(catalog_of(working()), working(), section="reward")


def test_a_vector_reward_has_a_row_for_each_component():
    reached = Reached(reward_min=[0, -1], reward_max=[7, -1])
    env = working(reward_range=[(0, 20), (-1, -1)], reached=reached, sample=None)
    assert "Component Reached in one step Declared 0 0 to 7 0 to 20 1 -1 -1" in words(section(page_of(env), "Rewards"))


def test_a_cited_run_is_linked_and_is_cited_only_where_it_is_the_shortest():
    page = page_of(working(reached=REACHED))
    assert page.count('href="#run-1"') == 2 and page.count('id="run-1"') == 1
    shorter = REACHED.endings[0].model_copy(update={"fewest_steps": 5})
    page = page_of(working(reached=REACHED.model_copy(update={"endings": [shorter]})))
    assert section(page, "Episode end").endswith("Fewest steps found terminated 40 5")


@pytest.mark.parametrize(
    ("last_line", "is_shown"), [("return self.look(), reward, done", False), ("return 0, reward - cost, done", True)]
)
def test_lines_that_only_hand_on_a_native_reward_are_left_out(last_line, is_shown):
    lines = ["reward = 0.0", "for _ in range(skip):", "    reward += self.lib.act(action)", last_line]
    excerpt = Excerpt(function="Pond.step", location=Location(path="pond.py"), lines=list(enumerate(lines, 1)))
    rewards = section(
        page_of(working(code=Code(reward=ResultCode(excerpts=[excerpt], native="self.lib.act")))), "Rewards"
    )
    assert ("range(skip)" in rewards, "native code" in rewards) == (is_shown, True)


def test_a_picture_gets_no_statistics_of_its_colours():
    env = working()
    picture = env.features[0].model_copy(update={"shape": [84, 84, 2], "dtype": "uint8", "layout": "channel"})
    assert "Mean" in section(page_of(env), "Observation")
    assert "Mean" not in section(page_of(working(features=[picture, env.features[1]])), "Observation")


def test_the_noise_of_rounding_is_not_shown():
    reached = Reached(reward_min=[-4.214e-29], reward_max=[1.0000000000000002])
    said = words(page_of(working(reached=reached, defaults={"tide": "0.30000000000000004", "drop": "1e-15"})))
    assert "paid about 0 to 1 in" in said and "tide 0.3 its class drop 1e-15" in said
    assert not re.search("e-29|000000", said)


@pytest.mark.parametrize(
    ("keys", "read"), [(["pay", "pay.fish"], 'info["pay"]["fish"]'), (["pay.fish"], 'info["pay.fish"]')]
)
def test_a_term_of_the_reward_is_the_python_that_reads_it(keys, read):
    page = page_of(working(reached=Reached(terms={"pay.fish": 2}, info_keys=keys)))
    assert f"On every step played, reward = 2 * {read}." in section(page, "Rewards")


@pytest.mark.parametrize(("weight", "least", "is_doubted"), [(0.75, 1, True), (1, 1, False), (0.75, 0, False)])
def test_a_fitted_weight_of_a_constant_term_is_doubted_and_kept_off_the_first_screen(weight, least, is_doubted):
    paid = Rewards(stats=Stats(min=[0], max=[1]), nonzero=9, terms={"afloat_reward": Stats(min=[least], max=[1])})
    env = working(
        sample=working().sample.model_copy(update={"rewards": paid}),
        reached=Reached(terms={"crumbs": 2, "afloat_reward": weight}),
    )
    page = page_of(env)
    assert ('info["afloat_reward"] never changed' in section(page, "Rewards")) == is_doubted
    assert ("reward = 2 * crumbs" not in words(page[: page.index("<h2")])) == is_doubted


def test_a_name_in_a_finding_is_shown_as_code():
    message = "Update it in `step`, and not in `<b>`."
    found = Finding(rule="constant-observation", subject="Pond-v1", suite="pond", message=message)
    page = page_of(working(), findings=[found])
    assert "in <code>step</code>" in page
    assert "and not in `<b>`." in words(page)
