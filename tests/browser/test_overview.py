"""Choosing an env on the overview, under a sub-path. Firefox gets a smoke test, and Chromium all the rest."""

import json
from urllib.parse import parse_qs

import pandas
import pytest
from browser.tabs import DESKTOP, PHONE, firefox
from helpers import Folder, served
from views.records import box, catalog, dead, discrete, env, limit, randomness, sample

FORMULAS = "Not unlike Hop-v5.\n\nIt pays $-\\theta^2$, or\n\n$$\\frac{a}{b}$$"
SETTINGS = {"healthy_reward": "1.0", "reset_noise_scale": "0.005"}
ENVS = catalog(
    dead("Hop-v2"),
    env(
        "Hop-v5", box(11), box(3), about="A leg hops.", limit=limit(1000), sample=sample(-1.5, 2),
        defaults=SETTINGS, simulator=SETTINGS, packages={"mujoco": "4"}, randomness=randomness(start=True),
    ),
    env(
        "Lake-v1", discrete(16), discrete(4), about="=1+1 crosses a <img src=x onerror='throw 1'> frozen pond.",
        limit=limit(100), sample=sample(0, 0), reward_range=[(-1, 1)], randomness=randomness(step=True),
    ),
    env("Maze-v1", discrete(9), discrete(4), sample=sample(-1, -1), randomness=randomness()),
    env(
        "Pong-v4", box(210, 160, 3, dtype="uint8"), discrete(6), limit=limit(54000, 27000), sample=sample(-1, 1),
        spec={"entry_point": "ale_py.env:AtariEnv"},
    ),
    env("Swing-v1", box(3), box(1), limit=limit(500), sample=sample(-16.25, 0), about=FORMULAS),
    env("mo-hop-v5", box(11), box(3), suite="mo", limit=limit(1000), simulator=SETTINGS, packages={"mujoco": "4"}),
    *(env(f"Row-v{version}", suite="rows", limit=limit(2000 + version)) for version in range(40)),
)  # fmt: skip
WORKING = ["Hop-v5", "Lake-v1", "Maze-v1", "Pong-v4", "Swing-v1"]


@pytest.fixture(scope="module")
def html(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("overview"))
    folder.write("catalog.json", ENVS.to_json())
    # With no search, a page loads in half the time.
    folder.write("mkdocs.yml", "site_name: Zoo\nsite_dir: html\ntheme: {name: material, font: false}\nplugins: []")
    folder.write("docs/index.md", "# Zoo")
    folder.run("build", "--catalog", "catalog.json")
    return folder / "html"


@pytest.fixture(scope="module")
def overview(html):
    with served(html.parent) as address:
        yield f"{address}html/envs/"


def ids(tab):
    return tab.texts(".envdoc-rows tbody td:first-child")


def query(tab):
    return parse_qs(tab.run("location.search.slice(1)"))


def count(tab):
    return tab.texts(".envdoc-explorer [role=status]")[0]


def tick(tab, *ids):
    for id in ids:
        tab.click(f"[aria-label='Compare {id}']")


def compared(tab):
    tab.wait_for("document.querySelector('.envdoc-compared')")
    rows = tab.ask(".envdoc-compared", "[...one.rows].map((row) => [...row.cells].map((cell) => cell.textContent))")
    return {name: values for name, *values in rows}


def csv(tab):
    return tab.download("button", "Download CSV")


def is_seen(tab, element):
    """Whether the middle of an element is in the window, with nothing over it."""
    return tab.run(f"""(async (one) => {{
        await new Promise((done) => requestAnimationFrame(() => requestAnimationFrame(done)));
        const box = one.getBoundingClientRect();
        return one.contains(document.elementFromPoint(box.x + box.width / 2, box.y + box.height / 2));
    }})({element})""")


def first(selector):
    return f"document.querySelector({json.dumps(selector)})"


def test_any_number_can_be_bounded(tab, overview):
    tab.open(overview)
    tab.click("summary", "Limit a number")
    tab.fill("[aria-label='Time limit at most']", "500")
    assert (ids(tab), count(tab)) == (["Lake-v1", "Swing-v1"], "2 of 47 envs")
    tab.fill("[aria-label='Least reward seen at least']", "-2.5")
    assert query(tab) == {"max.max_steps": ["500"], "min.reward_min": ["-2.5"]}
    frame = pandas.read_csv(csv(tab))
    assert frame[["id", "max_steps", "reward_min"]].to_numpy().tolist() == [["Lake-v1", 100, 0]]

    tab.open(f"{overview}?min.reward_range=-1&max.reward_range=1&max.dt=junk")
    assert ids(tab) == ["Lake-v1", "Maze-v1", "Pong-v4"]


def test_observations_are_chosen_by_kind(tab, overview):
    tab.open(f"{overview}zoo/")
    tab.choose("observation", "image")
    assert ids(tab) == ["Pong-v4"]
    tab.choose("observation", "vector")
    assert ids(tab) == ["Hop-v5", "Swing-v1"]


def test_a_question_left_open_excludes_nothing_and_an_empty_result_says_what_to_relax(tab, overview):
    tab.open(f"{overview}zoo/")
    tab.click("summary", "What can your algorithm handle?")
    tab.click("[name=gives][value='2A']")
    assert ids(tab) == ["Lake-v1", "Maze-v1", "Pong-v4"]
    tab.click("[name=cannot][value='6']")
    assert ids(tab) == ["Maze-v1", "Pong-v4"]
    tab.click("[name=takes][value=vector]")
    assert tab.texts(".envdoc-empty button") == [
        "Without Takes only: Vector → 2 envs",
        "Without Gives only: Discrete → 2 envs",
    ]
    tab.click(".envdoc-empty button", "Takes only")
    tab.click("[name=takes][value=image]")
    assert ids(tab) == ["Pong-v4"]


def test_the_usual_columns_and_the_switch_for_ids_that_fail(tab, overview):
    tab.open(f"{overview}zoo/")
    row = dict(zip(tab.texts(".envdoc-rows th"), tab.texts(".envdoc-rows tbody td"), strict=False))
    assert [row[name] for name in ("Summary", "Determinism", "Reward range")] == [
        "A leg hops.",
        "random start",
        "-1.5 to 2 (reached)",
    ]
    assert ids(tab) == WORKING and "Tags" not in row
    tab.click(".envdoc-results label", "Show 1 env that can't be run")
    assert ids(tab) == ["Hop-v2", *WORKING] and "missing-dependency" in tab.texts(".fails td")


def test_text_finds_simulators_and_then_descriptions(tab, overview):
    tab.open(overview)
    expected = {"atari": ["Pong-v4"], "MuJoCo": ["Hop-v5", "mo-hop-v5"], "hop-v2": ["Hop-v2"], "pond": ["Lake-v1"]}
    for text, found in expected.items():
        tab.fill("[name=text]", text)
        assert ids(tab) == found
        tab.click("button", "Reset")


def test_released_addresses_keep_their_meaning(tab, overview):
    expected = {
        "text=hop+mujoco&sort=-id": ["mo-hop-v5", "Hop-v5"],
        "suite=zoo&observation=Box&action=continuous": ["Hop-v5", "Swing-v1"],
        "observation=discrete&randomness=none&columns=reward,declared_reward,tags": ["Maze-v1"],
        "can=1a,2A,3A,4B&tag=nonsense": ["Maze-v1"],
        "status=missing-dependency": ["Hop-v2"],
        "tag=6": ["Lake-v1"],
    }
    for address, found in expected.items():
        tab.open(f"{overview}?{address}")
        assert ids(tab) == found, address
    tab.open(f"{overview}?tick=zoo:Hop-v5&tick=zoo:Lake-v1&compare=1")
    assert compared(tab)["≠ Time limit"] == ["1000", "100"]


def test_equal_settings_are_one_row_and_what_is_unknown_differs_from_nothing(tab, overview):
    tab.open(f"{overview}?text=hop&failing=1")
    tick(tab, "Hop-v5", "mo-hop-v5", "Hop-v2")
    tab.click("button", "Compare ticked (3)")
    rows = compared(tab)
    assert {name: values for name, values in rows.items() if "healthy" in name or "Observation size" in name} == {
        "healthy_reward": ["1.0", "1.0", "unknown"],
        "Observation size": ["11", "11", "unknown"],
    }
    assert not any("absent" in values for values in rows.values())
    tab.press("Escape")
    tab.wait_for("!location.search.includes('compare')")


def test_back_undoes_a_filter_and_the_address_agrees_after_a_skip_link(tab, overview):
    tab.open(f"{overview}zoo/")
    tab.ask(".md-skip", "one.click()")
    tab.wait_for("location.hash")
    tab.choose("action", "continuous")
    tab.fill("[name=text]", "swing")
    assert ids(tab) == ["Swing-v1"]
    tab.back()
    assert (query(tab), ids(tab)) == ({"action": ["continuous"]}, ["Hop-v5", "Swing-v1"])
    assert tab.ask("[name=text]", "one.value") == ""
    tab.back()
    tab.back()
    assert (query(tab), ids(tab), tab.ask("[name=action]", "one.value")) == ({}, WORKING, "")


def test_ticks_outlast_a_reset_in_a_bar_that_stays_in_view(tab, overview):
    tab.open(f"{overview}?text=hop")
    tick(tab, "Hop-v5", "mo-hop-v5")
    tab.click("button", "Reset")
    assert query(tab) == {"tick": ["zoo:Hop-v5", "mo:mo-hop-v5"]} and len(ids(tab)) == 46
    for top in (0, 800, 100_000):
        tab.run(f"scrollTo(0, {top})")
        assert is_seen(tab, first(".envdoc-primary")), top


def test_a_comparison_that_cannot_load_says_so_and_can_be_retried(tab, overview, html):
    facts = html / "envs/assets/facts.js"
    away = facts.rename(facts.with_suffix(".away"))
    try:
        tab.open(f"{overview.replace('127.0.0.1', 'localhost')}?tick=zoo:Hop-v5&tick=zoo:Lake-v1")  # not cached yet
        tab.click("button", "Compare ticked")
        tab.wait_for(first("dialog [role=alert]"))
    finally:
        away.rename(facts)
    tab.click("button", "Try again")
    assert compared(tab)["≠ Time limit"] == ["1000", "100"]


def test_the_csv_reads_in_pandas_and_in_excel(tab, overview):
    tab.open(f"{overview}zoo/?columns=summary,observation_space,reward_range,max_steps,random_step")
    file = csv(tab)
    assert file.read_bytes().startswith(b"\xef\xbb\xbf")
    frame = pandas.read_csv(file, index_col="id")
    assert frame.reward_range_min.tolist() == [-1.5, -1, -1, -1, -16.25]
    assert frame.loc["Lake-v1", ["reward_range_max", "reward_basis", "max_steps"]].tolist() == [1, "declared", 100]
    assert frame.loc["Pong-v4", ["min_steps", "max_steps"]].tolist() == [27000, 54000]
    assert frame.random_step.fillna("").tolist() == ["not seen", "yes", "not seen", "", ""]
    assert frame.observation_space["Hop-v5"] == "Box(≥-1, 1, (11,), float32)"
    assert frame.summary["Lake-v1"].startswith("'=1+1")


def test_sorting_is_by_size_groups_what_has_no_value_and_keeps_ties(tab, overview):
    tab.open(f"{overview}zoo/?failing=1")
    tab.click("th", "Observation")
    assert ids(tab) == ["Maze-v1", "Lake-v1", "Swing-v1", "Hop-v5", "Pong-v4", "Hop-v2"]
    tab.click("th", "Time limit")
    tab.click("th", "Time limit")
    assert ids(tab) == ["Pong-v4", "Hop-v5", "Swing-v1", "Lake-v1", "Maze-v1", "Hop-v2"]  # "none found", then "?"
    tab.click("th", "Threshold")  # all tie
    tab.open(tab.run("location.href"))
    assert ids(tab) == ["Pong-v4", "Hop-v5", "Swing-v1", "Lake-v1", "Maze-v1", "Hop-v2"]
    tab.open(f"{overview}rows/?sort=-id")
    assert ids(tab) == [f"Row-v{version}" for version in reversed(range(40))]


@pytest.mark.parametrize("size", [DESKTOP, PHONE])
def test_headings_ids_and_the_focus_stay_in_view(tab, overview, size):
    tab.resize(*size)
    tab.open(f"{overview}rows/?tick=rows:Row-v1")
    tab.middle_of(".envdoc-rows a", "Row-v30")
    tab.ask(".envdoc-scroller", "(one.scrollLeft = 400, scrollTo(0, 1e5))")
    assert is_seen(tab, first(".envdoc-rows th button"))
    assert tab.run("document.documentElement.scrollWidth <= innerWidth")
    tab.ask("[aria-label='Compare Row-v39']", "one.focus()")
    for key in ["Shift+Tab"] * 30 + ["Tab"] * 2:
        tab.press(key)
        assert is_seen(tab, "document.activeElement"), tab.run("document.activeElement.ariaLabel")
    assert tab.run("document.activeElement.ariaLabel") == "Compare Row-v25"


def test_targets_fit_a_finger(tab, overview):
    tab.resize(*PHONE)
    tab.open(f"{overview}zoo/?tick=zoo:Hop-v5&gives=2A")
    tab.click("button", "More filters")
    tab.click("summary", "What can your algorithm handle?")
    targets = ".envdoc-explorer :is(label, select, summary, button:not(th *), th, td a)"
    sizes = tab.run(f"""[...document.querySelectorAll("{targets}")]
        .map((one) => Math.min(one.offsetWidth, one.offsetHeight)).filter(Boolean)""")
    assert len(sizes) > 30 and min(sizes) >= 44


def test_it_works_from_a_disk(tab, html):
    tab.open(f"{(html / 'envs/index.html').as_uri()}?text=lake")
    tick(tab, "Lake-v1")
    tab.click("button", "Reset")
    tab.ask("[aria-label='Compare Hop-v5']", "one.focus()")
    tab.press("Space")
    tab.click("button", "Compare ticked (2)")
    assert compared(tab)["≠ Time limit"] == ["100", "1000"]
    tab.open(tab.ask(".envdoc-compared a", "one.href"))
    assert tab.texts("h1")[0].startswith("Lake-v1")


def test_formulas_are_typeset(tab, overview):
    tab.open(f"{overview}zoo/Swing-v1/")
    above, below = tab.ask("mfrac", "[...one.children].map((part) => part.getBoundingClientRect().toJSON())")
    assert above["height"] > 0 and above["bottom"] <= below["top"]
    base, power = tab.ask("msup", "[...one.children].map((part) => part.getBoundingClientRect().toJSON())")
    assert power["bottom"] < base["bottom"] and power["left"] > base["left"]


def test_firefox_filters_sorts_and_compares(overview, tmp_path):
    with firefox(tmp_path) as tab:
        tab.open(overview)
        tab.fill("[name=text]", "v1")
        tab.choose("suite", "zoo")
        tab.click("th", "Observation")
        assert ids(tab) == ["Maze-v1", "Lake-v1", "Swing-v1"]
        tick(tab, "Lake-v1", "Swing-v1")
        tab.click("button", "Compare ticked (2)")
        assert compared(tab)["≠ Time limit"] == ["100", "500"]
        assert tab.faults == []
