"""One env's facts, for notebooks and tests."""

import warnings
from collections.abc import Sequence
from typing import Literal

from envdoc.api.description import Description


def describe(
    env: object,
    *,
    suites: str | Sequence[str] = (),
    depth: Literal["spec", "full"] | None = None,
    timeout: float | None = None,
) -> Description:
    """Study an env, and return its facts, its findings and its page.

    `env` is a name that `envdoc show` takes, a live env, or a class or function that makes one with no arguments.
    Copies of it are played in another process: a live env is never reset, stepped or closed. If no copy can be made,
    the result holds only what the env declares, and its `caveat` and a warning say so.

    The other arguments mean what the command's flags mean. Raises `EnvdocError` where `show` would exit with status 2.
    """
    from pathlib import Path

    from envdoc import config
    from envdoc.collect import in_hand

    project = config.load(Path.cwd(), suites=suites, depth=depth, timeout=timeout)
    studied = in_hand.study(env, project)
    for warning in filter(None, [studied.caveat, *studied.warnings]):
        warnings.warn(warning, stacklevel=2)
    return Description(studied.env, studied.catalog, project, studied.caveat)
