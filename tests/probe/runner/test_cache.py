"""A stale answer is a bug, and so is needless work."""

import pytest
from helpers import TANK, probes

STEP = "-abs(self.level - 1.25)"


def reward(folder):
    return folder.rows()["doc/Tank-v0"]["reward_max"]


def test_nothing_is_probed_twice(tank):
    first, second = tank.run("list"), tank.run("list")
    assert (probes(first), probes(second), second.stdout) == ((1, 0), (0, 1), first.stdout)


def test_a_build_does_not_spoil_the_cache(tank):
    tank.run("build")
    assert probes(tank.run("build")) == (0, 1)


@pytest.mark.parametrize(
    ("expression", "file", "before", "after"),
    [
        ("__import__('tuning').REWARD", "tuning.py", "REWARD = 1", "REWARD = 2"),
        ("float(open('reward.txt').read())", "reward.txt", "1", "2"),
        ("len(__import__('os').listdir(__file__ + '.levels'))", "tank.py.levels/b", None, ""),
        ("1 + __import__('os').path.exists(__file__ + '.bonus')", "tank.py.bonus", None, ""),
    ],
    ids=["a module", "a data file", "a folder's listing", "a file that appears"],
)
def test_a_change_to_what_the_env_reads_is_seen(tank, expression, file, before, after):
    tank.edit("tank.py", STEP, expression)
    tank.write("tank.py.levels/a", "")
    if before:
        tank.write(file, before)
    assert reward(tank) == 1
    tank.write(file, after)
    assert reward(tank) == 2


def test_an_environment_variable_that_the_env_reads_is_part_of_the_key(tank):
    tank.edit("tank.py", STEP, "float(__import__('os').environ.get('TANK_REWARD', 1))")
    assert reward(tank) == 1
    tank.environment["TANK_REWARD"] = "2"
    assert reward(tank) == 2


def test_the_registration_and_the_settings_are_part_of_the_key(tank):
    tank.run("list")
    tank.edit("tank.py", "max_episode_steps=40", "max_episode_steps=41")
    assert tank.rows()["doc/Tank-v0"]["max_steps"] == 41
    tank.write("envdoc.toml", 'suites = ["tank"]\nsteps = 50')
    assert tank.rows()["doc/Tank-v0"]["steps_sampled"] == 50


def test_only_the_envs_of_a_changed_file_are_probed_again(folder):
    folder.write("two/__init__.py", 'import gymnasium\nfor n in "ab": gymnasium.register(f"{n}-v0", f"two.{n}:Tank")')
    for name in "ab":
        folder.write(f"two/{name}.py", TANK.partition("gym.register")[0])
    folder.run("list", "--suite", "two")
    folder.edit("two/b.py", STEP, "1.0")
    assert probes(folder.run("list", "--suite", "two")) == (1, 1)


@pytest.mark.parametrize("damage", [lambda data: data[:200], lambda data: data.replace(b'"steps":40', b'"steps":41')])
def test_a_damaged_cache_is_rebuilt(tank, damage):
    clean = tank.run("list").stdout
    (entry,) = (tank / ".envdoc-cache").glob("[0-9a-f]*")
    entry.write_bytes(damage(entry.read_bytes()))
    again = tank.run("list")
    assert (again.stdout, probes(again)) == (clean, (1, 0))


def test_no_cache_writes_nothing(tank):
    tank.run("list", "--no-cache")
    assert not (tank / ".envdoc-cache").exists()
