import os
import shutil

import pytest
from browser import tabs
from helpers import find_chromium, served
from playwright.sync_api import sync_playwright


def require(program, name):
    if not program:
        stop = pytest.fail if os.environ.get("ENVDOC_REQUIRE_BROWSER") else pytest.skip
        stop(f"These tests need {name} on PATH.")
    return program


# Not for the whole session: while Playwright runs, other tests could not start an event loop.
@pytest.fixture(scope="package")
def chromium():
    program = require(find_chromium(), "`chromium` or `google-chrome`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="package")
def chromium_tab(chromium):
    return tabs.Chromium(chromium.new_page())


@pytest.fixture(scope="package")
def firefox_tab(tmp_path_factory):
    program = require(shutil.which("firefox-esr") or shutil.which("firefox"), "`firefox-esr` or `firefox`")
    with tabs.firefox(program, tmp_path_factory.mktemp("firefox")) as tab:
        yield tab


@pytest.fixture(params=["chromium", "firefox"])
def tab(request):
    """A tab of each browser in turn. Every test also asserts that no script raised an error."""
    tab = request.getfixturevalue(f"{request.param}_tab")
    tab.faults.clear()
    tab.resize(*tabs.DESKTOP)
    yield tab
    assert tab.faults == []


@pytest.fixture(scope="package")
def site(built):
    """The address of the test suites' site, under a sub-path."""
    with served(built.path) as address:
        yield f"{address}site/html/"
