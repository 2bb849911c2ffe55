"""Finds the tables and lists in which a docstring describes an env's dimensions, and takes names from them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from envdoc.model.agents import MASK
from envdoc.model.features import MATCH, Feature, Label
from envdoc.written.docstring import Prose, Table, plain, sections

INDEX = r"num(ber)?\.?|index|idx|#|no\.?|id|value|dim(ension)?"
MINIMUM = r"(control )?(min(imum)?|low(er)?( bound)?)( value)?"
MAXIMUM = r"(control )?(max(imum)?|high|upper( bound)?)( value)?"
WRITTEN = ("docstring", "document", "note")  # the sources of a name that are not the env itself
_LISTED_VALUE = re.compile(r"(-?\d{1,9})\s*[:=–—-]\s+(.+)")


@dataclass(frozen=True)
class DimensionTable:
    role: str
    introduction: str  # the prose above it, which says which part of a Dict it is for
    table: Table
    rows: dict[int, tuple[int, list[str]]]  # by index: the line, and the cells

    def feature(self, features: list[Feature]) -> Feature | None:
        leaves = [feature for feature in features if feature.role == self.role]
        leaves = [leaf for leaf in leaves if leaf.key != f"observation.{MASK}" or self._part == MASK]
        if len(leaves) == 1:
            return leaves[0]
        return next((leaf for leaf in leaves if leaf.key == f"{self.role}.{self._part}"), None)

    @property
    def _part(self) -> str | None:
        named = re.match(r"\W*([\w.]+)", plain(self.introduction))
        return named[1] if named else None


def dimension_tables(markdown: str) -> Iterator[DimensionTable]:
    for section in sections(markdown):
        introduction = ""
        for block in section.blocks if section.topic in ("observation", "action") else []:
            if isinstance(block, Prose):
                continues_an_item = block.in_list and not block.opens_item
                introduction = introduction if continues_an_item else block.text
            elif len(block.header) > 1:
                rows = {int(first): row for row in block.rows if re.fullmatch(r"-?\d{1,9}", first := plain(row[1][0]))}
                counts_from_zero = len(rows) > 1 and list(rows) == list(range(len(block.rows)))
                if counts_from_zero or block.column(INDEX) == 0:
                    yield DimensionTable(str(section.topic), introduction, block, rows)


def with_written_names(features: list[Feature], markdown: str, source: str, has_kwargs: bool) -> list[Feature]:
    """Kwargs can move dimensions, so with any, only a table that covers the whole feature is trusted."""
    by_key = {feature.key: feature for feature in features}
    tables = [(found, feature) for found in dimension_tables(markdown) if (feature := found.feature(features))]
    for found, feature in tables:
        wanted = set(feature.values[: len(found.rows) + 1] or range(feature.rows))
        fitting = [other for other, its in tables if its.key == feature.key and other.rows.keys() == wanted]
        is_only = sum(its.key == feature.key for _, its in tables) == 1
        partly = is_only and not has_kwargs and not feature.values and 0 in found.rows and found.rows.keys() < wanted
        if (feature.layout in ("each", "column") and fitting == [found]) or (feature.layout == "each" and partly):
            by_key[feature.key] = renamed(by_key[feature.key], _labels(found, source))
    action = by_key.get("action")
    if action and action.values and not any(label.source == source for label in action.meanings.values()):
        listed = _listed_values(markdown, source)
        if len(listed) == len(action.values) and dict(listed).keys() == set(action.values):
            by_key["action"] = renamed(action, dict(listed))
    return list(by_key.values())


def renamed(feature: Feature, labels: dict[int, Label]) -> Feature:
    """Names a Discrete's values, or any other feature's dimensions. An earlier name stays as the detail."""
    field = "meanings" if feature.values else "labels"
    merged: dict[int, Label] = dict(getattr(feature, field))
    for index, label in labels.items():
        if (earlier := merged.get(index)) and earlier.source != MATCH:
            detail = earlier.detail or (earlier.name if earlier.name.lower() != label.name.lower() else None)
            coded = earlier.name if feature.values and earlier.source not in WRITTEN else earlier.coded
            kept = {"detail": detail, "unit": label.unit or earlier.unit, "coded": coded, "gear": earlier.gear}
            label = label.model_copy(update=kept)
        merged[index] = label
    return feature.model_copy(update={field: dict(sorted(merged.items()))})


def _labels(found: DimensionTable, source: str) -> dict[int, Label]:
    if found.table.column(f"{MINIMUM}|{MAXIMUM}") == 1:
        return {}
    unit = found.table.column(r"units?|type \(unit\)")
    return {
        index: Label(name=_words(cells[1]), unit=None if unit is None else _words(cells[unit]) or None, source=source)
        for index, (_, cells) in found.rows.items()
        if _words(cells[1]) and not cells[1].startswith("TODO")
    }


def _words(cell: str) -> str:
    """Names are plain text, so a formula keeps only its letters."""
    return re.sub(r"\$([^$]+)\$", lambda formula: re.sub(r"[\\{}]", "", formula[1]), plain(cell))


def _listed_values(markdown: str, source: str) -> list[tuple[int, Label]]:
    items = (
        _LISTED_VALUE.fullmatch(plain(block.text))
        for section in sections(markdown)
        if section.topic == "action"
        for block in section.blocks
        if isinstance(block, Prose) and block.in_list
    )
    return [(int(item[1]), Label(name=item[2], source=source)) for item in items if item]
