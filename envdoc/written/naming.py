"""Tells which ids a heading, a table's row or a file name speaks of. People write `Cart Pole` for `CartPole-v1`."""

import re
from collections.abc import Iterable
from functools import lru_cache

from envdoc.model.envs import Registration
from envdoc.plumbing import wording
from envdoc.written.styles.headings import topic_of

MAX_WORDS = 24  # of a title; more are a sentence
_VERSION = re.compile(r"(?<![A-Za-z])v(\d{1,9})\b")
_IDLE_WORDS = {"the", "env", "envs", "environment", "environments", "task", "tasks", "gym", "gymnasium"}


def exactly(title: str, specs: Iterable[Registration]) -> set[str]:
    """The ids whose name or class the title is."""
    return _of_its_version(title, [spec for spec in specs if _letters(title) in _names(spec)])


def named(title: str, specs: Iterable[Registration]) -> set[str]:
    """The ids whose name or class the title holds. `Endless Maze` names that id, and not `Maze` too."""
    spans = _spans(title)
    found = [(spec, spans[name]) for spec in specs for name in _names(spec) if name in spans]
    places = {place for _, place in found}
    within_another = {(a, b) for a, b in places for c, d in places - {(a, b)} if c <= a and b <= d}
    return _of_its_version(title, [spec for spec, place in found if place not in within_another])


def family(title: str, specs: Iterable[Registration]) -> set[str]:
    """The ids that have the whole title as a part of their name: `Door Key` for `MiniGrid-DoorKey-5x5-v0`."""
    if topic_of(title) or _VERSION.search(title) or len(letters := _letters(title)) < 3:
        return set()
    return {spec.id for spec in specs if letters in _spans(spec.name)}


def _of_its_version(title: str, specs: list[Registration]) -> set[str]:
    versions = set(map(int, _VERSION.findall(title)))
    return {spec.id for spec in specs if spec.version in versions} or {spec.id for spec in specs}


def _names(spec: Registration) -> set[str]:
    its_class = (spec.entry_point or "").rpartition(":")[2].rpartition(".")[2]
    return set(map(_letters, (spec.name, spec.name.rpartition("/")[2], its_class))) - {""}


def _words(text: str) -> tuple[str, ...]:
    words = (word.lower() for word in wording.WORD.findall(_VERSION.sub("", text)))
    return tuple(word for word in words if word not in _IDLE_WORDS)[:MAX_WORDS]


@lru_cache(maxsize=65536)
def _letters(text: str) -> str:
    return "".join(_words(text))


@lru_cache(maxsize=16384)
def _spans(text: str) -> dict[str, tuple[int, int]]:
    """Each run of the text's words, joined, with where it starts and stops."""
    words = _words(text)
    return {"".join(words[a:b]): (a, b) for a in range(len(words)) for b in range(a + 1, len(words) + 1)}
