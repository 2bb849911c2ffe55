"""What `init` finds out for the workflows: the Python, the suite's requirements, and envdoc's address."""

import subprocess
import sys

import pytest

from envdoc.publish import installation

RUNNING = f"3.{sys.version_info.minor}"
ADDRESS = "git+https://example.org/lab/envdoc.git"


def git(folder, *arguments):
    command = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", *arguments]
    return subprocess.run(command, cwd=folder.path, check=True, capture_output=True, text=True).stdout.strip()


@pytest.mark.parametrize(
    ("files", "version"),
    [
        ({}, RUNNING),
        ({"pyproject.toml": '[project]\nrequires-python = ">=3.9"'}, RUNNING),
        ({"pyproject.toml": "[project]\nrequires-python = '>=3.20.2,<3.22'"}, "3.20"),
        ({"pyproject.toml": '[project]\nrequires-python = "==3.11.*"'}, "3.11"),
        ({"pyproject.toml": '[project]\nrequires-python = "<3.11"'}, None),
        ({"setup.cfg": "[options]\npython_requires = ~=3.21"}, "3.21"),
        ({"setup.py": "setup(\n    python_requires=OLDEST,\n)"}, RUNNING),
        ({".python-version": "\ufeff3.19.4\r\n"}, "3.19"),
        ({".python-version": "3.8"}, RUNNING),
    ],
)
def test_the_python_is_one_that_the_project_allows(folder, files, version):
    for name, text in files.items():
        folder.write(name, text)
    assert installation.python_version(folder.path) == version


@pytest.mark.parametrize(
    ("name", "text", "arguments"),
    [
        ("lab/pyproject.toml", "[project]", ["."]),
        ("lab/pyproject.toml", "[tool.ruff]", []),
        ("lab/requirements.txt", "", ["-r", "requirements.txt"]),
        ("setup.py", "", [".."]),
    ],
)
def test_the_suite_is_installed_from_its_folder_or_one_above(folder, name, text, arguments):
    (folder / ".git").mkdir()
    folder.write(name, text)
    assert installation.suite_requirements(folder / "lab") == arguments


@pytest.mark.parametrize(
    "remote",
    [
        "https://example.org/lab/envdoc.git",
        "https://me:token@example.org/lab/envdoc.git",
        "git@example.org:lab/envdoc.git",
        "ssh://git@example.org:2222/lab/envdoc.git",
    ],
)
def test_an_install_from_a_git_url_gives_it_over_https_without_credentials(remote):
    assert installation.source_of({"url": remote, "vcs_info": {"commit_id": "abc"}}) == f"{ADDRESS}@abc"


def test_an_install_from_a_clone_gives_its_remote_at_a_commit_that_was_pushed(folder):
    origin = {"url": folder.path.as_uri(), "dir_info": {"editable": True}}
    assert installation.source_of(origin) is None
    folder.write("pyproject.toml", "")
    for command in ("init", "add .", "commit -m pushed", "remote add origin ../elsewhere"):
        git(folder, *command.split())
    assert installation.source_of(origin) is None

    git(folder, "remote", "set-url", "origin", "git@example.org:lab/envdoc.git")
    assert installation.source_of(origin) == ADDRESS
    git(folder, "update-ref", "refs/remotes/origin/main", "HEAD")
    git(folder, "commit", "--allow-empty", "-m", "not pushed")
    assert installation.source_of(origin) == f"{ADDRESS}@{git(folder, 'rev-parse', 'HEAD~')}"

    copy = folder.write("vendor/envdoc/pyproject.toml", "").parent
    assert installation.source_of({"url": copy.as_uri(), "dir_info": {}}) is None
    git(folder, "add", ".")
    assert installation.source_of({"url": copy.as_uri(), "dir_info": {}}).endswith("#subdirectory=vendor/envdoc")


@pytest.mark.parametrize(
    ("given", "requirement"),
    [
        (ADDRESS, ADDRESS),
        ("https://example.org/lab/envdoc.git", ADDRESS),
        ("git@example.org:lab/envdoc.git", ADDRESS),
        ("https://example.org/envdoc.whl", "https://example.org/envdoc.whl"),
        ("./vendor/envdoc", "./vendor/envdoc"),
    ],
)
def test_a_source_may_be_the_address_that_git_clone_takes(given, requirement):
    assert installation.as_requirement(given) == requirement
