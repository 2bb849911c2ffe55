"""What an env's source code says about it."""

from envdoc.model.base import Location, Record

CODE_VARIABLES = "variables in the code"  # as a label's source. Such a name may be a formula


class Excerpt(Record):
    """Some lines of one function."""

    function: str
    location: Location
    lines: list[tuple[int, str]]  # each with its number in the file


class ResultCode(Record):
    """The lines that one result of a step or reset, such as the reward, depends on."""

    excerpts: list[Excerpt] = []
    settings: dict[str, str] = {}  # the values, for this id, of the constants that the lines read
    native: str | None = None  # the call into native code that the result comes from
    cut: bool = False  # the most distant lines are left out, for length


class Code(Record):
    """What reading an env's code shows."""

    reward: ResultCode | None = None
    ending: ResultCode | None = None  # of `terminated` and `truncated`
    start_draws: ResultCode | None = None  # the lines of a reset that draw random numbers
    step_draws: ResultCode | None = None
    passed_on: dict[str, str | None] = {}  # what base classes get, through **kwargs or from a subclass, with its value
    fixed: list[str] = []  # those of `passed_on` that a subclass sets, and that therefore can't be passed
    takes_any_kwarg: bool = False  # **kwargs end somewhere that can't be followed
    reset_options: list[str] | None = None  # the keys that reset reads; null where they can't all be told
    names: list[str] = []  # documented names among its classes' arguments, its attributes and its settings
    settings: dict[str, str] = {}  # documented keys of its dicts of settings, with their numbers
    make: str | None = None  # the suite's own, such as `mo_gymnasium.make`

    @property
    def passable(self) -> dict[str, str | None]:
        """The arguments of base classes that a user can pass, with their defaults."""
        return {name: default for name, default in self.passed_on.items() if name not in self.fixed}
