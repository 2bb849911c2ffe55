"""A stale answer is a bug, and so is needless work."""

import os
import py_compile

from helpers import NO_PLAY, TANK, probes
from workers.cases import answers, write_cases

STEP = "-abs(self.level - 1.25)"


def test_nothing_is_probed_twice_until_a_setting_changes(played_tank):
    first, second = played_tank.run("list"), played_tank.run("list")
    assert (probes(first), probes(second), second.stdout) == ((1, 0), (0, 1), first.stdout)
    played_tank.edit("envdoc.toml", "steps = 100", "steps = 50")
    assert played_tank.rows()["doc/Tank-v0"]["steps_sampled"] == 50


def test_documents_notes_and_envdocs_own_output_are_no_change(played_tank):
    tank = played_tank
    tank.run("build", "--no-html")
    for name in ("README.md", "site/notes/doc/Tank-v0.md", "site/html/index.html", ".git/index", ".venv/x.py"):
        tank.write(name, "More words.")
    tank.write("envdoc-baseline.json", "{}")
    assert probes(tank.run("list")) == (0, 1)


def test_a_change_to_one_input_is_seen_by_the_env_that_has_it_and_no_other(folder, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    cases = {
        "module": "__import__('tuning').REWARD",
        "document": "open('reward.md').read()",
        "child": "subprocess.run([sys.executable, '-S', f'{HERE}/script.py']).returncode",
        "variable": "os.environ.get('TANK_REWARD', 1)",
        "file_outside": f"open('{outside}/reward').read()",
        "appears_outside": f"1 + os.path.exists('{outside}/maps/extra.txt')",
        "goes_outside": f"FLAG = pathlib.Path('{outside}') / 'flag'\n2 - FLAG.exists()",
        "size_outside": f"os.path.getsize('{outside}/sized/table')",
        "deep_outside": f"1 + os.path.isfile(os.path.join('{outside}/levels', 'deep', f'{{1 + 1}}.txt'))",
        "by_a_variable": "1 + os.path.exists(os.path.join(os.environ['TANK_DATA'], 'hard'))",
        "document_appears": "EXTRA = f'{HERE}/extra.md'\n1 + os.path.exists(EXTRA)",
    }
    write_cases(folder, cases | {"bystander": "os.path.exists(__file__)"})
    folder.write("tuning.py", "REWARD = 1")
    folder.write("reward.md", "1")
    folder.write("script.py", "raise SystemExit(1)")
    folder.environment["TANK_DATA"] = str(outside / "data")
    for name in ("reward", "flag", "sized/table", "levels/deep/1.txt", "data/easy"):
        folder.write(outside / name, "1")
    assert answers(folder) == dict.fromkeys([*cases, "bystander"], 1)

    folder.write("tuning.py", "REWARD = 2")
    folder.write("script.py", "raise SystemExit(2)")
    for name in ("reward.md", "extra.md", outside / "reward", outside / "maps/extra.txt"):
        folder.write(name, "2")
    for name in ("sized/table", "levels/deep/2.txt", "data/hard"):
        folder.write(outside / name, "22")
    (outside / "flag").unlink()
    folder.environment["TANK_REWARD"] = "2"
    assert probes(folder.run("list")) == (len(cases), 1)
    assert answers(folder) == dict.fromkeys(cases, 2) | {"bystander": 1}


def test_a_process_that_a_library_starts_as_it_is_imported_ties_no_other_file_to_an_env(folder, tmp_path_factory):
    packages = tmp_path_factory.mktemp("site-packages")
    folder.environment["PYTHONPATH"] += f"{os.pathsep}{packages}"
    folder.write(packages / "asks.py", "import subprocess\nsubprocess.run(['true'])")
    folder.write(packages / "serves.py", "import subprocess\nserver = subprocess.Popen(['sleep', '60'])")
    write_cases(folder, {"asking": "bool(__import__('asks'))", "serving": "bool(__import__('serves'))"})
    folder.write("script.py", "")
    assert answers(folder) == {"asking": 1, "serving": 1}
    folder.write("script.py", "EDITED = True")
    assert probes(folder.run("list")) == (1, 1)


def test_what_no_hook_sees_an_env_read_counts_with_the_whole_project(folder):
    cases = {
        "appears": "1 + os.path.exists(f'{HERE}/.' + 'env')",
        "size": "os.path.getsize(__file__ + '.level')",
        "native": "libc = ctypes.CDLL(None)\nlibc.lseek(libc.open(f'{HERE}/cases/size.py.level'.encode(), 0), 0, 2)",
    }
    write_cases(folder, cases)
    folder.write("cases/size.py.level", "1")
    assert answers(folder) == dict.fromkeys(cases, 1)
    folder.write("cases/size.py.level", "22")
    folder.write(".env", "")
    assert answers(folder) == dict.fromkeys(cases, 2)


def test_bytecode_hides_no_edit_and_none_is_written(folder):
    write_cases(folder, {"edited": "1"})
    source = folder / "cases/edited.py"
    bytecode, before = py_compile.compile(source), source.stat()
    folder.edit("cases/edited.py", "float(1)", "float(2)")
    os.utime(source, ns=(before.st_atime_ns, before.st_mtime_ns))
    assert answers(folder) == {"edited": 2}
    assert list(map(str, folder.path.rglob("*.pyc"))) == [bytecode]


def test_a_simulator_that_was_not_found_is_looked_for_again(folder, tmp_path_factory):
    programs = tmp_path_factory.mktemp("programs")
    folder.environment["PATH"] = str(programs)
    missing = "def missing(): raise gym.error.DependencyNotInstalled('no simulator')"
    write_cases(folder, {"simulated": f"{missing}\nbool(shutil.which('simulator')) or missing()"})
    assert folder.rows()["simulated"]["status"] == "missing-dependency"
    (programs / "simulator").touch(0o755)
    assert answers(folder) == {"simulated": 1}


def test_a_new_variable_is_seen_by_an_env_that_goes_through_them(tank):
    tank.edit(
        "tank.py", "    dt = 0.05", "    dt = 1 + sum(name.startswith('TANK_') for name in __import__('os').environ)"
    )
    assert answers(tank) == {"doc/Tank-v0": 1}
    tank.environment["OLDPWD"] = "/elsewhere"
    assert probes(tank.run("list")) == (0, 1)
    tank.environment["TANK_NEW"] = ""
    assert answers(tank) == {"doc/Tank-v0": 2}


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


def test_the_registration_is_part_of_the_key(tank):
    tank.run("list")
    tank.edit("tank.py", "max_episode_steps=40", "max_episode_steps=41")
    assert tank.rows()["doc/Tank-v0"]["max_steps"] == 41


def test_only_the_envs_of_a_changed_file_are_probed_again(folder):
    folder.write("two/__init__.py", 'import gymnasium\nfor n in "ab": gymnasium.register(f"{n}-v0", f"two.{n}:Tank")')
    for name in "ab":
        folder.write(f"two/{name}.py", TANK.partition("gym.register")[0])
    folder.write("envdoc.toml", f'suites = ["two"]\n{NO_PLAY}jobs = 1')
    folder.run("list")
    folder.edit("two/b.py", STEP, "1.0")
    assert probes(folder.run("list")) == (1, 1)


def test_a_damaged_cache_is_rebuilt(tank):
    clean = tank.run("list").stdout
    for damage in (lambda data: data[:200], lambda data: data.replace(b":40", b":41")):
        for entry in (tank / ".envdoc-cache").glob("[0-9a-f]*"):
            entry.write_bytes(damage(entry.read_bytes()))
        again = tank.run("list")
        assert (again.stdout, probes(again)) == (clean, (1, 0))


def test_no_cache_writes_nothing(tank):
    tank.run("list", "--no-cache")
    assert not (tank / ".envdoc-cache").exists()
