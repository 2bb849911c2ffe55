"""Names an env's dimensions after the parts of MuJoCo's state that they were seen to equal."""

from collections import defaultdict
from typing import Any

import numpy as np
from numpy.typing import NDArray

Name = tuple[str, str | None]  # with its unit
Source = tuple[NDArray[Any], list[Name]]  # a row per step, and each column's name
STATE_ARRAYS = ("qpos", "qvel", "cinert", "cvel", "qfrc_actuator", "qfrc_constraint", "cfrc_ext")
CLIPS = (1, 10)  # envs clip forces and velocities to these
_FREE, _BALL, _SLIDE = 0, 1, 2
_TRANSMITS_TO_JOINT = 0


def actuators(model: Any) -> list[Name]:
    def joint(index: int) -> str:
        return (
            model.joint(model.actuator_trnid[index, 0]).name
            if model.actuator_trntype[index] == _TRANSMITS_TO_JOINT
            else ""
        )

    return [(model.actuator(index).name or joint(index) or f"actuator {index}", None) for index in range(model.nu)]


def state_sources(model: Any, series: dict[str, NDArray[Any]]) -> list[Source]:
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
    for array in ("qvel", "qfrc_constraint", "cfrc_ext"):
        sources += [
            (series[array].clip(-c, c), [(f"{name}, clipped to ±{c}", unit) for name, unit in names[array]])
            for c in CLIPS
        ]
    return sources + [
        (wave(series["qpos"]), [(f"{wave.__name__} of {name}", None) for name, _ in positions])
        for wave in (np.sin, np.cos)
    ]


def match(observed: NDArray[Any], sources: list[Source]) -> dict[int, Name]:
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
