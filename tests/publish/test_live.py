"""`serve`: a save rebuilds the site, the browser reloads, and a fault leaves the last good site up."""

import contextlib
import json
import re
from urllib.request import ProxyHandler, build_opener

import psutil
from helpers import wait_until
from playwright.sync_api import expect

from envdoc.publish.saves import SaveWatcher, SiteInputs

PATIENCE = 120_000  # milliseconds


@contextlib.contextmanager
def serving(folder, *flags):
    with folder.start("serve", "--port", 0, *flags) as process:
        try:
            address = next(found[0] for line in process.stderr if (found := re.search(r"http://\S+", line)))
            listening = [one for one in psutil.Process(process.pid).net_connections() if one.status == "LISTEN"]
            assert [one.laddr.ip for one in listening] == ["127.0.0.1"]
            yield address
        finally:
            process.terminate()
        assert "Traceback" not in process.stderr.read()


def fetch(address):
    with build_opener(ProxyHandler({})).open(address) as answer:
        return answer.read().decode()


def test_it_answers_on_loopback(tank):
    with serving(tank) as address:
        assert address.startswith("http://127.0.0.1:")
        assert "doc/Tank-v0" in fetch(f"{address}envs/")


def test_the_browser_follows_saves_and_shows_a_fault_over_the_last_good_site(tank, chromium):
    tank.write("suite.py", 'import gymnasium as gym\ngym.register("Lazy-v0", "tank:Tank")')
    tank.edit("envdoc.toml", '"tank"', '"suite"')
    config = tank.read("envdoc.toml")
    with serving(tank, "--depth", "spec", "--no-previews") as address:
        page = chromium.new_page()
        page.goto(f"{address}envs/suite/Lazy-v0/")
        body, alert = expect(page.locator("body")), expect(page.locator("body > [role=alert]"))

        tank.write("site/notes/Lazy-v0.md", "A new note.")
        body.to_contain_text("A new note.", timeout=PATIENCE)

        code = tank.read("tank.py")
        tank.write("tank.py", f"def (\n{code}")
        alert.to_contain_text("tank.py:1: SyntaxError", timeout=PATIENCE)
        assert "half full" in fetch(page.url)

        tank.write("envdoc.toml", "suites = [")
        wait_until(lambda: "not valid TOML" in json.loads(fetch(f"{address}.envdoc-status"))["problem"])

        tank.write("tank.py", code.replace("half full", "half empty"))
        tank.write("envdoc.toml", config)
        body.to_contain_text("half empty", timeout=PATIENCE)
        alert.to_have_count(0)


def test_a_data_file_that_the_suite_reads_starts_a_build(tank):
    reads = "json.loads(pathlib.Path(__file__).with_name('levels').joinpath('first.json').read_text())"
    register = f"gym.register('Level-v0', 'tank:Tank', max_episode_steps={reads})"
    tank.write("suite.py", f"import json, pathlib\nimport gymnasium as gym\n{register}")
    tank.write("levels/first.json", "123")
    tank.edit("envdoc.toml", '"tank"', '"suite"')
    with serving(tank, "--depth", "spec", "--no-previews") as address:
        assert "123 steps" in fetch(f"{address}envs/suite/Level-v0/")
        tank.write("levels/first.json", "[")
        wait_until(lambda: "JSONDecodeError" in json.loads(fetch(f"{address}.envdoc-status"))["problem"])
        tank.write("levels/first.json", "456")
        wait_until(lambda: "456" in fetch(f"{address}envs/assets/rows.js"))


def test_only_inputs_start_a_build(folder):
    ignored = ["serve.log", ".venv/a.py", "env/lib/a.py", "lab/__pycache__/a.py", "lab/.a.py.swp", "site/html/a.xml"]
    generated, counted = "site/docs/envs/a.md", ["lab/a.py", "site/docs/logo.png", "data/stats.json"]
    for name in (*ignored, generated, *counted, "env/pyvenv.cfg"):
        folder.write(name, "old")
    inputs = SiteInputs({folder.path}, {folder / "site/docs", folder / "data/stats.json"}, folder / "site/html")

    with contextlib.closing(SaveWatcher(inputs)) as watcher:
        watcher.watch(inputs)
        folder.write(generated, "new")
        saved = set()
        for name in (*ignored, *counted):
            folder.write(name, "new")
        while not saved.issuperset(folder / name for name in counted):
            saved |= watcher.wait(written={folder / generated})
    assert saved - {folder / generated} == {folder / name for name in counted}
