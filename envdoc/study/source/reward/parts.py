"""Picks from an expression the parts that a path leads to: `b` for `(1,)` in `(a, b)`."""

import ast

from envdoc.study.source.reward.writes import ANY, Path

Part = tuple[ast.expr, Path]  # with what is left of the path
CONVERSIONS = ("float", "int", "tuple", "list", "dict", "array", "asarray", "float32", "float64", "copy", "deepcopy")


def picked(expression: ast.expr, path: Path) -> list[Part] | None:
    """None where the expression computes its value, and does not just hold or convert another."""
    match expression:
        case ast.Tuple(items) | ast.List(items) if path:
            return _items(items, path)
        case ast.Dict(keys, values) if path:
            names = [key and (key.value if isinstance(key, ast.Constant) else ANY) for key in keys]
            return _entries(list(zip(names, values, strict=True)), path)
        case ast.Call(ast.Name("dict"), [], keywords) if path:
            return _entries([(keyword.arg, keyword.value) for keyword in keywords], path)
        case ast.Call(ast.Name(name) | ast.Attribute(_, name), [value]) if name in CONVERSIONS:
            return [(value, path)]
        case ast.Call(ast.Attribute(holder, "get" | "pop"), [ast.Constant(key), *default]):
            return [(holder, (key, *path)), *((value, path) for value in default)]
        case ast.ListComp(item, [ast.comprehension()]) | ast.DictComp(_, item) if path and _is_empty(item):
            return []
    return None


def operands(expression: ast.AST) -> list[ast.expr]:
    """The expressions that one is computed from."""
    found = []
    for child in ast.iter_child_nodes(expression):
        found += [child] if isinstance(child, ast.expr) else operands(child)
    return found


def bound_names(expression: ast.expr) -> set[ast.AST]:
    """The uses of the names that a comprehension or a lambda binds, which are not the function's variables."""
    if isinstance(expression, ast.Lambda):
        bound = {parameter.arg for parameter in expression.args.args}
    else:
        targets = [generator.target for generator in getattr(expression, "generators", [])]
        bound = {node.id for target in targets for node in ast.walk(target) if isinstance(node, ast.Name)}
    return {node for node in ast.walk(expression) if getattr(node, "id", None) in bound} if bound else set()


def _items(items: list[ast.expr], path: Path) -> list[Part]:
    index, rest = path[0], path[1:]
    if not isinstance(index, int):
        return [(item.value, path) if isinstance(item, ast.Starred) else (item, rest) for item in items]
    if index < 0:
        return _items(items[::-1], (-index - 1, *rest)) if _has_no_star(items[index:]) else _items(items, (ANY, *rest))
    for position, item in enumerate(items):
        if isinstance(item, ast.Starred):  # its length is not known, so what follows may be meant too
            return [(item.value, (index - position, *rest)), *_items(items[position + 1 :], (ANY, *rest))]
        if position == index:
            return [(item, rest)]
    return []


def _has_no_star(items: list[ast.expr]) -> bool:
    return not any(isinstance(item, ast.Starred) for item in items)


def _entries(entries: list[tuple[object, ast.expr]], path: Path) -> list[Part]:
    """A key of None stands for `**other`."""
    named = [(value, path[1:]) for key, value in entries if key is not None and key == path[0] and key is not ANY]
    possible = [(value, path[1:]) for key, value in entries if key is not None and ANY in (key, path[0])]
    return named or possible + [(value, path) for key, value in entries if key is None]


def _is_empty(expression: ast.expr) -> bool:
    """Whether it only lays out a table: `{action: [] for action in actions}`."""
    if isinstance(expression, ast.ListComp | ast.DictComp):
        return _is_empty(expression.elt if isinstance(expression, ast.ListComp) else expression.value)
    return isinstance(expression, ast.List) and not expression.elts
