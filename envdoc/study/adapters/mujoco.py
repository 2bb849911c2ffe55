"""Any env built on a MuJoCo model."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from envdoc.model.features import Feature, Label
from envdoc.study.adapters import mujoco_names
from envdoc.study.adapters.base import Adapter
from envdoc.study.values import literal

WATCHED_STEPS = 200
NUDGE = 1 + 4e-16  # about the last place of a float64
FREE_CAMERA = -1
CLOSE_UP, OVERHEAD_DISTANCE = 0.25, 1.25  # a camera's distance, in units of the model's size
SETTINGS = ("healthy", "weight", "reset_noise")


class Mujoco(Adapter):
    search_share = 0.12

    def __init__(self) -> None:
        self._values: dict[str, list[Any]] = {}
        self._states: dict[str, list[Any]] = {name: [] for name in mujoco_names.STATE_ARRAYS}
        self._controls: list[Any] = []

    @classmethod
    def fits(cls, env: object) -> bool:
        return all(
            type(vars(env).get(name)).__name__ == kind for name, kind in (("model", "MjModel"), ("data", "MjData"))
        )

    def simulator(self, env: Any) -> dict[str, str]:
        simulator = {"Timestep": f"{env.model.opt.timestep:g} s"}
        if skip := getattr(env, "frame_skip", None) or getattr(env, "n_substeps", None):
            simulator["Frame skip"] = str(skip)
        for name, value in sorted(vars(env).items(), key=lambda item: item[0].strip("_")):
            if any(word in name for word in SETTINGS) and isinstance(value, int | float | tuple):
                simulator[name.strip("_")] = literal(value)
        return simulator

    def watch(self, env: Any, observation: Any, action: Any) -> None:
        if action is None or len(self._controls) >= WATCHED_STEPS:
            return
        parts = (
            {f"observation.{key}": part for key, part in observation.items()}
            if isinstance(observation, Mapping)
            else {"observation": observation}
        )
        for key, value in (parts | {"action": action}).items():
            if isinstance(value, np.ndarray) and value.ndim == 1:
                self._values.setdefault(key, []).append(value.copy())
        for name, series in self._states.items():
            series.append(getattr(env.data, name).flatten())
        self._controls.append(env.data.ctrl.copy())

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        values = self._values.get(feature.key, [])
        if len(values) < 2 or len(values) != len(self._controls) or {len(value) for value in values} != {feature.rows}:
            return feature
        if feature.role == "action":
            sources = [(np.array(self._controls), mujoco_names.actuators(env.model))]
        else:
            sources = mujoco_names.state_sources(
                env.model, {name: np.array(rows) for name, rows in self._states.items()}
            )
        matched = mujoco_names.match(np.array(values), sources)
        labels = {
            row: Label(name=name, unit=unit, source="MuJoCo model") for row, (name, unit) in sorted(matched.items())
        }
        return feature.model_copy(update={"labels": labels})

    def nudge(self, env: Any) -> bool:
        env.data.qvel[:] *= NUDGE
        return True

    def prepare_to_render(self, env: Any, side: int) -> None:
        # In software, these make a frame twenty times slower.
        env.model.light_castshadow[:] = env.model.mat_reflectance[:] = 0
        quality = env.model.vis.quality
        quality.offsamples = quality.shadowsize = 0
        quality.numslices, quality.numstacks, quality.numquads = 14, 6, 1  # finer shapes look the same at this size
        renderer = getattr(env, "mujoco_renderer", None)
        if renderer and getattr(renderer, "width", None) and getattr(renderer, "height", None):
            scale = min(1, side / max(renderer.width, renderer.height))
            renderer.width, renderer.height = round(renderer.width * scale), round(renderer.height * scale)
        if renderer and _looks_at_an_arbitrary_spot(renderer, env.model):
            whole = env.model.stat
            renderer.default_cam_config = {
                "lookat": whole.center.copy(),
                "distance": OVERHEAD_DISTANCE * whole.extent,
                "elevation": -90,
            }


def _looks_at_an_arbitrary_spot(renderer: Any, model: Any) -> bool:
    """A free camera with no target looks at the median of all shapes. Close up in a maze, that is often a wall."""
    settings = getattr(renderer, "default_cam_config", None) or {}
    has_no_target = getattr(renderer, "camera_id", None) == FREE_CAMERA and "lookat" not in settings
    return has_no_target and settings.get("distance", model.stat.extent) < CLOSE_UP * model.stat.extent
