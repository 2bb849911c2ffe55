"""HighwayEnv, which counts time in seconds."""

from typing import Any

from envdoc.model.behaviour import Limit
from envdoc.model.features import Feature, Label
from envdoc.study.adapters.base import Adapter
from envdoc.study.values import positive


class Highway(Adapter):
    package = "highway_env"
    search_share = 0.005

    def simulator(self, env: Any) -> dict[str, str]:
        return {
            "Policy frequency": f"{env.config['policy_frequency']:g} Hz",
            "Simulation frequency": f"{env.config['simulation_frequency']:g} Hz",
        }

    def dt(self, env: Any) -> float | None:
        return positive(1 / env.config["policy_frequency"])

    def limit(self, env: Any) -> Limit | None:
        """The step at which the env's own test says that time is up. Some ignore `duration`, and floats add a step."""
        if not (duration := env.config.get("duration")):
            return None
        frequency, saved = env.config["policy_frequency"], env.time
        try:
            env.time = 0
            for step in range(1, round(duration * frequency) + 3):
                env.time += 1 / frequency
                if env._is_truncated():
                    source = f"config['duration'] of {duration:g} s, at a policy frequency of {frequency:g} Hz"
                    return Limit(steps=step, origin="declared", source=source)
            return None
        finally:
            env.time = saved

    def name_dimensions(self, env: Any, feature: Feature) -> Feature:
        actions, observer = getattr(env.action_type, "actions", None), env.observation_type
        if feature.key == "action" and isinstance(actions, dict) and set(actions) == set(feature.values):
            meanings = {value: Label(name=str(name), source="its action type") for value, name in actions.items()}
            return feature.model_copy(update={"meanings": meanings})
        is_kinematics = type(observer).__name__ == "KinematicObservation"
        if (
            feature.key == "observation"
            and is_kinematics
            and feature.shape == [observer.vehicles_count, len(observer.features)]
        ):
            cells = [f"vehicle {row}: {name}" for row in range(observer.vehicles_count) for name in observer.features]
            names = {"each": cells, "column": observer.features}.get(feature.layout, [])
            labels = {row: Label(name=name, source="its observation type") for row, name in enumerate(names)}
            return feature.model_copy(update={"labels": labels})
        return feature
