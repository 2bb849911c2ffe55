"""Tells the envs that envdoc plays from those of other APIs, and says what to do about them."""

import inspect
import re
import sys
from typing import Any

from envdoc.errors import EnvdocError

_BASES = {("gymnasium", "Env"), ("gymnasium", "VectorEnv"), ("pettingzoo", "AECEnv"), ("pettingzoo", "ParallelEnv")}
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


def is_env(kind: type) -> bool:
    """Whether a class is an env of an API that envdoc plays. It goes by names, so as to import none of them."""
    return any((_package(base), base.__name__) in _BASES for base in kind.__mro__)


def unconverted(creator: Any) -> Any:
    """The function that PettingZoo's `parallel_wrapper_fn` or `aec_wrapper_fn` was given. Any other is its own."""
    if inspect.isfunction(creator) and creator.__module__ == "pettingzoo.utils.conversions":
        return next(iter(inspect.getclosurevars(creator).nonlocals.values()), creator)
    return creator


def refuse_other_apis(kind: type) -> None:
    """Raises `EnvdocError` for the class of an old Gym env."""
    if not is_env(kind) and "gym" in map(_package, kind.__mro__):
        raise EnvdocError(f"{kind.__name__} is an env of the old `gym` package. {OLD_GYM}")


def refuse_in_gymnasiums_registry(kind: type) -> None:
    """Raises `EnvdocError` if the reason that `gym.make` refuses a class is its API."""
    refuse_other_apis(kind)
    if "pettingzoo" in map(_package, kind.__mro__):
        advice = "Register it with pettingzoo.register, or name it as MODULE:env."
        raise EnvdocError(f"{kind.__name__} is a PettingZoo env, which gym.make cannot make. {advice}")


def require_env(made: object) -> None:
    """Raises `EnvdocError` unless a class or factory made an env that envdoc plays."""
    refuse_other_apis(type(made))
    if not is_env(type(made)):
        what = "None" if made is None else f"a {type(made).__name__}"
        raise EnvdocError(f"It gives {what}, which is not a gymnasium.Env, nor an env of PettingZoo's.")


def refuse_other_suites() -> None:
    """For an import that registered no env: raises `EnvdocError` if its API explains that."""
    if "pettingzoo" in sys.modules:
        raise EnvdocError("It registers no env. Name each PettingZoo env as MODULE:env or MODULE:parallel_env.")
    if getattr(sys.modules.get("gym"), "__name__", None) == "gym":
        raise EnvdocError(f"It is written for the old `gym` package. {OLD_GYM}")


def advice(error: BaseException, during: str, raised_by_env: bool) -> str | None:
    """What an error means, where it is a sign of another API. Its own words would mislead."""
    if isinstance(error, ModuleNotFoundError) and error.name == "gym":
        return f"It is written for the old `gym` package. {OLD_GYM}"
    if during in _OLD_API and not raised_by_env and re.search(_OLD_API[during][0], str(error)):
        return f"{_OLD_API[during][1]}. {OLD_GYM}"
    return None


def _package(kind: type) -> str:
    return kind.__module__.partition(".")[0]
