"""Advice on an env's design: parts that do nothing, and rewards or endings that mislead a learner."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

from envdoc.check.claims import Claim, Verdict, payments
from envdoc.check.claims.values import any_case
from envdoc.check.rule import Breach, ClaimRule, EnvRule, Ids, shown_by
from envdoc.check.rules.rewards import never_paid
from envdoc.config import Project
from envdoc.model.behaviour import ENOUGH_STEPS
from envdoc.model.envs import Env
from envdoc.model.experiments import ActionEffect, Dimension
from envdoc.model.features import Feature
from envdoc.model.scores import OPTIMAL
from envdoc.plumbing import wording
from envdoc.views import agents, effects, episodes, scores, spaces
from envdoc.written.docstring import section_at, texts

MIN_STATES = 4
_WAITS = any_case(
    r"(?<![a-z])(wait|stay|idle|rest|stand|hold|coast|skip|pass|pause|keep|remain|done|none|null|neutral|stop)",
    r"no[- _]?op|\bnop\b|nothing|unused|not used|no[- _](effect|action|move|change)|ignored|reserved",
    r"\b(don't|do not)\b|same as|equivalent|identical|^[-–—]$",
)
_SOME_WAIT = any_case(r"(?=.*\baction).*\b(some|others?|remaining|extra)\b.{0,60}(no[- _]?op|no effect|unused|nothing)")
_IS_MEANT_TO_STAY = any_case(
    r"constant|fixed|always|static|unused|padding|reserved|bias|goal|target|mask", r"\bonly (when|if|at|on)\b"
)


def _advice(name: str, explanation: str, find: Callable[[Env], Iterable[Breach]], *gives_way_to: str) -> EnvRule:
    """A warning on an id that was played in full. A variant has the same design, and so gets none."""
    return EnvRule(
        name=name,
        explanation=explanation,
        severity="warning",
        needs="run",
        gives_way_to=gives_way_to,
        find=lambda env, _: find(env) if env.status == "ok" and not env.variant else (),
    )


def _by_group(
    find: Callable[[Env], Iterable[Breach]], whose: Callable[[agents.GroupView], str]
) -> Callable[[Env], Iterator[Breach]]:
    """Advice on a space, for each group of like agents."""

    def of_groups(env: Env) -> Iterator[Breach]:
        for group in agents.groups(env):
            who = whose(group) if agents.several(env) else ""
            for breach in find(group.env):
                named = breach._replace(message=f"For {who}: {breach.message}", key=f"{who}: {breach.key}")
                yield named if who else breach

    return of_groups


def _lines(env: Env, topic: str | None = None) -> Iterator[str]:
    """The lines of the env's docs, or those on a topic."""
    for text in texts(env):
        lines = enumerate(text.markdown.split("\n"))
        yield from (line for number, line in lines if not topic or section_at(text.markdown, number).topic == topic)


def _is_said(words: re.Pattern[str], env: Env, topic: str, index: int, names: Iterable[str | None]) -> bool:
    """Whether the words stand in a part's names, or in a line of the docs that has its index or its name."""
    known = [name for name in names if name]
    mention = any_case(rf"(?<![\w.-]){index}(?![\w.]\w)", *map(re.escape, known))
    return any(map(words.search, [*known, *filter(mention.search, _lines(env, topic))]))


def _unused_arguments(env: Env, _: Project) -> Iterator[Breach]:
    for argument in env.experiments.arguments if not env.variant else []:
        if argument.is_unread:
            word = re.escape(argument.name.rpartition(".")[2])
            in_code_font = (re.search(rf"`(\w+\.)?{word}\b|\b{word}=", text.markdown) for text in texts(env))
            is_described = any(in_code_font) or any(re.search(rf"\b{word}\b", one) for one in _lines(env, "arguments"))
            message = (
                f"The code never reads `{argument.name}`{', which the docs describe' if is_described else ''}. "
                f"With {' or '.join(argument.tried)} for {argument.value}, no run changed. Use it, or remove it."
            )
            yield Breach(message, argument.name, is_warning=not is_described)


UNUSED_ARGUMENT = EnvRule(
    name="unused-argument",
    explanation="The code never reads an argument or a field of a config, and another value changed nothing. "
    "It is a warning where the docs don't describe the argument",
    needs="run",
    gives_way_to=("not-reproducible",),
    find=_unused_arguments,
)


def _dead_actions(env: Env) -> Iterator[Breach]:
    found = env.experiments
    tried = [] if found.shares_actions or env.is_slow else [one for one in found.actions if one.states >= MIN_STATES]
    by_index, reported = {effect.index: effect for effect in tried}, set[int]()
    for effect in tried:
        alike = [by_index[index] for index in effect.same_as if index in by_index]
        # Where the observation is incomplete, a lone value may change what is hidden.
        is_idle = effect.is_idle and not (effects.is_discrete(env) and env.hidden_state.value)
        if not (alike or is_idle) or effect.index in reported or _waits(env, effect):
            continue
        reported.update(effect.same_as)
        others = wording.listed([_action_name(env, other) for other in alike])
        did = f"acted like {others} in each" if alike else "changed nothing in any"
        advice = "Give it an effect of its own, remove it, or say in its name or the docs that it waits or is unused."
        message = f"Action {_action_name(env, effect)} {did} of the {effect.states} states tried. {advice}"
        yield Breach(message, f"{effect.feature}[{effect.index}]")


def _waits(env: Env, effect: ActionEffect) -> bool:
    label = effects.action_label(env, effect)
    names = (label.name, label.detail, label.coded) if label else ()
    return _is_said(_WAITS, env, "action", effect.index, names) or any(map(_SOME_WAIT.match, _lines(env)))


def _action_name(env: Env, effect: ActionEffect) -> str:
    label, part = effects.action_label(env, effect), effect.feature.partition(".")[2]
    place = str(effect.index) if effects.is_discrete(env) else f"{part or 'dimension '}[{effect.index}]"
    return f"{place} ({label.name})" if label else place


DEAD_ACTION = _advice(
    "dead-action",
    "An action changed nothing in any state tried, or always acted like another, "
    "and neither its name nor the docs say that it waits or is unused",
    _by_group(_dead_actions, lambda group: group.actor),
    "not-reproducible",
)


def _constant_observations(env: Env) -> Iterator[Breach]:
    if env.sample and env.sample.steps >= ENOUGH_STEPS:
        for picture in filter(_is_blank, env.leaves("observation")):
            steps = wording.count(env.sample.steps, "random step")
            advice = "See that it is drawn with no render mode too."
            yield Breach(f"In all of {steps}, the picture in `{picture.key}` was blank. {advice}", picture.key)
    for feature in env.leaves("observation") if env.reached and not env.is_slow else []:
        rows = []
        for row in env.reached.constant.get(feature.key, []) if env.reached else []:
            label, (low, high) = feature.labels.get(row), feature.bounds(row)
            names = (feature.key, *((label.name, label.detail) if label else ()))
            if low != high and not _is_said(_IS_MEANT_TO_STAY, env, "observation", row, names):
                rows.append(row)
        # More are a map, a one-hot code or padding, of which play reaches only some.
        if 0 < len(rows) <= max(1, feature.rows / 3):
            stayed = wording.listed([_constant_value(feature, row) for row in rows])
            advice = "Update such a dimension in `step`, remove it, or say in the docs that it is constant."
            key = f"{feature.key}[{wording.spans(rows, to='-')}]"
            yield Breach(f"In all of {episodes.steps_played(env)}, {stayed}. {advice}", key)


def _is_blank(feature: Feature) -> bool:
    seen = feature.seen
    return bool(spaces.is_picture(feature) and seen and seen.min and not seen.varying())


def _constant_value(feature: Feature, row: int) -> str:
    place = Dimension(feature=feature.key, row=row if feature.shape else None)
    name = f"{place} ({feature.labels[row].name})" if row in feature.labels else place
    return f"{name} was {wording.number(feature.stats.min[row]) if feature.stats else 'the same'}"


CONSTANT_OBSERVATION = _advice(
    "constant-observation",
    "A dimension of a small observation had one value in every run, no step's code is seen to set it, "
    "and neither its name nor the docs say that it is fixed. Or a picture was always blank",
    _by_group(_constant_observations, lambda group: group.actor if group.is_of_first else group.label),
)


def _limit_terminates(env: Env) -> Iterator[Breach]:
    if env.limit and env.limit.terminates and env.reached and not env.reached.shows_time:
        limit = f"{episodes.stated_limit(env)} {episodes.unit(env)}s"
        yield Breach(
            f"Its time limit of {limit} sets `terminated`, so a learner takes the last state for one "
            "with no future. Set `truncated` alone there, or put the time that is left into the observation."
        )


LIMIT_TERMINATES = _advice(
    "limit-terminates",
    "The time limit sets `terminated`, and the observation does not show the time",
    _limit_terminates,
    "wrong-ending",
)


def _starts_solved(env: Env) -> Iterator[Breach]:
    if (seed := env.experiments.solved_start) is not None:
        yield Breach(
            f"From seed {seed}, the first step succeeds with every action that was tried. "
            "Draw the start again while it meets the test for success."
        )


STARTS_SOLVED = _advice(
    "starts-solved", "An episode succeeds on its first step, whatever the action", _starts_solved, "not-reproducible"
)


def _reward_loop(env: Env) -> Iterator[Breach]:
    if (run := env.experiments.reward_loop) and env.reached and (direct := env.reached.shortest_success):
        earned, by_success = (wording.number(one.total[0]) for one in (run, direct))
        yield Breach(
            f"A run that never succeeds earned {earned}{shown_by(env, run)}, and the shortest that does earned "
            f"{by_success}. Pay for progress only once, or pay more for success."
        )


REWARD_LOOP = _advice(
    "reward-loop",
    "A run that never succeeds earned more than the shortest one that does. "
    "A success is one that `info` calls so, or a termination that pays more than any other step",
    _reward_loop,
    "not-reproducible",
)


def _unreachable_threshold(env: Env) -> Iterator[Breach]:
    threshold, optimal = env.spec.reward_threshold, scores.of(env, OPTIMAL)
    if threshold is None or not optimal or optimal.basis != "exact" or not scores.is_above(threshold, optimal.mean[0]):
        return
    within = f" within the time limit of {env.limit.steps} steps" if env.limit else ""
    yield Breach(
        f"No policy meets the reward_threshold of {wording.number(threshold, 6)} on average. By the transition table, "
        f"the optimal one expects {wording.number(optimal.mean[0], 6)}{within}. Register a lower threshold."
    )


UNREACHABLE_THRESHOLD = _advice(
    "unreachable-threshold",
    "The registered `reward_threshold` is above the exact mean return of the optimal policy",
    _unreachable_threshold,
)


def _read_payments(markdown: str) -> Iterator[Claim]:
    return (replace(claim, about="paid", tentative=True) for claim in payments.read(markdown))


def _judge_paid(claim: Claim, env: Env, _: Ids) -> Verdict | None:
    """Where the observation hides some of the state, the search may have taken two states for one."""
    if not env.reached or not env.reached.values or not env.reached.is_exhausted or env.hidden_state.value:
        return None
    if not (unpaid := never_paid(claim.value, env)):
        return None
    amounts = " or ".join(map(wording.number, sorted(unpaid)))
    advice = "Look at the order of the lines that compute it, or mend the docs"
    return Verdict(False, f"no step paid {amounts}, though the search ran out of new states. {advice}")


UNPAID_REWARD = ClaimRule(
    name="unpaid-reward",
    explanation="A stated reward was never paid, though the search ran out of new states",
    severity="warning",
    needs="run",
    gives_way_to=("wrong-reward",),
    read=_read_payments,
    judge=_judge_paid,
    wording={"paid": "a step can pay {stated}"},
)
