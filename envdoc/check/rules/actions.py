"""`wrong-action`: holds an action's stated number against the env's own names, and "unused" against its effect."""

from collections.abc import Iterator

from envdoc.check.claims import UNCONFIRMED, Claim, Verdict
from envdoc.check.claims.sentences import sentences
from envdoc.check.claims.subjects import action_lists, role_of
from envdoc.check.claims.values import any_case
from envdoc.check.rule import ClaimRule, Ids, for_some_agent, shown_by
from envdoc.model.envs import Env
from envdoc.model.experiments import ActionEffect
from envdoc.plumbing import wording
from envdoc.views import effects
from envdoc.written.docstring import plain
from envdoc.written.names import WRITTEN, dimension_tables

_NO_USE = r"\(?(?:unused|not used|ignored|(?:has )?no effect)\)?\.?"
_UNUSED = any_case(_NO_USE)
_UNUSED_ITEM = any_case(
    rf"(\d{{1,9}}) ?[:=–—-] (?:[\w ]+?(?:[,:] | - | (?=\()))?{_NO_USE}", rf"action (\d{{1,9}}) (?:is )?{_NO_USE}"
)
_IDLE_WORDS = {"move", "go", "action", "the", "to"}


def _read(markdown: str) -> Iterator[Claim]:
    for listed in action_lists(markdown):
        for line, name, value in listed.members:
            yield Claim("number", name, str(value), line, listed, tentative=True)
    tables = [table for table in dimension_tables(markdown) if table.role == "action"]
    rows = tables[0].rows.items() if len(tables) == 1 else ()  # several are for several set-ups
    for index, (line, cells) in rows:
        if any(_UNUSED.fullmatch(plain(cell)) for cell in cells[1:]):
            yield Claim("unused", "", str(index), line)
    for sentence in sentences(markdown):
        found = _UNUSED_ITEM.fullmatch(sentence.text) if role_of(sentence) == "action" else None
        if found and not sentence.follows_condition:
            yield sentence.claim("unused", "", found[1] or found[2])


def _judge(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    return _judge_unused(int(claim.stated), env) if claim.about == "unused" else _judge_number(claim, env)


def _judge_unused(index: int, env: Env) -> Verdict | None:
    """Where the env moves by itself, every value of a Discrete changes the observation.

    So it takes a witness, or an action that waits to compare it with.
    """
    effect = next((one for one in env.experiments.actions if (one.feature, one.index) == ("action", index)), None)
    if effect and effect.acts_in:
        return Verdict(False, f"it changes the observation{shown_by(env, effect.acts_in)}")
    if effect and effect.moves and (not effects.is_discrete(env) or _differs_from_waiting(effect, env)):
        return Verdict(False, f"it moves {effect.moves[0].dimension}")
    return UNCONFIRMED if effect else None


def _differs_from_waiting(effect: ActionEffect, env: Env) -> bool:
    named = [(one, effects.action_label(env, one)) for one in env.experiments.actions if not one.moves]
    waiting = [one for one, label in named if label and one.states and label.is_no_op]
    return any(one.index not in effect.same_as for one in waiting)


def _judge_number(claim: Claim, env: Env) -> Verdict | None:
    action = next((leaf for leaf in env.leaves("action") if leaf.meanings), None)
    if not action or claim.value.numbers_its_rows(action.values):
        return None
    own = {value: label.coded if label.source in WRITTEN else label.name for value, label in action.meanings.items()}
    coded = {value: name for value, name in own.items() if name}
    said, stated = _words(claim.part), int(claim.stated)
    same = [value for value, name in coded.items() if _words(name) == said]
    alike = same or [value for value, name in coded.items() if _words(name) < said]
    if stated in alike:
        return Verdict(True)
    if len(alike) != 1:
        return None
    # An enum of something else, such as directions, may share a name with an action.
    is_guess = not same or not (claim.value.is_of_actions or _has_the_same_names(claim, coded))
    return Verdict(False, f"the env's code has {coded[alike[0]]} as action {alike[0]}", is_guess=is_guess)


def _has_the_same_names(claim: Claim, coded: dict[int, str]) -> bool:
    return {_words(member.name) for member in claim.value.members} == set(map(_words, coded.values()))


def _words(name: str) -> frozenset[str]:
    words = frozenset(word.lower() for word in wording.WORD.findall(name))
    return words - _IDLE_WORDS or words or frozenset([name])


WRONG_ACTION = ClaimRule(
    name="wrong-action",
    explanation="A list, a table or an enum gives an action another number than the env's code does, "
    "or an action that is called unused has an effect",
    needs="run",
    read=_read,
    judge=for_some_agent(_judge),
    wording={"number": "action {stated} is {part}", "unused": "action {stated} is unused"},
)
