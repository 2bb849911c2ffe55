"""Drives envdoc's pages inside a user's own Material site, which may swap pages without loading them anew."""

import pytest
from helpers import Folder, open_and_settle, served, shown_ids
from playwright.sync_api import expect


def own_site(folder, catalog_file, features):
    """Serves a user's site that links to the envs, and gives its address. Each script tells `ran` that it has run."""
    with served(folder.path) as address:
        theme = f"{{name: material, font: false, features: [{features}]}}"
        folder.write("mkdocs.yml", f"site_name: Mine\nsite_url: {address}site/\ntheme: {theme}")
        folder.write("docs/index.md", "[The envs](envs/index.md)")
        folder.run("build", "--catalog", catalog_file, "--include", "walk/*")
        for script in (folder / "site/envs/assets").glob("*.js"):
            script.write_text(f"{script.read_text('utf-8')}ran.push('{script.name}');", "utf-8")
        yield f"{address}site/"


@pytest.fixture(scope="module")
def instant_site(tmp_path_factory, catalog_file):
    yield from own_site(Folder(tmp_path_factory.mktemp("instant")), catalog_file, "navigation.instant")


@pytest.fixture(scope="module")
def plain_site(tmp_path_factory, catalog_file):
    yield from own_site(Folder(tmp_path_factory.mktemp("plain")), catalog_file, "")


def open_home(page, address):
    page.add_init_script("window.ran = []")
    open_and_settle(page, address)


def hold_back(page, script):
    """Keeps a script from arriving until the returned function is called."""
    held = []
    page.route(f"**/{script}", lambda route: held.append(route))

    def let_go():
        page.route(f"**/{script}", lambda route: route.continue_())  # the later route wins
        for route in held:
            route.continue_()

    return let_go


def wait_until_run(page, script, times=1):
    page.wait_for_function(f"ran.filter((name) => name === '{script}').length >= {times}")


def follow(page, link):
    page.locator("article").get_by_role("link", name=link).last.click()


@pytest.mark.parametrize("kind", ["instant_site", "plain_site"])
def test_filters_work_inside_an_existing_site(page, request, kind):
    open_home(page, request.getfixturevalue(kind))
    follow(page, "The envs")
    page.fill("[name=text]", "slip")
    assert shown_ids(page) == ["walk/Slippery-v0"]
    follow(page, "walk/Slippery-v0")
    expect(page.locator("h1")).to_contain_text("walk/Slippery-v0")
    page.get_by_role("link", name="Overview").and_(page.locator(".envdoc-nav a")).click()
    page.fill("[name=text]", "clock")
    assert shown_ids(page) == ["walk/Clockwork-v0"]
    page.go_back()
    expect(page.locator("[name=text]")).to_have_value("")
    assert len(shown_ids(page)) > 1


@pytest.mark.parametrize(("early", "late"), [("explorer.js", "rows.js"), ("rows.js", "explorer.js")])
def test_the_overview_starts_whichever_script_comes_first(page, instant_site, early, late):
    open_home(page, instant_site)
    let_go = hold_back(page, late)
    follow(page, "The envs")
    wait_until_run(page, early)
    let_go()
    page.fill("[name=text]", "slip")
    assert shown_ids(page) == ["walk/Slippery-v0"]


def test_scripts_that_come_after_the_reader_has_moved_on_leave_the_next_page_alone(page, instant_site):
    open_home(page, instant_site)
    let_go = hold_back(page, "{explorer,contents}.js")
    follow(page, "The envs")
    follow(page, "walk/Slippery-v0")
    expect(page.locator("h1")).to_contain_text("walk/Slippery-v0")
    let_go()
    wait_until_run(page, "explorer.js")
    wait_until_run(page, "contents.js", times=2)
    assert page.locator(".envdoc-contents").count() == 1
