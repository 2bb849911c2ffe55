"""The files of an export, and the note that says where their figures come from."""

import json
from dataclasses import dataclass
from importlib import import_module

from envdoc.datasets.export.layout import CannotHold, lay_out
from envdoc.errors import EnvdocError
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, wording

PROVENANCE_FILE = "PROVENANCE.md"
STATISTICS_FILE = "meta/stats.json"  # a recording pools it with its own, or keeps it in their place


@dataclass(frozen=True)
class Export:
    files: dict[str, str]  # the text of each, by its path in the output folder
    provenance: list[str]


def prepare(env: Env, format: str, with_statistics: bool = False) -> Export:
    """An env's export in one of `FORMATS`. Nothing is written yet."""
    if env.status != "ok":
        raise EnvdocError(f"{env.name} cannot be exported: {env.failure}.")
    if not env.sample:
        raise EnvdocError(f"{env.name} was not run, and an export needs a sample. Measure it with --depth full.")
    writer = import_module(f"{__package__}.{format}")
    try:
        layout = lay_out(env, env.sample, writer.HOLDS_IMAGES)
    except CannotHold as error:
        raise EnvdocError(f"{format} cannot hold {error.part} of {env.name}: {error}.") from None
    files = {path: _as_text(content) for path, content in writer.documents(layout).items()}
    is_plain = not with_statistics and bool(files.pop(STATISTICS_FILE, None))
    provenance = [*_origin(env, None if is_plain else env.sample), *layout.remarks(), *writer.remarks(layout)]
    if STATISTICS_FILE in files:
        provenance.append(writer.ON_STATISTICS)
    files[PROVENANCE_FILE] = "".join(f"- {escaping.markdown(line)}\n" for line in provenance)
    return Export(files, provenance)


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
