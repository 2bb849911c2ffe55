"""Values from Python source, which is parsed and never run."""

import ast
import re
from typing import Any, NamedTuple, Self

_NUMBERS = {"inf": float("inf"), "nan": float("nan")}


class _NamedNumbers(ast.NodeTransformer):
    """`repr` writes inf and nan as names, which are no literals to Python."""

    def visit_Name(self, node: ast.Name) -> ast.expr:
        return ast.Constant(_NUMBERS[node.id]) if node.id in _NUMBERS else node


def value(source: str | ast.expr) -> Any:
    """The value of a literal. Anything else raises `ValueError`."""
    try:
        tree = ast.parse(source.strip(), mode="eval").body if isinstance(source, str) else source
        return ast.literal_eval(_NamedNumbers().visit(tree))
    except (SyntaxError, TypeError, RecursionError, MemoryError) as error:
        raise ValueError(str(error)) from error


def source(typed: str | ast.expr) -> str:
    """The source of a literal for what a person typed: that literal, or else the text as a string."""
    try:
        written = repr(value(typed))
        value(written)  # `...` is a literal, but its repr is not
    except ValueError:
        return repr(typed if isinstance(typed, str) else ast.unparse(typed))
    return written


def in_order(source: str) -> str:
    """The source of a value with each dict's items sorted. What is not Python stays as it is."""
    if source.count(":") < 2:
        return source
    try:
        tree = ast.parse(re.sub(r"<([\w.]+) object>", r"\1()", source), mode="eval")
        dicts = [node for node in ast.walk(tree) if isinstance(node, ast.Dict) and len(node.keys) > 1]
        for node in dicts:
            items = sorted(zip(node.keys, node.values, strict=True), key=lambda item: ast.unparse(item[0] or item[1]))
            node.keys, node.values = [key for key, _ in items], [value for _, value in items]
        return ast.unparse(tree) if dicts else source
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return source


class Call(NamedTuple):
    """`NAME(ARGS)`, with the source of a literal for each argument."""

    name: str
    arguments: list[str]
    keywords: dict[str, str]

    @classmethod
    def parse(cls, typed: str) -> Self:
        """The brackets may be left out. Raises `ValueError` unless it is one call with plain arguments."""
        name, bracket, rest = typed.strip().partition("(")
        try:
            call = ast.parse(f"f({rest if bracket else ')'}", mode="eval").body
        except (SyntaxError, RecursionError, MemoryError) as error:
            raise ValueError("its arguments are not valid Python") from error
        if not isinstance(call, ast.Call) or not isinstance(call.func, ast.Name):
            raise ValueError("it is more than one call")
        for argument in [*call.args, *(keyword.value for keyword in call.keywords)]:
            if isinstance(argument, ast.Lambda | ast.Starred):
                raise ValueError("an argument is code, and only literals are read")
        keywords = {keyword.arg or "**": source(keyword.value) for keyword in call.keywords}
        return cls(name.strip(), list(map(source, call.args)), keywords)

    def __str__(self) -> str:
        arguments = [*self.arguments, *map("=".join, self.keywords.items())]
        return f"{self.name}({', '.join(arguments)})" if arguments else self.name
