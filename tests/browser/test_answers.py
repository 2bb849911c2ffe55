"""The site answers a researcher's questions without misleading: in its search, its overview and a page."""

import pandas
import pytest
from browser.tabs import PHONE, serious_violations
from helpers import REPOSITORY, Folder, served, shown_ids
from playwright.sync_api import expect
from views.records import box, catalog, dead, discrete, env, limit, randomness, sample

from envdoc.model.behaviour import Answer
from envdoc.model.features import Feature, Space
from envdoc.model.runs import Reached, RewardValue, Run
from envdoc.model.scores import Score

HEADER = "| Num | Observation | Min | Max | Name in the model | Joint | Unit |\n" + "|---" * 7 + "|\n"
ROWS = "".join(f"| {at} | height of part {at} | -Inf | Inf | joint_{at} | hinge | position |\n" for at in range(11))
HOP = f"""{"A leg hops to the right, and must not fall. " * 17}

## Observation Space

{HEADER}{ROWS}
## Rewards

{"It pays 1 for each step, and its speed. " * 7}
"""
JOINTS = ["main_shoulder_pan", "main_gripper"]


def hop(id, most, random, **fields):
    scores = [Score(policy="random", basis="measured", mean=[random], stderr=[1], episodes=50)]
    spec = {"version": int(id[-1]), "entry_point": "zoo.envs.mujoco:Hop", "reward_threshold": 3800}
    return env(id, box(11), box(3), limit=limit(1000), sample=sample(-1, most), scores=scores, spec=spec, **fields)


def grid_world():
    made = env("Grid-v0", box(7, 7, 3, dtype="uint8"), suite="mo_gymnasium_robotics", hidden_state=Answer(value=True))
    image, action = made.features
    parts = [
        image.model_copy(update={"key": "observation.image"}),
        Feature(key="observation.goal", kind="Text", text="Text"),
    ]
    return made.model_copy(update={"features": [*parts, action], "observation_space": Space(kind="Dict", text="Dict")})


RUNS = Reached(
    reward_min=[-4.214e-29],
    reward_max=[1.0000000000000002],
    values=[RewardValue(value=[1], terminated=True, run=0)],
    runs=[Run(seed=3, moves="0 1 " * 200, shows=["reward-max"], reward=[1], total=[1])],
)
ENVS = catalog(
    dead("Hop-v2"),
    hop("Hop-v4", 3.3, 17, simulator={"Frame skip": "4"}),
    hop("Hop-v5", 3.1, 16, simulator={"Frame skip": "4"}, defaults={"frame_skip": "4", "file": "'a'"}, about=HOP),
    hop("HopHigh-v5", 9, 300, about="Hop, hop, hop: a robot that hops as Hop-v2 did."),
    env(
        "Lake-v1", discrete(16), sample=sample(0, 1), reached=RUNS, hidden_state=Answer(value=False, origin="measured")
    ),
    *(
        env(
            f"{game}-v4",
            box(210, 160, 3, dtype="uint8"),
            limit=limit(54000, 27000),
            spec={"entry_point": "ale:AtariEnv"},
        )
        for game in ("Pong", "Boxing", "Tennis")
    ),
    grid_world(),
    hop("mo-hop-v5", 3, 16, suite="mo", randomness=randomness()),
    *(env(f"Row{at}-v0", suite="rows", limit=limit(2000 + at)) for at in range(30)),
)


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("answers"))
    folder.write("catalog.json", ENVS.to_json())
    features = {"action": {"dtype": "float32", "shape": [2], "names": JOINTS}}
    folder.write("arm/meta/info.json", {"codebase_version": "v2.1", "fps": 30, "features": features})
    folder.write("site/docs/config.md", (REPOSITORY / "site/docs/reference/config.md").read_text("utf-8"))
    folder.run("build", "--catalog", "catalog.json", "--dataset", "arm")
    with served(folder / "site") as address:
        yield f"{address}html/"


def column(page, heading):
    at = page.locator(".envdoc-rows th").all_text_contents().index(heading)
    return dict(
        zip(shown_ids(page), page.locator(f".envdoc-rows td:nth-child({at + 1})").all_text_contents(), strict=True)
    )


def search(page, home, words):
    """The results for some words, entered at once so that no result is one for their first letters."""
    page.goto(home)
    page.locator(".md-search__input").fill(words)
    page.keyboard.press("End")  # the theme searches when a key is let go
    return page.locator(".md-search-result__item")


@pytest.mark.parametrize(
    ("words", "place"),
    [
        ("Hop", "envs/zoo/Hop-v5/"),
        ("hop-v2", "envs/zoo/Hop-v2/"),
        ("Hop-v4", "envs/zoo/Hop-v4/"),
        ("atari", "envs/?text=atari"),
    ],
)
def test_an_exact_name_is_the_first_result_and_is_listed_once(page, home, words, place):
    results = search(page, home, words)
    expect(results.nth(1)).to_be_attached()
    expect(results.first.locator("a")).to_have_attribute("href", home + place)
    expect(results.locator(f'a[href="{home}{place}"]')).to_have_count(1)
    page.keyboard.press("Enter")
    expect(page).to_have_url(home + place)


def test_an_exact_name_is_first_before_the_theme_has_searched_for_it(page, home):
    results = search(page, home, "Hop")
    expect(results.nth(1)).to_be_attached()
    expect(results.first).to_contain_class("envdoc-exact")
    first = page.locator(".md-search__input").evaluate("""(box) => {
      box.value = "Hop-v4";
      box.dispatchEvent(new Event("input"));
      return document.querySelector(".md-search-result__link").href;
    }""")
    assert first == f"{home}envs/zoo/Hop-v4/"


@pytest.mark.parametrize(
    ("words", "target"),
    [("shoulder_pan", "tr.envdoc-found"), ("gripper", "tr.envdoc-found"), ("unlocked_info", ":target")],
)
def test_a_result_leads_to_the_row_or_the_key(page, home, words, target):
    search(page, home, words).first.locator(f"a[href*='h={words}#']").click()
    expect(page.locator(target)).to_contain_text(words)
    expect(page.locator(target)).to_be_in_viewport()


@pytest.mark.parametrize(
    ("address", "found"),
    [
        ("envs/?text=robot", ["HopHigh-v5", "Grid-v0"]),
        ("envs/?text=image", ["Boxing-v4", "Pong-v4", "Tennis-v4", "Grid-v0"]),
        ("envs/?text=hop-v2&failing=1", ["Hop-v2", "HopHigh-v5"]),
        ("datasets/?text=lerobot", ["arm"]),
        ("datasets/?text=gripper", ["arm"]),
        ("envs/?min.obs_size=100&sort=-observation_space", ["Boxing-v4", "Pong-v4", "Tennis-v4", "Grid-v0"]),
        ("envs/?min.min_steps=2029", ["Boxing-v4", "Pong-v4", "Tennis-v4", "Row29-v0"]),
        ("envs/?min.reward_range=0&max.reward_range=1", ["Lake-v1"]),
    ],
)
def test_a_filter_keeps_every_row_that_it_should(page, home, address, found):
    page.goto(home + address)
    assert shown_ids(page) == found


def test_an_env_that_may_not_fit_is_marked_and_comes_later(page, home):
    page.goto(f"{home}envs/?suite=zoo")
    page.get_by_text("What can your algorithm handle?").click()
    page.locator("[name=cannot][value='8']").check()
    answers = column(page, "Incomplete observations")
    assert list(answers.items())[:2] == [("Lake-v1", "not seen"), ("Boxing-v4", "unknown")]
    expect(page.locator("[role=status]")).to_have_text("7 of 40 envs: 1 fit, and for 6 that is unknown")
    expect(page.locator("tr.doubtful")).to_have_count(6)
    assert serious_violations(page) == []


@pytest.mark.parametrize("width", [1360, 390])
def test_a_new_order_shows_its_top(page, home, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{home}envs/")
    page.get_by_role("link", name="Row29-v0").scroll_into_view_if_needed()
    expect(page.locator(".envdoc-rows tbody tr").first).not_to_be_in_viewport()
    page.get_by_role("button", name="Id", exact=True).dispatch_event("click")
    expect(page.locator(".envdoc-rows tbody td").first).to_be_in_viewport(ratio=1)


def test_the_status_of_ids_that_fail_stays_with_chosen_columns(page, home):
    page.goto(f"{home}envs/?columns=max_steps")
    page.get_by_label("can't be run").check()
    assert column(page, "Status")["Hop-v2"] == "missing-dependency"
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    assert pandas.read_csv(download.value.path(), index_col="id").status["Hop-v2"] == "missing-dependency"


def differences(page, home, *keys):
    page.goto(f"{home}envs/?compare=1&{'&'.join(f'tick={key}' for key in keys)}")
    page.wait_for_selector(".envdoc-compared")
    return page.locator(".differs th").all_text_contents()


def test_a_comparison_marks_only_what_is_no_chance(page, home):
    assert differences(page, home, "zoo:Hop-v4", "zoo:Hop-v5") == []
    skips = page.locator(".envdoc-compared tr", has_text="skip")
    assert skips.locator("th, td").all_text_contents() == ["frame_skip", "4", "4"]
    assert differences(page, home, "zoo:Hop-v4", "zoo:HopHigh-v5") == ["≠ Random return"]


def test_on_a_phone_envs_are_in_view_and_the_names_of_rows_stay(page, home):
    page.set_viewport_size({"width": PHONE[0], "height": PHONE[1]})
    page.goto(f"{home}envs/")
    expect(page.locator(".envdoc-rows tbody td:first-child").nth(1)).to_be_in_viewport(ratio=1)

    differences(page, home, "zoo:Hop-v4", "zoo:Hop-v5", "zoo:Lake-v1", "zoo:Pong-v4", "mo:mo-hop-v5")
    assert page.locator("dialog .envdoc-scroller").evaluate("(box) => (box.scrollLeft = 999, box.scrollLeft)") > 100
    expect(page.get_by_role("rowheader", name="Suite")).to_be_in_viewport(ratio=0.99)

    page.goto(f"{home}envs/zoo/Hop-v5/")
    name = page.get_by_role("cell", name="height of part 3")
    name.scroll_into_view_if_needed()
    expect(name).to_contain_class("envdoc-sticks")
    page.get_by_role("cell", name="position").nth(3).scroll_into_view_if_needed()
    expect(name).to_be_in_viewport(ratio=0.99)


def test_the_menus_and_the_questions_have_one_set_of_words_that_is_explained(page, home):
    page.goto(f"{home}envs/")
    asked = page.locator("label:has([name=takes]) span").evaluate_all("(all) => all.map((one) => one.firstChild.data)")
    offered = page.locator("[name=observation] option[title]").all_text_contents()
    assert offered == asked[:4] == ["Discrete", "Vector", "Image or grid", "Text"]
    assert page.locator("[name=action] option").all_text_contents() == ["All", "Discrete", "Continuous"]
    assert page.locator("label:has([name=takes], [name=gives]) small").count() == 7
    page.select_option("[name=observation]", label="Image or grid")
    assert "Grid-v0" in shown_ids(page)


@pytest.mark.parametrize("width", [1000, 390])
def test_numbers_are_plain_and_words_whole(page, home, width):
    page.set_viewport_size({"width": width, "height": 700})
    page.goto(f"{home}envs/?text=lake")
    assert column(page, "Reward range") == {"Lake-v1": "about 0 to 1 (reached)"}
    page.goto(f"{home}envs/?text=grid")
    lines = "(cell) => { const text = new Range(); text.selectNodeContents(cell); return text.getClientRects().length }"
    assert page.get_by_role("cell", name="mo_gymnasium_robotics").evaluate(lines) == 1


def test_a_cited_run_leads_to_its_row(page, home):
    page.goto(f"{home}envs/zoo/Lake-v1/")
    page.get_by_role("link", name="Run 1").click()
    expect(page.locator("#run-1")).to_be_in_viewport()
    expect(page.locator("details:has(#run-1) pre")).to_contain_text("1: (3, json.loads(")


def test_the_first_screen_has_the_task_its_spaces_its_reward_and_a_good_score(page, home):
    page.set_viewport_size({"width": 1360, "height": 720})
    page.goto(f"{home}envs/zoo/Hop-v5/")
    for said in ("A leg hops to the right", "11 numbers", "3 numbers", "It pays 1", "3800 is registered as solved"):
        expect(page.get_by_text(said).first).to_be_in_viewport(ratio=1)
