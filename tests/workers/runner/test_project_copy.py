"""An env reads the project's files by relative paths, and cannot change them so."""

import pytest
from helpers import TANK, Folder, probes
from workers.cases import answers, write_cases

from envdoc import config
from envdoc.collect.gather import collect
from envdoc.workers.runner import project_copy

MAKE = "self.inflow, angle ="
PLAYS = "open('results.csv', 'w').close(); open('linked/old.csv', 'w').close(); __import__('os').remove('level.txt')"


def with_code(code, at_import):
    return f"{code}\n{TANK}" if at_import else TANK.replace(MAKE, f"{code}\n        {MAKE}")


@pytest.mark.parametrize("at_import", [False, True])
def test_its_writes_stay_in_scratch_and_reach_no_other_env(tank, tmp_path_factory, at_import):
    elsewhere = tmp_path_factory.mktemp("elsewhere")
    (elsewhere / "old.csv").write_text("last year")
    (tank / "linked").symlink_to(elsewhere)
    (tank / "loop").symlink_to(tank.path)
    (tank / "broken").symlink_to("nowhere")
    tank.write("level.txt", "....G")
    tank.write("results.csv", "three weeks")
    source = with_code("assert open('level.txt').read() == '....G'", at_import)
    source += "".join(f"gym.register('doc/Tank-v{number}', Tank)\n" for number in (1, 2))
    tank.write("tank.py", f"{source}\ndef close(self):\n    {PLAYS}\n    assert False\nTank.close = close")
    tank.edit("tank.py", MAKE, f"assert open('results.csv').read() == 'three weeks'\n        {MAKE}")

    assert [row["status"] for row in tank.rows("--jobs", "1").values()] == ["ok"] * 3
    kept = tank.read("level.txt"), tank.read("results.csv"), (elsewhere / "old.csv").read_text()
    assert kept == ("....G", "three weeks", "last year")


def test_what_it_read_there_counts_for_the_cache_and_no_path_of_the_copy_shows(tank):
    tank.write(".levels/first.md", "3")
    size = (
        "self.action_space = gym.spaces.Discrete(int(open(__import__('os').path.abspath('.levels/first.md')).read()))"
    )
    tank.write(
        "tank.py", TANK + f"made = Tank.__init__\ndef make(self):\n    made(self)\n    {size}\nTank.__init__ = make"
    )
    tank.edit("tank.py", "    made(self)", "    open('.levels/first.md'); made(self)")
    assert tank.rows()["doc/Tank-v0"]["action_space"] == "Discrete(3)"
    assert probes(tank.run("list")) == (0, 1)
    tank.write(".levels/first.md", "x")
    assert tank.rows()["doc/Tank-v0"]["status"] == "error"
    assert not any(b"envdoc-scratch" in content for content in tank.tree(".envdoc-cache").values())


NATIVE = "ctypes.CDLL(None).open"
FINDS_ITS_FILE = {
    "opens": "open('level.txt').read()",
    "opens_or_goes_on": "try: LEVEL = open('level.txt').read()\nexcept OSError: LEVEL = 0\nLEVEL",
    "opens_from_pwd": "open(os.environ['PWD'] + '/level.txt', 'r+').write('spoilt') + 1",
    "writes_in_a_folder": "open('maps/new.txt', 'w').write('7 bytes')",
    "lists": "7 * len(glob.glob('maps/*.map'))",
    "tests": "7 * os.path.exists('level.txt')",
    "tests_in_parts": "7 * (pathlib.Path('maps') / 'a.map').is_file()",
    "tests_a_name_that_it_builds": "7 * os.path.exists(f'{\"LEVEL\".lower()}.txt')",
    "tests_a_setting": "7 * os.path.isfile(kwargs['level'])",
    "tests_and_fails": "7 / os.path.exists(f'{\"LEVEL\".lower()}.txt')",
    "fails_in_a_library": "np.loadtxt('level.txt')",
    "fails_in_native_code": f"7 if {NATIVE}(b'level.txt', 0) > 0 else int('cannot read level.txt')",
    "only_tests_a_large_one": "7 * os.path.exists('runs/last.pt')",
}
FAILS = {
    "large": ("open('runs/last.pt')", "runs/last.pt is not copied: it is past the limit of 512 MB"),
    "large_if_there": ("os.path.exists('runs/last.pt') and bool(open('runs/last.pt'))", "runs/last.pt is not copied"),
    "large_in_native_code": ("int('cannot read runs/last.pt')", "runs/last.pt is not copied"),
    "of_a_tool": ("open('.git/HEAD')", ".git/HEAD is not copied"),
    "no_file": ("subprocess.run(['not-installed-here'])", "No such file or directory: 'not-installed-here' (in"),
}
# Each gives the number of files in its working folder.
NEEDS_NO_COPY = {
    "names_nothing": "len(os.listdir())",
    "builds_its_path": "os.path.exists(HERE) and open(os.path.join(HERE, 'level.txt')).read() and len(os.listdir())",
}


@pytest.fixture(scope="module")
def large_project(tmp_path_factory):
    """What each env gave in a project with a file past the limit."""
    folder = Folder(tmp_path_factory.mktemp("large"))
    write_cases(folder, FINDS_ITS_FILE | NEEDS_NO_COPY | {name: code for name, (code, _) in FAILS.items()})
    folder.edit("cases/__init__.py", "setting:Case'", "setting:Case', kwargs={'level': 'level.txt'}")
    folder.environment["PWD"] = str(folder.path)
    for name in ("level.txt", "maps/a.map", ".git/HEAD"):
        folder.write(name, "7")
    with folder.write("runs/last.pt", "").open("wb") as file:
        file.truncate(project_copy.MAX_BYTES + 1)
    found = answers(folder)
    assert (folder.read("level.txt"), list(folder.tree("maps"))) == ("7", ["a.map"])
    return found


@pytest.mark.parametrize("case", FINDS_ITS_FILE)
def test_an_env_that_misses_a_file_finds_it_in_the_copy(large_project, case):
    assert large_project[case] == 7


@pytest.mark.parametrize("case", FAILS)
def test_a_file_that_is_left_out_fails_only_the_env_that_wants_it(large_project, case):
    assert FAILS[case][1] in large_project[case]


@pytest.mark.parametrize("case", NEEDS_NO_COPY)
def test_any_other_env_works_in_an_empty_folder(large_project, case):
    assert not large_project[case]


def test_a_test_for_a_file_in_the_suites_import_holds_for_its_envs(folder):
    write_cases(folder, {"later": "__import__('cases').LEVELS"})
    folder.edit("cases/__init__.py", "import gymnasium", "import gymnasium, os; LEVELS = 1 + os.path.exists('a.map')")
    folder.write("a.map", "")
    assert answers(folder) == {"later": 2}


def test_a_project_of_too_many_files_is_refused_with_the_cause(tank, monkeypatch):
    tank.write("level.txt", "....G")
    tank.write("tank.py", with_code("open('level.txt')", at_import=False))
    monkeypatch.setattr(project_copy, "MAX_FILES", 2)
    (env,) = collect(config.load(tank.path)).catalog.envs
    assert "'level.txt'. The project has more than the limit of 2 files" in env.failure.cause


def test_the_folders_of_tools_are_not_copied_and_an_empty_one_is(folder):
    for name in (".git/index", "env/pyvenv.cfg", "env/lib/a.py", ".env", "maps/README.md"):
        folder.write(f"suite/{name}", "x")
    (folder / "suite/logs").mkdir()
    project_copy.make(folder / "suite", folder / "copy")
    assert sorted(folder.tree("copy")) == [".env", "maps/README.md"]
    assert (folder / "copy/logs").is_dir()
