"""The rules for names that a text uses and the env lacks: arguments and keys of `info`."""

import re
from collections.abc import Iterator

from envdoc.check.claims import Claim, Verdict, examples
from envdoc.check.claims.sentences import Sentence, sentences
from envdoc.check.claims.values import any_case, either
from envdoc.check.rule import ClaimRule, Ids
from envdoc.check.rules.defaults import NAME_COLUMN, is_made_by, signature, version_of
from envdoc.errors import suggest
from envdoc.model.code import Code
from envdoc.model.envs import Env
from envdoc.plumbing import wording
from envdoc.written.docstring import Section, Table, plain, sections

# Lists of arguments.
_WHOSE = r"(?:(?:keyword|other|optional|constructor|init|env|environment|reset) )?"
_HEADING = any_case(rf"{_WHOSE}(arguments?|args|kwargs|parameters)", "reset options")
_LISTS_VALUES = any_case(r"\b(values|one of|modes|types|keys|can be|choose|either)\b[^.]*:$")
_IDENTIFIER = re.compile(r"(?!(?:\w*kw)?args$)[a-z_]\w*")  # `**kwargs` is no argument of its own

# Calls in examples.
_RESET = re.compile(r"\.reset\([^()]*?\boptions ?= ?(?:\{|dict\()")
_KWARGS = r"""\bkwargs ?= ?(?:\{|dict\()"""
_REGISTER = re.compile(rf"""\bentry_point ?= ?["']?[\w.:]*?(?P<class>\w+)["']?,(?:\s*\w+ ?= ?[\w.]+,)*\s*{_KWARGS}""")
_CONSTRUCTOR = re.compile(r"= ?(?:\w+\.)*(?P<class>[A-Z]\w*)\(")
_OF_GYMNASIUM = {"id", "max_episode_steps", "disable_env_checker", "render_mode", "seed", "options"}

# Keys of `info`.
_SUBSCRIPT = re.compile(r"""\binfo\[["']([\w./-]+)["']\]""")
_MARKED_ITEM = r"""[`*]+["']?([\w./-]+)["']?:?[`*]+(?::| [-–—(]|$|(?<=:\*\*))"""
_BARE_ITEM = r"""["']?([a-z]\w*)["']?(?::| [-–—]) """
_ITEM = re.compile(either(_MARKED_ITEM, _BARE_ITEM))
_KEY = r"""[`"']+([a-z_][\w./-]*)[`"']+"""
_KEYS = rf"{_KEY}(?:(?:,|,? and) {_KEY})*"
_INFO = r"`?\binfo`?(?: dict(?:ionary)?)?"
_GIVES = either("contains?", "includes?", "has", "holds", "provides", "reports")
_PROMISE = any_case(
    rf"{_INFO} (?:also |will |always )*{_GIVES} (?:the |an? )?(?:(?:keys?|fields?|entry|entries):? )?(?P<a>{_KEYS})",
    rf"{_INFO},? (?:with|under|as|at) (?:the )?keys? (?P<b>{_KEYS})",
    rf"(?P<c>{_KEYS}) (?:keys? )?(?:is|are) (?:also )?(?:returned|given|reported|provided) in (?:the )?{_INFO}",
    rf"\bthe (?P<d>{_KEYS}) (?:keys?|entry|field) (?:of|in) (?:the )?{_INFO}",
)
_INTRODUCES_KEYS = any_case(r"\binfo\b[^.]*\b(keys|contains|includes)\b[^.]*:$")
_TYPES = {"bool", "int", "float", "str", "dict", "list", "tuple", "np.ndarray"}
_SOMETIMES = any_case(
    r"\b(only|if|when|unless|once|optional|final|last|wrapper)\b",
    r"\b(at|on) (the )?(end|terminat\w+|success)\b",
    r"\w=\w",
)


def _read_arguments(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        if _lists_arguments(sentence.section) and (name := _argument_of(sentence)):
            yield Claim("argument", "", name, sentence.line, scope=version_of([sentence.raw]))
    for section in filter(_lists_arguments, sections(markdown)):
        for table in section.tables:
            yield from _from_table(table)
    yield from _read_kwargs(markdown)
    yield from _read_options(markdown)


def _lists_arguments(section: Section) -> bool:
    return section.topic == "arguments" and bool(_HEADING.fullmatch(section.title))


def _argument_of(sentence: Sentence) -> str | None:
    """The argument that the sentence starts to describe."""
    if not sentence.opens_block or sentence.depth > 1 or _LISTS_VALUES.search(sentence.introduction):
        return None
    if found := signature(sentence):
        return found[1]
    is_entry = sentence.in_list or sentence.raw.startswith("`")
    return sentence.label if is_entry and _IDENTIFIER.fullmatch(sentence.label or "") else None


def _from_table(table: Table) -> Iterator[Claim]:
    if (column := table.column(NAME_COLUMN)) is not None:
        for line, cells in table.rows:
            if _IDENTIFIER.fullmatch(name := plain(cells[column])):
                yield Claim("argument", "", name, line, scope=version_of(cells))


def _read_kwargs(markdown: str) -> Iterator[Claim]:
    """Each has the id or the class that it is passed to as its value."""
    for found, _ in examples.calls(examples.MAKE, markdown):
        for name, line in examples.keywords(markdown, found.end()) if not found["vec"] and not found["api"] else []:
            yield Claim("kwarg", "", name, line, found["id"])
    for found, named, _ in examples.pettingzoo_calls(markdown):
        for name, line in examples.keywords(markdown, found.end()):
            yield Claim("team-kwarg", "", name, line, named, tentative=True)
    for pattern in (_REGISTER, _CONSTRUCTOR):
        for found, _ in examples.calls(pattern, markdown):
            for name, line in examples.keywords(markdown, found.end()):
                yield Claim("class-kwarg", "", name, line, found["class"], tentative=True)


def _read_options(markdown: str) -> Iterator[Claim]:
    """Each has the id that was last made before it as its value, if any."""
    for found, _ in examples.calls(_RESET, markdown):
        made = [make["id"] for make in examples.MAKE.finditer(markdown, 0, found.start())]
        for name, line in examples.keywords(markdown, found.end()):
            yield Claim("option", "", name, line, made[-1] if made else None)


def _judge_argument(claim: Claim, documented: Env, ids: Ids) -> Verdict | None:
    name = claim.stated
    if claim.about == "class-kwarg":
        env = ids.by_class.get(claim.value)
    elif claim.about == "team-kwarg":
        env = documented if is_made_by(claim.value, documented) else None
    else:
        env = _made_by_example(claim.value, documented, ids)
    if not env or env.code == Code():  # its code was not read
        return None
    options = env.code.reset_options
    if claim.about == "option":
        if options is None:
            return None
        return Verdict(name in options, f"reset reads {', '.join(options) or 'no option'}")
    is_a_setting = claim.about == "argument" and name in (*(options or []), *env.code.settings, *env.code.fixed)
    if name in env.arguments or name in _OF_GYMNASIUM or is_a_setting:
        return Verdict(True)
    may_be_an_attribute = claim.about == "argument" and name in env.code.names
    if env.code.takes_any_kwarg or name in env.code_strings or may_be_an_attribute:
        return None
    return Verdict(False, f"the env neither takes nor mentions it.{suggest(name, env.arguments)}".rstrip("."))


def _made_by_example(id: str | None, env: Env, ids: Ids) -> Env | None:
    """The env that stands for the id of an example. A README may well make other envs than its own."""
    if id is None or id in (env.id, env.spec.name):
        return env
    if made := ids.envs.get(id):
        return made if made.status == "ok" else None
    return env if ids.shares_entry_point(id, env) else None


UNKNOWN_ARGUMENT = ClaimRule(
    name="unknown-argument",
    explanation="A documented argument, or an example's kwarg or reset option, "
    "is one that the env neither takes nor mentions",
    read=_read_arguments,
    judge=_judge_argument,
    wording={
        "argument": "there is an argument {stated}",
        "kwarg": "gym.make takes the kwarg {stated}",
        "team-kwarg": "the env takes the kwarg {stated}",
        "class-kwarg": "the env's class takes the kwarg {stated}",
        "option": "reset takes the option '{stated}'",
    },
)


def _read_info_keys(markdown: str) -> Iterator[Claim]:
    for sentence in sentences(markdown):
        keys = _SUBSCRIPT.findall(sentence.raw)
        for promise in _PROMISE.finditer(" ".join(sentence.raw.split())):
            listed = next(filter(None, promise.groupdict().values()))
            keys += [key for key in re.findall(_KEY, listed) if key not in _TYPES]
        introduction = sentence.introduction
        if sentence.depth == 1 and sentence.opens_block and (item := _ITEM.match(sentence.raw)):
            lists_keys = sentence.section.topic == "info" or _INTRODUCES_KEYS.search(introduction)
            keys += [item[1] or item[2]] if lists_keys else []
        yield from (_info_claim(sentence.line_of(key), key, f"{sentence.text} {introduction}") for key in keys)
    for section in sections(markdown):
        for table in section.tables if section.topic == "info" else []:
            if (column := table.column(r"(info )?keys?|name|field")) is not None:
                for line, cells in table.rows:
                    if re.fullmatch(r"[\w./-]+", key := plain(cells[column]).strip("\"'")):
                        yield _info_claim(line, key, " ".join(cells))


def _info_claim(line: int, key: str, context: str) -> Claim:
    return Claim("info", "", key, line, hedged=bool(_SOMETIMES.search(context)))


def _judge_info_key(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    if not env.sample:
        return None
    key = claim.stated
    seen = list(dict.fromkeys([*env.sample.info_keys, *(env.reached.info_keys if env.reached else [])]))
    if any(key in (name, name.rpartition(".")[2]) for name in seen):
        return Verdict(True)
    # A key that the code mentions, whole or as the start of an f-string, may come in a state that was not reached.
    if claim.hedged or any(key == text or (text[-1] in "_/" and key.startswith(text)) for text in env.code_strings):
        return None
    steps = wording.count(env.sample.steps + (env.reached.steps if env.reached else 0), "step")
    keys = wording.listed(seen) or "none"
    return Verdict(False, f"it was not seen in {steps}, nor in the env's code. Keys seen: {keys}")


UNKNOWN_INFO_KEY = ClaimRule(
    name="unknown-info-key",
    explanation="A documented key of `info` was not seen, and the env's code does not mention it",
    needs="run",
    read=_read_info_keys,
    judge=_judge_info_key,
    wording={"info": "info has the key '{stated}'"},
)
