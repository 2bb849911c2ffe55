"""The manual's examples run and print what it shows, and its reference is complete."""

import os
import re
import subprocess
import sys
import sysconfig

import pytest
from helpers import REPOSITORY, TAXI, call_main

from envdoc import cli, config
from envdoc.check.rules import RULES
from envdoc.written import notes

DOCS = REPOSITORY / "site/docs"
FENCE = re.compile(r'^```(\w+)(?: title="(.+?)")?\n(.*?)^```$', re.MULTILINE | re.DOTALL)
LINE_IN_A_PACKAGE = re.compile(r"^(…/\S+\.py:)\d+")  # its number depends on the package's version
PAGES = {
    f"{section}/{page.name}": page.read_text("utf-8")
    for section in ("manual", "reference")
    for page in sorted((DOCS / section).glob("*.md"))
} | {"README.md": (REPOSITORY / "README.md").read_text("utf-8")}


def in_a_shell(folder, command):
    environment = folder.environment | {"PATH": f"{sysconfig.get_path('scripts')}{os.pathsep}{os.environ['PATH']}"}
    return subprocess.run(command, shell=True, cwd=folder.path, env=environment, capture_output=True, encoding="utf-8")


def run_as_typed(folder, command):
    """A plain call of envdoc runs in this process. A shell still splits it, so that a missing quote shows."""
    if not re.fullmatch(r"envdoc [^|&;<>]*", command):
        return in_a_shell(folder, command)
    split = in_a_shell(folder, f"printf '%s\\n' {command}")
    assert split.returncode == 0, split.stderr
    return call_main(split.stdout.splitlines()[1:], folder.path, folder.environment)


def assert_prints(folder, command, shown):
    """Each line that is shown is printed. Spacing is free, and an ellipsis stands for any text."""
    done = run_as_typed(folder, command)
    printed = [" ".join(line.split()) for line in (done.stdout + done.stderr).splitlines()]
    assert done.returncode == (" diff " in command or any("error[" in line for line in shown)), printed
    for line in shown:
        parts = LINE_IN_A_PACKAGE.sub(r"\1…", line).split("…")
        pattern = ".*".join(re.escape(" ".join(part.split())) for part in parts)
        assert any(re.fullmatch(pattern, one) for one in printed), (line, printed)


@pytest.mark.parametrize("page", [name for name, text in PAGES.items() if re.search("```(console|python\n)", text)])
def test_examples(folder, page):
    if "Taxi-v4" in PAGES[page] and TAXI != "Taxi-v4":
        pytest.skip("Its example needs a newer Gymnasium.")
    _, name, corridor = FENCE.search(PAGES["manual/own-suite.md"]).groups()
    folder.write(name, corridor)
    if page != "manual/own-suite.md":  # the other pages go on from it
        folder.write("envdoc.toml", 'suites = ["corridor"]')

    for language, file, text in FENCE.findall(PAGES[page]):
        if file:
            folder.write(file, text)
        elif language == "python":
            subprocess.run([sys.executable, "-c", text], cwd=folder.path, check=True)
        elif language == "console":
            for example in re.split(r"^\$ ", text, flags=re.MULTILINE)[1:]:
                command, *shown = example.splitlines()
                assert_prints(folder, command, shown)


FLAGS = {flag for command in cli.COMMANDS for option in command.params for flag in option.opts if flag[0] == "-"}


@pytest.mark.parametrize(
    ("page", "names"),
    [
        ("rules", RULES),
        ("config", config.Settings.model_fields),
        ("notes", notes.FrontMatter.model_fields),
        ("commands", [*cli.envdoc.commands, *FLAGS]),
    ],
)
def test_the_reference_has_every_name(page, names):
    assert [name for name in names if not re.search(f"`{name}[` ]", PAGES[f"reference/{page}.md"])] == []
