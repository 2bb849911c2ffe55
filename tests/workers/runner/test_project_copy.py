"""An env reads the project's files by relative paths, and cannot change them so."""

import pytest
from helpers import TANK, probes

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


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("open('level.txt')", None),
        ("open(__import__('os').environ['PWD'] + '/level.txt', 'r+').write('spoilt')", None),
        ("open('runs/last.pt')", "runs/last.pt is not copied: it is past the limit of 512 MB"),
        ("__import__('os').path.exists('runs/last.pt')", "runs/last.pt is not copied"),
        ("open('.git/HEAD')", ".git/HEAD is not copied"),
        ("__import__('subprocess').run(['not-installed-here'])", "No such file or directory: 'not-installed-here' (in"),
    ],
)
def test_a_file_past_the_limit_fails_only_the_env_that_wants_it(tank, code, cause):
    tank.environment["PWD"] = str(tank.path)
    tank.write("level.txt", "....G")
    tank.write(".git/HEAD", "main")
    tank.write("tank.py", with_code(code, at_import=False))
    with tank.write("runs/last.pt", "").open("wb") as file:
        file.truncate(project_copy.MAX_BYTES + 1)
    error = tank.rows()["doc/Tank-v0"]["error"]
    assert cause in error if cause else error is None
    assert tank.read("level.txt") == "....G"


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
