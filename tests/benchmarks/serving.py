"""Times a saved note until `serve` shows it, beside `mkdocs build` alone, on Gymnasium's site. Usage: serving.py"""

import re
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.request import ProxyHandler, build_opener

from run import ENVDOC, Result, seconds

TIMES = 5


def fetch(address):
    with build_opener(ProxyHandler({})).open(address) as answer:
        return answer.read().decode()


def until_shown(note, address, text):
    """The seconds from saving a note until its page has the text, asking as a browser does."""
    before, start = fetch(f"{address}.envdoc-status"), time.perf_counter()
    note.write_text(text, "utf-8")
    while fetch(f"{address}.envdoc-status") == before:
        time.sleep(0.2)
    if text not in fetch(f"{address}envs/gymnasium/CartPole-v1/"):
        sys.exit(f"The note did not show: {fetch(f'{address}.envdoc-status')}")
    return time.perf_counter() - start


def serving(folder):
    note = folder / "site/notes/CartPole-v1.md"
    note.parent.mkdir(parents=True)
    alone = (sys.executable, "-m", "mkdocs", "build", "--site-dir", folder / ".alone")
    command = (*ENVDOC, "serve", "--suite", "gymnasium", "--port", "0")
    with subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True) as server:
        try:
            address = next(found[1] for line in server.stderr if (found := re.match(r"Serving at (\S+)", line)))
            pairs = [(until_shown(note, address, f"Save {at}"), seconds(folder, *alone)) for at in range(TIMES)]
        finally:
            server.terminate()
    yield Result("A saved note under serve, to mkdocs build", *map(statistics.median, zip(*pairs, strict=True)))


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        (result,) = serving(Path(scratch))
    ratio = result.measured / result.baseline
    print(f"| {result.work} | {result.measured:.3g} s | {result.baseline:.3g} s | {ratio:.2f} |")
