"""Values from Python source, which is parsed and never run."""

import ast
from typing import Any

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
