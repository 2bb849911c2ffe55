"""Real simulators, against values read from their source."""

import ctypes.util
from types import SimpleNamespace
from unittest import mock

import gymnasium as gym
import numpy as np
import pytest
from helpers import LITTLE_PLAY, REPOSITORY, needs
from studies import draft_of

from envdoc.collect import saved
from envdoc.model.envs import Registration
from envdoc.model.features import Feature
from envdoc.model.jobs import Study
from envdoc.study.adapters.mujoco import Mujoco
from envdoc.study.clock import Clock
from envdoc.study.draft import Draft
from envdoc.study.experiments.experiment import Recording
from envdoc.study.play.subject import Setting, Subject


def record(folder, id, *arguments):
    return folder.json("show", id, *arguments)[0]


def test_every_dimension_of_ant_has_a_name(folder):
    folder.write("envdoc.toml", LITTLE_PLAY)
    rows = folder.json("show", "Ant-v5", "--suite", "gymnasium", "--dims")
    assert [bool(row["name"]) for row in rows] == [True] * (105 + 8)


@pytest.mark.filterwarnings("ignore:.*Ant-v4 is out of date")
def test_names_from_the_model_match_the_simulators_state(folder):
    folder.write("envdoc.toml", LITTLE_PLAY)
    rows = folder.json("show", "Ant-v4", "--suite", "gymnasium", "--dims")
    index = {row["name"]: row["index"] for row in rows}
    env = gym.make("Ant-v4").unwrapped
    observation, _ = env.reset(seed=3)

    for joint in ("hip_1", "ankle_3"):
        assert observation[index[f"{joint} angle"]] == env.data.joint(joint).qpos[0]
        assert observation[index[f"{joint} angular velocity"]] == env.data.joint(joint).qvel[0]
        assert env.model.actuator_trnid[index[joint], 0] == env.model.joint(joint).id


def test_each_input_of_an_actuator_has_a_name():
    import mujoco

    if not hasattr(mujoco.MjModel, "actuator_ctrlnum"):
        pytest.skip("In this MuJoCo, each actuator has one input.")
    body = '<worldbody><body><joint name="hip"/><geom size="1"/></body></worldbody>'
    actuators = '<actuator><pid name="servo" joint="hip" kp="1"/><motor joint="hip"/></actuator>'
    model = mujoco.MjModel.from_xml_string(f"<mujoco>{body}{actuators}</mujoco>")
    env, adapter = SimpleNamespace(model=model, data=mujoco.MjData(model)), Mujoco()
    for action in np.arange(9.0).reshape(3, 3):
        env.data.ctrl[:] = action
        adapter.watch(env, None, action)
    named = adapter.name_dimensions(env, Feature(key="action", kind="Box", text="Box", rows=3))
    assert [label.name for label in named.labels.values()] == ["servo pos", "servo vel", "hip"]


def test_gymnasiums_false_statements_are_found_and_its_true_ones_left(folder):
    ids = [f"--include={name}-v5" for name in ("Reacher", "Pusher", "HumanoidStandup", "Hopper")]
    found = folder.findings("--suite", "gymnasium", "--depth", "spec", "--include=Acrobot-v1", *ids)
    stated_twice = [("wrong-default", "Reacher-v5")] * 2
    assert found == [("wrong-dt", "HumanoidStandup-v5"), ("wrong-space", "Pusher-v5"), *stated_twice]


@pytest.mark.skipif(not ctypes.util.find_library("OSMesa"), reason="A MuJoCo preview needs OSMesa.")
def test_an_env_that_holds_a_mujoco_env_gets_its_version_and_a_preview(folder):
    folder.write(
        "held.py",
        """
        import gymnasium as gym
        from gymnasium.envs.mujoco.reacher_v5 import ReacherEnv


        class Task(gym.Env):
            metadata = {"render_modes": ["rgb_array"]}

            def __init__(self, render_mode=None):
                self.robot, self.render_mode = ReacherEnv(render_mode=render_mode), render_mode
                for name in ("observation_space", "action_space", "reset", "step", "render"):
                    setattr(self, name, getattr(self.robot, name))


        gym.register("Task-v0", Task)
        """,
    )
    folder.write("envdoc.toml", LITTLE_PLAY)
    folder.run("build", "--no-html", "--suite", "held")
    (env,) = saved.read(folder / "site/docs/envs/catalog.json").envs
    assert "mujoco" in env.packages
    assert (env.preview.problem, env.preview.width) == (None, 280)


def test_atari(folder):
    pytest.importorskip("ale_py")
    folder.write("envdoc.toml", f"steps = 200\nsearch = 0\nnotes = '{REPOSITORY / 'site/notes'}'")
    row = record(folder, "ALE/Pong-v5", "--suite", "ale_py")

    assert (row["max_steps"], row["random_step"]) == (27_000, True)
    assert "with probability 0.25" in row["record"]["explainer"]
    assert row["record"]["features"][1]["meanings"]["1"]["name"] == "FIRE"
    (ram,) = (variant["features"][0] for variant in row["record"]["variants"].values())
    assert "ball" in ram["labels"]["49"]["name"]
    assert 0 < np.count_nonzero(np.subtract(ram["stats"]["max"], ram["stats"]["min"])) < 128


def test_a_random_frame_skip_makes_the_limit_a_range(folder):
    pytest.importorskip("ale_py")
    limit = record(folder, "Pong-v4", "--suite", "ale_py", "--depth", "spec")["record"]["limit"]
    assert (limit["shortest"], limit["steps"]) == (27_000, 54_000)


def test_minigrid(folder):
    pytest.importorskip("minigrid")
    row = record(folder, "MiniGrid-Empty-8x8-v0", "--suite", "minigrid")
    assert (row["max_steps"], row["random_start"], row["random_step"]) == (256, False, False)
    assert row["tags"][:4] == ["1B", "2A", "3A", "4B"]


@pytest.mark.parametrize(
    ("camera", "is_moved"),
    [({"distance": 0.1}, True), ({"distance": 0.1, "lookat": np.zeros(3)}, False), ({"distance": 4}, False)],
)
def test_a_close_camera_with_no_target_is_moved_to_show_the_whole_model(camera, is_moved):
    env = gym.make("Reacher-v5", default_camera_config=camera).unwrapped
    Mujoco().prepare_to_render(env, 280)
    assert (env.mujoco_renderer.default_cam_config is not camera) == is_moved


@needs("ale-py", "0.12")
@pytest.mark.parametrize("id", ["ALE/Tetris-v5", "Pong-v4"])  # sticky actions, and a random frame skip
def test_a_restored_start_of_atari_plays_as_a_seeded_reset_without_loading_the_rom(id):
    import ale_py

    draft = Draft(suite="ale_py", spec=Registration(id=id, name=id), depth="full")
    subject = Subject(lambda: gym.make(id), draft, Clock(4, {}), Setting())
    subject.restores_starts = True
    first = Recording(seed=1).at_random(subject, 60)
    with mock.patch.object(ale_py.AtariEnv, "load_game", side_effect=AssertionError):
        assert Recording(seed=1).at_random(subject, 60).checkpoints == first.checkpoints


@pytest.mark.filterwarnings("ignore:.*is out of date")
def test_the_window_of_a_held_simulation_is_not_varied():
    class Task(gym.Env):
        def __init__(self, width=480, bonus=1.0):
            self.robot, self.bonus = gym.make("InvertedPendulum-v5", width=width), bonus
            self.observation_space, self.action_space = self.robot.observation_space, self.robot.action_space

        def reset(self, *, seed=None, options=None):
            super().reset(seed=seed)
            return self.robot.reset(seed=seed)

        def step(self, action):
            observation, reward, *rest = self.robot.step(action)
            return observation, reward * self.bonus, *rest

    draft = draft_of(Task, Study(steps=100, search=0, cutoffs={}), creator=Task)
    assert {one.name: one.changes for one in draft.experiments.arguments} == {"width": None, "bonus": ["reward"]}
