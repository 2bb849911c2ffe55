"""Prepares the files of an export, with a note on where their figures come from, and writes them into a folder.

It replaces nothing but an earlier export that no one has recorded into.
"""

import itertools
import json
import re
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path
from typing import Any

from envdoc.datasets.export.schema import CannotHold, lay_out
from envdoc.errors import EnvdocError
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, files, wording

PROVENANCE_FILE = "PROVENANCE.md"
STATISTICS_FILE = "meta/stats.json"  # a recording may pool it with its own, or keep it in their place

INFO_FILE = "meta/info.json"
# Every export's provenance begins so.
_FIRST_LINE = re.compile(r"- The (?P<what>statistics|features) of (?P<name>.+?) come from ")
_RECORDINGS = ("data", "videos", "images", "meta/episodes", "meta/episodes.jsonl")


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # the text of each, by its path in the output folder
    provenance: list[str]


def prepare(env: Env, format: str, with_statistics: bool = False) -> Export:
    """An env's export in one of `FORMATS`. Nothing is written yet."""
    if env.status != "ok":
        raise EnvdocError(f"{env.name} cannot be exported: {env.failure}.")
    if env.agents:
        has = "it has several agents" if env.several_agents.value else "its API is one for several agents"
        cause = f"{has}, and {format} holds one agent's observation and action for each frame"
        raise EnvdocError(f"{env.name} cannot be exported: {cause}. Name a gymnasium.Env that plays one of them.")
    if not env.sample:
        raise EnvdocError(f"{env.name} was not run, and an export needs a sample. Measure it with --depth full.")
    writer = import_module(f"{__package__}.{format}")
    try:
        schema = lay_out(env, env.sample, writer.HOLDS_IMAGES)
    except CannotHold as error:
        raise EnvdocError(f"{format} cannot hold {error.part} of {env.name}: {error}.") from None
    texts = {path: _as_text(content) for path, content in writer.documents(schema).items()}
    is_plain = not with_statistics and bool(texts.pop(STATISTICS_FILE, None))
    provenance = [*_origin(env, None if is_plain else env.sample), *schema.remarks(), *writer.remarks(schema)]
    if STATISTICS_FILE in texts:
        provenance.append(writer.ON_STATISTICS)
    texts[PROVENANCE_FILE] = "".join(f"- {escaping.markdown(line)}\n" for line in provenance)
    return Export(texts, provenance)


def _as_text(content: object) -> str:
    """An object as JSON, or a list of them as JSON Lines. It is ASCII, since GR00T reads in the locale's encoding."""
    if isinstance(content, list):
        return "".join(json.dumps(line) + "\n" for line in content)
    return json.dumps(content, indent=4) + "\n"


def _origin(env: Env, sample: Sample | None) -> list[str]:
    packages = ", ".join(f"{name} {version}" for name, version in env.packages.items())
    lines = [
        f"The statistics of {env.name} come from {wording.count(sample.steps, 'step')} of the {sample.policy} "
        f"policy, from seed {sample.seed}, with {packages}. A trained policy visits other states."
        if sample
        else f"The features of {env.name} come from its spaces, with {packages}. There are no statistics."
    ]
    if env.made_with:
        lines.append(f"It was made with {', '.join(f'{name}={value}' for name, value in env.made_with.items())}.")
    if env.wrapped_with:
        lines.append(f"It was wrapped in {', then '.join(env.wrapped_with)}.")
    return lines


def write(export: Export, folder: Path, overwrite: bool) -> list[Path]:
    """Gives the files that it wrote."""
    stale = [STATISTICS_FILE] if INFO_FILE in export.files and STATISTICS_FILE not in export.files else []
    names = [*export.files, *stale]
    if links := [path for name in names for path in _way_to(name, folder) if path.is_symlink()]:
        raise EnvdocError(f"Nothing was written, because {links[0]} is a link. Use another folder.")
    present = [name for name in names if (folder / name).exists()]
    listed = wording.listed([str(folder / name) for name in present])
    if present and (cause := _why_no_export(folder, present)):
        raise EnvdocError(
            f"Nothing was written, because of {listed}: {cause}. --overwrite replaces only an earlier export. "
            "Use another folder."
        )
    if present and not overwrite:
        raise EnvdocError(f"Nothing was written, because of {listed}. Use --overwrite, or another folder.")
    for name in stale:  # or the earlier export's statistics would pass for this one's
        (folder / name).unlink(missing_ok=True)
    for name, text in export.files.items():
        files.write_whole(folder / name, text)
    return [folder / name for name in export.files]


def _way_to(name: str, folder: Path) -> list[Path]:
    return [folder / part for part in (Path(name), *Path(name).parents[:-1])]


def _why_no_export(folder: Path, present: list[str]) -> str | None:
    """Why some of these files may be the user's own."""
    provenance = folder / PROVENANCE_FILE
    exported = provenance.is_file() and _FIRST_LINE.match(files.read_text(provenance, files.MAX_TYPED_BYTES))
    if not exported:
        return f"the folder has no {PROVENANCE_FILE} of envdoc's"
    if any(name.startswith("meta/") for name in present):
        info = _json(folder / INFO_FILE)
        has_no_episode = info.get("total_episodes") == info.get("total_frames") == 0
        if not has_no_episode or any(_holds_data(folder / name) for name in _RECORDINGS):
            return "episodes may have been recorded there"
        if STATISTICS_FILE in present and exported["what"] != "statistics":
            return f"the earlier export wrote no {STATISTICS_FILE}"
    for name in (name for name in present if name != PROVENANCE_FILE and not name.startswith("meta/")):
        if list(map(escaping.markdown, _json(folder / name))) != [exported["name"]]:  # OpenVLA's, by dataset
            return f"{name} holds other statistics than {PROVENANCE_FILE} describes"
    return None


def _holds_data(path: Path) -> bool:
    return any(one.is_file() and one.stat().st_size for one in itertools.chain([path], path.rglob("*")))


def _json(path: Path) -> dict[str, Any]:
    """What a file holds, or nothing if it is not as an export writes it."""
    try:
        found = json.loads(files.read_text(path, files.MAX_DATA_BYTES))
    except (EnvdocError, ValueError, RecursionError):
        return {}
    return found if isinstance(found, dict) else {}
