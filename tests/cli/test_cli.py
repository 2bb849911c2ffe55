"""What all commands share: their start, their answer to a mistake, and what they print."""

import csv
import subprocess
import sys

import pytest


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("list --suite tnak", "Did you mean tank?"),
        ("list --include doc/Tnak-v0", "Did you mean doc/Tank-v0?"),
        ("list --exclude doc/*", "select no env"),
        ("show doc/tank-v0", "Did you mean doc/Tank-v0?"),
        ("list --sort max_step", "Did you mean max_steps?"),
        ("list --can 1B,12", "'12' is not a tag"),
        ("list --jobs 0", "jobs"),
        ("list --catalog tank.py", "tank.py is not valid JSON"),
        ("list --dataset nowhere", "nowhere does not exist"),
    ],
)
def test_a_wrong_call_gets_one_message(tank, arguments, message):
    (line,) = tank.refuse(*arguments.split()).splitlines()
    assert message in line


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("\nsuits = ['tank']", "envdoc.toml:2: unknown key 'suits'. Did you mean suites?"),
        ("rules = { wrong-limt = 'off' }", "Did you mean wrong-limit?"),
        ("depth = 'thorough'", "envdoc.toml:1: depth"),
        ("suites = [", "not valid TOML"),
        ("version = 2", "from a newer envdoc"),
        ("x = " + "[" * 100 + "]" * 100, "nested deeper than the limit of 64"),
        ("#" * 3_000_000, "larger than the limit of 2 MB"),
    ],
    ids=range(7),
)
def test_a_wrong_config_gets_one_message(folder, content, message):
    folder.write("envdoc.toml", content)
    (line,) = folder.refuse("list").splitlines()
    assert message in line


def test_help_imports_nothing_heavy():
    program = "import sys, envdoc.cli; print({'pandas', 'gymnasium', 'pydantic', 'mkdocs'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_as_a_process_it_writes_utf_8_in_any_terminal_and_gives_its_status(folder):
    folder.environment["PYTHONIOENCODING"] = "ascii"
    assert "Étang does not exist" in folder.run_in_subprocess("list", "--catalog", "Étang", status=2).stderr


def test_text_stays_text_in_a_spreadsheet_and_a_terminal(tank):
    tank.edit("tank.py", "| Level  ", "| =cmd()\x1b[2J ")
    rows = csv.DictReader(tank.run("show", "doc/Tank-v0", "--dims", "--format", "csv").stdout.splitlines())
    assert next(rows)["name"].startswith("'=cmd()")
    assert "\x1b" not in tank.run("show", "doc/Tank-v0", "--dims").stdout


def test_the_summary_groups_failures_and_says_what_to_install(built):
    assert "(awk/NeedsPackage-v0): Install: the package that provides a_simulator_that_is_not_installed" in built.read(
        ".build.log"
    )
