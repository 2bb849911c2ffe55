"""`wrong-space`: reads the stated kinds, shapes, sizes and dtypes of spaces, and judges them."""

import re
from collections import Counter
from collections.abc import Iterator

from envdoc.check.claims import Claim, Verdict, header
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.subjects import (
    ROLES,
    Predicate,
    PrintedSpace,
    action_lists,
    is_unconditional,
    may_state_spaces,
    predicates,
    read_space,
    role_of,
)
from envdoc.check.claims.values import COUNT, DTYPE, PRINTED_SPACE, SHAPE, any_case, as_count, as_shape, either
from envdoc.check.rule import ClaimRule, Ids, for_some_agent
from envdoc.model.envs import Env
from envdoc.model.features import Feature
from envdoc.written.names import dimension_tables

_WORDS = r"(?:[\w.-]+,? ){0,3}?"
_CLAUSE_ENDS = r"(?=[.:;]|$|, (?:each|one|all)\b| \(| (?:in|between|from|that|which|where|representing|indicating)\b)"
_ARRAY = either("vector", "ndarray", "array", "box", "tuple", "list", "space", "tensor")
_HAS_AXES = either("ndarray", "array", "tensor", "matrix", "grid")
_NUMBERS = either(
    "elements", "values", "floats", "numbers", "integers", "dimensions", "features", "entries", "components"
)
_QUALITIES = either("discrete ", "deterministic ", "possible ", "available ", "distinct ", "different ") + "*"
_CHOICES = either("actions", "states", "values", "options", "choices", "moves")
_HOLDS = either("with", "of", "containing", "consisting of", "and (?:consists of|contains|has)")

_BARE_SHAPE = re.compile(f"({SHAPE})")
_SHAPE = any_case(
    rf"{_WORDS}(?:(?:with|of) (?:an? |the )?)?shape(?: of| is|:)? ?=? ?({SHAPE})",
    rf"{_WORDS}(?:ndarray|array), ({SHAPE})",
    rf"({SHAPE})[- ](?:shaped )?(?:\w+ )?(?:nd)?array",
)
_SIZE_OR_NAME = r"(?:\d{1,9}|[A-Za-z_]\w*)"
_NAMED_SHAPE = any_case(  # as in `(height, width, 3)`
    rf"{_WORDS}(?:with|of) (?:an? |the )?shape(?: of)? (?!{SHAPE})(\({_SIZE_OR_NAME}(?:, ?{_SIZE_OR_NAME})+\))"
)
_ANY_SHAPE = any_case(rf"\b(?:shape|size)(?: of| is|:)? ?=? ?({SHAPE})")
_SIDES = any_case(rf"{_WORDS}(\d{{1,5}}(?: ?[x×] ?\d{{1,5}}){{1,2}}) {_WORDS}(?:image|frame|array|matrix|tensor)")
_BARE_SIZE = re.compile(r"(\d{1,9})\.?$")
_AXES = any_case(
    rf"(?:[a-z]+ )?([1-4]|one|two|three|four)(?:[- ]dim(?:ensional)?|-?D)[- ](?:[\w-]+ )?{_HAS_AXES}",
    rf"{_WORDS}{_HAS_AXES} {_HOLDS} ({COUNT}) axes",
)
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
_SO_MANY_KEYS = rf"(?:the following )?({COUNT}) {either('keys', 'fields', 'entries', 'components', 'parts', 'items')}"
_KEYS = any_case(rf"(?:[\w.]+\.)?dict(?:ionary)?(?: space)?,? {_HOLDS} {_SO_MANY_KEYS}")
_KIND = re.compile(r"(discrete|continuous)(?=[.:,]|$| space\b| with\b| and (?:consists|contains|has)\b)")
_DTYPE = any_case(
    rf"[^:;]{{0,60}}?\b(?:dtype|of type) ?=? ?(?:np\.|numpy\.)?{DTYPE}", rf"(?:np\.)?{DTYPE}(?: (?:\w+ )?{_ARRAY}|$)"
)
_CONTAINER = re.compile(r"(dictionary|tuple|(?:nd)?array)(?= with | of |[.:,]|$)")
_MAKES_A_VECTOR = any_case(rf".*, (?:resulting in|giving|making|forming) an? ({COUNT})-dimensional {_ARRAY}[.:]?$")
_ANOTHER_PART = any_case(rf"[^:]*\b(and|plus|followed by|then|as well as|along with) (?:{COUNT}|an?|the)\b")

_AGENT_HAS = either(
    "there (?:are|is)", "ha(?:s|ve)", "with", "and", "consists? of", "can (?:take|perform)(?: one of)?",
    "choos(?:e|es|ing) (?:from|between|among|one of)", "(?:for|gives|makes)(?= a total of)",
)  # fmt: skip
_SO_MANY = rf"\b{_AGENT_HAS} (?:a total of |only )?(?:\w+ = )?({COUNT}) {_QUALITIES}"
_AVAILABLE = "(?: available(?: to the agent)?| to choose from)?"
_COUNTED = {
    "action": any_case(rf"{_SO_MANY}(?:actions|(?:directional |cardinal )move(?:ment)?s){_AVAILABLE}"),
    "observation": any_case(rf"{_SO_MANY}(?:states|(?<=possible )observations)"),
}
_HAS_KIND = any_case(r"\b(?:ha(?:s|ve)|uses?) (?:an?|the following) (discrete|continuous) action space")
_ITEM = r"(?!i\.?e\b|and\b|or\b)[\w/+-]+(?: (?!and\b|or\b)[\w/+-]+){0,2}"
_ITEMS = re.compile(rf"(?:\w ?= ?)?[\[({{]? ?({_ITEM}(?:(?:,|,? and|,? or) {_ITEM}){{2,}}) ?[])}}]?(?=\.?$|, i\.?e\b)")
_SLASHED = re.compile(r"\w+ ([a-z]+(?:/[a-z]+)+)\.?$")  # "Move left/right."
_AN_ID = re.compile(r"[\w/-]+-v\d+\b")
_DICTIONARY_HAS = any_case(rf"^the dictionary (?:consists of|contains|has) {_SO_MANY_KEYS}")
_VECTOR_FOR_ACTIONS = any_case(rf"\btakes? an? ({COUNT})-element vector for actions")
_COUNTS = re.compile(r"Discrete ?\(\d{1,9}\)(?:, ?(?:Discrete ?)?\(\d{1,9}\))*")
_PLAIN_KINDS = ("Dict", "Box", "Discrete", "MultiDiscrete", "MultiBinary")  # others may hold a dictionary


def _read(markdown: str) -> Iterator[Claim]:
    for predicate in predicates(markdown):
        yield from _from_predicate(predicate)
    for sentence in sentences(markdown):
        yield from _from_any_section(sentence)
        yield from _from_sentence(sentence)
        yield from _from_part(sentence)
    yield from _listed(markdown)
    yield from _from_header(markdown)


def _from_header(markdown: str) -> Iterator[Claim]:
    """The value is each shape that the cell lists, or each count of a Discrete."""
    for role, row in header.of_spaces(markdown, "shape"):
        if shapes := [as_shape(shape) for shape in re.findall(SHAPE, row.cell)]:
            yield Claim("counts" if "Discrete" in row.cell else "shapes", role, row.cell, row.line, shapes)
    for role, row in header.of_spaces(markdown, "values"):
        if found := _COUNTS.search(row.cell):
            counts = [as_shape(count) for count in re.findall(SHAPE, found[0])]
            yield Claim("counts", role, found[0], row.line, counts, hedged=found[0] != row.cell)
    for row in header.rows(markdown):
        if row.label == "actions" and row.cell.lower() in ("discrete", "continuous"):
            yield Claim("kind", "action", row.cell.lower(), row.line)


def _from_predicate(predicate: Predicate) -> Iterator[Claim]:
    sentence, part = predicate.sentence, predicate.part
    found = predicate.match(PRINTED_SPACE)
    is_an_adjective = found and found[0] == "Discrete" and found.start() == 0 and " " in sentence.text
    if found and not is_an_adjective:
        yield sentence.claim("space", part, found[0], read_space(found[1], found[2]), is_guess=predicate.is_guess)
        if found[2]:  # otherwise words may go on: "a `Dict` with two fields"
            return
    if part == "action" and predicate.start and sentence.text.count(",") > 1:
        yield from _named_actions(sentence, predicate.match(_ITEMS))
    if (found := predicate.match(_CONTAINER)) and part in ROLES and not predicate.lists_parts:
        is_guess = predicate.is_guess or found[1] != "dictionary"  # the other words are used loosely
        yield sentence.claim("container", part, found[1], tentative=True, is_guess=is_guess)
    if found := _MAKES_A_VECTOR.match(sentence.text, predicate.start):
        yield sentence.claim("size", part, found[1], as_count(found[1]), is_guess=True)
    patterns = (
        ("shape", _BARE_SHAPE if predicate.is_shape else _SHAPE, as_shape),
        ("named shape", _NAMED_SHAPE, _as_named_shape),
        ("sides", _SIDES, as_shape),
        ("count", _COUNT, as_count),
        ("axes", _AXES, as_count),
        *([] if predicate.match(_AXES) else [("size", _BARE_SIZE if predicate.is_shape else _SIZE, as_count)]),
        ("keys", _KEYS, as_count),
        ("parts", _TUPLE, as_count),
        ("dtype", _DTYPE, str),
        *([("kind", _KIND, str)] if part == "action" else []),
    )
    for about, pattern, value_of in patterns:
        found = predicate.match(pattern)
        if found and not (predicate.lists_parts and _ANOTHER_PART.match(sentence.text, found.end())):
            stated = next(filter(None, found.groups()))
            is_guess = predicate.is_guess or (predicate.lists_parts and not sentence.ends_at(found.end()))
            yield sentence.claim(about, part, stated, value_of(stated), is_guess=is_guess)


def _as_named_shape(text: str) -> list[int | None]:
    return [int(size) if size.isdigit() else None for size in re.findall(r"\w+", text)]


def _from_part(sentence: Sentence) -> Iterator[Claim]:
    """The one shape that an item gives for a key of a Dict, wherever it stands: "`eye`: the image, of shape (9, 9)"."""
    shapes = list(_ANY_SHAPE.finditer(sentence.text))
    role, key = role_of(sentence), sentence.label
    if role and key and sentence.in_list and len(shapes) == 1 and is_unconditional(sentence, shapes[0]):
        stated, is_guess = shapes[0][1], not sentence.ends_at(shapes[0].end())
        yield sentence.claim("shape", f"{role}.{key}", stated, as_shape(stated), tentative=True, is_guess=is_guess)


def _from_any_section(sentence: Sentence) -> Iterator[Claim]:
    """ "It has 4 actions". It is certain only as a clause of its own, in the section on that space."""
    if (
        sentence.in_list
        or not may_state_spaces(sentence)
        or (sentence.section.nested and sentence.section.topic in ROLES)
    ):
        return
    for role, about, pattern in (*((role, "count", _COUNTED[role]) for role in ROLES), ("action", "kind", _HAS_KIND)):
        for found in pattern.finditer(sentence.text):
            if sentence.ends_at(found.end()) and is_unconditional(sentence, found):
                is_guess = role_of(sentence) != role or not sentence.opens_with(found.start())
                value = as_count(found[1]) if about == "count" else found[1]
                scope = next(reversed(_AN_ID.findall(sentence.text, 0, found.start())), None)
                yield sentence.claim(about, role, found[1], value, is_guess=is_guess, tentative=is_guess, scope=scope)


def _named_actions(
    sentence: Sentence, found: re.Match[str] | None, separator: str = ",? (?:and|or) |, "
) -> Iterator[Claim]:
    """ "Roll, pitch and yaw" are three. That is a guess, since a name may stand for several numbers."""
    if found and not re.search(r"(^|, )[-+\d]", found[1]):
        count = len(re.split(separator, found[1]))
        yield sentence.claim("named", "action", str(count), count, at=found[1][:9], is_guess=True, tentative=True)


def _from_sentence(sentence: Sentence) -> Iterator[Claim]:
    if not (role := role_of(sentence)) or sentence.in_list:
        return
    if role == "action" and "{" in sentence.text:
        yield from _named_actions(sentence, _ITEMS.match(sentence.text))
    if role == "action" and sentence.is_whole_section:
        yield from _named_actions(sentence, _SLASHED.match(sentence.text), "/")
    for about, pattern in (("keys", _DICTIONARY_HAS), ("size", _VECTOR_FOR_ACTIONS)):
        if (found := pattern.search(sentence.text)) and is_unconditional(sentence, found):
            is_guess = not sentence.says_only(*found.span())
            yield sentence.claim(about, role, found[1], as_count(found[1]), is_guess=is_guess)


def _listed(markdown: str) -> Iterator[Claim]:
    """The greatest action that a list explains, and the last dimension that a table does."""
    for listed in action_lists(markdown):
        if listed.is_of_actions:
            last = max(listed.members, key=lambda member: member.value)
            yield Claim("listed", "action", str(last.value), last.line, listed, tentative=True)
            if listed.is_whole and len(listed.members) == last.value + 1:
                yield Claim("only", "action", str(last.value + 1), last.line, tentative=True, is_guess=True)
    tables = list(dimension_tables(markdown))
    for table in tables:
        if 0 in table.rows and sum(other.role == table.role for other in tables) == 1:
            last_row = max(table.rows)  # a guess, since the table may have rows that only a kwarg brings
            yield Claim("row", table.role, str(last_row), table.rows[last_row][0], tentative=True, is_guess=True)


def _judge(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
    if claim.about in ("shapes", "counts"):
        return header.for_all([(who, _judge_listed(claim, leaf)) for who, leaf in header.leaves(env, claim.part)])
    return _judge_one(claim, env, ids)


def _judge_listed(claim: Claim, leaf: Feature) -> Verdict | None:
    """A Discrete's shape is written as (1,), or as its count. A cell may list spaces for other settings too."""
    if leaf.values:
        own = [[len(leaf.values)], [1]] if claim.about == "shapes" else [[len(leaf.values)]]
    elif leaf.shape is None or claim.hedged:
        return None
    else:
        own = [leaf.shape] if claim.about == "shapes" else []
    return Verdict(any(shape in claim.value for shape in own), f"it is {leaf.text}")


@for_some_agent
def _judge_one(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    role = claim.part.partition(".")[0]
    if not (space := env.space(role)):
        return None
    if claim.about == "container":  # only a Dict is sure to be no tuple or array
        is_false = (claim.stated == "dictionary") != (space.kind == "Dict") and space.kind in _PLAIN_KINDS
        return Verdict(False, f"it is {space.text}") if is_false else None
    leaves = env.leaves(role)
    if leaf := next((leaf for leaf in leaves if leaf.key == claim.part and not leaf.within), None):
        holds = _holds_for_leaf(claim, leaf)
        truth = f"it is {leaf.text}" + (", of shape ()" if leaf.values and claim.about == "shape" else "")
        return None if holds is None else Verdict(holds, truth)
    if claim.part == role:
        holds = _holds_for_whole(claim, space.kind, leaves)
        return None if holds is None else Verdict(holds, f"it is {space.text}")
    has_key = any(f"{leaf.key}.".lower().startswith(f"{claim.part}.".lower()) for leaf in leaves)
    if space.kind == "Dict" and claim.about == "space" and not has_key:  # the label may be a word, and no key
        return Verdict(False, f"the {role} has no such key: it is {space.text}", is_guess=True)
    return None


def _holds_for_leaf(claim: Claim, leaf: Feature) -> bool | None:
    shape = leaf.shape
    match claim.about:
        case "space":
            return (
                fits(claim.value, leaf) and claim.value.dtype in (None, leaf.dtype) and (claim.value.is_sized or None)
            )
        case "shape" if shape is not None:
            return bool(shape == claim.value)
        case "named shape" if shape is not None and leaf.kind == "Box":
            sizes = zip(claim.value, shape, strict=False)
            return len(shape) == len(claim.value) and all(stated in (None, size) for stated, size in sizes)
        case "sides" if shape and len(shape) > 1:  # width and height come in either order
            return Counter(claim.value) <= Counter(shape)
        case "axes" if shape:  # "a 3D array" is also said of a vector of three
            return len(shape) == claim.value or (None if leaf.size == claim.value else False)
        case "size" | "parts" if shape is not None:  # "4 elements" may be a Discrete's values, and "3D" may count axes
            return claim.value in (leaf.size, len(leaf.values)) or (None if len(shape) == claim.value > 1 else False)
        case "named" if leaf.values or leaf.kind == "Box":
            return bool(claim.value == (len(leaf.values) or leaf.size))
        case "count" if leaf.values:
            return bool(len(leaf.values) == claim.value)
        case "listed" if leaf.values and not claim.value.numbers_its_rows(leaf.values):
            return all(member.value in leaf.values for member in claim.value.members)
        case "only" if int(claim.stated) < len(leaf.values):  # a list that is too long is `listed`'s to report
            return False
        case "row" if leaf.kind == "Box" and len(shape or []) == 1:
            return int(claim.stated) < (leaf.size or 0)
        case "kind" if leaf.continuous is not None:
            return leaf.continuous == (claim.stated == "continuous")
        case "dtype" if leaf.kind == "Box":
            return leaf.dtype == claim.stated
    return None


def _holds_for_whole(claim: Claim, kind: str, leaves: list[Feature]) -> bool | None:
    """For a Dict or a Tuple. Any other statement may be about one of its parts."""
    parts = len({leaf.key.split(".")[1] for leaf in leaves if "." in leaf.key})
    if claim.about == "space":
        if kind == claim.value.kind == "Tuple" and claim.value.parts not in (None, parts):
            return False
        return kind == claim.value.kind or any(fits(claim.value, leaf) for leaf in leaves)
    if (claim.about, kind) in (("keys", "Dict"), ("parts", "Tuple")):
        return bool(parts == claim.value)
    if (
        claim.about in ("listed", "named", "kind") and len({leaf.text for leaf in leaves}) == 1
    ):  # one like action for each agent
        return _holds_for_leaf(claim, leaves[0])
    return True if claim.about == "size" and parts == claim.value else None


def fits(printed: PrintedSpace, leaf: Feature) -> bool:
    """Whether the printed space has the leaf's kind and size. Whatever could not be read is taken to fit."""
    first = printed.first
    if printed.kind != leaf.kind:
        return False
    if leaf.kind == "Discrete":
        return not isinstance(first, int) or first == len(leaf.values)
    if leaf.kind == "MultiBinary":
        return first is None or leaf.shape == (first if isinstance(first, list) else [first])
    if leaf.kind == "MultiDiscrete":
        counts = [(high or 0) - (low or 0) + 1 for low, high in map(leaf.bounds, range(leaf.rows))]
        return not isinstance(first, list) or len(leaf.shape or []) != 1 or first == counts
    gives_only_size = not printed.low and printed.shape == [leaf.size]
    return gives_only_size or printed.shape in (None, leaf.shape)


WRONG_SPACE = ClaimRule(
    name="wrong-space",
    explanation="A stated kind, shape, size or dtype of a space is not the env's, or a listed action is not in it",
    read=_read,
    judge=_judge,
    wording={
        "space": "the {part} is {stated}",
        "shape": "the {part} is of shape {stated}",
        "shapes": "the {part} is of shape {stated}",
        "counts": "the {part} is {stated}",
        "named shape": "the {part} is of shape {stated}",
        "sides": "the {part} is {stated}",
        "size": "the {part} has {stated} elements",
        "axes": "the {part} has {stated} axes",
        "row": "the {part} has a dimension {stated}",
        "count": "the {part} has {stated} possible values",
        "named": "there are {stated} {part}s",
        "listed": "there is an {part} {stated}",
        "only": "there are only {stated} {part}s",
        "container": "the {part} is of the kind {stated}",
        "keys": "the {part} has {stated} keys",
        "parts": "the {part} is a {stated}-tuple",
        "kind": "the {part} is {stated}",
        "dtype": "the {part} is of {stated}",
    },
)
