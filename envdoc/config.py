"""Settings: `envdoc.toml` or `[tool.envdoc]`, with the command line laid over them."""

import itertools
import re
import stat
import tomllib
from collections.abc import Iterator
from os import PathLike
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, NonNegativeInt, PositiveInt, model_validator

from envdoc.errors import EnvdocError
from envdoc.model.base import Depth, Shard
from envdoc.model.jobs import SEARCH_STEPS
from envdoc.model.scores import MAX_EPISODES
from envdoc.plumbing import files
from envdoc.plumbing.ids import matches

VERSION = 1
SECTIONS = ["description", "observation", "action", "rewards", "episode-end"]
SOURCES = ("suites", "datasets", "catalogs")
# A setting may be spelled like its flag.
SYNONYMS = {"suite": "suites", "dataset": "datasets", "catalog": "catalogs", "id": "ids", "document": "documents"}
_KEY_PART = r"""(?:[\w-]++|"(?>(?:[^"\\\n]|\\.)*)"|'[^'\n]*+')"""
_TOO_MANY_DOTS = re.compile(rf"(?m)(?:^|[{{,\[])(?:[ \t]*+{_KEY_PART}[ \t]*+\.){{{files.MAX_NESTING}}}")

Item = TypeVar("Item")
OneOrMore = Annotated[list[Item], BeforeValidator(lambda given: given if isinstance(given, list | tuple) else [given])]
Seconds = Annotated[float, Field(gt=0, allow_inf_nan=False)]


class ConfigTable(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    @model_validator(mode="before")
    @classmethod
    def _usual_spellings(cls, given: Any) -> Any:
        if isinstance(given, dict):
            return {SYNONYMS.get(key) or key.replace("-", "_"): value for key, value in given.items()}
        return given


class WithPath(ConfigTable):
    """A table that may be written as its path alone."""

    path: Path

    @model_validator(mode="before")
    @classmethod
    def _bare_path(cls, given: Any) -> Any:
        return {"path": given} if isinstance(given, str | PathLike) else given


class DatasetSource(WithPath):
    env: str | None = None


class Ignore(ConfigTable):
    rule: str
    ids: OneOrMore[str]
    reason: str = ""


class Document(WithPath):
    """A page of the project's own. `sync` fills its regions, and with `ids` it is checked as their docstring is."""

    ids: OneOrMore[str] = []


class Settings(ConfigTable):
    version: Literal[1] = 1
    suites: OneOrMore[str] = []
    datasets: OneOrMore[DatasetSource] = []
    catalogs: OneOrMore[Path] = []
    include: OneOrMore[str] = []
    exclude: OneOrMore[str] = []
    depth: Depth = "full"
    jobs: PositiveInt | None = None
    timeout: Seconds = 60
    import_timeout: Seconds | None = None
    check_timeout: Seconds = 600
    cache: bool = True
    steps: PositiveInt = 2000
    search: NonNegativeInt = SEARCH_STEPS
    episodes: Annotated[PositiveInt, Field(le=MAX_EPISODES)] | None = None
    budget: Seconds = 4
    memory: PositiveInt = 4096
    start_method: Literal["auto", "spawn"] = "auto"
    notes: Path | None = None
    templates: Path | None = None
    source_url: str | None = None
    documents: OneOrMore[Document] = []
    lock: Path = Path("envdoc.lock")
    unlocked_info: OneOrMore[str] = []
    baseline: Path = Path("envdoc-baseline.json")
    sections: OneOrMore[str] = SECTIONS
    rules: dict[str, Literal["error", "warning", "off"]] = {}
    ignore: OneOrMore[Ignore] = []


class Project(Settings):
    """The settings in force, and where they came from."""

    root: Path
    config_file: str | None = None
    other_sources: bool = False  # flags chose sources that the config was not written for
    exclude_is_flag: bool = False  # a config's exclude may be meant for a suite that is not chosen
    depth_from: Literal["default", "config", "flag"] = "default"
    names_a_lock: bool = False  # the config does, so the file must be there
    has_live_env: bool = False  # the env is a copy of one that a caller of `describe` holds
    config_suites: list[str] = []  # where a paired env is looked for when flags choose no suite
    shard: Shard | None = None
    working_folder: Path | None = None  # below the root; a suite that a flag names may be a module there

    @property
    def has_only_datasets(self) -> bool:
        return bool(self.datasets) and not (self.suites or self.catalogs)

    def selects(self, id: str, suite: str | None = None) -> bool:
        return (not self.include or matches(self.include, id, suite)) and not matches(self.exclude, id, suite)


def load(folder: Path, **flags: Any) -> Project:
    """The project that `folder` lies in, with the flags laid over its config.

    A flag that is None or empty is not given. Paths in flags are relative to `folder`.
    """
    path = next(filter(None, map(find, _upwards(folder))), None)
    root = path.parent if path else folder
    stored = _read(path) if path else Settings()
    given = {key: value for key, value in flags.items() if value not in (None, (), [])}
    checked = files.validate(Settings, given, lambda _: "option")
    chosen = {key: getattr(checked, key) for key in checked.model_fields_set}
    other_sources = False
    if any(key in chosen for key in SOURCES):
        chosen |= _sources(checked, stored, folder, root)
        names_sources = any(getattr(stored, key) for key in SOURCES)
        other_sources = names_sources and any(chosen[key] != getattr(stored, key) for key in SOURCES)
        if stored.suites and chosen["suites"] != stored.suites:
            chosen.setdefault("include", [])
    return Project(
        **dict(stored) | chosen,
        root=root,
        config_file=path.name if path else None,
        other_sources=other_sources,
        depth_from="flag" if "depth" in chosen else "config" if "depth" in stored.model_fields_set else "default",
        names_a_lock="lock" in stored.model_fields_set,
        config_suites=stored.suites,
        exclude_is_flag="exclude" in chosen,
        working_folder=folder if checked.suites and folder != root else None,
    )


def _upwards(folder: Path) -> Iterator[Path]:
    """The folders that may hold the config, nearest first, up to the top of the repository."""
    yield folder
    for below, above in itertools.pairwise([folder, *folder.parents]):
        is_shared = above.stat().st_mode & stat.S_ISVTX  # anyone can leave a file in /tmp, and a config runs code
        if (below / ".git").exists() or is_shared:
            return
        yield above


def _sources(flags: Settings, stored: Settings, folder: Path, root: Path) -> dict[str, Any]:
    """The sources that flags name, as the config would write them. A dataset keeps the env that it is paired with."""

    def from_root(path: Path) -> Path:
        if folder == root or path.expanduser().is_absolute():
            return path
        return Path(files.portable(folder / path, root))

    paired = {(root / source.path).resolve(): source for source in stored.datasets}
    datasets = [
        paired.get((folder / source.path).resolve()) or source.model_copy(update={"path": from_root(source.path)})
        for source in flags.datasets
    ]
    return {"suites": flags.suites, "datasets": datasets, "catalogs": list(map(from_root, flags.catalogs))}


def find(root: Path) -> Path | None:
    """The file in this very folder that holds a config, if there is one."""
    own, pyproject = root / "envdoc.toml", root / "pyproject.toml"
    in_pyproject = pyproject.exists() and _envdoc_table(read_toml(pyproject)) is not None
    if own.exists() and in_pyproject:
        raise EnvdocError("Both envdoc.toml and [tool.envdoc] in pyproject.toml hold config. Keep one.")
    return own if own.exists() else pyproject if in_pyproject else None


def read_toml(path: Path) -> dict[str, Any]:
    text = files.read_text(path, files.MAX_TYPED_BYTES)
    if _TOO_MANY_DOTS.search(text):  # tomllib would take minutes over such a key
        raise EnvdocError(f"{files.shown(path)} {files.TOO_DEEP}.")
    try:
        data = tomllib.loads(text)
    except RecursionError as error:
        raise EnvdocError(f"{files.shown(path)} {files.TOO_DEEP}.") from error
    except ValueError as error:
        raise EnvdocError(f"{files.shown(path)} is not valid TOML: {error}.") from error
    files.check_nesting(data, path)
    return data


def _envdoc_table(data: dict[str, Any]) -> Any:
    return data["tool"].get("envdoc") if isinstance(data.get("tool"), dict) else None


def _read(path: Path) -> Settings:
    data = read_toml(path)
    table = _envdoc_table(data)
    if table is None:
        table = data
    elif path.name == "envdoc.toml" and len(data) > 1:
        raise EnvdocError("envdoc.toml has settings both inside and outside [tool.envdoc]. Keep one form.")
    if isinstance(table, dict):
        files.check_version(table, VERSION, path)

    def place(keys: files.KeyPath) -> str:
        """The file and line of a faulty key. tomllib keeps no lines, so the key is looked for in the text."""
        text = files.read_text(path, files.MAX_TYPED_BYTES)
        name = next((key for key in reversed(keys) if isinstance(key, str)), "")
        key = re.compile(rf"(?<![\w-]){re.escape(name).replace('_', '[-_]')}\s*[=\]]")
        found = key.search(text, max(text.find("tool.envdoc"), 0))
        line = found and text.count("\n", 0, found.start()) + 1
        return f"{path.name}:{line}" if line else path.name

    return files.validate(Settings, table, place)
