"""Asks Git about a folder."""

import subprocess
import tempfile
from pathlib import Path


def output(folder: Path, *arguments: str) -> str:
    """What Git prints; nothing where it fails or is not installed."""
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, encoding="utf-8", check=True)
    except (OSError, subprocess.CalledProcessError):
        return ""
    return done.stdout.strip()


def ignored(root: Path, paths: list[Path]) -> list[str]:
    """Those of the paths, which need not exist, that Git leaves out, or will once the project is a repository."""
    question = ["-c", "core.quotePath=false", "check-ignore", "--", *map(str, paths)]
    if output(root, "rev-parse", "--git-dir"):
        return output(root, *question).splitlines()
    with tempfile.TemporaryDirectory() as empty:
        output(Path(empty), "init", "--bare")
        return output(root, f"--git-dir={empty}", f"--work-tree={root}", *question).splitlines()
