"""An export as an empty LeRobot v3.0 dataset."""

from envdoc.datasets.export import columns
from envdoc.datasets.part import Json
from envdoc.model.behaviour import Sample
from envdoc.model.envs import Env
from envdoc.views.fit import dataset_key


def documents(env: Env, sample: Sample) -> dict[str, Json]:
    leaves = {dataset_key(leaf, env): leaf for leaf in env.features}
    paths = {
        "data_files_size_in_mb": 100,
        "video_files_size_in_mb": 200,
        "data_path": "data/chunk-{chunk_index:03d}/file-{file_index:03d}.parquet",
        "video_path": None,
    }
    return {
        "meta/info.json": columns.info(
            env, "v3.0", {key: columns.column(leaf, flat=False) for key, leaf in leaves.items()}, paths
        ),
        "meta/stats.json": {
            key: columns.statistics(leaf, flat=False) | {"count": [(leaf.stats and leaf.stats.count) or sample.steps]}
            for key, leaf in leaves.items()
        },
    }


def remarks(env: Env) -> list[str]:
    return ["fps is {}: {}.".format(*columns.fps(env)), "The files describe features only, and list no episode."]
