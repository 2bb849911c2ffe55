"""How a collection went, in a few lines for the terminal."""

from collections import defaultdict
from collections.abc import Iterator

from envdoc.collect.gather import Collection
from envdoc.model.envs import Env
from envdoc.plumbing import wording

MAX_CAUSES = 15


def lines(collection: Collection) -> Iterator[str]:
    """Says how many envs worked, and groups the others by cause."""
    envs, datasets = collection.catalog.envs, collection.catalog.datasets
    if envs:
        broken = sum(env.failure is not None for env in envs)
        yield (
            f"{wording.count(len(envs), 'env')}: {len(envs) - broken:,} ok, {broken:,} failed. "
            f"Probes: {collection.ran:,} run, {collection.reused:,} cached."
        )
    yield from _causes(envs)
    if datasets:
        yield f"{wording.count(len(datasets), 'dataset')}."
    for dataset in datasets:
        for file in dataset.damaged_files:
            yield f"  {dataset.name}: {file.cause}"
    for finding in collection.catalog.unmatched_notes:
        yield f"Warning: {finding.location}: {finding.message}"
    for remark in dict.fromkeys(remark for env in envs for remark in env.remarks):
        yield f"Warning: {remark}"


def _causes(envs: list[Env]) -> Iterator[str]:
    """Why envs failed or have no preview, the commonest cause first."""
    failed: dict[tuple[str, str], list[str]] = defaultdict(list)
    unrendered: dict[tuple[str, str], list[str]] = defaultdict(list)
    for env in envs:
        if env.failure:
            cause = f"Install: {env.failure.install}" if env.failure.install else env.failure.cause
            failed[env.status, cause].append(env.id)
        if env.preview and env.preview.problem:
            unrendered["no preview", env.preview.problem].append(env.id)
    causes = sorted((failed | unrendered).items(), key=lambda found: -len(found[1]))
    for (label, cause), ids in causes[:MAX_CAUSES]:
        yield f"  {len(ids):,} {label} ({wording.listed(ids, most=3)}): {cause}"
    if len(causes) > MAX_CAUSES:
        yield f"  And {len(causes) - MAX_CAUSES} more causes. `envdoc list --format json` gives each env's error."
