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

import inputs
import psutil

import envdoc

HERE = Path(__file__).resolve().parent
ENVDOC = (sys.executable, "-m", "envdoc")
BASELINE = (sys.executable, HERE / "baselines.py")
NO_SEARCH, NO_SCORES = "a6baba2", "6ec571c"  # commits
HEADLESS = {"MUJOCO_GL": "osmesa", "SDL_VIDEODRIVER": "offscreen"} if sys.platform == "linux" else {}


class Result(NamedTuple):
    work: str
    measured: float
    baseline: float
    most: float
    unit: str = "s"


def seconds(folder, *command, **environment):
    start = time.perf_counter()
    done = subprocess.run(command, cwd=folder, env=os.environ | environment, capture_output=True, text=True)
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


def released(folder, commit=NO_SEARCH):
    """The command of an earlier envdoc, from this repository's history."""
    archive = subprocess.run(["git", "archive", commit], cwd=HERE.parent.parent, capture_output=True, check=True)
    with tarfile.open(fileobj=io.BytesIO(archive.stdout)) as files:
        files.extractall(folder / ".release", filter="data")
    compileall.compile_dir(folder / ".release/envdoc", quiet=1)
    return ("env", f"PYTHONPATH={folder / '.release'}", *ENVDOC)


def beside_release(folder, *arguments, times=1, commit=NO_SEARCH):
    now, earlier = ((*command, *arguments, "--no-cache") for command in (ENVDOC, released(folder, commit)))
    return in_turn(folder, now, earlier, times)


def chosen(suite, glob="*"):
    """The flags that select a suite's ids. IDS in the environment narrows a long benchmark to its own glob."""
    return "--suite", suite, "--include", os.environ.get("IDS", glob)


def warm(folder):
    (folder / "envdoc.toml").write_text('suites = ["gymnasium"]', "utf-8")
    seconds(folder, *ENVDOC, "check", "--write-baseline")
    importing = (sys.executable, "-c", "import gymnasium")
    yield Result(
        "show, cached, to importing Gymnasium", *in_turn(folder, (*ENVDOC, "show", "CartPole-v1"), importing), 3
    )
    yield Result("check, cached, to importing Gymnasium", *in_turn(folder, (*ENVDOC, "check"), importing), 5)


def spec(folder):
    command = (*ENVDOC, "list", "--suite", "ale_py", "--include", "ALE/*", "--no-cache", "--depth", "spec")
    loop = (*BASELINE, "make", "ale_py", "ALE/*")
    yield Result("ALE/* at spec depth, to a make loop", *in_turn(folder, command, loop, times=3), 0.65)


def depth(folder):
    yield Result("Gymnasium at full depth, to the release", *beside_release(folder, "list", "--suite", "gymnasium"), 2)


def scores(folder):
    both = beside_release(folder, "list", "--suite", "gymnasium", commit=NO_SCORES)
    yield Result("Gymnasium at full depth, to a study with no scores", *both, 1.5)


def minigrid(folder):
    yield Result("Minigrid at full depth, to the release", *beside_release(folder, "list", *chosen("minigrid")), 3)


def atari(folder):
    command = ("list", *chosen("ale_py", "ALE/*"))
    yield Result("ALE/* at full depth, to the release", *beside_release(folder, *command), 1)


def games(folder):
    command = ("build", "--no-html", *chosen("ale_py"))
    yield Result("All of ale_py with previews, to the release", *beside_release(folder, *command), 0.6)


def build(folder):
    cold = seconds(folder, *ENVDOC, "build", "--suite", "gymnasium")
    gifs = seconds(folder, *BASELINE, "gifs", **HEADLESS)
    yield Result("Cold build of Gymnasium, to the GIF script", cold, gifs, 0.22)


def rebuild(folder):
    command = (*ENVDOC, "build", "--suite", "gymnasium")
    seconds(folder, *command)
    alone = (sys.executable, "-m", "mkdocs", "build", "--site-dir", folder / ".alone")
    yield Result("Rebuild, to mkdocs build", *in_turn(folder, command, alone), 1.3)


def check(folder):
    inputs.write_suite(folder, ids=200, files=20)
    cold, edited = seconds(folder, *ENVDOC, "check"), folder / "tanks/tank7.py"
    edited.write_text(edited.read_text("utf-8").replace("half full", "half empty"), "utf-8")
    yield Result("check after one file changed, to a cold check", seconds(folder, *ENVDOC, "check"), cold, 0.25)


def scale(folder):
    per_id = {}
    for ids in (900, 9000):
        inputs.write_suite(folder / str(ids), ids=ids, files=ids // 10, config="steps = 100\nsearch = 100")
        with megabytes() as memory:
            per_id[ids] = 1000 * seconds(folder / str(ids), *ENVDOC, "build") / ids
    yield Result("build per id, 9,000 ids to 900", per_id[9000], per_id[900], 1.5, "ms")
    yield Result("Its memory, to the limit", max(memory), 1000, 1, "MB")


def episodes(folder):
    inputs.write_episodes(file := folder / "episodes_stats.jsonl", 100_000)
    with megabytes() as memory:
        pooling, parsing = in_turn(folder, (*ENVDOC, "show", file, "--dims"), (*BASELINE, "parse", file), times=3)
    yield Result("100,000 episodes, to parsing their JSON", pooling, parsing, 3)
    yield Result("Its memory, to the limit", max(memory), 500, 1, "MB")


def frames(folder):
    for layout, files, episodes_per_file in (("25 files", 25, 1000), ("a file for each episode", 25_000, 1)):
        inputs.write_frames(dataset := folder / str(files), files, episodes_per_file)
        show = (*ENVDOC, "show", dataset, "--no-cache")
        both = in_turn(folder, show, (*BASELINE, "read", dataset / "data"), times=3)
        yield Result(f"10 million frames in {layout}, to pyarrow's read_table", *both, 3)
        with megabytes() as memory:
            seconds(folder, *show)
        yield Result("Its memory, to the limit", max(memory), 500, 1, "MB")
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
        yield Result(f"The slowest {name} of the overview, to the limit", max(milliseconds), 100, 1, "ms")


BENCHMARKS = {
    one.__name__: one
    for one in (
        warm, spec, depth, scores, minigrid, atari, games, build, rebuild, check, scale, episodes, frames, overview,
    )
}  # fmt: skip


def main(names):
    if unknown := set(names) - BENCHMARKS.keys():
        sys.exit(f"{', '.join(unknown)}: the benchmarks are {', '.join(BENCHMARKS)}.")
    compileall.compile_dir(Path(envdoc.__file__).parent, quiet=1)
    print("| Work | Measured | Baseline | Ratio | At most |\n|---|--:|--:|--:|--:|")
    missed = False
    for name in names or BENCHMARKS:
        with tempfile.TemporaryDirectory() as folder:
            for work, measured, baseline, most, unit in BENCHMARKS[name](Path(folder)):
                missed |= (miss := measured / baseline > most)
                ratio = f"{measured / baseline:.2f}{' (missed)' * miss}"
                print(f"| {work} | {measured:.4g} {unit} | {baseline:.4g} {unit} | {ratio} | {most} |", flush=True)
    sys.exit(missed)


if __name__ == "__main__":
    main(sys.argv[1:])
