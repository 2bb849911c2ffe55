"""Reads notes: Markdown files whose front matter says which ids they cover, and what introspection can't know."""

import math
import re
from collections.abc import Container
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import yaml
from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    ConfigDict,
    Field,
    JsonValue,
    PositiveInt,
    model_validator,
)

from envdoc.config import OneOrMore
from envdoc.errors import EnvdocError, suggest
from envdoc.model.base import Depth, Location, Text
from envdoc.model.catalog import Suite
from envdoc.model.findings import Finding
from envdoc.model.scores import Score
from envdoc.model.tags import PROPERTIES, TAGS
from envdoc.plumbing import files
from envdoc.plumbing.ids import matches

VERSION = 1
_SHIPPED = Path(__file__).with_name("shipped")
_FRONT_MATTER = re.compile(r"\s*---[ \t]*\n(.*?)^(?:---|\.\.\.)[ \t]*$\n?", re.DOTALL | re.MULTILINE)


class _Loader(yaml.SafeLoader):
    """Reads `1e-3` as a number, which YAML 1.1 does not."""


_Loader.add_implicit_resolver(
    "tag:yaml.org,2002:float", re.compile(r"[-+]?[\d.]*\d[eE][-+]?\d+$"), list("-+.0123456789")
)


def _tag(given: object) -> str:
    if (tag := str(given).upper()) not in TAGS:
        raise ValueError(f"'{given}' is not a tag. The tags are {', '.join(TAGS)}")
    return tag


def _with_reasons(given: Any) -> Any:
    listed = re.findall(r"\w+", str(given)) if isinstance(given, str | int) else given
    return dict.fromkeys(map(str, listed), "") if isinstance(listed, list) else listed


def _known_properties(given: dict[str, str]) -> dict[str, str]:
    for name, value in given.items():
        if name not in PROPERTIES:
            raise ValueError(f"'{name}' is not one of {', '.join(PROPERTIES)}")
        if value not in PROPERTIES[name]:
            raise ValueError(f"{name} is {' or '.join(PROPERTIES[name])}, not '{value}'")
    return given


Reasons = Annotated[dict[Annotated[str, BeforeValidator(_tag)], str], BeforeValidator(_with_reasons)]


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", coerce_numbers_to_str=True)


class TagChanges(_Part):
    add: Reasons = {}
    remove: Reasons = {}

    @model_validator(mode="before")
    @classmethod
    def _bare_list_adds(cls, given: Any) -> Any:
        return given if isinstance(given, dict) else {"add": given}


class Name(_Part):
    name: str
    unit: str | None = None

    @model_validator(mode="before")
    @classmethod
    def _bare_name(cls, given: Any) -> Any:
        if isinstance(given, bool):
            raise ValueError("YAML reads yes, no, on and off as true or false. Put the name in quotes")
        return given if isinstance(given, dict) else {"name": given}


def _by_index(given: Any) -> Any:
    """A list counts from 0. A name alone is that of the feature itself, and has no index."""
    if isinstance(given, list):
        return dict(enumerate(given))
    return {None: given} if isinstance(given, str) else given


Names = Annotated[dict[int | None, Name], BeforeValidator(_by_index)]


class Variant(_Part):
    kwargs: dict[str, JsonValue] = {}
    names: dict[str, Names] = {}


WebAddress = Annotated[str, Field(pattern=r"^https?://\S+$")]
Finite = Annotated[float, Field(allow_inf_nan=False)]


class Research(_Part):
    title: str
    url: WebAddress


class PublishedScore(_Part):
    """Someone else's measurement. Without its source and version, it could not be cited."""

    ids: OneOrMore[str] = []  # where it is for only some of the note's
    policy: str = Field(min_length=1)
    mean: Finite
    stderr: Annotated[Finite, Field(ge=0)] | None = None
    std: Annotated[Finite, Field(ge=0)] | None = None  # of the episodes' returns, as most papers give it
    episodes: PositiveInt | None = None
    source: str = Field(min_length=1)
    url: WebAddress | None = None
    measured_on: str = Field(min_length=1)

    @model_validator(mode="after")
    def _has_one_error(self) -> Self:
        if self.std is not None and (self.stderr is not None or not self.episodes):
            raise ValueError("std needs episodes, and stands in place of stderr")
        return self

    def record(self) -> Score:
        stderr = self.stderr if self.std is None else float(f"{self.std / math.sqrt(self.episodes or 1):.4g}")
        given = self.model_dump(include={"policy", "episodes", "source", "url", "measured_on"})
        return Score(basis="published", mean=[self.mean], stderr=[] if stderr is None else [stderr], **given)


class FrontMatter(Variant):
    version: Literal[1] = 1
    ids: OneOrMore[str] = []
    suite: str | None = None
    depth: Depth | None = None
    tags: TagChanges = TagChanges()
    properties: Annotated[dict[str, str], AfterValidator(_known_properties)] = {}
    variants: dict[str, Variant] = {}
    policy: str | None = Field(default=None, pattern=r"^[\w.]+:[\w.]+$")
    research: list[Research] = []
    score_defaults: dict[str, JsonValue] = {}  # for the keys that a score leaves out
    scores: OneOrMore[PublishedScore] = []

    @model_validator(mode="before")
    @classmethod
    def _as_typed(cls, given: Any) -> Any:
        """Takes `id` for `ids`, and fills the defaults into each score."""
        if not isinstance(given, dict):
            return given
        front = _without_blanks(given)
        if isinstance(defaults := front.get("score_defaults", {}), dict) and "scores" in front:
            listed = front["scores"] if isinstance(front["scores"], list) else [front["scores"]]
            front["scores"] = [_without_blanks(defaults | one) if isinstance(one, dict) else one for one in listed]
        return front


def _without_blanks(given: dict[str, Any]) -> dict[str, Any]:
    return {"ids" if key == "id" else key: value for key, value in given.items() if value is not None}


@dataclass(frozen=True)
class NoteFile:
    front: FrontMatter
    ids: list[str]
    body: Text
    location: Location  # of its ids
    is_shipped: bool = False  # it comes with envdoc, and so is not the suite's documentation

    def covers(self, suite: str, id: str) -> bool:
        return self.front.suite in (None, suite) and matches(self.ids, id, suite)

    def scores_of(self, suite: str, id: str) -> list[Score]:
        return [score.record() for score in self.front.scores if not score.ids or matches(score.ids, id, suite)]


def read_folders(folders: list[Path], root: Path) -> list[NoteFile]:
    """The folders' notes. Those for globs come first, so that a note for one id overrides them."""
    found = ((path, folder) for folder in folders for path in sorted(folder.rglob("*")))
    notes = [_read(path, folder, root) for path, folder in found if _is_note(path.relative_to(folder))]
    return sorted(notes, key=lambda note: not any(re.search(r"[*?[]", glob) for glob in note.ids))


def shipped(suites: Container[str]) -> list[NoteFile]:
    """envdoc's own notes on these suites: names and published scores."""
    folders = [folder for folder in sorted(_SHIPPED.iterdir()) if folder.name in suites]
    return [replace(note, is_shipped=True) for note in read_folders(folders, _SHIPPED)]


def unmatched(notes: list[NoteFile], suites: list[Suite]) -> list[Finding]:
    """Globs that match no id of their suite. A note for a suite that is not chosen is left alone."""
    found = []
    for note in notes:
        ids = [(spec.id, s.name) for s in suites if note.front.suite in (None, s.name) for spec in s.registered]
        for glob in dict.fromkeys([*note.ids, *(glob for score in note.front.scores for glob in score.ids)]):
            if ids and not any(matches([glob], id, suite) for id, suite in ids):
                message = f"The note's '{glob}' matches no registered id.{suggest(glob, (id for id, _ in ids))}"
                found.append(Finding(rule="unmatched-note", subject=glob, message=message, location=note.location))
    return found


def _is_note(path: Path) -> bool:
    is_hidden = any(part.startswith(".") for part in path.parts)
    return path.suffix.lower() in (".md", ".markdown") and path.stem.lower() != "readme" and not is_hidden


def _read(path: Path, folder: Path, root: Path) -> NoteFile:
    text = files.read_text(path, files.MAX_TYPED_BYTES)
    block = _FRONT_MATTER.match(text)
    if not block and re.match(r"\s*---[ \t]*\n\s*\w+:", text):
        raise EnvdocError(f"{files.shown(path)}:1: the front matter has no closing '---' line.")
    # Blank lines stand in for the opening '---', so that YAML's line numbers are the file's.
    source = "\n" * text.count("\n", 0, block.start(1)) + block[1] if block else ""
    source = source.expandtabs(4).replace("\N{NO-BREAK SPACE}", " ")  # editors and web pages leave these
    data, tree = _load_yaml(source, path)
    front = files.validate(FrontMatter, data, lambda keys: f"{files.shown(path)}:{_line_of(tree, keys)}")
    start = block.end() if block else 0
    location = Location(path=files.portable(path, root))
    scored = list(dict.fromkeys(glob for score in front.scores for glob in score.ids))
    return NoteFile(
        front=front,
        ids=front.ids or scored or [path.relative_to(folder).with_suffix("").as_posix()],
        body=Text(markdown=text[start:].rstrip(), location=location.at(text.count("\n", 0, start) + 1)),
        location=location.at(_line_of(tree, ("ids",))),
    )


def _load_yaml(source: str, path: Path) -> tuple[Any, yaml.Node | None]:
    """The values, and the tree that knows their lines."""
    try:
        _refuse_deep_nesting(source, path)
        tree = yaml.compose(source, _Loader)
        data = (tree and _Loader("").construct_document(tree)) or {}
    except yaml.reader.ReaderError as error:  # it has a position, and no line
        line = source.count("\n", 0, error.position) + 1
        cause = f"the front matter holds the control character U+{error.character:04X}"
        raise EnvdocError(f"{files.shown(path)}:{line}: {cause}. Remove it.") from error
    except (yaml.YAMLError, ValueError) as error:
        mark, problem = getattr(error, "problem_mark", None), getattr(error, "problem", error)
        hint = " A glob that starts with * needs quotes." if "alias" in str(getattr(error, "context", "")) else ""
        line = mark.line + 1 if mark else 1
        raise EnvdocError(
            f"{files.shown(path)}:{line}: the front matter is not valid YAML: {problem}.{hint}"
        ) from error
    if isinstance(data, dict):
        files.check_version(data, VERSION, path)
    return data, tree


def _refuse_deep_nesting(source: str, path: Path) -> None:
    """Look at the events alone, before anything is built. Aliases are refused: they can expand without bound."""
    depth, anchors = 0, set()
    for event in yaml.parse(source, _Loader):
        depth += isinstance(event, yaml.CollectionStartEvent) - isinstance(event, yaml.CollectionEndEvent)
        if depth > files.MAX_NESTING:
            raise EnvdocError(f"{files.shown(path)} {files.TOO_DEEP}.")
        if isinstance(event, yaml.AliasEvent):
            place = f"{files.shown(path)}:{event.start_mark.line + 1 if event.start_mark else 1}"
            if event.anchor in anchors:
                why = f"through them a note can be nested deeper than the limit of {files.MAX_NESTING} levels"
                raise EnvdocError(f"{place}: YAML aliases are refused, since {why}. Write the value out.")
            raise EnvdocError(f"{place}: a value that starts with * needs quotes.")
        if isinstance(event, yaml.NodeEvent):
            anchors.add(event.anchor)


def _line_of(node: yaml.Node | None, keys: files.KeyPath) -> int:
    line = 1
    for key in keys:
        if isinstance(node, yaml.SequenceNode) and isinstance(key, int) and key < len(node.value):
            node = node.value[key]
            line = node.start_mark.line + 1
        elif isinstance(node, yaml.MappingNode):
            for name, value in node.value:
                if str(key) in (name.value, f"{name.value}s"):
                    node, line = value, name.start_mark.line + 1
                    break
    return line
