"""Python that a reader can copy: the call that makes an env, and short programs that repeat a finding or a run.

A saved catalog may hold any text, and a reader will run this. So each value is written as a literal or a dotted name.
"""

import ast
import json
import keyword
import re
from collections.abc import Iterable
from typing import NamedTuple

from markupsafe import Markup

from envdoc.model.agents import Agents, ApiName
from envdoc.model.behaviour import Witness
from envdoc.model.envs import Env
from envdoc.model.runs import Run
from envdoc.model.scores import SCORE_SEED, Score
from envdoc.render.templating import snippet
from envdoc.views.agents import is_mask
from envdoc.views.runs import numbered, shown_by

MAX_PLAIN_MOVES = 120  # characters of `Run.moves`
_FOR_FIRST_COPY = (
    "import numpy as np",
    "import gymnasium as gym",
    "from gymnasium.vector.utils import concatenate, create_empty_array, iterate",
)


class Making(NamedTuple):
    """The lines that must come first, and the expression that makes the env."""

    imports: list[str]
    call: str
    helper: str = ""  # a class that the call uses, to play the env with Gymnasium's calls


def program(env: Env, target: str, witness: Witness | None = None) -> Markup:
    """Code that makes the env and, given a witness, shows what it saw. `target` registers the env's suite."""
    if not witness:
        return snippet("make", making=_making(env, target, env.spec.api))
    values = {"witness": witness, "masked": _is_masked(env), "is_team": env.spec.has_spaces_by_agent}
    return snippet("witness", making=_playable(env, target), **values)


def usage(env: Env, target: str) -> list[tuple[ApiName, Markup]]:
    """For each of PettingZoo's APIs that the env has, code that plays a random episode."""
    if not (env.agents and env.spec.has_spaces_by_agent and can_be_made(env)):
        return []
    apis = env.spec.apis[:1] if env.wrapped_with else env.spec.apis  # a wrapper fits one
    mask_in = env.agents.mask_in or ("observation" if any(map(is_mask, env.leaves("observation"))) else None)
    is_ending = env.limit or (env.sample and env.sample.lengths)  # or the loop might run for ever
    values = {"mask_in": mask_in, "is_ending": is_ending}
    return [(api, snippet("usage", making=_making(env, target, api), api=api, **values)) for api in apis]


def learned(env: Env, target: str, score: Score) -> Markup:
    """Code that plays the learned policy on the seeds that it was scored on."""
    assert score.linear
    low, high = (ends[0] if len(set(ends)) == 1 else ends for ends in (score.linear.low, score.linear.high))
    seeds = range(SCORE_SEED, SCORE_SEED + (score.episodes or 0))
    values = {"policy": score.linear, "low": low, "high": high, "seeds": seeds, "masked": _is_masked(env)}
    return snippet("learned", making=_playable(env, target), **values)


def _is_masked(env: Env) -> bool:
    can_be_read = env.spec.has_spaces_by_agent or _kind_of_action(env) == "Discrete"
    return bool(env.sample and env.sample.masked and can_be_read)


def _kind_of_action(env: Env) -> str | None:
    """Of a whole step, as `study/play/teams.py` makes it up."""
    if env.agents and env.spec.has_spaces_by_agent:
        if not env.agents.are_listed:
            return "Discrete"
        if _has_parts(env.agents):
            return "Tuple"
    return env.action_space.kind if env.action_space else None


def _has_parts(agents: Agents) -> bool:
    return agents.step == "cycle" or len({group.action_space for group in agents.groups}) > 1


def can_be_made(env: Env) -> bool:
    """Whether code can name the env. A live one, or a class in a notebook's cell, has no name to import."""
    module, _, name = (env.spec.entry_point or "").partition(":")
    return env.spec.in_registry or (_is_name(module) and _is_name(name))


def runs(env: Env, target: str) -> Markup:
    """Code that repeats every kept run."""
    kept = numbered(env)
    faults_last = sorted(kept.items(), key=lambda item: "fault" in item[1].shows)  # one may raise
    return snippet(
        "runs",
        making=_playable(env, target),
        runs=[(number, run.seed, _moves(run), shown_by(run)) for number, run in faults_last],
        action=_kind_of_action(env),
        is_vector_reward=any(len(run.reward) > 1 for run in kept.values()),
        is_dict_reward=bool(env.spec.has_spaces_by_agent or (env.sample and env.sample.rewards.names)),
        has_draws=any(run.draws for run in kept.values()),
        has_json=any(map(_needs_json, kept.values())),
    )


def _moves(run: Run) -> str:
    """Python for the run's actions, each with the number of steps that it is held."""
    if draws := run.draws:
        return f"drawn({draws.seed}, {draws.skipped}, {draws.steps}, {draws.low}, {draws.high}, np.{draws.dtype})"
    return f"json.loads({json.dumps(run.holds, separators=(',', ':'))!r})" if _needs_json(run) else repr(run.holds)


def _needs_json(run: Run) -> bool:
    """A highlighter would mark up each number of a long list, and Python has no literal for infinity."""
    return len(run.moves) > MAX_PLAIN_MOVES or bool(re.search("Infinity|NaN", run.moves))


def _playable(env: Env, target: str) -> Making:
    """The env as the study played it: with one action and one observation for each step."""
    making = _making(env, target, env.spec.api, first_copy=env.spec.api == "vector")
    if not (env.agents and env.spec.has_spaces_by_agent):
        return making
    helper = snippet("team", agents=env.agents, api=env.spec.api, has_parts=_has_parts(env.agents))
    needed = {"import copy": "copy.", "import numpy as np": "np.", "from gymnasium import spaces": "spaces."}
    imports = [line for line, use in needed.items() if use in helper]
    return Making([*imports, *making.imports], f"Team({making.call})", helper)


def _making(env: Env, target: str, api: ApiName, first_copy: bool = False) -> Making:
    imports, maker, arguments = _maker(env, target, api)
    call, helper = f"{maker}({', '.join([*arguments, *_keywords(env.made_with.items())])})", ""
    if api == "vector" and (first_copy or env.wrapped_with):  # plain wrappers fit only around that
        imports = [*_FOR_FIRST_COPY, *imports]
        call, helper = f"FirstCopy({call})", snippet("vector", autoreset=env.vector and env.vector.autoreset)
    for wrapper in env.wrapped_with:
        module, call = _wrapped(call, wrapper)
        if module:
            imports.append(f"import {module}")
    return Making(list(dict.fromkeys(imports)), call, helper)


def _maker(env: Env, target: str, api: ApiName) -> tuple[list[str], str, list[str]]:
    """The lines that must come first, the function or class that makes the env, and the arguments that name the env."""
    if not env.spec.in_registry and can_be_made(env):
        module, _, name = str(env.spec.entry_point).partition(":")
        if name == "env":  # which the snippet's own variable would hide
            return [f"import {module}"], f"{module}.{name}", []
        return [f"from {module} import {name.partition('.')[0]}"], name, []
    named, own = [_quoted(env.id)] if env.spec.in_registry else [], env.code.make or ""
    if env.spec.has_spaces_by_agent:
        return ["import pettingzoo", *_registering(target)], "pettingzoo.make", [_quoted(api), *named]
    if "." in own and _is_name(own) and api != "vector":
        return [*_registering(target), f"import {own.rpartition('.')[0]}"], own, named
    return ["import gymnasium as gym", *_registering(target)], "gym.make_vec" if api == "vector" else "gym.make", named


def _registering(target: str) -> list[str]:
    """The lines that register a suite's ids."""
    if target == "gymnasium":
        return []
    module, _, function = target.partition(":")
    if _is_name(module) and _is_name(function or module):
        lines = [f"import {module}", f"{module}.{function}()"]
        return lines if function else lines[:1]
    lines = ["import importlib", f"suite = importlib.import_module({module!r})", f"getattr(suite, {function!r})()"]
    return lines if function else lines[:2]


def _wrapped(call: str, wrapper: str) -> tuple[str | None, str]:
    """The module of a wrapper that is given as `MODULE:Class(ARGS)`, and the call inside that wrapper."""
    module, _, written = wrapper.partition(":")
    try:
        parsed = ast.parse(written if "(" in written else f"{written}()", mode="eval").body
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        parsed = None
    if not isinstance(parsed, ast.Call) or not _is_name(name := f"{module}.{ast.unparse(parsed.func)}"):
        return None, f"wrap({call}, {wrapper!r})"  # the reader must see that a wrapper is missing
    arguments = [_literal(ast.unparse(argument)) for argument in parsed.args]
    arguments += _keywords((str(given.arg), ast.unparse(given.value)) for given in parsed.keywords)
    return module, f"{name}({', '.join([call, *arguments])})"


def _keywords(given: Iterable[tuple[str, str]]) -> list[str]:
    return [
        f"{name}={_literal(value)}" if name.isidentifier() and _is_name(name) else f"**{{{name!r}: {_literal(value)}}}"
        for name, value in given
    ]


def _is_name(dotted: str) -> bool:
    return all(name.isidentifier() and not keyword.iskeyword(name) for name in dotted.split("."))


def _quoted(text: str) -> str:
    """A string literal, in double quotes where no escape is needed."""
    return f'"{text}"' if repr(text) == f"'{text}'" and '"' not in text else repr(text)


def _literal(source: str) -> str:
    """The value of a Python literal, written again. Anything else becomes a string."""
    try:
        return repr(ast.literal_eval(source))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return f"float({source!r})" if source in ("inf", "-inf", "nan") else repr(source)
