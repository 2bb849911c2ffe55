"""How wrappers change what the agent sees of the env inside them."""

from envdoc.model.base import Record
from envdoc.model.features import Feature


class Counterpart(Record):
    """The dimension of the env inside that one of the agent's dimensions shows or sets. Of a Discrete, the value."""

    key: str
    index: int
    age: int = 0  # how many of the agent's steps old it is
    transformed: bool = False  # it depends on that dimension alone, but does not equal it


class Inner(Record):
    """The env inside wrappers that change its observation or its action."""

    features: list[Feature]
    changed: list[str]  # "observation", "action" or both
    counterparts: dict[str, dict[int, Counterpart]] = {}  # by the agent's feature and index, where they were found
