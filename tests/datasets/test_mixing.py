"""`diff --fit`: what stands in the way of using a dataset with another, a checkpoint or an env."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from page_records import working
from recordings import JOINTS, exact, noise, read, record

from envdoc.model.features import Feature, Label, Stats
from envdoc.views.mixing import obstacles, values
from envdoc.views.mixing.vectors import Vector


def between(folder, a="a", b="b", known=True, **flags):
    found = obstacles.of_datasets(("A", read(folder, a, **flags)), ("B", read(folder, b, **flags)))
    return {one.kind: one.message for one in found if one.known == known}


def scaled(factors, seed=1):
    return [one * np.float32(factors) for one in noise(seed, size=np.size(factors) if np.ndim(factors) else 3)]


def modality(folder, name, **details):
    folder.write(f"{name}/meta/modality.json", {"state": {}, "action": {"hand": {"start": 0, "end": 3} | details}})


@pytest.mark.parametrize("depth", ["full", "spec"])
@pytest.mark.parametrize(
    ("other", "kind", "words"),
    [
        ({}, None, None),
        ({"names": ["main_pan", "Lift.pos", "gripper"], "fps": 29.97}, None, None),
        ({"actions": scaled(57.3)}, "scale", "times as large in B as in A. Degrees against radians would give 57.3."),
        ({"actions": scaled([0.001, 0.001, 1])}, "scale", "action[0] (pan), action[1] (lift): values are about"),
        ({"actions": scaled(1000)}, "scale", "Millimetres"),
        ({"names": JOINTS[::-1]}, "order", "the same names in another order in A and B: pan at 0 and 2"),
        ({"fps": 5}, "fps", "A has 30 fps, and B has 5."),
        ({"actions": noise(1, size=4), "names": [*JOINTS, "roll"]}, "size", "in A, and 4 in B. Only B has roll."),
        ({"actions": scaled([1, 3, 1])}, "clipping", "% of action[1] (lift)."),
        ({"states": noise(2)}, "missing", "Only B has the state."),
    ],
)
def test_only_what_stands_in_the_way_is_given(folder, other, kind, words, depth):
    record(folder, noise(), name="a")
    record(folder, **{"actions": noise(1)} | other, name="b")
    found = between(folder, depth=depth)
    assert list(found) == ([kind] if kind else [])
    assert not kind or words in found[kind]


def test_values_are_compared_by_name_where_the_order_differs(folder):
    record(folder, scaled([100, 1, 1]), name="a")
    record(folder, scaled([1, 1, 100], seed=2), names=JOINTS[::-1], name="b")
    assert list(between(folder)) == ["order"]


def test_joints_counted_from_another_start_are_not_called_reordered(folder):
    record(folder, noise(), names=["joint_0", "joint_1", "joint_2"], name="a")
    record(folder, noise(1), names=["joint_1", "joint_2", "joint_3"], name="b")
    assert (between(folder), "order" in between(folder, known=False)) == ({}, True)


def test_frames_give_the_share_that_is_clipped(folder):
    record(folder, noise(), name="a")
    record(folder, [one + np.float32([0.6, 0, 0]) for one in noise(1)], name="b")
    share = int(between(folder)["clipping"].partition("about ")[2].partition("%")[0])
    assert 27 <= share <= 33


@settings(max_examples=60)
@given(st.integers(0, 1000), st.floats(0.1, 5), st.floats(-3, 3), st.sampled_from([0.3, 1, 3]))
def test_the_share_that_statistics_alone_give_holds_the_true_one(seed, scale, shift, power):
    draws = np.random.default_rng(seed).normal(size=(500, 1))
    draws = np.sign(draws) * abs(draws) ** power * scale + shift
    data = Vector("A", Feature(key="action", kind="numeric", text="", stats=Stats(**exact([draws]))))
    least, most = values._share(data, 0, -1, 1)
    assert least - 0.005 <= (abs(draws) > 1).mean() <= most + 0.005


@pytest.mark.parametrize(
    ("ours", "theirs", "kind"),
    [
        ({"absolute": True}, {"absolute": False}, "motion"),
        ({"rotation_type": "axis_angle"}, {"rotation_type": "euler_angles_rpy"}, "rotation"),
        ({"rotation_type": "euler_angles_ypr"}, {"rotation_type": "euler_angles_rpy"}, "rotation"),
    ],
)
def test_slices_tell_conventions_only_where_both_state_them(folder, ours, theirs, kind):
    modality(folder, record(folder, noise(), name="a"), **ours)
    modality(folder, record(folder, noise(1), name="b"), **theirs)
    assert list(between(folder)) == [kind]
    modality(folder, "b")
    assert (between(folder), kind in between(folder, known=False)) == ({}, True)
    modality(folder, "b", **ours)
    assert kind not in between(folder) | between(folder, known=False)


@pytest.mark.parametrize(
    ("names", "differs"),
    [
        (["rotvec_x", "rotvec_y", "rotvec_z"], True),
        (["euler_x", "euler_y", "euler_z"], False),
        (["wrist_roll", "wrist_pitch", "wrist_yaw"], False),
    ],
)
def test_names_tell_the_kind_of_rotation(folder, names, differs):
    record(folder, noise(), names=["roll", "pitch", "yaw"], name="a")
    record(folder, noise(1), names=names, name="b")
    assert list(between(folder)) == ["rotation"] * differs


def test_frames_tell_targets_from_changes_and_that_is_no_other_scale(folder):
    states = [one.cumsum(axis=0) for one in noise()]
    record(folder, [np.roll(one, -1, axis=0) for one in states], states, name="a")
    record(folder, [np.diff(one, axis=0, append=one[-1:]) / 9 for one in states], states, name="b")
    found = between(folder)
    assert list(found) == ["motion"]
    assert "absolute in A (its frames follow the state), but delta in B" in found["motion"]
    assert "motion" not in between(folder, "a", "a", known=False)


def grasps(seed, closed_from):
    episodes = noise(seed)
    for one in episodes:
        one[:, 2] = np.arange(200) < closed_from
    return episodes


@pytest.mark.parametrize(
    ("closed_from", "depth", "evidence"),
    [(100, "full", "episodes start near its maximum in A"), (160, "spec", "its mean is 80%"), (100, "spec", None)],
)
def test_a_flipped_gripper(folder, closed_from, depth, evidence):
    record(folder, grasps(0, closed_from), name="a")
    record(folder, [one * np.float32([1, 1, -1]) + np.float32([0, 0, 1]) for one in grasps(1, closed_from)], name="b")
    assert (evidence or "opens the same way") in between(folder, known=bool(evidence), depth=depth)["gripper"]
    assert between(folder, "a", "a", depth=depth) == {}


def test_a_checkpoint_pairs_proprio_with_the_state_and_only_it_clips(folder):
    record(folder, noise(), scaled(57.3), name="a")
    folder.write("b.json", {"action": exact(scaled(3)), "proprio": exact(noise()), "num_transitions": 9})
    found = between(folder, b="b.json")
    assert list(found) == ["scale"] and found["scale"].startswith("observation.state: values are about")
    assert {"fps", "order", "motion"} <= between(folder, b="b.json", known=False).keys()


def test_a_checkpoints_padding_is_no_other_size(folder):
    record(folder, noise(), name="a")
    folder.write("b.json", {"norm_stats": {"actions": exact(scaled([1, 1, 1, 0, 0]))}})
    assert between(folder, b="b.json") == {}
    folder.write("b.json", {"norm_stats": {"actions": exact(scaled([1, 1, 1, 0, 1]))}})
    assert list(between(folder, b="b.json")) == ["size"]


def test_a_gripper_that_a_checkpoint_leaves_unscaled_must_have_its_range(folder):
    record(folder, noise(), name="a")
    folder.write("b.json", {"action": exact(grasps(1, 100)) | {"mask": [True, True, False]}})
    assert list(between(folder, b="b.json")) == ["bounds"]


@pytest.mark.parametrize(
    ("fields", "kind", "words"),
    [
        ({}, None, None),
        ({"actions": scaled(57.3)}, "bounds", "If those are degrees, they would fit as radians."),
        ({"actions": scaled(2)}, "bounds", "against -1 to 1."),
        ({"fps": 10}, "fps", "A has 10 fps, and Pond-v1 has 30."),
        ({"names": JOINTS[::-1]}, "order", "another order"),
        ({"actions": noise(size=2), "names": None}, "size", "float32 (2,) in A"),
    ],
)
def test_a_dataset_with_an_env(folder, fields, kind, words):
    labels = {row: Label(name=name, source="docs") for row, name in enumerate(JOINTS)}
    action = Feature(key="action", kind="Box", text="Box", shape=[3], rows=3, low=[-1], high=[1], labels=labels)
    record(folder, **{"actions": noise()} | fields)
    found = [one for one in obstacles.with_env(("A", read(folder)), working(features=[action], dt=1 / 30)) if one.known]
    assert [(one.kind, words in one.message) for one in found] == ([(kind, True)] if kind else [])


def test_the_command_fails_only_on_what_is_known_and_picks_one_dataset_of_many(folder):
    record(folder, noise())
    folder.write("many.json", {"near": {"action": exact(noise(1))}, "far": {"action": exact(scaled(1000))}})
    assert "add --dataset many.json" in folder.refuse("diff", "arm", "many.json", "--fit")
    assert "Not known from the files" in folder.run("diff", "arm", "near", "--dataset", "many.json", "--fit").stdout
    found = folder.json("diff", "far", "arm", "--dataset", "many.json", "--fit", status=1)
    assert [(one["kind"], one["feature"]) for one in found if one["known"]] == [("scale", "action")]


def test_a_plain_diff_calls_no_slice_absolute_that_does_not_say_so(folder):
    modality(folder, record(folder, noise(), stats=None, name="a"))
    record(folder, noise(1), stats=None, name="b")
    said = folder.run("diff", "a", "b", status=1).stdout
    assert "absolute" not in said and "action mean in the frames" in said
