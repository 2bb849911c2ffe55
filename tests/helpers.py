"""Runs envdoc as its users do, in a folder of its own."""

import contextlib
import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
import threading
import time
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import psutil
import pytest

REPOSITORY = Path(__file__).parent.parent
SUITES = Path(__file__).parent / "suites"
TANK = (SUITES / "documented_envs.py").read_text("utf-8").partition("def register(")[0] + (
    'gym.register("doc/Tank-v0", Tank, max_episode_steps=40, reward_threshold=-5)\n'
)
# For tests that are not about the sample or the search. At their usual sizes, those would take most of a test's time.
LITTLE_PLAY = "steps = 100\nsearch = 100\n"
NO_PLAY = 'depth = "spec"\n'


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
        process = self.start(*arguments, **options)
        stdout, stderr = process.communicate(timeout=600)
        assert "Traceback" not in stderr, stderr
        assert process.returncode == status, stdout + stderr
        return subprocess.CompletedProcess(arguments, status, stdout, stderr)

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
