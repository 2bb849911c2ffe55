"""Which env, and all that is known of it."""

from typing import Literal

from pydantic import Field

from envdoc.model.agents import Agents, ApiName
from envdoc.model.base import Depth, Failure, Location, Number, Record, Status, Text
from envdoc.model.behaviour import Answer, Limit, Randomness, Sample, Transitions
from envdoc.model.code import Code
from envdoc.model.experiments import Experiments
from envdoc.model.features import Feature, Inner, Space
from envdoc.model.findings import Remark
from envdoc.model.fingerprints import Fingerprint, Replays
from envdoc.model.runs import Reached, Starts
from envdoc.model.scores import SCORE_TIMERS, Score

HeldBack = Literal["network", "device", "file"]  # what an env would have touched, had it been played
Autoreset = Literal["next-step", "same-step", "disabled"]
CONTACTS = {"network": "a network connection", "device": "a device", "file": "a file of the caller's"}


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


class Registration(Record):
    """What the registry says of an id. Values are Python source text."""

    id: str
    name: str  # the id without its version
    version: int | None = None
    entry_point: str | None = None
    apis: list[ApiName] = Field(default=["gymnasium"], min_length=1)  # that make the id; it is played with the first
    kwargs: dict[str, str] = {}
    max_episode_steps: int | None = None
    reward_threshold: Number | None = None
    nondeterministic: bool = False
    in_registry: bool = True  # false for a class, factory or live env that was named directly

    @property
    def api(self) -> ApiName:
        return self.apis[0]

    @property
    def has_spaces_by_agent(self) -> bool:
        """Whether its API is PettingZoo's. In Gymnasium's, an agent has a part of the env's spaces."""
        return self.api in ("aec", "parallel")


class Vectorised(Record):
    """The vector env of an id. Its spaces are those of one copy."""

    observation_space: Space
    action_space: Space
    autoreset: Autoreset | None = None  # null where it declares none
    has_other_spaces: bool = False  # than `gym.make` gives


class Preview(Record):
    """Files are relative to the catalog."""

    animation: str | None = None
    still: str | None = None
    width: int | None = None
    height: int | None = None
    text: str | None = None
    problem: str | None = None
    broken: bool = False  # the problem is the env's own, not a missing display or package
    shows: Literal["random", "best-return", "policy"] = "random"
    policy: str | None = None  # of which it shows a typical episode
    wrong_frame: str | None = None  # what `render` gave, where that was no picture of uint8
    changes_run: Answer = Answer()  # rendering does


class Link(Record):
    title: str
    url: str


class Note(Record):
    ids: list[str]
    suite: str | None = None
    text: Text
    research: list[Link] = []


class Property(Record):
    """One of the D-SOAKED properties."""

    value: str | None = None
    fact: Answer = Answer()


class Env(Record):
    suite: str
    spec: Registration
    depth: Depth = "spec"
    held_back: HeldBack | None = None  # why it is at spec depth, though no one asked for that
    status: Status = "ok"
    failure: Failure | None = None

    variant: str | None = None
    made_with: dict[str, str] = {}  # kwargs from notes and flags
    wrapped_with: list[str] = []  # wrappers from flags, innermost first
    env_class: str | None = None
    source: Location | None = None
    source_url: str | None = None
    docstring: Text | None = None
    documented_by: str | None = None  # the parent whose docstring it is, where the class only sets parameters
    defaults: dict[str, str | None] = {}  # constructor arguments; null for one with no default
    code_strings: list[str] = []  # documented names that its code quotes, which may be rare `info` keys
    code: Code = Code()
    packages: dict[str, str] = {}
    wrappers: list[str] = []
    own_wrappers: list[str] = []  # those that `gym.make` does not add to every env
    action_repeat: int = 1  # steps of the env inside for each of the agent's; the most, where that varies
    repeated_by: list[str] = []  # the wrappers that repeat actions
    inner: Inner | None = None  # set where wrappers change the observation or the action
    render_modes: list[str] = []
    render_fps: Number | None = None
    dt: Number | None = None
    family: str | None = None
    explainer: str | None = None  # envdoc's own Markdown, where one docstring serves many tasks. It is not docs
    simulator: dict[str, str] = {}

    several_agents: Answer = Answer()
    agents: Agents | None = None
    vector: Vectorised | None = None

    observation_space: Space | None = None  # in PettingZoo: one agent's, or where they differ each group's
    action_space: Space | None = None
    features: list[Feature] = []
    reward_range: list[tuple[Number, Number]] = []  # declared, per component
    limit: Limit | None = None

    sample: Sample | None = None
    reached: Reached | None = None
    scores: list[Score] = []  # a policy with an exact score may have a measured one too
    why_not_learned: str | None = None  # completes "No policy was learned, since"
    starts: Starts | None = None
    cut_short: bool = False
    cutoffs: dict[str, int] = {}  # for each timer that ran out, how often its stage had asked it by then
    rounding: Number | None = None  # the largest difference between replays, where all were mere rounding
    randomness: Randomness = Randomness()
    goal_varies: Answer = Answer()
    hidden_state: Answer = Answer()
    flat_opening: Answer = Answer()
    transitions: Transitions | None = None
    experiments: Experiments = Experiments()
    fingerprints: list[Fingerprint] = []  # of a few random runs, for `diff`, and for a lock without kept runs
    replays: Replays | None = None  # only while locking or checking

    notes: list[Note] = []
    documents: list[Text] = []  # the pages that the config ties to this id
    tags: dict[str, Answer] = {}
    properties: dict[str, Property] = {}
    variants: dict[str, "Env"] = {}
    policy_sample: Sample | None = None
    remarks: list[Remark] = []
    preview: Preview | None = None

    @property
    def id(self) -> str:
        return self.spec.id

    @property
    def recipe(self) -> Recipe:
        return Recipe(
            suite=self.suite, id=self.id, variant=self.variant, kwargs=self.made_with, wrappers=self.wrapped_with
        )

    @property
    def name(self) -> str:
        """`ID@variant`, or the id alone."""
        return str(self.recipe)

    @property
    def key(self) -> tuple[str, str]:
        return self.recipe.key

    @property
    def is_slow(self) -> bool:
        """Whether the time budget cut more than the scores short, so that play may have missed much."""
        return self.cut_short and not (self.cutoffs and self.cutoffs.keys() <= set(SCORE_TIMERS))

    @property
    def acts_jointly(self) -> bool:
        """Whether a step's action and observation are those of several agents together."""
        return bool(self.several_agents.value and self.agents and self.agents.step == "cycle")

    @property
    def with_variants(self) -> list["Env"]:
        return [self, *self.variants.values()]

    @property
    def arguments(self) -> dict[str, str | None]:
        """What this id is made with."""
        return {**self.code.passable, **self.defaults, **self.spec.kwargs, **self.made_with}

    @property
    def tag_list(self) -> list[str]:
        """From 1A to 11, even if a tool has sorted the catalog's keys as text."""
        held = (tag for tag, fact in self.tags.items() if fact.value)
        return sorted(held, key=lambda tag: (len(tag.rstrip("AB")), tag))

    def tag(self, name: str) -> Answer:
        return self.tags.get(name, Answer())

    def leaves(self, role: str) -> list[Feature]:
        return [feature for feature in self.features if feature.role == role]

    def space(self, role: str) -> Space | None:
        if role == "state":
            return self.agents.state_space if self.agents else None
        return self.observation_space if role == "observation" else self.action_space
