"""Any env built on MuJoCo. A dimension is named after the part of the simulator's state that it was seen to equal."""

from collections import defaultdict
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from envdoc.model.experiments import Clip
from envdoc.model.features import Feature, Label
from envdoc.study.adapters.base import Adapter
from envdoc.study.values import literal

WATCHED_STEPS = 200
FREE_CAMERA = -1
CLOSE_UP, OVERHEAD_DISTANCE = 0.25, 1.25  # a camera's distance, in units of the model's size
SETTINGS = ("healthy", "weight", "reset_noise")
Name = tuple[str, str | None]  # with its unit
Source = tuple[NDArray[Any], list[Name]]  # a row per step, and each column's name
STATE_ARRAYS = ("qpos", "qvel", "cinert", "cvel", "qfrc_actuator", "qfrc_constraint", "cfrc_ext")
CLIPPED_ARRAYS = ("qvel", "qfrc_constraint", "cfrc_ext")
CLIPS = (1, 10)  # envs clip forces and velocities to these
_FREE, _BALL, _SLIDE, _HINGE = range(4)
_FORCES = {_SLIDE: "N", _HINGE: "N·m"}
_TRANSMITS_TO_JOINT = 0
_RUNGE_KUTTA = 1
_PLANE = 0
_FOLLOWING_MODES = (1, 2)  # of a camera
QUICK_STEP = (
    30  # degrees of freedom times evaluations. Each takes about 1 µs, and the Python around them as long as these
)


class Mujoco(Adapter):
    search_share = 0.12
    only_for_rendering = ("width", "height", "max_geom")

    def __init__(self) -> None:
        self._values: dict[str, list[Any]] = {}
        self._states: dict[str, list[Any]] = {name: [] for name in STATE_ARRAYS}
        self._controls: list[Any] = []

    @classmethod
    def fits(cls, env: object) -> bool:
        return all(
            type(vars(env).get(name)).__name__ == kind for name, kind in (("model", "MjModel"), ("data", "MjData"))
        )

    def simulator(self, env: Any) -> dict[str, str]:
        simulator = {"Timestep": f"{env.model.opt.timestep:g} s"}
        if skip := _frame_skip(env):
            simulator["Frame skip"] = str(skip)
        for name, value in sorted(vars(env).items(), key=lambda item: item[0].strip("_")):
            if any(word in name for word in SETTINGS) and isinstance(value, int | float | tuple):
                simulator[name.strip("_")] = literal(value)
        return simulator

    def scoring_share(self, env: Any) -> float:
        """A step's time goes with the degrees of freedom, and with how often the dynamics are worked out."""
        evaluations = int(_frame_skip(env) or 1) * (4 if env.model.opt.integrator == _RUNGE_KUTTA else 1)
        return min(1, 2 * QUICK_STEP / (QUICK_STEP + int(env.model.nv) * evaluations))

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
            sources = [(np.array(self._controls), _control_names(env.model))]
        else:
            sources = _state_sources(env.model, {name: np.array(rows) for name, rows in self._states.items()})
        matched = _match(np.array(values), sources)
        gears = _gears(env.model) if feature.role == "action" else {}
        labels = {
            row: Label(name=name, unit=unit, gear=gears.get(name), source="MuJoCo model")
            for row, (name, unit) in sorted(matched.items())
        }
        return feature.model_copy(update={"labels": labels})

    def clips(self, env: Any) -> list[Clip]:
        """Sets velocities and forces to ever larger values. A dimension that follows, and then stops, is clipped."""
        if not hasattr(env, "_get_obs") or not isinstance(env._get_obs(), np.ndarray):
            return []

        def observed(value: float) -> Any:
            for name in CLIPPED_ARRAYS:
                getattr(env.data, name)[:] = value
            return env._get_obs()

        small, large, larger, below = map(observed, (2**-10, 2**20, 2**21, -(2**20)))
        is_clipped = (small == 2**-10) & (large == larger) & (large == -below)
        limits = sorted(set(large[is_clipped].tolist()))
        return [Clip(rows=np.flatnonzero(is_clipped & (large == limit)).tolist(), limit=limit) for limit in limits]

    def nudge(self, env: Any, moved: Callable[[Any], Any]) -> bool:
        env.data.qpos[:], env.data.qvel[:] = moved(env.data.qpos), moved(env.data.qvel)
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
        elif renderer and getattr(renderer, "camera_id", None) == FREE_CAMERA:
            renderer.camera_id = _following_camera(env.model)


def _following_camera(model: Any) -> int:
    """The model's own camera that follows its robot, if that has an open floor on which to run out of the picture."""
    is_open_floor = (model.geom_type[model.geom_bodyid == 0] == _PLANE).all()
    following = np.flatnonzero(np.isin(model.cam_mode, _FOLLOWING_MODES))
    return int(following[0]) if is_open_floor and following.size else FREE_CAMERA


def _looks_at_an_arbitrary_spot(renderer: Any, model: Any) -> bool:
    """A free camera with no target looks at the median of all shapes. Close up in a maze, that is often a wall."""
    settings = getattr(renderer, "default_cam_config", None) or {}
    has_no_target = getattr(renderer, "camera_id", None) == FREE_CAMERA and "lookat" not in settings
    return has_no_target and settings.get("distance", model.stat.extent) < CLOSE_UP * model.stat.extent


def _control_names(model: Any) -> list[Name]:
    """A name for each number of `data.ctrl`. In newer MuJoCo, an actuator may take several, or none."""
    import mujoco  # late, since it need not be installed

    names: list[Name] = []
    for index, inputs in enumerate(getattr(model, "actuator_ctrlnum", [1] * model.nu)):
        for at in range(inputs):
            part = (mujoco.mj_actuatorInputName(model, index, at) or f"input {at}") if inputs > 1 else ""
            names.append((f"{_actuator_name(model, index)} {part}".strip(), None))
    return names


def _actuator_name(model: Any, index: int) -> str:
    moves_a_joint = model.actuator_trntype[index] == _TRANSMITS_TO_JOINT
    joint = model.joint(model.actuator_trnid[index, 0]).name if moves_a_joint else ""
    return str(model.actuator(index).name or joint or f"actuator {index}")


def _gears(model: Any) -> dict[str, str]:
    """By the name of each plain motor, the torque or force that a control of 1 gives."""
    found = {}
    for index, transmission in enumerate(model.actuator_trntype):
        actuator = model.actuator(index)
        is_motor = not (actuator.dyntype.any() or actuator.gaintype.any() or actuator.biastype.any())
        if (
            is_motor
            and transmission == _TRANSMITS_TO_JOINT
            and (unit := _FORCES.get(model.jnt_type[actuator.trnid[0]]))
        ):
            found[_actuator_name(model, index)] = f"{actuator.gear.flat[0] * actuator.gainprm[0]:g} {unit}"
    return found


def _state_sources(model: Any, series: dict[str, NDArray[Any]]) -> list[Source]:
    positions, velocities = _joint_names(model)
    bodies = [model.body(index).name or f"body {index}" for index in range(model.nbody)]

    def per_body(*parts: Name) -> list[Name]:
        return [(f"{body} {part}", unit) for body in bodies for part, unit in parts]

    inertia = [(f"inertia {axes}", "kg m²") for axes in ("xx", "yy", "zz", "xy", "xz", "yz")]
    names: dict[str, list[Any]] = {
        "qpos": positions,
        "qvel": velocities,
        "cinert": per_body(*inertia, *_xyz("mass × offset", "kg m"), ("mass", "kg")),
        "cvel": per_body(*_xyz("com-based angular velocity", "rad/s"), *_xyz("com-based velocity", "m/s")),
        "qfrc_actuator": [(f"actuator force for {name}", None) for name, _ in velocities],
        "qfrc_constraint": [(f"constraint force for {name}", None) for name, _ in velocities],
        "cfrc_ext": per_body(*_xyz("external torque", "N m"), *_xyz("external force", "N")),
    }
    sources = [(series[array], names[array]) for array in STATE_ARRAYS]
    for array in CLIPPED_ARRAYS:
        sources += [
            (series[array].clip(-c, c), [(f"{name}, clipped to ±{c}", unit) for name, unit in names[array]])
            for c in CLIPS
        ]
    return sources + [
        (wave(series["qpos"]), [(f"{wave.__name__} of {name}", None) for name, _ in positions])
        for wave in (np.sin, np.cos)
    ]


def _match(observed: NDArray[Any], sources: list[Source]) -> dict[int, Name]:
    """Columns that stay constant equal many things, so they are named only inside a run with one that varies."""
    rows_by_series = defaultdict(list)
    for row, key in enumerate(_keys(observed)):
        rows_by_series[key].append(row)
    varies = observed.min(0) != observed.max(0)
    runs = []
    for values, names in sources:
        pairs = {(row, column) for column, key in enumerate(_keys(values)) for row in rows_by_series.get(key, [])}
        for row, column in sorted(pair for pair in pairs if (pair[0] - 1, pair[1] - 1) not in pairs):
            length = next(step for step in range(1, len(names) + 2) if (row + step, column + step) not in pairs)
            if varies[row : row + length].any():
                runs.append(dict(enumerate(names[column : column + length], row)))
    named: dict[int, Name] = {}
    for run in sorted(runs, key=len, reverse=True):
        if any(varies[row] and row not in named for row in run):
            named = run | named
    return named


def _keys(values: NDArray[Any]) -> list[bytes]:
    return [column.tobytes() for column in (values.astype(np.float32) + 0.0).T]


def _xyz(name: str, unit: str) -> list[Name]:
    return [(f"{name} {axis}", unit) for axis in "xyz"]


def _joint_names(model: Any) -> tuple[list[Name], list[Name]]:
    positions: list[Name] = []
    velocities: list[Name] = []
    for index, kind in enumerate(model.jnt_type):
        body = model.body(model.jnt_bodyid[index]).name
        name = (body if kind == _FREE else model.joint(index).name) or model.joint(index).name or f"joint {index}"
        if kind == _FREE:
            positions += _xyz(f"{name} position", "m")
            velocities += _xyz(f"{name} velocity", "m/s")
        if kind in (_FREE, _BALL):
            positions += [(f"{name} orientation {part}", None) for part in "wxyz"]
            velocities += _xyz(f"{name} angular velocity", "rad/s")
        else:
            positions.append((f"{name} position", "m") if kind == _SLIDE else (f"{name} angle", "rad"))
            velocities.append((f"{name} velocity", "m/s") if kind == _SLIDE else (f"{name} angular velocity", "rad/s"))
    return positions, velocities


def _frame_skip(env: Any) -> Any:
    return getattr(env, "frame_skip", None) or getattr(env, "n_substeps", None)
