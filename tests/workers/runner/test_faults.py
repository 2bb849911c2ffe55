"""Interruptions and hostile surroundings, with real processes."""

import ctypes
import os
import resource
import signal

import pytest
from helpers import LITTLE_PLAY, NO_PLAY, probes, wait_until

from envdoc.config import Settings
from envdoc.workers.runner import pool

WAITING = ("--suite", "unruly_envs", "--include", "un/Calm-v0", "--include", "un/ZzWaits-v0", "--jobs", 1)
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGKILL]
PR_CAPBSET_DROP, CAP_DAC_OVERRIDE = 24, 1


def interrupt(folder, process, number):
    process.send_signal(number)
    _, stderr = process.communicate()
    assert "Traceback" not in stderr
    assert process.returncode in (128 + number, -number)
    wait_until(lambda: not folder.processes())
    (folder / "waiting").unlink()


def small_disk():
    """A write past the limit fails as one to a full disk does. Unlike a small file system, this needs no root."""
    resource.setrlimit(resource.RLIMIT_FSIZE, (60_000, 60_000))


def obey_permissions():
    if os.geteuid() == 0:
        ctypes.CDLL(None).prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE, 0, 0, 0)


def test_a_signal_while_probing_leaves_no_process_and_the_next_run_goes_on(folder):
    folder.write("envdoc.toml", LITTLE_PLAY)
    folder.environment["TMPDIR"] = str(folder.write("tmp/kept", "").parent)
    for number in SIGNALS:
        process = folder.start("check", "--write-baseline", *WAITING)
        wait_until(lambda: (folder / "waiting").exists() and len(list(folder.path.glob(".envdoc-cache/[0-9a-f]*"))) > 1)
        interrupt(folder, process, number)
        assert not (folder / "envdoc-baseline.json").exists()
        assert os.listdir(folder / "tmp") == ["kept"]  # noqa: PTH208

    folder.write("go", "")
    assert probes(folder.run("build", "--no-html", "--no-previews", *WAITING)) == (1, 1)  # one study was kept


def test_a_signal_while_building_html_leaves_the_last_site_whole(tank):
    tank.run("build")
    good = tank.tree("site/html")
    tank.write("hook.py", "import time\ndef on_post_page(*_, **__): open('waiting', 'w'); time.sleep(300)")
    tank.edit("mkdocs.yml", "theme:", "hooks: [hook.py]\ntheme:")
    for number in SIGNALS:
        process = tank.start("build")
        wait_until((tank / "waiting").exists)
        interrupt(tank, process, number)
        assert tank.tree("site/html") == good
        if number != signal.SIGKILL:  # which leaves the half-built site for the next build to remove
            assert sorted(os.listdir(tank / "site")) == [".gitignore", "docs", "html"]  # noqa: PTH208

    tank.write("hook.py", "")
    tank.run("build")
    assert sorted(path.name for path in (tank / "site").iterdir()) == [".gitignore", "docs", "html"]


def test_a_second_build_in_one_folder_is_refused(folder):
    folder.write("envdoc.toml", NO_PLAY)
    first = folder.start("build", "--no-html", *WAITING)
    wait_until((folder / "waiting").exists)
    message = folder.refuse("build", *WAITING)
    folder.write("go", "")
    first.communicate()
    assert "Another envdoc build is running" in message
    assert first.returncode == 0


def test_a_failed_write_keeps_the_last_site(tank):
    tank.run_in_subprocess("build")
    good = tank.tree("site")
    tank.edit("mkdocs.yml", "theme:", "copyright: Changed, so that MkDocs runs\ntheme:")
    assert "File too large" in tank.refuse("build", preexec_fn=small_disk)
    assert tank.tree("site") == good


def test_a_failed_write_keeps_the_old_lock(tank):
    tank.write("envdoc.lock", {"format": "envdoc-lock", "version": 1, "suites": {"other": {"x" * 70_000: {}}}})
    before = tank.read("envdoc.lock")
    assert "envdoc.lock cannot be written" in tank.refuse("lock", preexec_fn=small_disk)
    assert tank.read("envdoc.lock") == before
    assert not list(tank.path.glob("*partial"))


def test_a_read_only_folder_can_be_listed_but_not_built(tank):
    tank.path.chmod(0o555)
    try:
        listed = tank.run("list", preexec_fn=obey_permissions)
        refused = tank.refuse("build", preexec_fn=obey_permissions)
    finally:
        tank.path.chmod(0o755)
    assert "doc/Tank-v0" in listed.stdout
    assert "Results are not cached" in listed.stderr
    assert "Permission denied" in refused


def test_unruly_envs_cost_only_their_own_rows(folder):
    limits = "memory = 300\nsteps = 20\nsearch = 20\ncache = false"
    folder.write("envdoc.toml", f'suites = ["unruly_envs"]\nexclude = ["un/Zz*"]\n{limits}')
    rows = folder.rows("--jobs", 1)

    assert {id for id, row in rows.items() if row["status"] != "ok"} == {"un/EatsMemory-v0", "un/FailsLate-v0"}
    assert "memory limit of 300 MB" in rows["un/EatsMemory-v0"]["error"]
    assert "the tank burst (in step" in rows["un/FailsLate-v0"]["error"]
    assert rows["un/FailsLate-v0"]["action_space"] == "Discrete(2)"
    assert rows["un/Calm-v0"]["reward_max"] == 1
    assert folder.rows("--jobs", 2) == rows
    assert not folder.processes()


@pytest.mark.parametrize(
    ("code", "cause"),
    [
        ("raise RuntimeError('no licence')", "RuntimeError: no licence"),
        ("import os; os.abort()", "SIGABRT"),
        ("def broken(:", "SyntaxError"),
    ],
)
def test_a_suite_that_fails_on_import_is_named(folder, code, cause):
    folder.write("fragile.py", code)
    message = folder.refuse("list", "--suite", "fragile")
    assert "Suite 'fragile' cannot be imported" in message
    assert cause in message
    assert not folder.processes()


def test_an_import_that_hangs_is_stopped_at_its_own_limit(folder):
    folder.write("stuck.py", "import time; time.sleep(300)")
    folder.write("envdoc.toml", "import_timeout = 0.1")
    assert "Suite 'stuck' cannot be imported: No answer within 0.1 s" in folder.refuse("list", "--suite", "stuck")
    assert not folder.processes()


@pytest.mark.parametrize(
    ("settings", "of_import", "of_step"),
    [({}, 60, 60), ({"timeout": 1}, 30, 1), ({"import_timeout": 5}, 5, 60), ({"import_timeout": 300}, 300, 60)],
)
def test_a_short_timeout_leaves_an_import_its_time(settings, of_import, of_step):
    limits = [pool.seconds_for(call, Settings(**settings)) for call in ("import", "step")]
    assert limits == [of_import, of_step]
