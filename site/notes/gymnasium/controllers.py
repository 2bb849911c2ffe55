"""Simple policies that the notes run beside the random one."""

import numpy as np
from numpy.typing import NDArray


def swing_up(observation: NDArray[np.float32]) -> NDArray[np.float32]:
    """Pumps Pendulum's energy to that of standing still upright, then holds it there."""
    cosine, sine, speed = observation
    missing_energy = 15 * (1 - cosine) - speed**2 / 2
    torque = -10 * np.arctan2(sine, cosine) - 2 * speed if cosine > 0.9 else speed * missing_energy
    return np.clip([torque], -2, 2).astype(np.float32)
