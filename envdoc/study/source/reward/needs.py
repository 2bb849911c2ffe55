"""What is left to explain while working back from the reward."""

import ast
import itertools
from typing import NamedTuple

from envdoc.study.source import functions, live
from envdoc.study.source.functions import Function
from envdoc.study.source.live import UNKNOWN
from envdoc.study.source.reward import parts, writes
from envdoc.study.source.reward.writes import Path

MAX_PATH = 6
CONDITION_DEPTH = 3  # how many statements back a condition is explained


class Role(NamedTuple):
    """How an expression bears on the reward."""

    is_reward: bool = True  # it is the reward, or is added to it, and is no mere operand
    depth_left: int | None = None  # set where it only decides which formula applies

    @property
    def is_condition(self) -> bool:
        return self.depth_left is not None

    @property
    def operand(self) -> "Role":
        return self._replace(is_reward=False)

    def condition(self, depth: int = CONDITION_DEPTH) -> "Role":
        return Role(False, depth if self.depth_left is None else min(depth, self.depth_left))


class Need(NamedTuple):
    """A part of an expression's value that the reward depends on."""

    function: Function
    statement: ast.stmt
    expression: ast.expr
    path: Path
    role: Role

    def part(self, expression: ast.expr, path: Path = (), role: Role | None = None) -> "Need":
        return Need(self.function, self.statement, expression, path[:MAX_PATH], role or self.role)

    def operands(self) -> list["Need"]:
        """What the expression is computed from. A method that can't be followed may use all of its object."""
        found = parts.operands(self.expression)
        if isinstance(self.expression, ast.Call) and isinstance(called := self.expression.func, ast.Attribute):
            found[0] = called if self.function.is_this(called.value) else called.value
        return [self.part(operand, (), self.role.operand) for operand in found]

    def with_keys(self) -> ast.expr:
        """The expression with the keys that its path starts with: `self.config["speed"]` for `self.config`."""
        expression = self.expression
        for key in itertools.takewhile(lambda key: isinstance(key, str), self.path):
            if writes.is_attribute(key):
                expression = ast.Attribute(expression, key[1:])
            else:
                expression = ast.Subscript(expression, ast.Constant(key))
        return expression

    def native_call(self, packages: set[str]) -> str | None:
        """What the expression calls, if that is compiled code of the env's packages or of an object that it holds."""
        if not isinstance(self.expression, ast.Call):
            return None
        called = self.function.value(self.expression.func)
        if called is UNKNOWN or not callable(called) or isinstance(called, type) or hasattr(called, "__code__"):
            return None
        if functions.read(live.member(called, "__call__")):
            return None
        owner = getattr(called, "__objclass__", called)
        module = getattr(owner, "__module__", None) or type(getattr(called, "__self__", called)).__module__
        is_held = any(map(self.function.is_this, ast.walk(self.expression.func)))
        is_simulator = (is_held or module.partition(".")[0] in packages) and not live.is_library(module)
        return ast.unparse(self.expression.func) if is_simulator or module == "ctypes" else None
