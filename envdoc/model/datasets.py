"""The record of one robot dataset."""

from envdoc.model.base import Location, Number, Record
from envdoc.model.features import Feature

BOOKKEEPING = frozenset({"timestamp", "frame_index", "episode_index", "index", "task_index"})


class Slice(Record):
    """A named part of a column, from GR00T's modalities. `end` is exclusive."""

    group: str
    name: str
    column: str
    start: int
    end: int
    absolute: bool = True
    rotation_type: str | None = None
    dtype: str = "float64"

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"

    def __str__(self) -> str:
        return f"{self.key} [{self.start}:{self.end}]"


class Camera(Record):
    key: str
    height: int | None = None
    width: int | None = None
    channels: int | None = None
    codec: str | None = None
    fps: Number | None = None


class Unreadable(Record):
    location: Location
    cause: str


class Dataset(Record):
    name: str
    formats: list[str]
    files: dict[str, Location] = {}  # by what each gave: info, stats, modality, tasks, episodes
    unreadable: list[Unreadable] = []
    env: str | None = None  # paired by config
    recorded_in: str | None = None
    robot: str | None = None
    fps: Number | None = None
    episodes: int | None = None
    frames: int | None = None
    splits: dict[str, str] = {}
    total_tasks: int | None = None
    tasks: list[str] = []
    features: list[Feature] = []
    declared_names: dict[str, list[str]] = {}
    masks: dict[str, list[bool]] = {}
    placeholders: list[str] = []  # features whose statistics are all zero
    slices: list[Slice] = []
    references: dict[str, str] = {}  # a video or annotation modality, and the column that it names
    cameras: list[Camera] = []
    remarks: list[str] = []

    @property
    def duration(self) -> float | None:
        return self.frames / self.fps if self.frames is not None and self.fps else None

    def file(self, role: str) -> Location | None:
        """The file that a finding about `role` points at: that role's, or else the first."""
        return self.files.get(role) or next(iter(self.files.values()), None)

    def is_normalised(self, column: str, row: int) -> bool | None:
        """What the mask says of one dimension, if there is a mask."""
        mask = self.masks.get(column, [])
        return mask[row] if row < len(mask) else None

    def slice_at(self, column: str, row: int) -> Slice | None:
        return next((part for part in self.slices if part.column == column and part.start <= row < part.end), None)
