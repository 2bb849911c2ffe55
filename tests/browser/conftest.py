import shutil

import pytest
from browser import tabs
from helpers import require_browser, served


@pytest.fixture(scope="module")
def chromium_tab(chromium):
    return tabs.Chromium(chromium.new_page())


@pytest.fixture(scope="module")
def firefox_tab(tmp_path_factory):
    program = require_browser(shutil.which("firefox-esr") or shutil.which("firefox"), "`firefox-esr` or `firefox`")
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


@pytest.fixture
def page(chromium):
    """A page of Chromium alone. Every test also asserts that there was no error and no foreign request."""
    page, faults = chromium.new_page(), []
    page.on("console", lambda message: message.type == "error" and faults.append(message.text))
    page.on("pageerror", lambda error: faults.append(error.message))
    page.on(
        "request", lambda sent: sent.url.startswith(("http://127.0.0.1:", "blob:", "data:")) or faults.append(sent.url)
    )
    yield page
    page.close()
    assert faults == []


@pytest.fixture(scope="module")
def site(built):
    """The address of the test suites' site, under a sub-path."""
    with served(built.path) as address:
        yield f"{address}site/html/"
