"""Streams Parquet files of frames as NumPy arrays, and notes each file or column that is not as declared."""

import math
import re
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from envdoc.model.base import Location
from envdoc.model.datasets import Misshapen, Unreadable
from envdoc.plumbing import files, wording

BLOCK_VALUES = 2**20
MAX_EPISODE_VALUES = 2**23  # a longer episode is cut into pieces
EPISODE, TASK = "episode_index", "task_index"
Shapes = dict[str, list[int]]  # by column


@dataclass(frozen=True)
class Block:
    """Consecutive frames. Each array has a row for each frame."""

    episodes: Any
    columns: dict[str, Any]

    def __len__(self) -> int:
        return len(self.episodes)

    def __getitem__(self, frames: slice) -> "Block":
        return Block(self.episodes[frames], {key: values[frames] for key, values in self.columns.items()})

    def starts(self) -> Any:
        """Where each run of one episode's frames begins."""
        return np.flatnonzero(np.concatenate([[True], self.episodes[1:] != self.episodes[:-1]]))


class _Misshapen(Exception):
    """What a column holds in place of its declared shape, and in which frame of a batch if not in all."""


class FrameFiles:
    """The files of one dataset's frames. Their faults are known once `blocks` has run out."""

    def __init__(self, paths: list[Path], shapes: Shapes, root: Path) -> None:
        self._paths, self._shapes, self._root = paths, shapes, root
        self._width = max(1, sum(map(math.prod, shapes.values())))
        self._rows = max(1, BLOCK_VALUES // self._width)
        self.read = 0
        self.are_episodes_known = True
        self.unreadable: list[Unreadable] = []
        self.misshapen: dict[str, Misshapen] = {}

    def blocks(self) -> Iterator[Block]:
        """All frames, in blocks of whole episodes. The next one is decoded while the caller works on this one."""
        blocks = self._blocks()
        with ThreadPoolExecutor(1) as decoder:
            ahead = decoder.submit(next, blocks, None)
            while block := ahead.result():
                ahead = decoder.submit(next, blocks, None)
                yield block

    def _blocks(self) -> Iterator[Block]:
        waiting, added = list[Block](), 0
        for piece in (piece for number, path in enumerate(self._paths) for piece in self._pieces(path, number)):
            waiting.append(piece)
            added += len(piece)
            if added >= self._rows:
                block, added = _joined(waiting), 0
                cut = int(block.starts()[-1])  # the last episode may go on
                if (len(block) - cut) * self._width > MAX_EPISODE_VALUES:
                    cut = len(block)
                waiting = [block[cut:]] if cut < len(block) else []
                if cut:
                    yield block[:cut]
        if waiting:
            yield _joined(waiting)

    def _pieces(self, path: Path, number: int) -> Iterator[Block]:
        try:
            with pq.ParquetFile(path, buffer_size=files.MB, pre_buffer=False) as file:
                position = 0
                for batch in file.iter_batches(self._rows, columns=list(dict.fromkeys([*self._shapes, EPISODE]))):
                    if len(batch):
                        arrays = dict(zip(batch.schema.names, batch.columns, strict=True))
                        episodes = self._episodes(arrays.get(EPISODE), len(batch), path, number)
                        yield Block(episodes, self._columns(arrays, path, position))
                        position += len(batch)
            self.read += 1
        except (pa.ArrowException, OSError, ValueError) as error:
            cause = f"{path.name} is cut short or is not Parquet: {str(error).replace(str(path), path.name)}"
            self.unreadable.append(Unreadable(location=self._place(path), cause=cause.strip()))

    def _episodes(self, array: Any, frames: int, path: Path, number: int) -> Any:
        """The episode of each frame. Without a column for it, the name of a file of one episode tells."""
        if array is not None:
            try:
                values = _numbers(array, [1])[:, 0]
                if ((values >= 0) & (values < 2**62)).all():
                    return values.astype(np.int64, copy=False)
            except _Misshapen:
                pass  # `_columns` notes it
        named = re.fullmatch(r"episode_(\d{1,18})", path.stem)
        self.are_episodes_known &= bool(named)
        return np.full(frames, int(named[1]) if named else number)

    def _columns(self, arrays: dict[str, Any], path: Path, position: int) -> dict[str, Any]:
        found = {}
        for key, shape in self._shapes.items():
            if key in self.misshapen:
                continue
            try:
                found[key] = _numbers(arrays.get(key), shape)
            except _Misshapen as fault:
                held, frame = fault.args
                at = None if frame is None else position + frame
                self.misshapen[key] = Misshapen(location=self._place(path), found=held, position=at)
        return found

    def _place(self, path: Path) -> Location:
        return Location(path=files.portable(path, self._root))


def _joined(pieces: list[Block]) -> Block:
    """One block of several. A column that turned out misshapen is missing from the last, and is dropped."""
    columns = {key: np.concatenate([piece.columns[key] for piece in pieces]) for key in pieces[-1].columns}
    return Block(np.concatenate([piece.episodes for piece in pieces]), columns)


def _numbers(array: Any, shape: list[int]) -> Any:
    """A column as a flat row for each frame, with NaN for null."""
    if array is None:
        raise _Misshapen(None, None)
    frames, size, found = len(array), math.prod(shape), list[int]()
    if isinstance(array, pa.ExtensionArray):
        array = array.storage
    while hasattr(array.type, "value_field"):
        if array.null_count and not found and not hasattr(array.type.value_type, "value_field"):
            array = array.fill_null(pa.scalar([None] * getattr(array.type, "list_size", size), array.type))
        length = _common_length(array, frames, size if len(shape) < 2 and not found else None)
        found.append(length)
        array = array.flatten()
    if not (pa.types.is_floating(array.type) or pa.types.is_integer(array.type)):
        if not (pa.types.is_boolean(array.type) or pa.types.is_null(array.type)):
            raise _Misshapen(f"values of the type {array.type}", None)
        array = array.cast(pa.float32())
    if math.prod(found) != size or (len(found) == len(shape) and found != shape):
        is_flat = len(found) < 2
        raise _Misshapen(wording.count(math.prod(found), "value") if is_flat else f"the shape {tuple(found)}", None)
    return array.to_numpy(zero_copy_only=False).reshape(frames, size)


def _common_length(lists: Any, frames: int, declared: int | None) -> int:
    """The length that all these lists have."""
    if not len(lists) or (not lists.null_count and pa.types.is_fixed_size_list(lists.type)):
        return int(lists.type.list_size) if len(lists) else 0
    lengths = pc.list_value_length(lists).fill_null(0).to_numpy()
    if (lengths == lengths[0]).all():
        return int(lengths[0])
    odd = int((lengths != (declared or lengths[0])).argmax())
    raise _Misshapen(wording.count(int(lengths[odd]), "value"), odd * frames // len(lists))
