"""What an env is, in one sentence: its author's, wherever the author wrote one for it."""

import re
import textwrap
from collections.abc import Iterator
from functools import lru_cache

from envdoc.model.envs import Env
from envdoc.written import docstring

MAX_LENGTH = 200
MAX_SENTENCES = 4  # later ones give details, and make no sense alone
MIN_WORDS = 3
_ABBREVIATIONS = ("e.g.", "i.e.", "al.", "vs.", "cf.", "Fig.", "Eq.", "approx.")
_SENTENCE_END = re.compile(r"""[.!?]["')\]]*(?=\s+[^a-z\s])|[。！？]""")
_PICTURE = re.compile(r"!\[[^\][]*\]\([^()]*\)|<img\b[^<>]*>")
_INITIAL = re.compile(r"[A-Z]\.")
# Many descriptions open with where the env comes from, or why it was made.
_BACKGROUND = re.compile(
    r"\b(based on|introduced (by|in)|described (by|in)|proposed (by|in)|(originates|adapted|taken) from"
    r"|corresponds to|first appeared|aims to increase)\b|^(see|note)\b",
    re.IGNORECASE,
)


def summary(env: Env) -> str | None:
    """The first sentence that says what the env is, from its docstring, or else from a document or a note."""
    own = [text.markdown for text in (*env.documents, *(note.text for note in env.notes))]
    general = env.docstring and env.docstring.markdown
    texts = [*own, env.explainer] if env.explainer else [general, *own]
    return next((found for text in texts if text and (found := _leading_sentence(text))), None)


@lru_cache(maxsize=16384)  # many ids share one docstring, and several pages ask for each
def _leading_sentence(markdown: str) -> str | None:
    own = (paragraph for paragraph in _paragraphs(markdown) if not docstring.POINTS_TO_ITS_SUITE.match(paragraph))
    opening = [sentence for paragraph in own for sentence in sentences(paragraph)]
    whole = [sentence for sentence in opening if not sentence.endswith(":")] or opening
    if not whole:
        return None
    telling = (sentence for sentence in whole[:MAX_SENTENCES] if says_what_it_is(sentence))
    return _shortened(next(telling, whole[0]))


def says_what_it_is(sentence: str) -> bool:
    """Whether a sentence may tell the task, and not only where the env comes from."""
    return len(sentence.split()) >= MIN_WORDS and not _BACKGROUND.search(sentence)


def _paragraphs(markdown: str) -> Iterator[str]:
    """The plain text of the description's paragraphs, without its lists."""
    for block in (block for section in docstring.descriptions(markdown) for block in section.blocks):
        if isinstance(block, docstring.Prose) and not block.in_list:
            yield docstring.plain(_PICTURE.sub("", docstring.PLACEHOLDER.sub("", block.text)))


def sentences(paragraph: str) -> Iterator[str]:
    start = 0
    for end in _SENTENCE_END.finditer(paragraph):
        sentence = paragraph[start : end.end()].strip()
        last_word = sentence.split()[-1].lstrip("(")
        if last_word not in _ABBREVIATIONS and not _INITIAL.fullmatch(last_word):
            yield sentence
            start = end.end()
    if rest := paragraph[start:].strip():
        yield rest


def _shortened(sentence: str) -> str:
    """The sentence within the limit, cut after a word where it has spaces."""
    cut = textwrap.shorten(sentence, MAX_LENGTH, placeholder="…")
    return cut if cut != "…" else sentence[: MAX_LENGTH - 1] + "…"
