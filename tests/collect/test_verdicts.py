from unittest import mock

import pytest
from helpers import NO_PLAY, TANK, Folder

from envdoc.check import gate

NOTE = "---\nids: doc/Tank-v0\n---\n## Episode End\nThe episode is truncated after 40 steps.\n"


def judges_again(folder, *arguments):
    with mock.patch.object(gate, "run", wraps=gate.run) as run:
        folder.run("check", *arguments, status=None)
    return run.called


def test_a_check_with_nothing_changed_says_the_same_without_judging(tank):
    tank.edit("tank.py", "after 40 steps", "after 60 steps")
    first = tank.run("check", status=1)
    assert not judges_again(tank)
    again = tank.run("check", status=1)
    assert "wrong-limit" in again.stdout and (again.stdout, again.stderr) == (first.stdout, first.stderr)
    for flags in (["--claims"], ["--format", "json"], ["--no-cache"], ["--no-cache"], ["--write-baseline"]):
        assert judges_again(tank, *flags)
    tank.run("check")


@pytest.mark.parametrize("file", ["tank.py", "site/notes/deep/tank.md", "../tank.md"])
def test_an_edit_anywhere_is_judged(tmp_path, file):
    tank = Folder(tmp_path / "project")
    tank.write("tank.py", TANK)
    tank.write("envdoc.toml", f"suites = ['tank']\ndocuments = [{{ path = '../tank.md', ids = 'doc/*' }}]\n{NO_PLAY}")
    tank.write("site/notes/deep/tank.md", NOTE)
    tank.write("../tank.md", NOTE.rpartition("---")[2])
    tank.run("check")
    tank.edit(file, "after 40 steps", "after 60 steps")
    assert "wrong-limit" in tank.run("check", status=1).stdout


def test_a_variable_that_an_env_reads_counts(tank):
    tank.edit("tank.py", "max_episode_steps=40", "max_episode_steps=int(__import__('os').getenv('LIMIT', 40))")
    tank.run("check")
    tank.environment["LIMIT"] = "60"
    assert "wrong-limit" in tank.run("check", status=1).stdout


def test_a_failed_env_and_a_lock_are_looked_at_every_time(tank):
    tank.run("lock")
    assert judges_again(tank) and judges_again(tank)
    (tank / "envdoc.lock").unlink()
    tank.edit("tank.py", "self.inflow, angle = ", "1 / 0; self.inflow, angle = ")
    assert judges_again(tank) and judges_again(tank)
