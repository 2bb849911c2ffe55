"""Writes an export into a folder. It replaces nothing but an earlier export that no one has recorded into."""

import itertools
import json
import re
from pathlib import Path
from typing import Any

from envdoc.datasets.export.files import PROVENANCE_FILE, STATISTICS_FILE, Export
from envdoc.errors import EnvdocError
from envdoc.plumbing import escaping, files, wording

INFO_FILE = "meta/info.json"
# Every export's provenance begins so.
_FIRST_LINE = re.compile(r"- The (?P<what>statistics|features) of (?P<name>.+?) come from ")
_RECORDINGS = ("data", "videos", "images", "meta/episodes", "meta/episodes.jsonl")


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
