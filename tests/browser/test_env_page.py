"""An env's page, the search and the page for a wrong address, in a browser."""

import pytest
from browser.tabs import serious_violations
from playwright.sync_api import expect

from envdoc.render import templating

TANK = "envs/documented_envs/doc-WrongLimit-v0/"


@pytest.fixture
def page(chromium):
    with chromium.new_context() as context:
        yield context.new_page()


@pytest.mark.parametrize(("scheme", "width"), [("light", 1360), ("dark", 390)])
def test_axe_finds_nothing_serious_on_an_envs_page(page, site, scheme, width):
    page.emulate_media(color_scheme=scheme)
    page.set_viewport_size({"width": width, "height": 800})
    page.goto(site + TANK)
    assert serious_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")


def test_a_long_page_has_contents_on_a_phone(page, site):
    page.goto(site + TANK)
    contents = page.locator(".envdoc-contents")
    expect(contents).to_be_hidden()
    page.set_viewport_size({"width": 390, "height": 700})
    contents.locator("summary").click()
    contents.get_by_role("link", name="Episode end").click()
    expect(page.locator("h2#episode-end")).to_be_in_viewport()


def test_a_finding_leads_to_its_rule(page, site):
    page.goto(site + TANK)
    page.get_by_role("link", name="wrong-limit").click()
    expect(page.locator("h2#wrong-limit")).to_be_in_viewport()


def test_search_leads_to_the_right_place(page, site):
    page.goto(site)
    box, first = page.locator(".md-search__input"), page.locator(".md-search-result__item").first
    for words, place in {
        "Counter": "sub-Counter-v10/",
        "stochastic": "envs/tags/6/",
        "--wrong-limit": "#wrong-limit",
        "inflow": "#arguments",
    }.items():
        box.fill("")
        box.press_sequentially(words, delay=10)
        expect(first.locator(f'a[href*="{place}"]').first).to_be_attached()


def test_the_page_for_a_wrong_address_has_its_style_and_finds_home(page, site):
    address, body = f"{site}envs/gone/Gone-v0/", templating.project_file("404.html")
    page.route(address, lambda route: route.fulfill(status=404, content_type="text/html", body=body))
    page.goto(address)
    expect(page.locator("body")).to_have_css("border-top-style", "solid")
    expect(page.get_by_role("link", name="home page")).to_have_js_property("href", site)
