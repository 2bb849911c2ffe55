"""Opens saved catalogs, and merges them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from pathlib import Path

from envdoc.collect import previews
from envdoc.collect.annotate import with_documented_names
from envdoc.errors import EnvdocError
from envdoc.model import catalog
from envdoc.model.base import DEPTHS
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.envs import Env, Preview
from envdoc.plumbing import files, wording
from envdoc.workers.redaction import Redaction

MAX_PICTURE_BYTES = 16 * files.MB


def read(path: Path, root: Path = Path()) -> Catalog:
    """A saved catalog, less any secret that an older envdoc left in it. `root` is the project's folder."""
    stored = Redaction(root).catalog(files.read_stored(path, Catalog, catalog.FORMAT, catalog.VERSION))
    return stored.model_copy(update={"envs": list(map(with_documented_names, stored.envs))})


def is_catalog(path: Path) -> bool:
    """Whether a file is a catalog, judged by its content, whatever the order of its keys."""
    if not path.is_file() or path.suffix == ".parquet" or path.stat().st_size > files.MAX_DATA_BYTES:
        return False
    with files.open_text(path, files.MAX_DATA_BYTES) as lines:
        return any(f'"{catalog.FORMAT}"' in line for line in lines)


def missing_shards(catalogs: Iterable[Catalog]) -> Iterator[str]:
    """A warning for each set of shards that is not whole."""
    given: dict[tuple[str, int], set[int]] = defaultdict(set)
    for one in catalogs:
        if one.shard:
            given[wording.listed([suite.name for suite in one.suites]), one.shard.total].add(one.shard.number)
    for (suites, total), numbers in given.items():
        if len(numbers) < total:
            present = wording.listed([f"{number}/{total}" for number in sorted(numbers)])
            yield f"Of the {total:,} shards of {suites}, the catalogs hold only {present}. Other ids are left out."


def merge_suites(suites: list[Suite]) -> list[Suite]:
    merged: dict[str, Suite] = {}
    for suite in suites:
        first = merged.setdefault(suite.name, suite)
        known = {spec.id for spec in first.registered}
        more = [spec for spec in suite.registered if spec.id not in known]
        merged[suite.name] = first.model_copy(update={"registered": first.registered + more})
    return list(merged.values())


def merge_envs(envs: list[Env]) -> list[Env]:
    """One record for each env: the fuller of two, and of equals the first."""
    merged: dict[tuple[str, str], Env] = {}
    for env in envs:
        merged[env.key] = max(
            merged.get(env.key, env), env, key=lambda one: (one.status == "ok", DEPTHS.index(one.depth))
        )
    return list(merged.values())


def restored(env: Env, folder: Path, pictures: dict[str, bytes], of_texts: bool, of_preview: bool) -> Env:
    """An env of the catalog in `folder`. The pictures of its texts and its preview, if wanted, go into `pictures`."""
    if of_texts:
        from envdoc.collect import pictures as text_pictures  # late: it imports much

        env = text_pictures.restored(env, folder, pictures)
    return _with_preview(env, folder, pictures) if of_preview else env.model_copy(update={"preview": None})


def _with_preview(env: Env, folder: Path, pictures: dict[str, bytes]) -> Env:
    """Takes an env's preview files from beside its catalog into `pictures`."""
    if not env.preview or not (env.preview.animation or env.preview.still):
        return env
    try:
        found = {kind: _picture(folder, getattr(env.preview, kind) or "") for kind in ("animation", "still")}
    except (OSError, ValueError, EnvdocError):
        return env.model_copy(update={"preview": Preview(problem="Its files were not beside the catalog.")})
    return env.model_copy(update={"preview": previews.filed(env.preview, found, pictures)})


def _picture(folder: Path, name: str) -> bytes:
    """The content of a preview. A catalog may come from anyone, so it can name only a WebP file in its own folder."""
    path = (folder / name).resolve()
    if path.is_relative_to(folder.resolve()):
        files.check_size(path, MAX_PICTURE_BYTES)
        if (content := path.read_bytes())[8:12] == b"WEBP":
            return content
    raise ValueError(name)
