"""What an id promises, in a form that can be stored and compared: its spaces, declared numbers and kwargs.

Locks hold it, so its numbers are rounded and shortened in one fixed way.
"""

import hashlib
import re
from collections.abc import Sequence
from typing import Self

from envdoc.model.base import Number, Record
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.plumbing import literals, secrets, wording

DIGITS = 6
MAX_TEXT = 200  # characters of a list of numbers
_DIGESTS = re.compile(r"(?:… \(digest |, sorted )([0-9a-f]{8})(?=(?:, sorted \w+)?\)$)")  # of a long value
Bound = list[Number] | str  # one value if all are equal; of a long list, its start and a digest


class LeafSpace(Record):
    """One leaf of the observation or the action."""

    type: str  # as Gymnasium writes it, without its bounds
    bounds: tuple[Bound, Bound] | None = None

    @classmethod
    def of(cls, feature: Feature) -> Self:
        within = f" in a {feature.within}" if feature.within else ""
        if not feature.low or feature.kind == "Discrete":
            return cls(type=feature.text + within)
        bounds = bound_in(as_text(feature.finest.low)), bound_in(as_text(feature.finest.high))
        return cls(type=f"{feature.kind} {wording.shape(feature.shape)} {feature.dtype}{within}", bounds=bounds)

    def is_as_wide_as(self, feature: Feature) -> bool:
        """Whether the feature has this type, and the same least and greatest bound."""
        match self.bounds:
            case list(low), list(high) if self.type == self.of(feature).type:
                return as_text([min(low), max(high)]) == as_text([min(feature.low), max(feature.high)])
        return False


class Specification(Record):
    """It is the same at either depth."""

    spaces: dict[str, LeafSpace]
    reward_threshold: Number | None = None
    dt: Number | None = None
    reward_range: list[tuple[Number, Number]] = []
    kwargs: dict[str, str] = {}
    agents: list[str] = []  # where the API names them
    turns: str | None = None

    @classmethod
    def of(cls, env: Env) -> Self:
        agents = env.agents if env.spec.has_spaces_by_agent else None
        return cls(
            spaces={feature.key: LeafSpace.of(feature) for feature in env.features},
            reward_threshold=env.spec.reward_threshold and _rounded(env.spec.reward_threshold),
            dt=env.dt and _rounded(env.dt),
            reward_range=[(_rounded(low), _rounded(high)) for low, high in env.reward_range],
            kwargs=dict(sorted(env.spec.kwargs.items())),
            agents=agents.names if agents else [],
            turns=agents.turns if agents else None,
        )


def same_kwarg(one: str, other: str) -> bool:
    """Whether two texts stand for one value, as two machines or two versions of envdoc write it.

    CI may lack a secret, a dict may be in another order, and either side may spell out a folder.
    """
    digests = [set(_DIGESTS.findall(text)) for text in (one, other)]
    one, other = literals.in_order(one), literals.in_order(other)
    spells_out = any(re.fullmatch(_with_any_folder(text), longer) for text, longer in ((one, other), (other, one)))
    return spells_out or secrets.may_be_equal(one, other) or bool(digests[0] & digests[1])


def _with_any_folder(text: str) -> str:
    """A pattern for the text, in which a path may start at any folder in place of `~`, `.` or `..`."""
    start = r"""(?<=['"/:])(\\~|\\\.(?=['"])|(?<=['"])\\\.\\\.(?:/\\\.\\\.)*)"""
    return re.sub(start, lambda _: r"""(?:/|~|[A-Z]:)[^'"]*""", re.escape(text))


def as_text(values: Sequence[float | None]) -> str:
    """Numbers as a short text that differs wherever they do."""
    texts = [wording.number(value, DIGITS) for value in values]
    if len(set(texts)) == 1:
        return texts[0]
    if len(whole := f"[{', '.join(texts)}]") > MAX_TEXT:
        return f"{whole[:80]}… (digest {hashlib.sha256(whole.encode()).hexdigest()[:8]})"
    return whole


def bound_in(text: str) -> Bound:
    """The numbers in what `as_text` gave, unless it had to shorten them."""
    return text if "…" in text else [number_in(item) for item in text.strip("[]").split(", ")]


def number_in(text: str) -> Number:
    return int(text) if text.removeprefix("-").isdigit() else float(text)


def _rounded(value: float) -> Number:
    return number_in(as_text([value]))
