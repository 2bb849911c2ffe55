"""The lock sees a change of behaviour, and nothing else."""

import json
import shutil
import sqlite3

import pytest
from helpers import LITTLE_PLAY, SUITES, TANK, Folder

from envdoc.model.specification import same_kwarg
from envdoc.workers.redaction import _shortened

ID = "doc/Tank-v0"
NO_RULES_ON_DOCS = "[rules]\nwrong-bound = 'off'\nwrong-limit = 'off'\nwrong-reward = 'off'"


@pytest.fixture(scope="module")
def first_lock(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("locked"))
    folder.write("tank.py", TANK)
    folder.write("envdoc.toml", f'suites = ["tank"]\n{LITTLE_PLAY}')
    folder.run("lock")
    return folder.read("envdoc.lock")


@pytest.fixture
def locked(played_tank, first_lock):
    """Another checkout of a repository that has a lock."""
    played_tank.write("envdoc.lock", first_lock)
    return played_tank


@pytest.mark.parametrize(
    ("old", "new", "reported"),
    [
        ("- 1.25)", "- 1.26)", "at step 1, the reward was"),
        ("0.4 * action", "0.39 * action", "Valve angle (observation[1]) was"),
        ("max_episode_steps=40", "max_episode_steps=50", "the time limit was 40, and is 50"),
        ("np.array([2.5,", "np.array([2.6,", "observation bounds"),
        ("reward_threshold=-5", "reward_threshold=-5, kwargs={'bounded': True}", "kwarg bounded was absent"),
        ("- 1.25)", "- np.random.default_rng().random())", "it is no longer reproducible"),
        ('register("doc/Tank-v0"', 'register("doc/Tank-v1"', "no longer registered"),
    ],
)
def test_a_change_under_the_same_id_is_reported(locked, old, new, reported):
    locked.edit("tank.py", old, new)
    assert reported in " ".join(
        found["message"] for found in locked.json("check", status=1) if found["rule"] == "changed"
    )


def test_variants_and_ids_that_failed_are_guarded(played_tank):
    broken = 'gym.register("doc/Broken-v0", Tank, max_episode_steps=40, kwargs={"outflow": 1})\n'
    played_tank.write("tank.py", played_tank.read("tank.py") + broken)
    note = "---\nids: doc/Tank-v0\nvariants: {fast: {kwargs: {inflow: 0.2}}, old: {kwargs: {inflow: 0.3}}}\n---"
    played_tank.write("site/notes/tank.md", note)
    played_tank.run("lock")
    played_tank.edit("site/notes/tank.md", "0.2}}, old", "0.25}}, new")
    played_tank.edit("tank.py", '{"outflow": 1}', "{}")

    said = {
        found["subject"]: found["message"]
        for found in played_tank.json("check", status=1)
        if found["rule"] == "changed"
    }
    assert said.keys() == {f"{ID}@fast", f"{ID}@old", f"{ID}@new", "doc/Broken-v0"}
    assert "Level (observation[0]) was" in said[f"{ID}@fast"]
    assert ("no note names it" in said[f"{ID}@old"]) and ("not in the lock" in said[f"{ID}@new"])
    assert "works now" in said["doc/Broken-v0"]


def test_lock_names_the_lines_that_no_run_reached(folder):
    folder.write("vault.py", (SUITES / "vault_env.py").read_text("utf-8"))
    folder.write("envdoc.toml", 'suites = ["vault"]\nsteps = 100\nsearch = 2000')
    line = folder.read("vault.py").split("\n").index("                reward = -0.5") + 1
    assert f"Vault-v0: no run reached vault.py:{line}." in folder.run("lock").stderr


def test_check_repeats_the_locked_cutoffs_whatever_the_budget(tank):
    tank.write("envdoc.toml", 'suites = ["tank"]\nsearch = 100\n')
    tank.run("lock")
    tank.write("envdoc.toml", tank.read("envdoc.toml") + "budget = 0.000001")
    tank.edit("tank.py", "class Tank", "calls = iter(range(10**9))\nclass Tank")
    tank.edit("tank.py", "-abs(self.level - 1.25)", "-abs(self.level - 1.25) * (np.nan if next(calls) == 1500 else 1)")
    assert ("not-finite", ID) in tank.findings()


def test_rounding_noise_and_another_sampler_are_no_change(locked):
    locked.edit("tank.py", "- 0.05, 0", "- 0.05 + 1e-9, 0")
    locked.edit("tank.py", "class Tank", "spaces.Discrete.sample = lambda *_, **__: 1\nclass Tank")
    assert locked.findings(status=0) == []


def test_a_finding_names_the_packages_that_differ(locked):
    lock = json.loads(locked.read("envdoc.lock"))
    lock["suites"]["tank"][ID]["packages"]["numpy"] = "0.9"
    locked.write("envdoc.lock", lock)
    locked.edit("tank.py", "- 1.25)", "- 1.26)")
    assert "numpy 0.9 is now" in locked.run("check", status=1).stdout


def test_an_env_that_is_not_reproducible_locks_its_spec_alone(folder, catalog_file):
    folder.run("lock", "--catalog", catalog_file)
    entries = json.loads(folder.read("envdoc.lock"))["suites"]["behaviour_envs"]
    assert ["random_runs" in entries[f"walk/{name}-v0"] for name in ("IgnoresSeed", "Slippery")] == [False, True]


def test_diff_of_two_ids_and_of_two_catalogs(played_tank, catalog_file):
    lines = played_tank.json("diff", "sub/Counter-v2", "sub/Counter-v10", "--catalog", catalog_file, status=1)
    assert {line["fact"]: (line["a"], line["b"]) for line in lines}["time limit"] == ("10", "9")

    played_tank.run("build", "--no-html")
    played_tank.write("old.json", played_tank.read("site/docs/envs/catalog.json"))
    played_tank.run("diff", "old.json", "site/docs/envs/catalog.json")
    played_tank.edit("tank.py", "- 1.25)", "- 2)")
    played_tank.run("build", "--no-html")
    assert (
        "| reward (sum"
        in played_tank.run("diff", "old.json", "site/docs/envs/catalog.json", "--format", "markdown", status=1).stdout
    )


def test_two_runs_at_once_both_keep_their_entries(tank):
    """Each waits, as it imports the suite, until the other has started too."""
    meet = (
        "import os, pathlib, time\n"
        "marks = pathlib.Path(os.environ['TEST_MARKS'])\n"
        "(marks / f'.{os.environ[\"RUN\"]}.mark').touch()\n"
        "while len(list(marks.glob('.*.mark'))) < 2:\n    time.sleep(0.01)\n"
    )
    tank.write("tank.py", f"{meet}{tank.read('tank.py')}gym.register('doc/Tank-v1', Tank)")
    runs = []
    for id in ("doc/Tank-v0", "doc/Tank-v1"):
        tank.environment["RUN"] = id[-1]
        runs.append(tank.start("lock", "--include", id))
    assert [(run.communicate()[0], run.returncode) for run in runs] == [("", 0)] * 2
    assert list(json.loads(tank.read("envdoc.lock"))["suites"]["tank"]) == ["doc/Tank-v0", "doc/Tank-v1"]


def rules(folder, *arguments, status=1):
    return [rule for rule, _ in folder.findings(*arguments, status=status)]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (("- 1.25)", "- 2)"), ("- 2)", "- 3)")),
        (("- 1.25)", "- 2)"), ("- 2)", "- 2) - (self.level == 0)")),
        (("np.array([2.5,", "np.array([2.6,"), ("- 1.25)", "- 2)")),
    ],
    ids=["the same reward", "a later reward", "a space and then a reward"],
)
def test_a_baseline_excuses_one_change_and_not_the_next(locked, first, second):
    locked.edit("tank.py", *first)
    locked.run("check", "--write-baseline")
    locked.edit("tank.py", "- 0.05, 0", "- 0.05 + 1e-12, 0")
    assert rules(locked, status=0) == []
    locked.edit("tank.py", *second)
    assert "changed" in rules(locked)


def test_a_baseline_that_excuses_a_nearer_goal_does_not_excuse_its_prize(folder):
    folder.write("vault.py", (SUITES / "vault_env.py").read_text("utf-8").replace("== 30", "== 9"))
    folder.write("envdoc.toml", 'suites = ["vault"]\nsteps = 9\nsearch = 300\njobs = 1')
    folder.run("lock")
    folder.edit("vault.py", "== 9", "== 8")
    folder.run("check", "--write-baseline")
    folder.edit("vault.py", "12.0", "-5.0")
    assert "changed" in rules(folder)


def test_a_number_of_the_process_or_that_the_config_names_is_not_locked(played_tank):
    played_tank.edit("tank.py", "class Tank", "import os\nSESSION = int.from_bytes(os.urandom(4))\nclass Tank")
    played_tank.edit(
        "tank.py",
        "    def step(",
        "    def step(self, action):\n        return *self.move(action)[:4], new_info()\n\n    def move(",
    )
    played_tank.write(
        "tank.py",
        played_tank.read("tank.py") + "def new_info(): return {'session': SESSION, 'rows': {__file__: 1}, 'node': 1}",
    )
    played_tank.write("envdoc.toml", played_tank.read("envdoc.toml") + 'unlocked_info = ["no*"]')
    assert "unguarded in info, as they may not repeat: 'node', 'session'." in played_tank.run("lock").stderr
    assert "rows.tank.py" in played_tank.read("envdoc.lock") and str(played_tank.path) not in played_tank.read(
        "envdoc.lock"
    )
    played_tank.edit("tank.py", "'node': 1", "'node': 2")
    assert "changed" not in played_tank.run("check", "--depth", "full", status=0).stdout


def test_a_renamed_suite_is_an_error_until_it_is_locked_again(locked):
    (locked / "tank.py").rename(locked / "basin.py")
    locked.edit("envdoc.toml", '"tank"', '"basin"')
    assert "guards nothing of the suite 'basin': it holds its ids under 'tank'" in locked.refuse("check")
    locked.edit("basin.py", "doc/Tank-v0", "doc/Basin-v0")
    assert "envdoc.lock guards nothing" in locked.refuse("check", "--write-baseline")
    locked.edit("basin.py", "doc/Basin-v0", "doc/Tank-v0")
    locked.run("lock")
    assert list(json.loads(locked.read("envdoc.lock"))["suites"]) == ["basin"]
    locked.run("check")


def test_a_lock_that_the_config_names_must_be_there_unless_only_datasets_are_checked(tank):
    tank.write("envdoc.toml", tank.read("envdoc.toml") + 'lock = "envdoc.lokc"')
    assert "names the lock envdoc.lokc, which does not exist" in tank.refuse("check")
    tank.write("statistics.json", {"arm": {"action": {"min": [0], "max": [3], "mean": [1], "std": [1]}}})
    tank.run("check", "--dataset", "statistics.json")


def test_a_run_on_another_suite_says_that_the_lock_does_not_guard_it(locked):
    locked.write("other.py", TANK.replace("doc/Tank-v0", "doc/Other-v0"))
    assert "The lock does not guard other." in locked.run("check", "--suite", "other", "--depth", "spec").stderr


@pytest.mark.parametrize(
    ("old", "new"),
    [("- 1.25)", "- read())"), ("np.array([2.5,", "np.array([2 * read(),"), ("steps=40", "steps=int(32 * read())")],
    ids=["reward", "space", "registration"],
)
def test_neither_a_lock_nor_its_verdict_comes_from_the_cache(played_tank, tmp_path_factory, old, new):
    file = tmp_path_factory.mktemp("outside") / "levels.db"
    database = sqlite3.connect(file, isolation_level=None)
    database.executescript("create table level(mark); insert into level values (1.25)")
    # The path is in pieces, since the cache watches one that the code spells out.
    query = f"sqlite3.connect('/'.join({str(file).split('/')})).execute('select mark from level').fetchone()[0]"
    played_tank.edit(
        "tank.py", "class Tank", f"import functools, sqlite3\nread = functools.cache(lambda: {query})\nclass Tank"
    )
    played_tank.edit("tank.py", old, new)
    played_tank.run("lock")
    database.execute("update level set mark = 1.5")
    assert "changed" in rules(played_tank)
    database.execute("update level set mark = 1.25")
    played_tank.run("check")
    database.execute("update level set mark = 1.5")
    database.close()
    played_tank.run("lock")
    played_tank.write("envdoc.toml", played_tank.read("envdoc.toml") + NO_RULES_ON_DOCS)
    played_tank.run("check", "--no-cache")


def test_check_after_lock_only_replays_the_locks_runs(played_tank, tmp_path_factory):
    """The budget cuts the study, so the lock holds cutoffs."""
    log = tmp_path_factory.mktemp("outside") / "steps"
    counting = f"import os\nLOG = os.open({str(log)!r}, os.O_WRONLY | os.O_APPEND | os.O_CREAT)\nclass Tank"
    played_tank.edit("tank.py", "class Tank", counting)
    played_tank.edit(
        "tank.py", "    def step(self, action):\n", "    def step(self, action):\n        os.write(LOG, b'.')\n"
    )
    played_tank.write("envdoc.toml", played_tank.read("envdoc.toml") + "budget = 0.000001")
    played_tank.run("lock")
    entry, before = json.loads(played_tank.read("envdoc.lock"))["suites"]["tank"][ID], log.stat().st_size
    assert rules(played_tank, status=0) == ["too-few-steps"]
    assert log.stat().st_size - before < 30 + sum(
        run["checkpoints"][-1]["step"] for run in entry["kept"]["fingerprints"]
    )
    assert "Raise `budget`" in played_tank.run("check").stdout


def test_an_env_that_has_become_slow_is_named_in_the_progress_and_then_stopped(locked, monkeypatch):
    monkeypatch.setattr("envdoc.cli.progress.LOG_SECONDS", 0)
    monkeypatch.setattr("envdoc.collect.measure.SLOW_SECONDS", 0)
    locked.edit(
        "tank.py", "    def step(self, action):\n", "    def step(self, action):\n        __import__('time').sleep(1)\n"
    )
    locked.write("envdoc.toml", locked.read("envdoc.toml") + "check_timeout = 2")
    said = locked.refuse("check")
    assert f"({ID} has taken 1 s)" in said and f"{ID} took more than 2 s" in said and "check_timeout" in said
    assert locked.processes() == []


def test_a_path_elsewhere_in_the_repository_is_the_same_in_a_second_checkout(folder):
    first = Folder(folder / "first/project")
    path = "str(__import__('pathlib').Path(__file__).parents[1] / 'assets/arm.xml')"
    first.write("tank.py", TANK.replace("=-5)", f"=-5, kwargs={{'bounded': {path}}})"))
    first.write("envdoc.toml", 'suites = ["tank"]\ndepth = "spec"')
    (folder / "first/.git").mkdir()
    first.run("lock")
    assert "'../assets/arm.xml'" in first.read("envdoc.lock")
    shutil.copytree(folder / "first", folder / "second")
    second = Folder(folder / "second/project")
    assert rules(second, status=0) == []
    second.edit("tank.py", "arm.xml", "leg.xml")
    assert rules(second) == ["changed"]


LONG = {f"key {number}": number for number in range(60)}


@pytest.mark.parametrize(
    ("one", "other", "is_same"),
    [
        ("{'a': 1, 'b': {'c': 2, 'd': 3}}", "{'b': {'d': 3, 'c': 2}, 'a': 1}", True),
        ("[{'a': <mine.Car object>, 'b': array([1])}]", "[{'b': array([1]), 'a': <mine.Car object>}]", True),
        ("{'key': '***', 'a': 1}", "{'a': 1, 'key': ''}", True),
        ("{'a': 1, 'b': 2}", "{'b': 1, 'a': 2}", False),
        ("[1, 2]", "[2, 1]", False),
        (_shortened(repr(LONG)), _shortened(repr(dict(reversed(LONG.items())))), True),
        (_shortened(repr(LONG)), _shortened(repr(dict(sorted(LONG.items())))), True),
        (_shortened(repr(LONG)), _shortened(repr(LONG | {"key 59": 0})), False),
        ("'~/repo/assets/arm.xml'", "'../assets/arm.xml'", True),
        ("'../../assets/arm.xml'", "'/build/assets/arm.xml'", True),
        ("'../assets/arm.xml'", "'../../assets/arm.xml'", False),
    ],
)
def test_which_kwargs_are_the_same(one, other, is_same):
    assert same_kwarg(one, other) == same_kwarg(other, one) == is_same
