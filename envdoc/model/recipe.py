"""Which env: all that is needed to make it, and the name that it goes by."""

from envdoc.model.base import Record


class Changes(Record):
    """What flags add to a recipe."""

    kwargs: dict[str, str] = {}
    wrappers: list[str] = []

    def __bool__(self) -> bool:
        return bool(self.kwargs or self.wrappers)


class Recipe(Record):
    """The key of records, the cache, the lock and findings. It prints as `ID@variant`."""

    suite: str
    id: str
    variant: str | None = None
    kwargs: dict[str, str] = {}  # beyond the registered ones, as Python source
    wrappers: list[str] = []  # `MODULE:Class(ARGS)`, innermost first

    def __str__(self) -> str:
        return f"{self.id}@{self.variant}" if self.variant else self.id

    @property
    def key(self) -> tuple[str, str]:
        return self.suite, str(self)
