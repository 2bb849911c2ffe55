"""The kinds of value in an observation or an action, as someone who chooses a network would sort them."""

from envdoc.model.envs import Env
from envdoc.model.features import Feature, channel_axis

KINDS = ("discrete", "vector", "image", "text", "other")
MIN_IMAGE_SIDE = 3
MIN_GREY_PIXELS = 1024  # a smaller array with no channels is more likely a table of numbers


def kinds(env: Env, role: str) -> list[str] | None:
    """The kinds of the space's parts, sorted. They are unknown for an env that was not made."""
    if env.space(role) is None:
        return None
    return sorted({_kind(part) for part in env.leaves(role) if part.size != 0})


def _kind(part: Feature) -> str:
    if part.within in ("Sequence", "Graph"):
        return "other"
    match part.kind:
        case "Discrete" | "MultiDiscrete" | "MultiBinary":
            return "discrete"
        case "Box" if _is_image(part):
            return "image"
        case "Box":
            return "vector"
        case "Text":
            return "text"
    return "text" if part.dtype == "str" else "other"


def _is_image(box: Feature) -> bool:
    """Whether the Box has a height and a width: pixels, a stack of frames, or a grid with channels."""
    shape = tuple(box.shape or ())
    if box.layout == "channel":
        return True
    if box.dtype != "uint8" or sum(side >= MIN_IMAGE_SIDE for side in shape) < 2:
        return False
    return channel_axis(shape) is not None or (box.size or 0) > MIN_GREY_PIXELS
