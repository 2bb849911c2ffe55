"""envdoc as it is installed for users from a wheel. test_adoption.py installs it from a git URL."""

import re
import shutil
import subprocess
import sys

import pytest
from helpers import REPOSITORY, TANK

PIP = (sys.executable, "-m", "pip", "--quiet")
OFFLINE = ("--no-deps", "--no-build-isolation", "--no-index")


@pytest.fixture
def checkout(tmp_path_factory):
    path = tmp_path_factory.mktemp("checkout")
    for name in ("envdoc", "templates", "site/notes"):
        shutil.copytree(REPOSITORY / name, path / name)
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(REPOSITORY / name, path)
    return path


def as_wheel(checkout):
    subprocess.run([*PIP, "wheel", *OFFLINE, "--wheel-dir", checkout / "dist", checkout], check=True)
    return next(checkout.glob("dist/*.whl"))


def test_an_installed_copy_builds_a_site_in_an_empty_folder(folder, checkout):
    target = checkout / "site-packages"
    subprocess.run([*PIP, "install", *OFFLINE, "--target", target, as_wheel(checkout)], check=True)
    (target / "tank.py").write_text(TANK, "utf-8")
    with (target / "envdoc/templates/assets/envdoc.css").open("a") as style:
        style.write("/* the installed copy */")
    folder.environment["PYTHONPATH"] = str(target)

    folder.run_in_subprocess("build", "--strict", "--suite", "tank")

    assert "doc/Tank-v0" in folder.read("site/html/envs/index.html")
    assert "the installed copy" in folder.read("site/html/envs/assets/envdoc.css")
    assert not list(target.rglob("Taxi.md"))


def test_no_pattern_repeats_a_group_possessively():
    """Before 3.11.5, as in Debian 12, Python matches too much for `(...)*+`. An atomic group `(?>(...)*)` is right."""
    possessive = re.compile(r"(?<!\\)\)([*+?]|\{[\d,]+\})\+")
    assert [file.name for file in REPOSITORY.glob("envdoc/**/*.py") if possessive.search(file.read_text("utf-8"))] == []
