"""An env's features in each dataset format."""

import json

import pytest

STATISTICS = {"min", "max", "mean", "std", "q01", "q99"}


@pytest.fixture
def export(folder, catalog_file):
    def run(id, format, *more, status=0):
        return folder.run(
            "export", id, "--to", format, "--output", "out", "--catalog", catalog_file, *more, status=status
        )

    return run


@pytest.mark.parametrize("format", ["lerobot", "gr00t", "openvla"])
def test_an_export_reads_back_and_fits_its_env(folder, export, catalog, catalog_file, format):
    assert "300 steps of the random policy" in export("doc/Tank-v0", format).stderr
    rows = folder.json("show", "out", "--dims")

    assert [row["max"] for row in rows[:2]] == catalog.find("doc/Tank-v0").features[0].stats.max
    assert folder.findings("--dataset", "out", status=0) == []
    folder.run("diff", "out", "doc/Tank-v0", "--catalog", catalog_file)


def test_lerobot_gets_channels_last_and_statistics_from_0_to_1(folder, export):
    export("sub/Camera-v0", "lerobot")
    info, stats = (json.loads(folder.read(f"out/meta/{name}.json")) for name in ("info", "stats"))
    assert (info["features"]["observation.image"]["shape"], info["total_episodes"], info["total_tasks"]) == (
        [8, 8, 3],
        0,
        0,
    )
    assert stats["observation.image"]["mean"] == [[[value / 255]] for value in (10, 20, 30)]


def test_gr00t_gets_named_slices_and_no_count(folder, export):
    export("doc/Tank-v0", "gr00t")
    modality, stats = (json.loads(folder.read(f"out/meta/{name}.json")) for name in ("modality", "stats"))
    assert {name: (part["start"], part["end"]) for name, part in modality["state"].items()} == {
        "level": (0, 1),
        "valve_angle": (1, 2),
    }
    assert stats["action"].keys() == STATISTICS


def test_a_space_that_the_format_cannot_hold_is_refused(folder, export):
    assert "cannot hold observation." in export("awk/EverySpace-v0", "lerobot", status=2).stderr
    assert not (folder / "out").exists()


def test_nothing_is_overwritten_unless_asked(folder, export):
    folder.write("out/meta/stats.json", "mine")
    assert "--overwrite" in export("doc/Tank-v0", "lerobot", status=2).stderr
    assert folder.tree("out") == {"meta/stats.json": b"mine"}
    export("doc/Tank-v0", "lerobot", "--overwrite")
    assert "observation.state" in folder.read("out/meta/stats.json")
