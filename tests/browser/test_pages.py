"""Drives the built site in Chromium, under a sub-path."""

import csv
import os

import pytest
from helpers import find_chromium, served
from playwright.sync_api import expect, sync_playwright

from envdoc.render.paths import Paths


@pytest.fixture(scope="module")
def browser():
    if not find_chromium():
        stop = pytest.fail if os.environ.get("ENVDOC_REQUIRE_BROWSER") else pytest.skip
        stop("The browser tests need `chromium` or `google-chrome` on PATH.")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=find_chromium())


@pytest.fixture(scope="module")
def site(built):
    with served(built.path) as address:
        yield f"{address}site/html/"


@pytest.fixture
def page(browser):
    """Every test also asserts that there was no error and no foreign request."""
    page, faults = browser.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(sent.url)
    )
    yield page
    page.close()
    assert faults == []


def ids(page):
    return page.locator(".envdoc-rows tbody td:first-child").all_text_contents()


def sort_by(page, title):
    page.get_by_role("button", name=title, exact=True).click()


def test_numbers_sort_as_numbers_and_unknown_comes_last(page, site):
    page.goto(f"{site}envs/?text=sub/Counter")
    sort_by(page, "Threshold")
    assert ids(page) == ["sub/Counter-v10", "sub/Counter-v2", "sub/Counter-v0"]
    sort_by(page, "Threshold")
    assert ids(page) == ["sub/Counter-v2", "sub/Counter-v10", "sub/Counter-v0"]


def test_a_sort_orders_every_row_of_a_long_table(page, site, catalog):
    page.goto(f"{site}envs/?sort=id")
    upwards = ids(page)
    sort_by(page, "Id")
    assert ids(page) == upwards[::-1]
    assert sorted(upwards) == sorted(env.id for env in catalog.envs)
    page.locator(".envdoc-rows a").last.click()
    expect(page.locator("h1")).to_contain_text(upwards[0])


def test_filters_live_in_a_url_that_can_be_shared(page, site, catalog):
    page.goto(f"{site}envs/")
    page.select_option("[name=suite]", "behaviour_envs")
    page.select_option("[name=randomness]", "step")
    sort_by(page, "Id")
    sort_by(page, "Id")
    assert ids(page) == ["walk/Slippery-v0", "walk/OwnGenerator-v0"]

    page.goto(page.url)
    assert ids(page) == ["walk/Slippery-v0", "walk/OwnGenerator-v0"]
    expect(page.get_by_role("status")).to_have_text(f"2 of {len(catalog.envs)} envs")
    page.get_by_role("button", name="Reset").click()
    assert len(ids(page)) == len(catalog.envs)


def test_the_ability_picker_matches_list_can(page, site, folder, catalog_file):
    page.goto(f"{site}envs/")
    page.get_by_text("What can your algorithm handle?").click()
    for tag in ("1B", "2A", "3A", "4A", "9"):
        page.check(f"[name=can][value='{tag}']")
    assert ids(page) == list(folder.rows("--catalog", catalog_file, "--can", "1B,2A,3A,4A,9")) != []


def test_chosen_columns_download_as_csv(page, site):
    page.goto(f"{site}envs/?text=walk/Clock&columns=reward_min")
    page.get_by_text("Columns", exact=True).click()
    page.check("[name=columns][value=max_steps]")
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV").click()
    rows = list(csv.reader(download.value.path().read_text().splitlines()))
    assert rows == [["id", "reward_min", "max_steps"], ["walk/Clockwork-v0", "-2", "50"]]


def test_ticked_envs_are_compared_by_keyboard(page, site):
    page.goto(f"{site}envs/?text=sub/Counter")
    for version in (2, 10):
        page.get_by_label(f"Compare sub/Counter-v{version}").press("Space")
    page.get_by_role("button", name="Compare ticked (2)").press("Enter")
    expect(page.locator(".differs", has_text="Time limit")).to_have_text("≠ Time limit10 steps9 steps")
    expect(page.locator(".differs", has_text="Action")).to_have_count(0)
    page.set_viewport_size({"width": 375, "height": 700})
    assert page.get_by_role("region", name="Comparison").evaluate("box => box.scrollWidth <= box.clientWidth")


@pytest.mark.parametrize("words", ["walk/OwnGenerator-v0", "OwnGen", "generator"])
def test_search_finds_an_env_by_part_of_its_id(page, site, words):
    page.goto(site)
    page.locator(".md-search__input").press_sequentially(words, delay=20)
    expect(page.locator(".md-search-result__link").first).to_contain_text("walk/OwnGenerator-v0", timeout=30_000)


def test_a_plain_table_sorts_too(page, site):
    page.goto(f"{site}envs/coverage/")
    sort_by(page, "Ids")
    counts = page.locator("table").first.locator("tbody td:nth-child(2)").all_text_contents()
    assert counts == sorted(counts, key=int) != []


def test_text_stays_text_and_no_page_overflows_a_phone(page, site, catalog):
    paths = Paths(catalog)
    envs = [
        paths.envs[catalog.find(id).key]
        for id in ("awk/Markup-v0", "awk/EverySpace-v0", "sub/Teletype-v0", "doc/Tank-v0")
    ]
    others = ["", "envs/", "envs/gallery/", "envs/summary/", "envs/tags/", "envs/tags/6/", "datasets/"]
    page.set_viewport_size({"width": 375, "height": 700})
    for path in (*others, *paths.datasets.values(), *envs):
        page.goto(site + path)
        assert page.evaluate("[window.ran ?? 0, document.documentElement.scrollWidth <= innerWidth]") == [0, True], path
    page.goto(site + envs[0])
    expect(page.locator("article")).to_contain_text("{{ 1337 * 2 }} <script>")


def test_a_preview_is_still_for_readers_who_ask(page, site, catalog):
    page.emulate_media(reduced_motion="reduce")
    page.goto(f"{site}envs/subtle_envs/sub-Camera-v0/")
    expect(page.locator("picture img")).to_have_js_property(
        "currentSrc", f"{site}envs/{catalog.find('sub/Camera-v0').preview.still}"
    )


def test_the_overview_reads_without_javascript(browser, site, catalog):
    with browser.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}envs/")
        assert page.locator("tbody tr").count() == len(catalog.envs)


@pytest.mark.parametrize(
    "settings",
    [
        "theme: {name: material, font: false, features: [navigation.instant]}\nsite_url: ADDRESS",
        "theme: {name: material, font: false}",
    ],
)
def test_filters_work_inside_an_existing_site(page, folder, catalog_file, settings):
    with served(folder.path) as address:
        folder.write("mkdocs.yml", f"site_name: Mine\n{settings.replace('ADDRESS', address + 'site/')}")
        folder.write("docs/index.md", "[The envs](envs/index.md)")
        folder.run("build", "--catalog", catalog_file, "--include", "walk/*")
        page.goto(f"{address}site/", wait_until="networkidle")
        page.get_by_role("link", name="The envs").click()
        page.fill("[name=text]", "slip")
        assert ids(page) == ["walk/Slippery-v0"]
        page.get_by_role("link", name="walk/Slippery-v0").last.click()
        expect(page.locator("h1")).to_contain_text("walk/Slippery-v0")
        page.get_by_role("link", name="Overview").and_(page.locator(".envdoc-nav a")).click()
        page.fill("[name=text]", "clock")
        assert ids(page) == ["walk/Clockwork-v0"]
