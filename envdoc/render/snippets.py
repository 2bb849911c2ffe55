"""Python that a reader can copy: one call that makes an env, and short programs that repeat a finding."""

import ast
import keyword

from markupsafe import Markup

from envdoc.model.behaviour import Witness
from envdoc.model.envs import Env
from envdoc.render.environment import snippet


def program(env: Env, target: str, witness: Witness | None = None) -> Markup:
    masked = bool(env.sample and env.sample.masked and env.action_space and env.action_space.kind == "Discrete")
    return snippet(imports=_imports(target), make=_make_call(env), witness=witness, masked=masked)


def _is_name(dotted: str) -> bool:
    return all(name.isidentifier() and not keyword.iskeyword(name) for name in dotted.split("."))


def _imports(target: str) -> list[str]:
    module, _, function = target.partition(":")
    if not _is_name(module) or not _is_name(function or module):
        return ["import importlib", f"suite = importlib.import_module({module!r})"] + [
            f"getattr(suite, {function!r})()"
        ] * bool(function)
    return [f"import {module}"] * (target != "gymnasium") + [f"{module}.{function}()"] * bool(function)


def _make_call(env: Env) -> str:
    arguments = [
        f"{name}={_literal(value)}" if name.isidentifier() and _is_name(name) else f"**{{{name!r}: {_literal(value)}}}"
        for name, value in env.made_with.items()
    ]
    id = f'"{env.id}"' if repr(env.id) == f"'{env.id}'" and '"' not in env.id else repr(env.id)
    return f"gym.{'make_vec' if env.spec.vector_only else 'make'}({', '.join([id, *arguments])})"


def _literal(source: str) -> str:
    """A saved catalog may hold any text here, and a reader will run it."""
    try:
        return repr(ast.literal_eval(source))
    except (ValueError, SyntaxError, TypeError, RecursionError, MemoryError):
        return f"float({source!r})" if source in ("inf", "-inf", "nan") else repr(source)
