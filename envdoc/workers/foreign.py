"""Recognises envs of other APIs than Gymnasium's, and says what to do about them."""

import re
import sys

from envdoc.errors import EnvdocError

PETTINGZOO = (
    "envdoc documents Gymnasium envs, which have one agent. "
    "Wrap it in a gymnasium.Env that plays one agent, or all of them as one, and name that."
)
OLD_GYM = (
    "envdoc needs Gymnasium's API. Port it (https://gymnasium.farama.org/introduction/migration_guide/), "
    "or name a function that wraps it in Shimmy's GymV21CompatibilityV0 or GymV26CompatibilityV0."
)
# What Python says when a call in the new API meets an env in the old, by the call.
_OLD_API = {
    "step": (r"unpack \(expected 5, got 4\)", "Its step returns four values, as in old Gym, and not five"),
    "reset": (
        r"reset\(\) got an unexpected keyword argument '(seed|options)'|unpack \(expected 2|cannot unpack non-iterable",
        "Its reset must take `seed` and `options` and return (observation, info), unlike old Gym's",
    ),
}


def is_gymnasium(kind: type) -> bool:
    """Whether a class is an env or a vector env of Gymnasium's. It goes by names, so as not to import Gymnasium."""
    return any(base.__name__ in ("Env", "VectorEnv") and _package(base) == "gymnasium" for base in kind.__mro__)


def refuse_other_apis(kind: type) -> None:
    """Raises `EnvdocError` for the class of a PettingZoo or an old Gym env."""
    if is_gymnasium(kind):
        return
    packages = set(map(_package, kind.__mro__))
    if "pettingzoo" in packages or hasattr(kind, "agent_iter"):
        raise EnvdocError(f"{kind.__name__} is a PettingZoo env, for several agents. {PETTINGZOO}")
    if "gym" in packages:
        raise EnvdocError(f"{kind.__name__} is an env of the old `gym` package. {OLD_GYM}")


def require_gymnasium(made: object) -> None:
    """Raises `EnvdocError` unless a class or factory made a Gymnasium env."""
    refuse_other_apis(type(made))
    if not is_gymnasium(type(made)):
        what = "None" if made is None else f"a {type(made).__name__}"
        raise EnvdocError(f"It gives {what}, which is not a gymnasium.Env.")


def refuse_other_suites() -> None:
    """For an import that registered no env: raises `EnvdocError` if it was written for another API."""
    if "pettingzoo" in sys.modules:
        raise EnvdocError(f"It holds PettingZoo envs, for several agents. {PETTINGZOO}")
    if getattr(sys.modules.get("gym"), "__name__", None) == "gym":
        raise EnvdocError(f"It is written for the old `gym` package. {OLD_GYM}")


def advice(error: BaseException, during: str, raised_by_env: bool) -> str | None:
    """What an error means, where it is a sign of another API. Its own words would mislead."""
    if isinstance(error, ModuleNotFoundError) and error.name == "gym":
        return f"It is written for the old `gym` package. {OLD_GYM}"
    if isinstance(error, ModuleNotFoundError) and error.name == "pettingzoo":
        return f"If it is a PettingZoo env: {PETTINGZOO}"
    if during in _OLD_API and not raised_by_env and re.search(_OLD_API[during][0], str(error)):
        return f"{_OLD_API[during][1]}. {OLD_GYM}"
    return None


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
