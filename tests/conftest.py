import os

import filelock
import hypothesis
import pytest
from helpers import LITTLE_PLAY, NO_PLAY, TANK, Folder, find_chromium, require_browser
from playwright.sync_api import expect, sync_playwright

from envdoc.collect import saved

expect.set_options(timeout=30_000)  # the usual five seconds are too few on a busy machine
hypothesis.settings.register_profile("seeded", derandomize=True, database=None, deadline=None, max_examples=40)
hypothesis.settings.load_profile("seeded")
os.environ["ENVDOC_STRICT_READERS"] = "1"  # a bug in study/source raises, in workers too; a user would lose one answer


def pytest_collection_modifyitems(items):
    """Marks the tests that start workers or a browser, which take most of the time."""
    for item in items:
        if {"folder", "tmp_path_factory", "chromium"} & set(item.fixturenames):
            item.add_marker(pytest.mark.end_to_end)


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def tank(folder):
    """A suite's repository with one well-documented env, which is made but not played."""
    folder.write("tank.py", TANK)
    folder.write("envdoc.toml", f'suites = ["tank"]\n{NO_PLAY}')
    return folder


@pytest.fixture
def played_tank(tank):
    tank.edit("envdoc.toml", NO_PLAY, LITTLE_PLAY)
    return tank


# Not for the whole session: while Playwright runs, other tests could not start an event loop.
@pytest.fixture(scope="module")
def chromium():
    program = require_browser(find_chromium(), "`chromium` or `google-chrome`")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A whole site of the test suites, built once for all of pytest's processes. Tests only read it."""
    own = tmp_path_factory.getbasetemp()
    shared = own.parent if "PYTEST_XDIST_WORKER" in os.environ else own
    folder = Folder(shared / "built")
    with filelock.FileLock(shared / "built.lock"):
        if not (folder / "site/html").exists():
            build_site(folder)
    return folder


def build_site(folder):
    folder.write(
        "envdoc.toml",
        """
        suites = ["behaviour_envs", "subtle_envs", "documented_envs", "awkward_envs"]
        exclude = ["awk/Hangs*", "awk/Huge*"]
        datasets = [{ path = "hostile.json", env = "doc/Tank-v0" }]
        steps = 300
        search = 1000
        """,
    )
    action = {"min": [0], "max": [3], "mean": [1], "std": [1]}
    folder.write("hostile.json", {"../../<img src=x onerror='window.ran=1'>": {"action": action}})
    folder.write(".build.log", folder.run("build", "--strict").stderr)


@pytest.fixture(scope="session")
def catalog_file(built):
    return built / "site/docs/envs/catalog.json"


@pytest.fixture(scope="session")
def catalog(catalog_file):
    return saved.read(catalog_file)
