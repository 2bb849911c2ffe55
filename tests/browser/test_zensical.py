"""Zensical, the successor of Material, builds the same site from the same files."""

import shutil
import subprocess
import sys

import pytest
from helpers import REPOSITORY, Folder, needs, served, shown_ids
from page_records import words
from playwright.sync_api import expect

ADDRESS = "https://example.org/lab/envdoc"
pytestmark = needs("zensical", "0.1")


def articles(html):
    """The words of each generated page, from its title to its scripts."""
    pages = {str(page.relative_to(html)): page.read_text("utf-8") for page in html.glob("*/**/index.html")}
    return {name: words(page[page.index("<h1") : page.index("assets/contents.js")]) for name, page in pages.items()}


def build(folder, tool):
    command = [sys.executable, "-m", tool, "build"]
    environment = folder.environment | {"ENVDOC_REPOSITORY": ADDRESS}
    done = subprocess.run(command, cwd=folder.path, env=environment, capture_output=True, encoding="utf-8")
    assert done.returncode == 0, done.stderr


@pytest.fixture(scope="module")
def by_zensical(built, tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("zensical"))
    shutil.copytree(built / "site/docs", folder / "site/docs")
    shutil.copy(built / "mkdocs.yml", folder.path)
    build(folder, "zensical")
    return folder / "site/html"


def test_every_page_has_the_same_words(built, by_zensical):
    assert articles(by_zensical) == articles(built / "site/html") != {}


def test_the_overview_filters_and_compares(page, by_zensical):
    with served(by_zensical) as address:
        page.goto(f"{address}envs/?text=walk/S&tick=documented_envs:doc/Tank-v0")
        assert "walk/Slippery-v0" in shown_ids(page)
        page.get_by_label("Compare walk/Slippery-v0").check()
        page.get_by_role("button", name="Compare ticked (2)").click()
        expect(page.get_by_role("rowheader", name="≠ Random step")).to_be_visible()


@pytest.mark.parametrize("tool", ["mkdocs", "zensical"])
def test_the_hosted_site_gives_the_address_of_its_own_repository(folder, tool):
    assert "ENVDOC_REPOSITORY: ${{ github.server_url }}/${{ github.repository }}" in (
        REPOSITORY / ".github/workflows/pages.yml"
    ).read_text("utf-8")
    shutil.copy(REPOSITORY / "mkdocs.yml", folder.path)
    shutil.copytree(REPOSITORY / "site/theme", folder / "site/theme")
    shutil.copytree(REPOSITORY / "site/docs", folder / "site/docs", ignore=shutil.ignore_patterns("envs", "datasets"))
    build(folder, tool)
    assert f"git clone {ADDRESS} " in words(folder.read("site/html/manual/getting-started/index.html"))
    assert f'href="{ADDRESS}"' in folder.read("site/html/index.html")
