"""Runs envdoc as its users do, in a folder of its own.

`Folder.run` calls the command in the test's process, which saves starting Python and importing envdoc each time.
Workers are real processes either way. Use `Folder.run_in_subprocess` or `Folder.start` where the command's own process
is the subject: its signals, its limits, what it imports, or a variable that is read once, such as PYTHONHASHSEED.
"""

import contextlib
import gc
import io
import json
import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import tempfile
import textwrap
import threading
import time
import warnings
from functools import cache, partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from importlib import metadata
from pathlib import Path
from unittest import mock

import gymnasium
import psutil
import pytest
from packaging.version import Version

from envdoc import cli

REPOSITORY = Path(__file__).parent.parent
SUITES = Path(__file__).parent / "suites"
TANK = (SUITES / "documented_envs.py").read_text("utf-8").partition("def register(")[0] + (
    'gym.register("doc/Tank-v0", Tank, max_episode_steps=40, reward_threshold=-5)\n'
)
# For tests that are not about the sample or the search. At their usual sizes, those would take most of a test's time.
# Each further job starts two more interpreters, which takes longer than such a study.
LITTLE_PLAY = "steps = 100\nsearch = 100\njobs = 1\n"
NO_PLAY = 'depth = "spec"\n'
TAXI = "Taxi-v4" if "Taxi-v4" in gymnasium.registry else "Taxi-v3"


class Folder:
    def __init__(self, path):
        self.path = path
        inherited = {name: value for name, value in os.environ.items() if not name.startswith("GITHUB_")}
        self.environment = inherited | {"PYTHONPATH": str(SUITES), "TEST_MARKS": str(path)}
        self.environment["NO_COLOR"] = "1"  # Sphinx colours its output wherever CI is set

    def __truediv__(self, name):
        return self.path / name

    def write(self, name, content):
        file = self / name
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(textwrap.dedent(content) if isinstance(content, str) else json.dumps(content), "utf-8")
        return file

    def read(self, name):
        return (self / name).read_text("utf-8")

    def edit(self, name, old, new):
        assert old in self.read(name)
        (self / name).write_text(self.read(name).replace(old, new), "utf-8")

    def start(self, *arguments, **options):
        command = [sys.executable, "-P", "-m", "envdoc", *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        return subprocess.Popen(command, cwd=self.path, env=self.environment, **pipes, **options)

    def run(self, *arguments, status=0, **options):
        """Runs the command, which must exit with `status`. With options for `Popen`, it gets a process of its own."""
        if options:
            return self.run_in_subprocess(*arguments, status=status, **options)
        return checked(call_main(arguments, self.path, self.environment), status)

    def run_in_subprocess(self, *arguments, status=0, **options):
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=600)
        return checked(subprocess.CompletedProcess(arguments, process.returncode, stdout, stderr), status)

    def refuse(self, *arguments, **options):
        result = self.run(*arguments, status=2, **options)
        assert not result.stdout
        return result.stderr

    def json(self, *arguments, status=0):
        return json.loads(self.run(*arguments, "--format", "json", status=status).stdout, parse_constant=not_strict)

    def rows(self, *arguments):
        return {row["id"]: row for row in self.json("list", *arguments)}

    def findings(self, *arguments, status=1):
        return [(found["rule"], found["subject"]) for found in self.json("check", *arguments, status=status)]

    def tree(self, name):
        files = (file for file in (self / name).rglob("*") if file.is_file())
        return {file.relative_to(self / name).as_posix(): file.read_bytes() for file in files}

    def processes(self):
        """All that were started from here, however far they have strayed."""
        found = psutil.process_iter(["environ", "status"])
        return [process for process in found if (process.info["environ"] or {}).get("TEST_MARKS") == str(self.path)]


def checked(result, status):
    assert "Traceback" not in result.stderr, result.stderr
    assert status in (result.returncode, None), result.stdout + result.stderr
    return result


def call_main(arguments, folder, environment):
    """Calls the command in this process, and gives what `subprocess.run` would."""
    stdout, stderr = (io.TextIOWrapper(io.BytesIO(), "utf-8") for _ in range(2))
    with (
        as_a_new_process(["envdoc", *map(str, arguments)], folder, environment),
        contextlib.redirect_stdout(stdout),
        contextlib.redirect_stderr(stderr),
        pytest.raises(SystemExit) as stopped,
    ):
        cli.main()
    for stream in (stdout, stderr):
        stream.seek(0)
    return subprocess.CompletedProcess(arguments, stopped.value.code or 0, stdout.read(), stderr.read())


@contextlib.contextmanager
def as_a_new_process(argv, folder, environment):
    """Gives this process the state that a new one would start with, and then undoes that and what `main` sets."""
    import_path = [*filter(None, environment.get("PYTHONPATH", "").split(os.pathsep)), *default_import_path()]
    with contextlib.ExitStack() as stack:
        for change in (
            contextlib.chdir(folder),
            mock.patch.dict(os.environ, environment, clear=True),
            mock.patch.multiple(sys, argv=argv, path=import_path),
            mock.patch.object(tempfile, "tempdir", None),  # so that TMPDIR is read again
            stray_messages_on_stderr(),
        ):
            stack.enter_context(change)
        for number in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, number, signal.getsignal(number))
        stack.callback(gc.set_threshold, *gc.get_threshold())
        yield


@contextlib.contextmanager
def stray_messages_on_stderr():
    """Prints the warnings, logs and threads' tracebacks that a user would see, and that pytest would keep to itself."""
    with (
        mock.patch.object(threading, "excepthook", threading.__excepthook__),
        mock.patch.object(sys, "unraisablehook", sys.__unraisablehook__),
        mock.patch.object(logging.root, "handlers", []),
        warnings.catch_warnings(),
    ):
        for hidden in (DeprecationWarning, PendingDeprecationWarning, ImportWarning, ResourceWarning):
            warnings.simplefilter("ignore", hidden)
        warnings.showwarning = lambda *warning: sys.stderr.write(warnings.formatwarning(*warning[:4]))
        yield


@cache
def default_import_path():
    """`sys.path` without what pytest and the tests have added."""
    program = "import sys; print(*sys.path, sep='\\n')"
    return subprocess.check_output([sys.executable, "-EP", "-c", program], text=True).splitlines()


def not_strict(constant):
    raise AssertionError(f"{constant} is not JSON")


def probes(result):
    """How many probes ran, and how many came from the cache."""
    return tuple(map(int, re.search(r"Probes: (\d+) run, (\d+) cached", result.stderr).groups()))


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline, "it never happened"
        time.sleep(0.01)


def as_people_save(text):
    """The same text from several editors and systems."""
    windows = text.replace("\n", "\r\n")
    return {
        "bom": text.encode("utf-8-sig"),
        "crlf": windows.encode(),
        "utf-16": windows.encode("utf-16"),
        "no final newline": text.rstrip().encode(),
        "blank lines at the end": f"{text}\n\n".encode(),
    }


def needs(package, version):
    """Skips a test that uses what an older release of the package lacks."""
    is_older = Version(metadata.version(package)) < Version(version)
    return pytest.mark.skipif(is_older, reason=f"It needs {package} {version}.")


def find_chromium():
    return shutil.which("chromium") or shutil.which("google-chrome")


def require_browser(program, name):
    if not program:
        stop = pytest.fail if os.environ.get("ENVDOC_REQUIRE_BROWSER") else pytest.skip
        stop(f"These tests need {name} on PATH.")
    return program


def shown_ids(page):
    return page.locator(".envdoc-rows tbody td:first-child").all_text_contents()


def open_and_settle(page, address):
    """Waits for the page to load, and then for a quiet network. On a busy machine, the quiet can come first."""
    page.goto(address)
    page.wait_for_load_state("networkidle")


@contextlib.contextmanager
def served(path):
    class Quiet(SimpleHTTPRequestHandler):
        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), partial(Quiet, directory=path)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}/"
        finally:
            server.shutdown()


def trolley(folder, *edits, docs=None):
    """Writes the trolley's suite, with pairs of old and new text."""
    folder.write("trolley.py", (SUITES / "trolley_env.py").read_text("utf-8"))
    folder.write("envdoc.toml", "suites = ['trolley']\nsections = []\nsteps = 400\nsearch = 3000\njobs = 1\n")
    for old, new in zip(edits[::2], edits[1::2], strict=True):
        folder.edit("trolley.py", old, new)
    if docs:
        folder.edit("trolley.py", "class Trolley(gym.Env):", f"class Trolley(gym.Env):\n    {docs!r}")
    return folder
