"""An env's features in each dataset format. The tests pin what those projects' loaders need."""

import json
import math

import numpy as np
import pytest
from page_records import catalog_of, working
from samples import findings, read

from envdoc.datasets.export import FORMATS
from envdoc.datasets.export import folder as export_folder
from envdoc.datasets.export.folder import prepare
from envdoc.errors import EnvdocError
from envdoc.model.features import STATISTICS, Feature, Label, Stats, channel_axis
from envdoc.views.fit import fit


def stats(rows, least, most, count=100):
    values = {
        "min": least,
        "q01": least,
        "mean": (least + most) / 2,
        "std": (most - least) / 4,
        "q99": most,
        "max": most,
    }
    return Stats(**{name: [value] * rows for name, value in values.items()}, count=count)


def box(key, *shape, **fields):
    size = math.prod(shape)
    common = {"kind": "Box", "text": "Box", "dtype": "float32", "continuous": True, "low": [-1], "high": [1]}
    return Feature(key=key, shape=shape, rows=size, **common | {"stats": stats(size, -0.5, 0.5)} | fields)


def image(*shape, key="observation"):
    channels = shape[channel_axis(shape)] if len(shape) > 2 else 1
    layout = {"layout": "channel" if len(shape) > 2 else "pooled", "rows": channels, "low": [0], "high": [255]}
    seen = stats(channels, 0, 51, count=100 * math.prod(shape) // channels)
    return Feature(key=key, kind="Box", text="Box", dtype="uint8", shape=shape, stats=seen, **layout)


def choice(low, high, key="action"):
    common = {"kind": "Discrete", "text": "Discrete", "dtype": "int64", "shape": [], "continuous": False}
    return Feature(key=key, **common, low=[low], high=[high], stats=stats(1, low, low + 1))


def env(*features, **fields):
    action = [] if any(feature.role == "action" for feature in features) else [box("action", 2)]
    sample = working().sample.model_copy(update={"truncated": 2})
    return working(features=[*features, *action], sample=sample, **fields)


def exported(subject, format):
    """Each JSON file by its stem, and the note."""
    export = prepare(subject, format, with_statistics=True)
    texts = {
        path.rpartition("/")[2].partition(".")[0]: text for path, text in export.files.items() if path.endswith(".json")
    }
    return {stem: json.loads(text) for stem, text in texts.items()} | {"note": " ".join(export.provenance)}


MISSION = Feature(key="observation.mission", kind="MissionSpace", text="MissionSpace")
ENVS = {
    "vector": env(box("observation", 3)),
    "matrix": env(box("observation", 5, 5), box("action", 2, 2)),
    "discrete": env(choice(0, 15, "observation"), choice(0, 3)),
    "rgb": env(image(8, 10, 3)),
    "channels first": env(image(3, 8, 10)),
    "one channel": env(image(8, 10, 1)),
    "grey": env(image(40, 48)),
    "parts": env(image(8, 10, 3, key="observation.pixels.top"), box("observation.image_code", 4), MISSION),
}


@pytest.mark.parametrize("format", FORMATS)
@pytest.mark.parametrize("name", ENVS)
def test_an_export_reads_back_without_a_finding_and_fits_its_env(folder, name, format):
    for path, text in prepare(ENVS[name], format, with_statistics=True).files.items():
        folder.write(f"out/{path}", text)
    dataset = read(folder, "out", env="Pond-v1")

    assert findings(dataset, catalog_of(ENVS[name])) == []
    assert not [line.fact for line in fit(dataset, ENVS[name]) if line.b is None and format != "openvla"]


@pytest.mark.parametrize("name", ENVS)
def test_lerobot_can_load_it_and_pool_an_episode_with_it(name):
    files = exported(ENVS[name], "lerobot")
    assert (files["info"]["total_episodes"], files["info"]["total_tasks"]) == (0, 0)  # else it looks for Parquet
    for key, found in files["stats"].items():
        feature = files["info"]["features"][key]
        is_image = feature["dtype"] == "image"
        assert is_image == ("image" in key)
        assert feature["shape"][2:] == ([3] if is_image else [])
        assert {np.shape(found[name]) for name in STATISTICS} == {(3, 1, 1) if is_image else tuple(feature["shape"])}
        assert found["count"] == [100]
    assert "If you record into this folder, LeRobot pools" in files["note"]


@pytest.mark.parametrize("name", ENVS)
def test_gr00t_can_load_it_and_keeps_its_statistics(name):
    texts, files = prepare(ENVS[name], "gr00t").files, exported(ENVS[name], "gr00t")
    features = files["info"]["features"]
    assert texts["meta/episodes.jsonl"] == ""
    assert json.loads(texts["meta/tasks.jsonl"]) == {"task_index": 0, "task": "Pond-v1"}
    assert {key for key, feature in features.items() if "float" in feature["dtype"]} <= files["stats"].keys()
    assert all(found.keys() == set(STATISTICS) for found in files["stats"].values())
    for part in (*files["modality"]["state"].values(), *files["modality"]["action"].values()):
        assert len(files["stats"][part["original_key"]]["q99"]) >= part["end"]
    for part in files["modality"]["video"].values():
        video = features[part["original_key"]]
        assert (video["names"], video["video_info"]["video.fps"]) == (["height", "width", "channel"], 1)


def test_an_image_has_its_channels_last_and_statistics_from_0_to_1():
    files = exported(ENVS["channels first"], "lerobot")
    assert files["info"]["features"]["observation.image"]["shape"] == [8, 10, 3]
    assert files["stats"]["observation.image"]["max"] == [[[0.2]]] * 3


def test_gr00t_gets_a_slice_for_each_name():
    labels = {row: Label(name=name, source="docstring") for row, name in enumerate(["Level", "valve.angle (rad)"])}
    state = exported(env(box("observation", 2, labels=labels)), "gr00t")["modality"]["state"]
    assert {name: part["start"] for name, part in state.items()} == {"level": 0, "valve_angle_rad": 1}


@pytest.mark.parametrize(
    ("low", "high", "mask"), [(0, 1, False), (-1, 1, False), (0, 3, True), (-2, 0, True), (5, 90, True)]
)
def test_every_discrete_action_survives_openvlas_normalising_and_clipping(low, high, mask):
    action = exported(env(box("observation", 1), choice(low, high)), "openvla")["dataset_statistics"]["Pond-v1"][
        "action"
    ]
    (q01,), (q99,), values = action["q01"], action["q99"], np.arange(low, high + 1)
    sent = np.clip(2 * (values - q01) / (q99 - q01) - 1 if mask else values, -1, 1)
    assert action["mask"] == [mask]
    np.testing.assert_allclose((sent + 1) / 2 * (q99 - q01) + q01 if mask else sent, values)


@pytest.mark.parametrize(
    ("name", "format", "said"),
    [
        ("matrix", "lerobot", "observation is flattened from (5, 5) to 25 values"),
        ("grey", "gr00t", "observation is grey"),
        ("parts", "lerobot", "observation.mission is left out"),
        ("parts", "lerobot", "observation.image_code is called observation.img_code"),
        ("parts", "openvla", "action holds action (2 values). proprio holds observation.image_code (4 values)."),
        ("rgb", "openvla", "observation is left out, since the format holds no images"),
    ],
)
def test_the_note_says_what_was_changed(name, format, said):
    assert said in exported(ENVS[name], format)["note"]


def test_the_note_names_no_proprio_where_there_is_none():
    files = exported(ENVS["rgb"], "openvla")
    assert "proprio" not in json.dumps(files)


def test_the_output_names_the_variant_and_how_it_was_made():
    made = env(box("observation", 1), variant="windy", made_with={"wind": "3"}, wrapped_with=["gusts:Gusts(2)"])
    files = exported(made, "openvla")
    assert list(files["dataset_statistics"]) == ["Pond-v1@windy"]
    assert all(word in files["note"] for word in ("Pond-v1@windy", "wind=3", "gusts:Gusts(2)"))


@pytest.mark.parametrize(
    ("fields", "fps"), [({"dt": 4 / 60, "render_fps": 30}, 15), ({"render_fps": 60, "action_repeat": 4}, 15), ({}, 1)]
)
def test_fps_is_the_agents_rate(fields, fps):
    assert exported(env(box("observation", 1), **fields), "lerobot")["info"]["fps"] == fps


@pytest.mark.parametrize(
    ("part", "cause"),
    [
        (image(8, 10, 2), r"3 channels.*\(8, 10, 2\)"),
        (image(4, 84, 84), "3 channels"),
        (image(2, 8, 10, 3), "one frame"),
        (box("observation.0", 2, within="Sequence"), "Sequence space is not an array of fixed shape"),
        (box("observation.a/b", 2), "slash"),
        (box("observation", 1, stats=stats(1, 0, math.inf)), "not finite"),
        (Feature(key="action", kind="Text", text="Text"), "Text space"),
    ],
)
def test_what_a_format_cannot_hold_is_refused_with_the_cause(part, cause):
    with pytest.raises(EnvdocError, match=f"lerobot cannot hold {part.key} of Pond-v1: .*{cause}"):
        prepare(env(part), "lerobot")


def test_the_command_replaces_an_export_only_if_asked_and_writes_statistics_only_if_asked(folder, catalog_file):
    command = ("export", "doc/Tank-v0", "--to", "lerobot", "--output", "out", "--catalog", catalog_file)
    assert "steps of the random policy" in folder.run(*command, "--statistics").stderr
    first = folder.tree("out")
    assert "Use --overwrite" in folder.refuse(*command)
    assert folder.tree("out") == first

    assert "random policy" not in folder.run(*command, "--overwrite").stderr
    assert first.keys() - folder.tree("out").keys() == {"meta/stats.json"}
    assert json.loads(folder.read("out/meta/info.json"))["features"]["observation.state"]["shape"] == [2]


def export_into(folder, format):
    export_folder.write(prepare(env(box("observation", 1)), format), folder / "out", overwrite=True)


def test_any_export_replaces_any_other(folder):
    for format in ("gr00t", "openvla", "openvla", "lerobot", "gr00t"):
        export_into(folder, format)
    assert "meta/stats.json" not in folder.tree("out")
    assert json.loads(folder.read("out/meta/info.json"))["codebase_version"] == "v2.1"


@pytest.mark.parametrize(
    ("format", "name", "content", "cause"),
    [
        ("gr00t", "PROVENANCE.md", "Recorded by hand.", "no PROVENANCE.md of envdoc's"),
        ("gr00t", "meta/episodes.jsonl", '{"episode_index": 0}', "episodes may have been recorded"),
        ("lerobot", "meta/info.json", {"total_episodes": 2, "total_frames": 9}, "episodes may have been recorded"),
        ("lerobot", "data/chunk-000/file-000.parquet", "PAR1", "episodes may have been recorded"),
        ("lerobot", "meta/stats.json", {"action": {}}, "wrote no meta/stats.json"),
        ("openvla", "dataset_statistics.json", {"bridge": {}}, "holds other statistics"),
    ],
)
def test_what_is_no_longer_an_export_is_never_replaced(folder, format, name, content, cause):
    export_into(folder, format)
    folder.write(f"out/{name}", content)
    before = folder.tree("out")
    with pytest.raises(EnvdocError, match=cause):
        export_into(folder, format)
    assert folder.tree("out") == before


@pytest.mark.parametrize("name", ["meta", "meta/info.json", "meta/stats.json", "PROVENANCE.md"])
def test_nothing_is_written_through_a_link(folder, name):
    export_into(folder, "lerobot")
    (folder / "out/meta/stats.json").touch()
    (folder / "out" / name).rename(folder / "elsewhere")
    (folder / "out" / name).symlink_to(folder / "elsewhere")
    with pytest.raises(EnvdocError, match=f"{name} is a link"):
        export_into(folder, "gr00t")
    assert not (folder / "out/meta/modality.json").exists()


def test_the_command_takes_a_class_in_a_file_and_wrappers(played_tank):
    wrapper = "gymnasium.wrappers:FrameStackObservation(3)"
    played_tank.run("export", "tank.py:Tank", "--wrapper", wrapper, "--to", "gr00t", "--output", "out")
    assert json.loads(played_tank.read("out/meta/info.json"))["features"]["observation.state"]["shape"] == [6]
    assert "FrameStackObservation" in played_tank.read("out/PROVENANCE.md")


def test_an_env_with_no_image_gets_both_states_that_lerobots_policies_need():
    files = exported(env(box("observation", 3, dtype="float64"), choice(0, 3)), "lerobot")
    features, stats = files["info"]["features"], files["stats"]
    assert features["observation.environment_state"] == features["observation.state"]
    assert {features[key]["dtype"] for key in ("observation.state", "action")} == {"float32"}
    assert stats["observation.environment_state"] == stats["observation.state"]
    assert "unsqueeze(-1) on action." in files["note"]


def test_the_envs_state_joins_the_parts_of_an_observation():
    files = exported(env(box("observation.agent_pos", 2), box("observation.goal", 1)), "lerobot")
    features = files["info"]["features"]
    assert features["observation.state"]["shape"] == [2]
    assert features["observation.environment_state"]["names"] == ["state.0", "state.1", "goal.0"]
    assert len(files["stats"]["observation.environment_state"]["q99"]) == 3
    assert "observation.environment_state" not in exported(ENVS["parts"], "lerobot")["info"]["features"]
