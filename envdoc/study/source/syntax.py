"""Parses source files, once each, and walks their statements.

A statement's own nodes are those of its expressions: an `if` owns its test, and not its blocks. A function's
statements leave out the functions and classes that are defined in it, since those run only when they are called.
"""

import ast
import linecache
import warnings
from collections.abc import Iterator
from functools import cache
from types import CodeType


class SourceFile:
    """A file's lines, with its functions and the nesting of its statements."""

    def __init__(self, path: str, lines: list[str]) -> None:
        self.path, self.lines = path, lines
        with warnings.catch_warnings(action="ignore"):  # the import has warned already
            self.tree = ast.parse("".join(lines))
        self.parents: dict[ast.AST, ast.stmt] = {}  # the statement that holds each statement
        self.functions: dict[tuple[int, str], ast.FunctionDef] = {}  # by first line and name, as code objects give them
        self._mentioning: dict[str, list[ast.FunctionDef]] = {}
        for statement in self.tree.body:
            self._index(statement)

    def _index(self, statement: ast.stmt) -> None:
        if isinstance(statement, ast.FunctionDef):
            first = min([statement.lineno, *(decorator.lineno for decorator in statement.decorator_list)])
            self.functions[first, statement.name] = statement
        for block in blocks(statement):
            for child in block:
                self.parents[child] = statement
                self._index(child)

    def definition(self, code: CodeType) -> ast.FunctionDef | None:
        """The source of a function. A lambda is given as the `def` that it is short for."""
        key = (code.co_firstlineno, code.co_name)
        if key not in self.functions and code.co_name == "<lambda>":
            found = [node for node in ast.walk(self.tree) if isinstance(node, ast.Lambda) and node.lineno == key[0]]
            if len(found) == 1:
                body: list[ast.stmt] = [ast.copy_location(ast.Return(found[0].body), found[0].body)]
                definition = ast.FunctionDef(name=code.co_name, args=found[0].args, body=body, decorator_list=[])
                self._index(ast.copy_location(definition, found[0]))
        return self.functions.get(key)

    def mentioning(self, word: str) -> list[ast.FunctionDef]:
        """The functions whose text has a word, which is quick to ask and rules out most."""
        if word not in self._mentioning:
            spans = {node: self.lines[node.lineno - 1 : node.end_lineno] for node in self.functions.values()}
            self._mentioning[word] = [node for node, lines in spans.items() if word in "".join(lines)]
        return self._mentioning[word]

    def constant(self, name: str, within: ast.stmt | None = None) -> ast.stmt | None:
        """The statement that assigns a name at the top of the file, or of a class."""
        body: list[ast.stmt] = getattr(within or self.tree, "body", [])
        assignments = (found for found in body if isinstance(found, ast.Assign | ast.AnnAssign))
        return next((found for found in assignments if getattr(expressions(found)[0], "id", None) == name), None)

    def enclosing(self, statement: ast.stmt) -> Iterator[tuple[ast.stmt, list[ast.stmt], ast.stmt]]:
        """The statements around one, outwards to its function. Each comes with its block and child on that way."""
        while parent := self.parents.get(statement):
            yield parent, next(block for block in blocks(parent) if statement in block), statement
            if isinstance(parent, ast.FunctionDef):
                return
            statement = parent


@cache
def parse(path: str) -> SourceFile | None:
    """None for code that has no file, as in a notebook, or whose file is no longer Python."""
    lines = linecache.getlines(path)
    try:
        return SourceFile(path, lines) if lines else None
    except (SyntaxError, ValueError):
        return None


def blocks(statement: ast.stmt) -> list[list[ast.stmt]]:
    """The indented parts of a statement."""
    if isinstance(statement, ast.Match):
        return [case.body for case in statement.cases]
    if not hasattr(statement, "body"):
        return []
    handlers = [handler.body for handler in getattr(statement, "handlers", [])]
    found = [statement.body, *handlers, getattr(statement, "orelse", []), getattr(statement, "finalbody", [])]
    return [block for block in found if block]


@cache
def statements(parent: ast.stmt) -> list[ast.stmt]:
    """All that a function or a compound statement runs, in the order of the file."""
    found = []
    for block in blocks(parent):
        for child in block:
            if not isinstance(child, ast.FunctionDef | ast.ClassDef):
                found += [child, *statements(child)]
    return found


def expressions(statement: ast.stmt) -> list[ast.expr]:
    """The expressions of a statement, without those of its indented parts."""
    if isinstance(statement, ast.With):
        return [item.context_expr for item in statement.items]
    return [child for child in ast.iter_child_nodes(statement) if isinstance(child, ast.expr)]


@cache
def nodes(statement: ast.stmt) -> list[ast.AST]:
    """Every node of a statement's own expressions."""
    return [node for expression in expressions(statement) for node in ast.walk(expression)]


@cache
def walk(parent: ast.stmt) -> list[tuple[ast.stmt, ast.AST]]:
    """Every node within a function or a compound statement, with the statement that owns it."""
    return [(statement, node) for statement in statements(parent) for node in nodes(statement)]


def own_lines(statement: ast.stmt) -> range:
    """The lines of a simple statement, or those of a compound one's heading."""
    if not blocks(statement):
        return range(statement.lineno, (statement.end_lineno or statement.lineno) + 1)
    ends = [expression.end_lineno or 0 for expression in expressions(statement)]
    return range(statement.lineno, max([statement.lineno, *ends]) + 1)


def called_name(call: ast.Call) -> str:
    """The last word of what is called: `clip` for `np.clip(x)`."""
    return str(getattr(call.func, "attr", None) or getattr(call.func, "id", ""))


def names(expression: ast.AST) -> set[str]:
    """The plain names in an expression: `np` and `x` in `np.clip(x.low)`."""
    return {node.id for node in ast.walk(expression) if isinstance(node, ast.Name)}
