"""What a workflow must install, as far as this machine can tell: a Python, the suite, and envdoc itself."""

import json
import re
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

from packaging.specifiers import InvalidSpecifier, SpecifierSet

from envdoc.plumbing import files, git

OLDEST_MINOR = 11  # envdoc needs Python 3.11
_MINORS = range(OLDEST_MINOR, 30)
_PACKAGE_TABLE = r"^\[(project|build-system|tool\.poetry)\]"
_PYTHON_NEEDED = r"""^\s*(?:requires-python|python_requires)\s*=\s*["']?([^"'\n]+)"""
_SSH_REMOTE = re.compile(r"(?:git\+)?(?:ssh://(?:[^@/]+@)?|[\w.-]+@)(?P<host>[\w.-]+)(?::\d+/|[:/])/?(?P<path>.+)")


def repository_folders(root: Path) -> list[Path]:
    """`root`, and each folder above it up to the top of its Git repository."""
    folders = [root, *root.parents]
    top = next((index for index, folder in enumerate(folders) if (folder / ".git").exists()), 0)
    return folders[: top + 1]


def suite_requirements(root: Path) -> list[str]:
    """The arguments with which pip, run in `root`, installs what the suite needs."""
    for folder in repository_folders(root):
        if (folder / "setup.py").exists() or _first_match([folder / "pyproject.toml"], _PACKAGE_TABLE):
            return [files.portable(folder, root)]
        if (folder / "requirements.txt").exists():
            return ["-r", files.portable(folder / "requirements.txt", root)]
    return []


def python_version(root: Path) -> str | None:
    """A version that both the suite and envdoc allow: the pinned one, this one, or else the oldest."""
    folders = repository_folders(root)
    declaring = [folder / name for folder in folders for name in ("pyproject.toml", "setup.cfg", "setup.py")]
    try:
        allowed = SpecifierSet(_first_match(declaring, _PYTHON_NEEDED) or "")
    except InvalidSpecifier:  # a setup.py may compute it
        allowed = SpecifierSet()
    pinned = _first_match([folder / ".python-version" for folder in folders], r"^3\.(\d+)")
    for minor in (int(pinned or 0), sys.version_info.minor, *_MINORS):
        # CI takes the newest patch release, and `==3.12` means any.
        if minor >= OLDEST_MINOR and (f"3.{minor}.99" in allowed or f"3.{minor}" in allowed):
            return f"3.{minor}"
    return None


def as_requirement(source: str) -> str:
    """What pip takes for an address that a person gave, perhaps the one that `git clone` takes."""
    is_repository = source.startswith(("https://", "git@")) and not re.search(r"\.(whl|zip|gz)(\?|#|$)", source)
    return f"git+{_over_https(source) if source.startswith('git@') else source}" if is_repository else source


def own_source() -> str | None:
    """The address from which CI can install this envdoc, if it has one."""
    try:
        origin = metadata.distribution("gymnasium-envdoc").read_text("direct_url.json")
    except metadata.PackageNotFoundError:
        return None
    return source_of(json.loads(origin)) if origin else None


def source_of(origin: dict[str, Any]) -> str | None:
    """The address, without credentials, of what pip recorded as a package's `direct_url.json`."""
    url, commit = urlsplit(origin["url"]), origin.get("vcs_info", {}).get("commit_id")
    if "archive_info" in origin:
        return _over_https(origin["url"])
    subfolder = origin.get("subdirectory", "")
    if url.scheme == "file":
        return _source_of_clone(Path(url2pathname(url.path), subfolder), commit or "HEAD")
    return _git_requirement(origin["url"], commit, subfolder)


def _source_of_clone(clone: Path, commit: str) -> str | None:
    """The clone's remote, at the newest commit that both have."""
    remotes = git.output(clone, "remote").split()
    if not remotes or not git.output(clone, "ls-files", "pyproject.toml"):  # a copy may lie in another's repository
        return None
    remote = "origin" if "origin" in remotes else remotes[0]
    branches = git.output(clone, "for-each-ref", "--format=%(objectname)", f"refs/remotes/{remote}").split()
    shared = git.output(clone, "merge-base", commit, *branches) if branches else None
    address = git.output(clone, "config", f"remote.{remote}.url")
    return _git_requirement(address, shared, git.output(clone, "rev-parse", "--show-prefix").rstrip("/"))


def _git_requirement(remote: str, commit: str | None, subfolder: str) -> str | None:
    if not (address := _over_https(remote)):
        return None
    pin = f"@{commit}" if commit else ""
    fragment = f"#subdirectory={subfolder}" if subfolder else ""
    return f"git+{address}{pin}{fragment}"


def _over_https(address: str) -> str | None:
    """An address that needs no SSH key and holds no password; none for a path of this machine."""
    if ssh := _SSH_REMOTE.fullmatch(address):
        return f"https://{ssh['host']}/{ssh['path']}"
    url = urlsplit(address)
    return f"https://{url.netloc.rpartition('@')[2]}{url.path}" if url.scheme == "https" else None


def _first_match(paths: list[Path], pattern: str) -> str | None:
    """The group of `pattern`, in the first of these files that has it."""
    for path in filter(Path.is_file, paths):
        if found := re.search(pattern, files.read_text(path, files.MAX_TYPED_BYTES), re.MULTILINE):
            return found[1]
    return None
