"""The Parquet files of LeRobot v3.0: tasks, and episodes with their statistics."""

from collections import defaultdict
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from envdoc.datasets import lerobot, stream
from envdoc.datasets.episode_stats import POOLED, EpisodeStats
from envdoc.datasets.part import Part, UnknownFormat
from envdoc.errors import EnvdocError
from envdoc.plumbing import files

MAX_TABLE_ROWS = 10_000_000
BATCH_ROWS = 4096
_TASK_COLUMNS = ("task", "__index_level_0__")


class Tables:
    """Reads the Parquet files of one dataset, and adds up the episodes that are spread over them."""

    def __init__(self) -> None:
        self._stats, self._listing = EpisodeStats(), lerobot.EpisodeList()
        self._rows = 0

    def read(self, path: Path) -> list[Part]:
        """What a file says. For a file of episodes, the parts cover every such file so far."""
        files.check_size(path, stream.MAX_FILE_BYTES)
        with path.open("rb") as file:
            stream.refuse_pointer(file.read(64).decode("latin-1"), path)
        try:
            with pq.ParquetFile(path) as table:
                return self._read_table(table, path)
        except (pa.ArrowException, OSError) as error:
            raise EnvdocError(f"{files.shown(path)} is cut short or is not Parquet: {error}") from error

    def _read_table(self, table: Any, path: Path) -> list[Part]:
        unpacked = sum(table.metadata.row_group(at).total_byte_size for at in range(table.num_row_groups))
        if table.metadata.num_rows > MAX_TABLE_ROWS or unpacked > stream.MAX_FILE_BYTES:
            limits = f"{MAX_TABLE_ROWS:,} rows or {stream.MAX_FILE_BYTES // files.MB} MB unpacked"
            raise EnvdocError(f"{files.shown(path)} is larger than the limit of {limits}.")
        names = table.schema_arrow.names
        if "length" in names:
            columns = [name for name in names if name.startswith("stats/") and name.rpartition("/")[2] in POOLED]
            listed = [name for name in ("episode_index", "length", "tasks") if name in names]
            for rows in table.iter_batches(BATCH_ROWS, columns=[*listed, *columns]):
                self._add_episodes(rows, columns)
            return [self._listing.part(), self._stats.part(lerobot.FORMAT)] if columns else [self._listing.part()]
        if "task_index" in names and (column := next((name for name in _TASK_COLUMNS if name in names), None)):
            batches = table.iter_batches(BATCH_ROWS, columns=["task_index", column])
            tasks = ((task["task_index"], task[column]) for rows in batches for task in rows.to_pylist())
            return [lerobot.tasks_part(tasks)]
        raise UnknownFormat(f"{files.shown(path)} is of no known format: it holds neither tasks nor episodes.")

    def _add_episodes(self, rows: Any, columns: list[str]) -> None:
        if "episode_index" in rows.schema.names:
            indices = _counts(rows, "episode_index")
        else:
            indices = list(range(self._rows, self._rows + len(rows)))
        lengths = _counts(rows, "length")
        arrays: dict[str, dict[str, Any]] = defaultdict(dict)
        for column in columns:
            key, _, name = column.removeprefix("stats/").rpartition("/")
            if not rows[column].null_count:
                arrays[key][name] = _array(rows[column], column)
        self._stats.add(indices, arrays)
        tasks = rows["tasks"].to_pylist() if "tasks" in rows.schema.names else [None] * len(rows)
        for episode in zip(indices, lengths, tasks, strict=True):
            self._listing.add(*episode)
        self._rows += len(rows)


def _counts(rows: Any, column: str) -> list[int]:
    values = _array(rows[column], column).ravel()
    if len(values) != len(rows) or not ((values >= 0) & (values < 2**63)).all():
        raise ValueError(f"{column} holds a value that is not a count")
    return [int(value) for value in values]


def _array(values: Any, column: str) -> Any:
    shape = [len(values)]
    while hasattr(values.type, "value_field"):
        lengths = pc.unique(pc.list_value_length(values)).to_pylist()
        if len(lengths) != 1 or lengths[0] is None:
            raise ValueError(f"{column} is not an even array of numbers")
        shape.append(lengths[0])
        values = values.flatten()
    return np.reshape(pc.cast(values, pa.float64(), safe=False).to_numpy(zero_copy_only=False), shape)
