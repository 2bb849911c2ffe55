"""`wrong-bound`: a Min or Max in a table of dimensions."""

import math
import re
from collections.abc import Iterator
from functools import partial

from envdoc.check.claim import Claim, Verdict
from envdoc.check.sentences import NUMBER, as_number, evaluate, last_digit
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.written.docstring import plain
from envdoc.written.names import MAXIMUM, MINIMUM, DimensionTable, dimension_tables

AS_GOOD_AS_INFINITE = 3e38  # float32's largest, which envs use for "no bound"


def claims(markdown: str) -> Iterator[Claim]:
    tables = list(dimension_tables(markdown))
    for found in tables:
        rivals = [other for other in tables if other is not found]
        for side, (word, pattern) in enumerate((("minimum", MINIMUM), ("maximum", MAXIMUM))):
            if (column := found.table.column(pattern)) is None:
                continue
            for index, (line, cells) in found.rows.items():
                if stated := _read(plain(cells[column])):
                    says = f"the {word} of {found.role} {index} is {plain(cells[column])}"
                    yield Claim("wrong-bound", line, says, partial(_judge, found, rivals, index, side, stated))


def _read(cell: str) -> tuple[float, float] | None:
    """The value, and how far off it may be."""
    text = re.sub(r"\s+\(.*\)$", "", cell.replace("$", "")).strip()
    bare = re.sub(r"^[~≈]\s*|\s*(rad|m)(/s)?$", "", text)
    if re.fullmatch(NUMBER, bare):
        is_exact = bare.lstrip("+-−").isdigit() and text[0] not in "~≈"
        return as_number(bare), last_digit(bare) * (0.499 if is_exact else 0.999)
    try:
        value = evaluate(bare)
    except ValueError:
        return None
    return (value, 0) if isinstance(value, float) else None


def _judge(
    found: DimensionTable, rivals: list[DimensionTable], index: int, side: int, stated: tuple[float, float], env: Env
) -> Verdict | None:
    feature = found.feature(env.features)
    if not feature or feature.kind != "Box" or feature.layout != "each":
        return None
    covers_all = found.rows.keys() == set(range(feature.rows))
    others = [rival for rival in rivals if rival.feature(env.features) is feature]
    # Of several tables for one space, only the one that alone fits it is surely about it.
    if others and (not covers_all or any(rival.rows.keys() == found.rows.keys() for rival in others)):
        return None
    first = 1 if found.rows.keys() == set(range(1, feature.rows + 1)) else 0
    if max(found.rows) - first >= feature.rows or index < 0 or (actual := feature.bounds(index - first)[side]) is None:
        return None
    value, slack = stated
    both_infinite = min(abs(value), abs(actual)) > AS_GOOD_AS_INFINITE and value * actual > 0
    return Verdict(
        both_infinite or math.isclose(value, actual, rel_tol=1e-6, abs_tol=slack),
        f"the space's is {wording.number(actual, 6)}",
    )
