"""Numbers, counts and ranges in words, the same on pages and in the terminal."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate, groupby

UNKNOWN = "?"
NOISE = 1e-10  # a smaller measurement is what rounding leaves of a zero
WORD = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|\d+")  # in a name such as MiniGrid, NO_OP or joint1


def number(value: float | None, digits: int = 4) -> str:
    """A number to so many significant digits. A whole or a large one keeps all of its own."""
    if value is None:
        return UNKNOWN
    if math.isnan(value):
        return "NaN"
    if math.isinf(value):
        return "inf" if value > 0 else "-inf"
    if isinstance(value, int) or 10**digits <= abs(value) < 1e9:
        return str(round(value))
    return f"{value + 0.0:.{digits}g}"  # adding zero drops the sign of -0.0


def denoised(value: float) -> float:
    """A measurement without what rounding adds to it: 1 for 1.0000000000000002, and 0 for -4e-29."""
    if isinstance(value, int):
        return value
    return 0.0 if abs(value) < NOISE else float(f"{value:.12g}")


def denoised_text(source: str) -> str:
    """Python values for a reader, with 0.3 for each 0.30000000000000004."""
    return re.sub(
        r"(?<![\w.])\d+\.\d*(0{9}|9{9})\d{1,4}(?![\w.])", lambda found: repr(denoised(float(found[0]))), source
    )


def measured(value: float | None) -> str:
    """A number that was measured, and so may be a zero with noise in it."""
    return "about 0" if value and abs(value) < NOISE else number(value)


def rough(value: float) -> str:
    """A number to two significant digits, a large one too."""
    return number(float(f"{value:.2g}"))


def estimate(value: float, error: float, digits: int = 4) -> str:
    """`-280 ± 12`: the error to one digit, or to two if it starts with 1 or 2, and the value to the same place."""
    if not (0 < error < math.inf and math.isfinite(value)):
        return number(value, digits)
    leading, _, exponent = f"{error:.1e}".partition("e")
    places = -int(exponent) + (float(leading) < 3)
    return " ± ".join(f"{round(one, places) + 0.0:.{max(places, 0)}f}" for one in (value, error))


def interval(low: float | None, high: float | None) -> str:
    if low is None and high is None:
        return UNKNOWN
    if low == high:
        return measured(low)
    if (start := measured(low)) == (end := measured(high)) or {start, end} == {"0", "about 0"}:
        return f"about {start.removeprefix('about ')}"
    return f"{start} to {end}"


def count(amount: int, noun: str) -> str:
    return f"{amount:,} {noun}{'' if amount == 1 else 's'}"


def shape(sizes: Sequence[int] | None) -> str:
    return UNKNOWN if sizes is None else str(tuple(sizes))


def yes_no(value: bool | None) -> str:
    return UNKNOWN if value is None else "yes" if value else "no"


def shorten(text: str, length: int) -> str:
    return text if len(text) <= length else text[: length - 1] + "…"


def fitting(texts: Sequence[str], room: int, size: Callable[[str], int] = len) -> list[str]:
    """The first of the texts, as many as there is room for."""
    return [text for text, end in zip(texts, accumulate(map(size, texts)), strict=True) if end <= room]


def id_parts(id: str) -> str:
    """Search words for an id: each of its words with those after it, since search matches only a word's start."""
    words = [
        word
        for part in re.split(r"[\W_]+", id)
        for word in (part[at.start() :] for at in re.finditer(r"^.|[A-Z](?=[a-z])|(?<=[a-z])[A-Z]", part))
    ]
    return " ".join(dict.fromkeys(words))


def spans(numbers: Iterable[int], to: str = " to ") -> str:
    """Whole numbers, such as `4 to 6, 9`."""
    in_order = enumerate(sorted(set(numbers)))
    groups = [[number for _, number in group] for _, group in groupby(in_order, lambda pair: pair[1] - pair[0])]
    return ", ".join(f"{group[0]}{to}{group[-1]}" if len(group) > 1 else str(group[0]) for group in groups)


def each(texts: Sequence[str]) -> str:
    """A text for each component of a reward. Several that are the same are given once."""
    return f"{texts[0]} each" if len(texts) > 2 and len(set(texts)) == 1 else "; ".join(texts)


def listed(words: Sequence[str], most: int = 6) -> str:
    return ", ".join(words[:most]) + (f" and {len(words) - most:,} more" if len(words) > most else "")
