"""Keeps the records and pages of thousands of envs in little memory."""

import zlib
from collections.abc import Iterable, Iterator, MutableMapping
from typing import Any, TypeVar

import xxhash
from pydantic import BaseModel
from pydantic_core import to_json

Model = TypeVar("Model", bound=BaseModel)


class Shared:
    """Lets frozen records hold one copy of each field that they have in common, as the ids of one class do of most."""

    def __init__(self) -> None:
        self._values: dict[tuple[str, bytes], Any] = {}

    def __call__(self, record: Model) -> Model:
        given = ((name, getattr(record, name)) for name in record.model_fields_set)
        return record.model_copy(update={name: self._first_like(name, value) for name, value in given})

    def _first_like(self, name: str, value: Any) -> Any:
        return self._values.setdefault((name, xxhash.xxh3_128_digest(to_json(value))), value)


class Compressed(MutableMapping[str, bytes]):
    """A dict of files' contents, which it holds compressed."""

    def __init__(self, items: Iterable[tuple[str, bytes]] = ()) -> None:
        self._packed: dict[str, bytes] = {}
        self.update(items)

    def __getitem__(self, name: str) -> bytes:
        return zlib.decompress(self._packed[name])

    def __setitem__(self, name: str, content: bytes) -> None:
        self._packed[name] = zlib.compress(content, level=1)

    def __delitem__(self, name: str) -> None:
        del self._packed[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._packed)

    def __len__(self) -> int:
        return len(self._packed)
