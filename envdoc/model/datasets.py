"""The record of one robot dataset."""

from typing import Literal

from envdoc.model.base import Location, Number, Record
from envdoc.model.behaviour import Bin
from envdoc.model.features import Feature, Stats
from envdoc.plumbing import wording

BOOKKEEPING = frozenset({"timestamp", "frame_index", "episode_index", "index", "task_index"})
STATE_KEYS = ("state", "proprio", "observation.state", "observation")
ACTION_KEYS = ("action", "actions")
MAX_UNUSUAL = 20  # episodes that the record names for one reason
MIN_JUDGED = 5  # of fewer episodes, none is called unusual in its length
Motion = Literal["absolute", "delta"]


class Slice(Record):
    """A named part of a column, from GR00T's modalities. `end` is exclusive."""

    group: str
    name: str
    column: str
    start: int
    end: int
    absolute: bool | None = None  # None where the file does not say; GR00T then assumes true
    rotation_type: str | None = None
    dtype: str = "float64"

    @property
    def key(self) -> str:
        return f"{self.group}.{self.name}"

    @property
    def motion(self) -> Motion | None:
        return None if self.absolute is None else "absolute" if self.absolute else "delta"

    def __str__(self) -> str:
        return f"{self.key} [{self.start}:{self.end}]"


class Camera(Record):
    """An image or video column. Its size is the one that its shape gives."""

    key: str
    height: int | None = None
    width: int | None = None
    channels: int | None = None
    codec: str | None = None
    fps: Number | None = None
    video_height: int | None = None  # as its video's details state it
    video_width: int | None = None
    is_depth_map: bool = False
    depth_unit: str | None = None


class Unusual(Record):
    """An episode that differs from the others, and how."""

    index: int
    reason: Literal["empty", "short", "long", "still", "far"]
    column: str | None = None  # the feature that lies far, or what stands still: "action" or "state"
    row: int | None = None
    value: Number | None = None  # its length, its movement or its mean
    usual: Number | None = None  # the median episode's movement or mean


class Episodes(Record):
    """The episodes that the files list one by one, which may be fewer than the dataset has."""

    count: int
    frames: int
    last_index: int
    repeated: list[int] = []  # indices that several episodes have
    empty: int = 0
    shortest: int
    median: Number
    longest: int
    usual: tuple[int, int] | None = None  # the range of the lengths that are not unusual
    distribution: list[Bin] = []
    unusual: list[Unusual] = []  # by their length


class Unreadable(Record):
    """A file of the dataset that could not be read."""

    location: Location
    cause: str


class NotFinite(Record):
    """The values of a column that are NaN, infinite or null, and where the first one is."""

    count: int
    rows: list[int]  # the dimensions that have any
    episode: int
    frame: int
    row: int
    value: Number


class Misshapen(Record):
    """The first place where a column is not what `info.json` declares."""

    location: Location
    found: str | None = None  # such as `6 values`. None where the file has no such column
    position: int | None = None  # in the file, unless all its frames are alike


class Column(Record):
    """What the frames gave for one feature. Values that are not finite are left out of every figure."""

    stats: Stats
    percentiles: list[list[Number]] = []  # for each dimension, from the 0th to the 100th
    quantile_limits: Stats | None = None  # as in `Dataset`
    averaged: Stats | None = None  # the narrowest q01 and q99 that a mean of the episodes' quantiles can be
    starts: list[tuple[Number, Number]] = []  # for each dimension, the range that 8 episodes in 10 start in
    motions: dict[int, Motion] = {}  # the dimensions of an action that follow the state, or its change
    not_finite: NotFinite | None = None


class WrongLength(Record):
    """An episode whose frames are not as many as the list of episodes says."""

    index: int
    listed: int | None  # None for an episode that the list lacks
    found: int


class UnknownTask(Record):
    """A task that episodes name, or that frames number, and that the list of tasks lacks."""

    task: str
    episodes: list[int]  # the first few


class Frames(Record):
    """What a folder's Parquet files of frames gave."""

    files: int = 0  # that were read
    pointers: int = 0  # files that stand in for one which was not downloaded
    unreadable: list[Unreadable] = []
    count: int = 0
    is_whole: bool = False  # no episode is missing
    sampled: int = 0  # the frames that quantiles come from
    episodes: Episodes | None = None
    outliers: list[Unusual] | None = None  # None where the episodes could not be compared
    columns: dict[str, Column] = {}
    misshapen: dict[str, Misshapen] = {}
    wrong_lengths: list[WrongLength] = []  # the first few
    wrong_length_count: int = 0
    unknown_tasks: list[UnknownTask] = []


class Dataset(Record):
    """What the files of one dataset say. None is a value that they lack."""

    name: str
    formats: list[str]
    files: dict[str, Location] = {}  # by what each gave: info, stats, modality, tasks, episodes
    unreadable: list[Unreadable] = []
    env: str | None = None  # paired by config
    recorded_in: str | None = None  # the id of the env, where the files name it
    recorded_kwargs: dict[str, str] = {}  # as Python source
    recorded_wrappers: list[str] = []
    recorded_limit: int | None = None  # the most steps of an episode
    reference_scores: tuple[Number, Number] | None = None  # the returns that count as 0 and as 1
    robot: str | None = None
    fps: Number | None = None
    episodes: int | None = None
    frames: int | None = None
    stated_totals: list[str] = []  # of episodes, frames and total_tasks, those that `info.json` gives
    listed: Episodes | None = None
    episodes_with_stats: int = 0
    outliers: list[Unusual] = []  # by their own statistics
    splits: dict[str, str] = {}
    total_tasks: int | None = None
    tasks: list[str] = []
    last_task: int | None = None  # the highest index in the list of tasks
    unknown_tasks: list[UnknownTask] = []
    features: list[Feature] = []  # with the statistics that the format's loader would use
    other_stats: dict[str, Stats] = {}  # those that it would not, where there are both `stats` and `episode stats`
    quantile_limits: dict[str, Stats] = {}  # the highest q01 and the lowest q99 that the episodes' ranges allow
    measured: Frames | None = None  # None where the frames were not looked for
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

    @property
    def is_pooled(self) -> bool:
        """Whether the features' statistics are those of single episodes, put together."""
        return "stats" in self.files and self.files["stats"] == self.files.get("episode stats")

    @property
    def has_stats_of_each_episode(self) -> bool:
        return 0 < self.episodes_with_stats >= (self.episodes or 0)

    @property
    def damaged_files(self) -> list[Unreadable]:
        return [*self.unreadable, *(self.measured.unreadable if self.measured else [])]

    @property
    def relative_action(self) -> Feature | None:
        """The action, if its statistics are LeRobot's of relative actions, which count a frame once for each chunk."""
        counted = {one.key: one for one in self.features if one.stats and one.stats.count}
        action, state = (counted[key].stats if key in counted else None for key in ("action", "observation.state"))
        is_relative = action and state and state.count == self.frames and (action.count or 0) > (self.frames or 0)
        return counted["action"] if is_relative else None

    @property
    def all_frames(self) -> Frames | None:
        """What the frames gave, if none is missing."""
        return self.measured if self.measured and self.measured.is_whole else None

    def column(self, feature: Feature) -> Column | None:
        """What the frames gave for a feature, unless they are only some and the files state statistics of all."""
        frames = self.all_frames if feature.stats else self.measured
        return frames.columns.get(feature.key) if frames else None

    def best_known(self, feature: Feature) -> Feature:
        """The feature with the statistics of its frames, or else with those that the files state."""
        column = self.column(feature)
        return feature.model_copy(update={"stats": column.stats}) if column else feature

    def stated(self, total: str) -> int | None:
        """A total that the files state. One that was counted from a list can't disagree with anything."""
        return getattr(self, total) if total in self.stated_totals else None

    def file(self, role: str) -> Location | None:
        """The file that a finding about `role` points at: that role's, or else the first."""
        return self.files.get(role) or next(iter(self.files.values()), None)

    def mask(self, feature: Feature) -> list[bool]:
        """Whether each dimension is normalised. It is empty unless the files give one value for each."""
        mask = self.masks.get(feature.key, [])
        return mask if len(mask) == feature.rows else []

    def slice_at(self, column: str, row: int) -> Slice | None:
        return next((part for part in self.slices if part.column == column and part.start <= row < part.end), None)


def misfit_statistics(feature: Feature) -> dict[str, list[Number | None]]:
    """The statistics that don't have one value for each dimension, so that nobody can tell whose they are."""
    given = feature.stats.columns() if feature.stats else {}
    return {name: values for name, values in given.items() if len(values) != feature.rows}


def without_misfits(feature: Feature) -> Feature:
    """The feature with only those statistics that can be laid beside its dimensions."""
    if not feature.stats or not (misfits := misfit_statistics(feature)):
        return feature
    stats = feature.stats.model_copy(update={name: [] for name in misfits})
    return feature.model_copy(update={"stats": stats if stats.columns() else None})


def dimension(feature: Feature, row: int) -> str:
    """One row of a feature's statistics, such as `action[6] (gripper)`. Only statistics that fit have names."""
    label = None if misfit_statistics(feature) else feature.labels.get(row)
    return f"{feature.key}[{row}]" + (f" ({label.name})" if label else "")


def dimensions(feature: Feature, rows: list[int]) -> str:
    return wording.listed([dimension(feature, row) for row in rows])
