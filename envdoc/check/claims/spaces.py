"""Reads the stated kinds, shapes, sizes and dtypes of spaces."""

import re
from collections.abc import Iterator

from envdoc.check.claims import literals
from envdoc.check.claims.claim import Claim
from envdoc.check.claims.phrases import COUNT, DTYPE, SHAPE, any_case, either
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.subjects import LITERAL, Predicate, is_unconditional, predicates, role_of
from envdoc.check.claims.values import as_count, as_shape
from envdoc.written.docstring import plain
from envdoc.written.names import dimension_tables

_WORDS = r"(?:[\w.-]+,? ){0,3}?"
_CLAUSE_ENDS = r"(?=[.:;]|$|, (?:each|one|all)\b| \(| (?:in|between|from|that|which|where|representing|indicating)\b)"
_ARRAY = either("vector", "ndarray", "array", "box", "tuple", "list", "space", "tensor")
_NUMBERS = either(
    "elements", "values", "floats", "numbers", "integers", "dimensions", "features", "entries", "components"
)
_QUALITIES = either("discrete ", "deterministic ", "possible ", "available ", "distinct ", "different ") + "*"
_CHOICES = either("actions", "states", "values", "options", "choices", "moves")
_HOLDS = either("with", "of", "containing", "and (?:consists of|contains|has)")

_BARE_SHAPE = re.compile(f"({SHAPE})")
_SHAPE = any_case(
    rf"{_WORDS}(?:(?:with|of) (?:an? |the )?)?shape(?: of| is|:)? ?=? ?({SHAPE})",
    rf"{_WORDS}(?:ndarray|array), ({SHAPE})",
    rf"({SHAPE})[- ](?:shaped )?(?:\w+ )?(?:nd)?array",
)
_SIDES = any_case(rf"{_WORDS}(\d{{1,5}}(?: ?[x×] ?\d{{1,5}}){{1,2}}) {_WORDS}(?:image|frame|array|matrix|tensor)")
_SIZE = any_case(
    rf"(?:[a-z]+ )?({COUNT})(?:[- ]dim(?:ensional)?|[- ]element|-?D) (?:[\w-]+ ){{0,2}}?{_ARRAY}",
    rf"discrete {_HOLDS} ({COUNT}) elements{_CLAUSE_ENDS}",
    rf"({COUNT})[- ]dimensional(?=[.:,]|$| and )",
    rf"(?!discrete){_WORDS}{_ARRAY} (?:of|with) (?:length|size|dimension) ({COUNT})(?![\w^*]| ?[-+*x×] )",
    rf"(?:(?:{_WORDS}{_ARRAY}|continuous) {_HOLDS} )?({COUNT}) (?:[a-z-]+ )?{_NUMBERS}{_CLAUSE_ENDS}",
)
_COUNT = any_case(
    rf"discrete(?: space| set)?,? {_HOLDS} (?:size )?({COUNT})(?: {_QUALITIES}{_CHOICES})?{_CLAUSE_ENDS}",
    rf"(?:one of |set of )?({COUNT}) {_QUALITIES}(?:actions|moves|choices|discrete states){_CLAUSE_ENDS}",
)
_TUPLE = any_case(rf"({COUNT})-tuple", rf"tuple (?:of|with) ({COUNT}) (?:spaces|parts)")
_KEYS = any_case(rf"dict(?:ionary)? {_HOLDS} (?:the following )?({COUNT}) keys")
_KIND = re.compile(r"(discrete|continuous)(?=[.:,]|$| space\b| with\b| and (?:consists|contains|has)\b)")
_DTYPE = any_case(rf"[^:;]{{0,60}}?\b(?:dtype|of type) ?=? ?(?:np\.|numpy\.)?{DTYPE}", rf"{DTYPE} (?:\w+ )?{_ARRAY}")
_ANOTHER_PART = any_case(rf"[^:]*\b(and|plus|followed by|then|as well as|along with) (?:{COUNT}|an?|the)\b")

_AGENT_HAS = either("there are", "has", "can (?:take|choose (?:from|between|among)|perform)(?: one of)?")
_COUNTED = {  # anywhere in a sentence of the space's section
    "action": any_case(rf"\b{_AGENT_HAS} ({COUNT}) {_QUALITIES}actions(?: available)?(?=[.:]|$| \()"),
    "observation": any_case(rf"^there are ({COUNT}) (?:discrete states|possible observations)\b"),
}
_DICTIONARY_HAS = any_case(rf"^the dictionary (?:consists of|contains|has) (?:the following )?({COUNT}) keys")
_VECTOR_FOR_ACTIONS = any_case(rf"\btakes? an? ({COUNT})-element vector for actions")
_NUMBERED = re.compile(r"(-?\d{1,9})\s*[:=–—-]\s+(?!(?i:unused|not used))")


def read(markdown: str) -> Iterator[Claim]:
    for predicate in predicates(markdown):
        yield from _from_predicate(predicate)
    for sentence in sentences(markdown):
        yield from _from_sentence(sentence)
    yield from _listed_actions(markdown)


def _from_predicate(predicate: Predicate) -> Iterator[Claim]:
    sentence, part = predicate.sentence, predicate.part
    found = predicate.match(LITERAL)
    is_an_adjective = found and found[0] == "Discrete" and found.start() == 0 and " " in sentence.text
    if found and not is_an_adjective:
        yield sentence.claim("space", part, found[0], literals.read(found[1], found[2]))
        return
    patterns = (
        ("shape", _BARE_SHAPE if predicate.is_shape else _SHAPE, as_shape),
        ("sides", _SIDES, as_shape),
        ("count", _COUNT, as_count),
        ("size", _SIZE, as_count),
        ("keys", _KEYS, as_count),
        ("parts", _TUPLE, as_count),
        ("dtype", _DTYPE, str),
        *([("kind", _KIND, str)] if part == "action" else []),
    )
    for about, pattern, value_of in patterns:
        found = predicate.match(pattern)
        if found and not (predicate.lists_parts and _ANOTHER_PART.match(sentence.text, found.end())):
            stated = next(filter(None, found.groups()))
            yield sentence.claim(about, part, stated, value_of(stated))


def _from_sentence(sentence: Sentence) -> Iterator[Claim]:
    if not (role := role_of(sentence)) or sentence.in_list:
        return
    for about, pattern in (("count", _COUNTED[role]), ("keys", _DICTIONARY_HAS), ("size", _VECTOR_FOR_ACTIONS)):
        if (found := pattern.search(sentence.text)) and is_unconditional(sentence, found):
            yield sentence.claim(about, role, found[1], as_count(found[1]))


def _listed_actions(markdown: str) -> Iterator[Claim]:
    """The greatest action that a list or a table explains, with all of them as its value."""
    lists: dict[str, dict[int, int]] = {}  # by introduction, the line of each action
    for sentence in sentences(markdown):
        is_item = sentence.depth == 1 and sentence.opens_block and not (sentence.follows_condition or sentence.setting)
        if is_item and role_of(sentence) == "action" and (found := _NUMBERED.match(sentence.text)):
            lists.setdefault(sentence.introduction, {})[int(found[1])] = sentence.line
    listings = list(lists.values())
    for table in dimension_tables(markdown):
        if table.role == "action" and len(table.table.header) > 2:  # one of two columns was read as a list
            listings.append({at: line for at, (line, cells) in table.rows.items() if "Unused" not in map(plain, cells)})
    if len(listings) == 1 and len(lines := listings[0]) > 1:
        yield Claim("listed", "action", str(max(lines)), lines[max(lines)], sorted(lines), tentative=True)
