"""What all records share: numbers, places in files, texts, and how the work on something ended."""

from typing import Annotated, Literal, get_args

from pydantic import BaseModel, ConfigDict, WithJsonSchema

Number = Annotated[
    int | float,
    WithJsonSchema({"anyOf": [{"type": "number"}, {"enum": ["Infinity", "-Infinity", "NaN"]}]}),
]
Origin = Literal["declared", "measured", "noted", "unknown"]
Depth = Literal["spec", "full", "deep"]
DEPTHS: tuple[Depth, ...] = get_args(Depth)
Status = Literal["ok", "missing-dependency", "error", "crashed", "timeout"]
MAX_DOCSTRING = 200_000  # characters


class Record(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", ser_json_inf_nan="strings")


class Location(Record):
    """A place in a file, relative to the project or to the folder that holds the file's package."""

    path: str
    base: Literal["project", "package"] = "project"
    line: int | None = None

    def __str__(self) -> str:
        return f"{self.path}:{self.line}" if self.line else self.path

    @property
    def file_name(self) -> str:
        return self.path.rpartition("/")[2]

    def at(self, line: int | None) -> "Location":
        return Location(path=self.path, base=self.base, line=line)


class Text(Record):
    """Markdown from a docstring or a note."""

    markdown: str
    location: Location | None = None
    lines: list[int] = []  # each line's number in the file, where they don't simply count up
    targets: dict[str, str] = {}  # its local pictures and links, each to a file beside the catalog or a web address
    cut: bool = False  # its end is left out, for length

    def locate(self, index: int) -> Location | None:
        if self.location is None or self.location.line is None:
            return self.location
        return self.location.at(self.lines[index] if index < len(self.lines) else self.location.line + index)


class Failure(Record):
    cause: str
    during: str
    place: Location | None = None
    install: str | None = None

    def __str__(self) -> str:
        return f"{self.cause} (in {self.during}{f', at {self.place}' if self.place else ''})"


class Shard(Record):
    """One of several parts into which the selected ids are split."""

    number: int  # from 1
    total: int
