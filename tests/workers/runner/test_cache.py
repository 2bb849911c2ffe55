"""A stale answer is a bug, and so is needless work."""

import pytest
from helpers import NO_PLAY, TANK, probes

STEP = "-abs(self.level - 1.25)"


@pytest.fixture
def tank(tank):
    tank.write("envdoc.toml", 'suites = ["tank"]\nsteps = 60\nsearch = 0')
    return tank


def reward(folder):
    return folder.rows()["doc/Tank-v0"]["reward_max"]


def test_nothing_is_probed_twice(tank):
    first, second = tank.run("list"), tank.run("list")
    assert (probes(first), probes(second), second.stdout) == ((1, 0), (0, 1), first.stdout)


def test_documents_notes_and_envdocs_own_output_are_no_change(tank):
    tank.run("build", "--no-html")
    for name in ("README.md", "site/notes/doc/Tank-v0.md", "site/html/index.html", ".git/index", ".venv/x.py"):
        tank.write(name, "More words.")
    tank.write("envdoc-baseline.json", "{}")
    assert probes(tank.run("list")) == (0, 1)


NATIVE_SIZE = "(lambda c: c.lseek(c.open((__file__ + '.level').encode(), 0), 0, 2))(__import__('ctypes').CDLL(None))"
IN_A_CHILD = "__import__('os').system(f'{__import__(\"sys\").executable} -S {__file__}.py') // 256"


@pytest.mark.parametrize(
    ("expression", "file", "before", "after"),
    [
        ("__import__('tuning').REWARD", "tuning.py", "REWARD = 1", "REWARD = 2"),
        ("float(open('reward.md').read())", "reward.md", "1", "2"),
        ("1 + __import__('os').path.exists(__file__ + '.md')", "tank.py.md", None, ""),
        ("__import__('os').path.getsize(__file__ + '.md')", "tank.py.md", "1", "22"),
        (NATIVE_SIZE, "tank.py.level", "1", "22"),
        (IN_A_CHILD, "tank.py.py", "raise SystemExit(1)", "raise SystemExit(2)"),
    ],
    ids=["a module", "a document", "a file that appears", "a size", "native code", "a child process"],
)
def test_a_change_to_what_the_env_reads_is_seen(tank, expression, file, before, after):
    tank.write("envdoc.toml", 'suites = ["tank"]\ndepth = "spec"')
    tank.edit("tank.py", "self.inflow, angle =", f"self.dt = {expression}\n        self.inflow, angle =")
    if before:
        tank.write(file, before)
    assert tank.rows()["doc/Tank-v0"]["dt"] == 1
    tank.write(file, after)
    assert tank.rows()["doc/Tank-v0"]["dt"] == 2


def test_a_new_variable_is_seen_by_an_env_that_goes_through_them(tank):
    tank.edit("tank.py", STEP, "sum(name.startswith('TANK_') for name in NAMES)")
    tank.edit("tank.py", "class Tank", "NAMES = list(__import__('os').environ)\nclass Tank")
    assert reward(tank) == 0
    tank.environment["OLDPWD"] = "/elsewhere"
    assert probes(tank.run("list")) == (0, 1)
    tank.environment["TANK_NEW"] = ""
    assert reward(tank) == 1


def test_what_an_env_writes_into_the_project_is_no_change(tank):
    tank.edit(
        "tank.py", "self.inflow, angle =", "open(__file__ + '.txt', 'a').write('made')\n        self.inflow, angle ="
    )
    tank.run("list", "--depth", "spec")
    assert probes(tank.run("list", "--depth", "spec")) == (0, 1)


def test_a_warm_run_imports_no_suite(tank, tmp_path_factory):
    marks = tmp_path_factory.mktemp("outside") / "imports"
    tank.edit("tank.py", "class Tank", f"open({str(marks)!r}, 'a').write('x')\nclass Tank")
    tank.run("list", "--depth", "spec")
    cold = marks.read_text()
    tank.run_in_subprocess("list", "--depth", "spec")
    assert marks.read_text() == cold


def test_an_environment_variable_that_the_env_reads_is_part_of_the_key(tank):
    tank.edit("tank.py", STEP, "float(__import__('os').environ.get('TANK_REWARD', 1))")
    assert reward(tank) == 1
    tank.environment["TANK_REWARD"] = "2"
    assert reward(tank) == 2


def test_the_registration_and_the_settings_are_part_of_the_key(tank):
    tank.run("list")
    tank.edit("tank.py", "max_episode_steps=40", "max_episode_steps=41")
    assert tank.rows()["doc/Tank-v0"]["max_steps"] == 41
    tank.write("envdoc.toml", 'suites = ["tank"]\nsteps = 50\nsearch = 0')
    assert tank.rows()["doc/Tank-v0"]["steps_sampled"] == 50


def test_only_the_envs_of_a_changed_file_are_probed_again(folder):
    folder.write("two/__init__.py", 'import gymnasium\nfor n in "ab": gymnasium.register(f"{n}-v0", f"two.{n}:Tank")')
    for name in "ab":
        folder.write(f"two/{name}.py", TANK.partition("gym.register")[0])
    folder.write("envdoc.toml", f'suites = ["two"]\n{NO_PLAY}')
    folder.run("list")
    folder.edit("two/b.py", STEP, "1.0")
    assert probes(folder.run("list")) == (1, 1)


@pytest.mark.parametrize("damage", [lambda data: data[:200], lambda data: data.replace(b":40", b":41")])
def test_a_damaged_cache_is_rebuilt(tank, damage):
    clean = tank.run("list").stdout
    for entry in (tank / ".envdoc-cache").glob("[0-9a-f]*"):
        entry.write_bytes(damage(entry.read_bytes()))
    again = tank.run("list")
    assert (again.stdout, probes(again)) == (clean, (1, 0))


def test_no_cache_writes_nothing(tank):
    tank.run("list", "--no-cache")
    assert not (tank / ".envdoc-cache").exists()
