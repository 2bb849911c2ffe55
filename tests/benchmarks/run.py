"""Runs each benchmark beside its baseline, and prints the ratios. Usage: run.py [NAME ...]"""

import compileall
import contextlib
import io
import os
import shutil
import statistics
import subprocess
import sys
import tarfile
import tempfile
import threading
import time
from pathlib import Path
from typing import NamedTuple

import gymnasium
import inputs
import psutil

import envdoc

HERE = Path(__file__).resolve().parent
ENVDOC = (sys.executable, "-m", "envdoc")
BASELINE = (sys.executable, HERE / "baselines.py")
RELEASE = "952e232"  # the previous one, which has no scores and no experiments on actions or arguments


class Result(NamedTuple):
    work: str
    measured: float
    baseline: float | None = None
    unit: str = "s"


def seconds(folder, *command):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{command} failed:\n{done.stdout[-1000:]}{done.stderr[-2000:]}")
    return time.perf_counter() - start


def in_turn(folder, work, baseline, times=5):
    """The median time of each. They alternate, since a shared machine's speed drifts."""
    pairs = [(seconds(folder, *work), seconds(folder, *baseline)) for _ in range(times)]
    return map(statistics.median, zip(*pairs, strict=True))


@contextlib.contextmanager
def megabytes():
    """Samples of the resident memory of all child processes together."""
    samples, stop = [], threading.Event()

    def watch():
        while not stop.wait(0.25):
            with contextlib.suppress(psutil.Error):
                samples.append(sum(one.memory_info().rss for one in psutil.Process().children(recursive=True)) / 1e6)

    threading.Thread(target=watch, daemon=True).start()
    yield samples
    stop.set()


def released(folder):
    """The command of the previous release, from this repository's history."""
    archive = subprocess.run(["git", "archive", RELEASE], cwd=HERE.parent.parent, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / ".release", filter="data")
    compileall.compile_dir(folder / ".release/envdoc", quiet=1)
    return ("env", f"PYTHONPATH={folder / '.release'}", *ENVDOC)


def cold_builds(folder, *flags):
    """The time of a build in an empty folder, now and with the previous release."""
    for name, command in (("now", ENVDOC), ("before", released(folder))):
        (folder / name).mkdir()
        yield seconds(folder / name, *command, "build", *flags)


def chosen(suite, glob="*"):
    """The flags that select a suite's ids. IDS in the environment narrows a long benchmark to its own glob."""
    return "--suite", suite, "--include", os.environ.get("IDS", glob)


def warm(folder):
    (folder / "envdoc.toml").write_text('suites = ["gymnasium"]', "utf-8")
    seconds(folder, *ENVDOC, "check", "--write-baseline")
    importing = (sys.executable, "-c", "import gymnasium")
    yield Result("show, cached, to importing Gymnasium", *in_turn(folder, (*ENVDOC, "show", "CartPole-v1"), importing))
    yield Result("check, cached, to importing Gymnasium", *in_turn(folder, (*ENVDOC, "check"), importing))


def spec(folder):
    command = (*ENVDOC, "list", "--suite", "ale_py", "--include", "ALE/*", "--no-cache", "--depth", "spec")
    loop = (*BASELINE, "make", "ale_py", "ALE/*")
    yield Result("ALE/* at spec depth, to a make loop", *in_turn(folder, command, loop, times=3))


def build(folder):
    yield Result("Cold build of Gymnasium, to the release", *cold_builds(folder, "--suite", "gymnasium"))


def atari(folder):
    yield Result("Cold build of Atari, to the release", *cold_builds(folder, *chosen("ale_py", "ALE/*")))


def robotics(folder):
    yield Result("Cold build of Robotics, to the release", *cold_builds(folder, *chosen("gymnasium_robotics")))


def rebuild(folder):
    command = (*ENVDOC, "build", "--suite", "gymnasium")
    seconds(folder, *command)
    alone = (sys.executable, "-m", "mkdocs", "build", "--site-dir", folder / ".alone")
    yield Result("Rebuild, to mkdocs build", *in_turn(folder, command, alone))


def check(folder):
    """In a copy of Gymnasium's source, as its maintainers would run it."""
    shutil.copytree(Path(gymnasium.__file__).parent, folder / "gymnasium", ignore=shutil.ignore_patterns("__pycache__"))
    (folder / "envdoc.toml").write_text('suites = ["gymnasium"]', "utf-8")
    seconds(folder, *ENVDOC, "lock")
    shutil.rmtree(folder / ".envdoc-cache")
    cold = seconds(folder, *ENVDOC, "check", "--write-baseline")
    yield Result("check with a lock, nothing changed, to a cold check", seconds(folder, *ENVDOC, "check"), cold)
    for name in ("mujoco/hopper_v5.py", "classic_control/cartpole.py"):  # loaded for one id, and for six
        file = folder / "gymnasium/envs" / name
        file.write_text(file.read_text("utf-8").replace("## Description\n", "## Description\n    Edited.\n"), "utf-8")
        yield Result(f"The same after an edit to the docstring in {name}", seconds(folder, *ENVDOC, "check"), cold)


def scale(folder):
    per_id = {}
    for ids in (900, 9000):
        inputs.write_suite(folder / str(ids), ids=ids, files=ids // 10, config="steps = 100\nsearch = 100")
        with megabytes() as memory:
            per_id[ids] = 1000 * seconds(folder / str(ids), *ENVDOC, "build") / ids
    yield Result("build per id, 9,000 ids to 900", per_id[9000], per_id[900], "ms")
    yield Result("Its peak memory", max(memory), unit="MB")


def episodes(folder):
    inputs.write_episodes(file := folder / "episodes_stats.jsonl", 100_000)
    with megabytes() as memory:
        pooling, parsing = in_turn(folder, (*ENVDOC, "show", file, "--dims"), (*BASELINE, "parse", file), times=3)
    yield Result("100,000 episodes, to parsing their JSON", pooling, parsing)
    yield Result("Its peak memory", max(memory), unit="MB")


def frames(folder):
    for layout, files, episodes_per_file in (("25 files", 25, 1000), ("a file for each episode", 25_000, 1)):
        inputs.write_frames(dataset := folder / str(files), files, episodes_per_file)
        show = (*ENVDOC, "show", dataset, "--no-cache")
        both = in_turn(folder, show, (*BASELINE, "read", dataset / "data"), times=3)
        yield Result(f"10 million frames in {layout}, to pyarrow's read_table", *both)
        with megabytes() as memory:
            seconds(folder, *show)
        yield Result("Its peak memory", max(memory), unit="MB")
        shutil.rmtree(dataset)


def overview(folder):
    """On the site that OVERVIEW_SITE names, or else on 900 synthetic ids."""
    from playwright.sync_api import sync_playwright

    if not (site := os.environ.get("OVERVIEW_SITE")):
        inputs.write_suite(folder, ids=900, files=20)
        seconds(folder, *ENVDOC, "build", "--depth", "spec")
        site = folder / "site/html"
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium") or shutil.which("google-chrome"))
        page = browser.new_page()
        page.goto((Path(site).resolve() / "envs/index.html").as_uri())
        times = page.evaluate((HERE / "overview.js").read_text("utf-8"))
    for name, milliseconds in times.items():
        yield Result(f"The slowest {name} of the overview", max(milliseconds), unit="ms")


ALL = warm, spec, build, atari, robotics, rebuild, check, scale, episodes, frames, overview
BENCHMARKS = {one.__name__: one for one in ALL}


def main(names):
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"{', '.join(unknown)}: the benchmarks are {', '.join(BENCHMARKS)}.")
    compileall.compile_dir(Path(envdoc.__file__).parent, quiet=1)
    print("| Work | Measured | Baseline | Ratio |\n|---|--:|--:|--:|")
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            for work, measured, baseline, unit in BENCHMARKS[name](Path(folder)):
                against = f"{baseline:.4g} {unit} | {measured / baseline:.2f}" if baseline else "|"
                print(f"| {work} | {measured:.4g} {unit} | {against} |", flush=True)


if __name__ == "__main__":
    main(sys.argv[1:])
