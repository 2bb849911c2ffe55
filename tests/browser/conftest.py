import pytest
from browser import tabs
from helpers import served


@pytest.fixture(scope="module")
def chromium_tab(chromium):
    return tabs.Chromium(chromium.new_page())


@pytest.fixture
def tab(chromium_tab):
    """The tab that a module's tests share. Every test also asserts that no script raised an error."""
    chromium_tab.faults.clear()
    chromium_tab.resize(*tabs.DESKTOP)
    yield chromium_tab
    assert chromium_tab.faults == []


@pytest.fixture
def page(chromium):
    """A page of the test's own. Every test also asserts that there was no error and no foreign request."""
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
