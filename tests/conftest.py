import pytest
from helpers import TANK, Folder

from envdoc.build import saved


@pytest.fixture
def folder(tmp_path):
    return Folder(tmp_path)


@pytest.fixture
def tank(folder):
    """A suite's repository with one well-documented env."""
    folder.write("tank.py", TANK)
    folder.write("envdoc.toml", 'suites = ["tank"]\n')
    return folder


@pytest.fixture(scope="session")
def built(tmp_path_factory):
    """A whole site of the test suites. Tests only read it."""
    folder = Folder(tmp_path_factory.mktemp("built"))
    folder.write(
        "envdoc.toml",
        """
        suites = ["behaviour_envs", "subtle_envs", "documented_envs", "awkward_envs"]
        exclude = ["awk/Hangs*", "awk/Huge*", "sub/Slow*"]
        datasets = [{ path = "hostile.json", env = "doc/Tank-v0" }]
        steps = 300
        """,
    )
    action = {"min": [0], "max": [3], "mean": [1], "std": [1]}
    folder.write("hostile.json", {"../../<img src=x onerror='window.ran=1'>": {"action": action}})
    folder.result = folder.run("build", "--strict")
    return folder


@pytest.fixture(scope="session")
def catalog_file(built):
    return built / "site/docs/envs/catalog.json"


@pytest.fixture(scope="session")
def catalog(catalog_file):
    return saved.read(catalog_file)
