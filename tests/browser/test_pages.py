"""Drives the whole site of the test suites in Chromium, under a sub-path."""

import pytest
from browser.tabs import serious_violations
from helpers import REPOSITORY, open_and_settle, shown_ids
from playwright.sync_api import expect

from envdoc.render.folders import Folders


def sort_by(page, title):
    page.get_by_role("button", name=title, exact=True).click()


def test_an_address_with_abilities_matches_list_can(page, site, folder, catalog_file):
    page.goto(f"{site}envs/?can=1B,2A,3A,4A,9")
    assert shown_ids(page) == list(folder.rows("--catalog", catalog_file, "--can", "1B,2A,3A,4A,9")) != []


@pytest.mark.parametrize("words", ["walk/OwnGenerator-v0", "OwnGen", "generator"])
def test_search_finds_an_env_by_part_of_its_id(page, site, words):
    page.goto(site)
    page.locator(".md-search__input").press_sequentially(words, delay=20)
    expect(page.locator(".md-search-result__link").first).to_contain_text("walk/OwnGenerator-v0")


def test_a_plain_table_sorts_too(page, site):
    page.goto(f"{site}envs/coverage/")
    sort_by(page, "Ids")
    counts = page.locator("table").first.locator("tbody td:nth-child(2)").all_text_contents()
    assert counts == sorted(counts, key=int) != []


def test_tables_sort_under_any_theme(page):
    cells = ["?", "1,200", "none found", "-inf", "?", "35 steps", "none found", "9"]
    body = "".join(f"<tr><td><p>{text}</p></td><td><p>{at % 2}</p></td></tr>" for at, text in enumerate(cells))
    head = "<thead><tr><th><p>Limit</p></th><th><p>Odd</p></th></tr></thead>"
    page.set_content(f'<div class="envdoc-sortable"></div><div><table>{head}<tbody>{body}</tbody></table></div>')
    page.add_script_tag(path=REPOSITORY / "templates/assets/tables.js")
    limits = page.locator("td:first-child")
    sort_by(page, "Limit")
    assert limits.all_text_contents() == ["-inf", "9", "35 steps", "1,200", "none found", "none found", "?", "?"]
    sort_by(page, "Limit")
    sort_by(page, "Odd")
    assert limits.all_text_contents() == ["none found", "none found", "?", "?", "1,200", "35 steps", "9", "-inf"]


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_axe_finds_nothing_serious(page, site, catalog, theme):
    paths = Folders(catalog)
    ticks = "tick=documented_envs:doc/Tank-v0&tick=behaviour_envs:walk/Slippery-v0"
    overviews = [f"envs/?text=walk/S&{ticks}", f"envs/?text=nothing&{ticks}&compare=1"]
    page.emulate_media(color_scheme=theme)
    for path in (*overviews, paths.envs[catalog.find("doc/Tank-v0").key], *paths.datasets.values()):
        open_and_settle(page, site + path)
        assert serious_violations(page) == [], path


def test_text_stays_text_and_no_page_overflows_a_phone(page, site, catalog):
    paths = Folders(catalog)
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


def test_the_overview_reads_without_javascript(chromium, site, catalog):
    with chromium.new_context(java_script_enabled=False) as context:
        page = context.new_page()
        page.goto(f"{site}envs/")
        assert page.locator("tbody tr").count() == len(catalog.envs)
