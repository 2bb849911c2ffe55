"""`wrong-start`: a first observation outside what the docs give for the start."""

import re

from envdoc.check.claims import starts
from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.claims.values import Figure, Interval
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.model.runs import StartRange
from envdoc.plumbing import wording

_IDLE_WORDS = {"the", "of", "a", "an", "s", "starting", "initial"}
_DERIVED = {"cos", "sin", "cosine", "sine", "normalized", "normalised", "scaled", "relative", "distance"}


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    start: starts.Start = claim.value
    leaves = env.leaves("observation")
    if not env.starts or len(leaves) != 1 or leaves[0].layout != "each":
        return None
    leaf, seen = leaves[0], env.starts.features.get(leaves[0].key)
    rows = _rows(start, leaf)
    if not seen or not rows or (start.name and not _can_hold(leaf, rows[0], start.interval)):
        return None
    outside = [found for row in rows if (found := _outside(seen, row, start.interval))]
    if not outside:
        return Verdict(True)
    return None if claim.hedged and len(outside) < len(rows) else Verdict(False, outside[0])


def _rows(start: starts.Start, leaf: Feature) -> list[int]:
    """The dimensions that the statement is surely about."""
    if start.name:
        wanted = _words(start.name)
        names = {row: _words(label.name) for row, label in leaf.labels.items()}
        named = [row for row, words in names.items() if wanted <= words and _DERIVED.isdisjoint(words - wanted)]
        return [row for row in named if names[row] == wanted or len(named) == 1] if wanted else []
    if start.row is None:
        return list(range(leaf.rows))
    return [start.row] if start.row < leaf.rows and start.rows in (None, leaf.rows) else []


def _words(name: str) -> set[str]:
    return set(re.findall(r"[a-z]+\d*", name.lower())) - _IDLE_WORDS


def _can_hold(leaf: Feature, row: int, stated: Interval) -> bool:
    """A range that the dimension's bounds don't reach is in other units."""
    low, high = leaf.bounds(row)
    if low is None or high is None or stated.low == stated.high:
        return True
    space = Interval(Figure(low), Figure(high))
    return space.contains(stated.low.number) or space.contains(stated.high.number)


def _outside(seen: StartRange, row: int, stated: Interval) -> str | None:
    for values, seeds in ((seen.min, seen.min_seeds), (seen.max, seen.max_seeds)):
        value = values[row] if row < len(values) else None
        if value is not None and not stated.contains(value):
            reset = f"reset(seed={seeds[row]})" if row < len(seeds) else "a reset"
            return f"{reset} gave {wording.number(value, 6)} for observation[{row}]"
    return None


RULE = ClaimRule(
    name="wrong-start",
    explanation="A first observation lies outside what the text gives for the start",
    needs="run",
    read=starts.read,
    judge=_judge,
    wording={"start": "the {part} starts in {stated}", "start-value": "the {part} starts at {stated}"},
)
