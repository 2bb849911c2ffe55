"""Sorts all that people wrote about an env by topic, so that each part stands beside the facts on that topic."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

from markupsafe import Markup

from envdoc.model.base import Text
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, wording
from envdoc.render import author_text
from envdoc.render.author_text import Block, Chapter
from envdoc.written import docstring, names

BRIEF_OPENING = 120  # characters
MAX_OPENING = 600  # characters of description above the key facts
MAX_FIRST_BLOCK = 800  # characters. After a longer one, the key facts would miss the first screen
MAX_CITATION = 200  # characters. So short a start may only say where the env comes from
MAX_OPENING_BLOCKS = 3
_TOO_HEAVY_TO_OPEN = ("table", "fence", "code_block")
# A heading of these words alone says no more than the page's own heading for its topic.
_USUAL_WORDS = {
    "about", "action", "actions", "args", "arguments", "description", "end", "episode", "history", "info",
    "information", "initial", "introduction", "observation", "observations", "overview", "parameters", "reward",
    "rewards", "space", "spaces", "start", "starting", "state", "summary", "termination", "version", "versions",
}  # fmt: skip


@dataclass
class Placement:
    """An env's texts, by their place on its page."""

    opening: list[Block] = field(default_factory=list)  # the start of the description
    about: list[Chapter] = field(default_factory=list)  # its rest, and what else precedes the first topic
    topics: dict[str, list[Chapter]] = field(default_factory=lambda: defaultdict(list))
    other: list[Chapter] = field(default_factory=list)

    def has_table(self, topic: str) -> bool:
        return any(block.kind == "table" for chapter in self.topics[topic] for block in chapter.blocks)


def of_env(env: Env, texts: Iterable[tuple[Text, list[Chapter]]]) -> Placement:
    """The texts by topic, with what play reached added to their tables of the observation."""
    return arrange(_with_seen(chapters, text, env) for text, chapters in texts)


def arrange(texts: Iterable[list[Chapter]]) -> Placement:
    """Each text's chapters by topic. A chapter's depth then counts from the page's heading above it."""
    placed, sorted_texts = Placement(), [_by_topic(chapters) for chapters in _without_repeats(texts)]
    # A class's docstring may be one general line, where a note or a README says what this env is.
    splits = [(text, *_split_opening(text["description"])) for text in sorted_texts]
    if splits:
        fullest, placed.opening, rest = max(splits, key=lambda split: _fullness(*split[:2]))
        fullest["description"] = rest
    for text in sorted_texts:
        placed.about += _levelled(_without_empty(text.pop("description")))
        placed.other += _levelled(_without_empty(text.pop("other", [])))
        for topic, chapters in text.items():
            placed.topics[topic] += _levelled(_untitled(chapters))
    return placed


def _fullness(text: dict[str, list[Chapter]], opening: list[Block]) -> int:
    """A README may describe the whole suite, so it beats only a brief text of the env's own."""
    length = sum(len(block.words) for block in opening)
    return min(length, BRIEF_OPENING) if any(chapter.is_of_a_document for chapter in text["description"]) else length


def _without_repeats(texts: Iterable[list[Chapter]]) -> Iterator[list[Chapter]]:
    """Drops each block that an earlier text has too, as a README that copies a docstring does. A marked one stays."""
    said: set[Markup] = set()

    def is_new(block: Block) -> bool:
        return block.marked not in said or bool(block.findings)

    for chapters in texts:
        yield [chapter._replace(blocks=list(filter(is_new, chapter.blocks))) for chapter in chapters]
        said.update(block.marked for chapter in chapters for block in chapter.blocks)


def _by_topic(chapters: list[Chapter]) -> dict[str, list[Chapter]]:
    """A text's chapters by topic, with those that have none under "other".

    In a docstring, those that come before every topic continue the description. In a README, which has a title above
    all else, they are more often about installing.
    """
    found: dict[str, list[Chapter]] = {"description": []}
    has_title = len(chapters) > 1 and chapters[0].topic == "description" and all(one.depth for one in chapters[1:])
    if has_title:
        chapters = [chapters[0]._replace(title=""), *chapters[1:]]
    for chapter in chapters:
        fallback = "description" if len(found) == 1 and not has_title else "other"
        topic = chapter.topic if chapter.topic in (*author_text.HEADINGS, "description") else None
        found.setdefault(topic or fallback, []).append(chapter)
    return found


def _untitled(chapters: list[Chapter]) -> list[Chapter]:
    """Drops the first heading if it says no more than the page's own."""
    first, *rest = chapters
    is_usual = set(first.title.lower().split()) <= _USUAL_WORDS
    return _without_empty([first._replace(title="") if is_usual else first, *rest])


def _without_empty(chapters: list[Chapter]) -> list[Chapter]:
    """Drops each heading that has nothing under it, not even in a deeper chapter."""
    kept: list[Chapter] = []
    for chapter in reversed(chapters):
        if chapter.blocks or (chapter.title and kept and kept[0].depth > chapter.depth):
            kept.insert(0, chapter)
    return kept


def _levelled(chapters: list[Chapter]) -> list[Chapter]:
    """Renumbers depths from 0, so that no level of heading is skipped."""
    above: list[int] = []
    found = []
    for chapter in chapters:
        if chapter.title:
            above = [*(depth for depth in above if depth < chapter.depth), chapter.depth]
        found.append(chapter._replace(depth=max(0, len(above) - 1)))
    return found


def _split_opening(chapters: list[Chapter]) -> tuple[list[Block], list[Chapter]]:
    """The blocks that open the page, from the first description that has words, and the chapters without them."""
    described = sorted((chapter for chapter in chapters if chapter.topic == "description"), key=lambda one: one.rank)
    first = next((chapter for chapter in described if any(block.words for block in chapter.blocks)), None)
    if not first:
        return [], chapters
    if docstring.POINTS_TO_ITS_SUITE.match(first.blocks[0].words):  # the description follows that, and a table
        start = next((at for at, block in enumerate(first.blocks) if at and block.kind == "paragraph"), 0)
        opening, rest = _split_opening([first._replace(blocks=first.blocks[start:])]) if start else ([], [])
        if opening:
            left = rest[0]._replace(blocks=[*rest[0].blocks, *first.blocks[1:start]])  # the page links to the suite
            return opening, [left, *(chapter for chapter in chapters if chapter is not first)]
    length, count = 0, 0
    for block in first.blocks[:MAX_OPENING_BLOCKS]:
        room = MAX_OPENING if length > MAX_CITATION else MAX_FIRST_BLOCK
        is_heavy = block.kind in _TOO_HEAVY_TO_OPEN or block.pictures
        if length + len(block.words) > room or (length and is_heavy):
            break
        length, count = length + len(block.words), count + 1
    if 1 < count < len(first.blocks) and first.blocks[count - 1].words.endswith(":"):
        count -= 1  # it introduces the next block
    left = first._replace(title="", blocks=first.blocks[count:])
    others = [chapter for chapter in chapters if chapter is not first and (chapter.blocks or chapter.depth)]
    return first.blocks[:count], [left, *others]


def _with_seen(chapters: list[Chapter], text: Text, env: Env) -> list[Chapter]:
    """Adds a column of measured ranges to each table that names the observation's dimensions."""
    columns = {}
    for found in names.dimension_tables(text.markdown):
        feature = found.feature(env.features)
        if found.role != "observation" or not feature or not (stats := feature.seen) or feature.layout != "each":
            continue
        seen = {
            line: wording.interval(stats.at(index)["min"], stats.at(index)["max"])
            for index, (line, cells) in found.rows.items()
            if index in feature.labels and _letters(feature.labels[index].name) == _letters(docstring.plain(cells[1]))
        }
        if seen and len(seen) == len(found.rows):
            columns[found.table.line] = [seen.get(line, "") for line, _ in found.table.rows]
    if not columns:
        return chapters
    return [
        chapter._replace(blocks=[_with_column(block, columns.get(block.lines.start)) for block in chapter.blocks])
        for chapter in chapters
    ]


def _with_column(table: Block, cells: list[str] | None) -> Block:
    rows = str(table.marked).split("</tr>")
    if not cells or table.kind != "table" or len(rows) != len(cells) + 2:
        return table
    added = ['<th class="envdoc-seen">Reached in play</th>']
    added += [f'<td class="envdoc-seen">{escaping.markdown(cell)}</td>' for cell in cells]
    joined = "".join(f"{row}{cell}</tr>" for row, cell in zip(rows, added, strict=False)) + rows[-1]
    return table._replace(marked=Markup(joined))


def _letters(name: str) -> str:
    return re.sub(r"[\W_]", "", name).lower()
