"""Compares two envs, two datasets or two catalogs."""

from collections.abc import Callable, Container, Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import TypeVar

from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.fingerprints import OF_RANDOM_RUNS, differences_by_run, earliest_in_each_part
from envdoc.model.specification import Specification
from envdoc.plumbing import wording
from envdoc.views import agents, comparable, env_facts, replayed
from envdoc.views.cells import Row

Side = TypeVar("Side", Env, Dataset)
# The facts that are compared. Sampled statistics are not among them, since they differ by chance.
DECLARED = ("reward_threshold", "dt", "declared_reward", "max_steps", "render_modes", "wrapped_with")
MEASURED = ("reproducible", "random_start", "random_step", "history_dependent", "tags", "info_keys")
_NAMES = {"max_steps": "time limit", "declared_reward": "declared reward range"}  # other lines go by the fact's key
_PARTS = {
    "observation": ("dynamics", "checksum of the observations"),
    "reward": ("reward", "sum"),
    "ending": ("episode ends", "count"),
}


@dataclass(frozen=True)
class Line:
    """One thing that is compared, as both sides have it. None is a side that lacks it."""

    subject: str
    fact: str
    a: str | None
    b: str | None
    differs: bool = True
    words: tuple[str, str] | None = None  # for readers, where `a` and `b` are a bare yes or no
    summary: str | None = None  # a sentence, where `a` and `b` are sums that say little by themselves

    @property
    def sides(self) -> tuple[str, str]:
        """Both sides, as a reader sees them."""
        return self.words or (self.a or "absent", self.b or "absent")

    @property
    def verdict(self) -> str:
        """Whether a dataset's feature fits an env's."""
        if self.differs:
            return "MISFIT"
        return "fits" if self.a and self.b else "one side only"

    @property
    def row(self) -> Row:
        """The line, as a program gets it."""
        return {name: value for name, value in asdict(self).items() if name != "words" and (value or name != "summary")}


def _changed(subject: str, a: dict[str, str], b: dict[str, str]) -> list[Line]:
    return [Line(subject, fact, a.get(fact), b.get(fact)) for fact in a | b if a.get(fact) != b.get(fact)]


def envs(a: Env, b: Env) -> list[Line]:
    subject = _subject(a.name, b.name)
    if a.status != "ok" or b.status != "ok":  # one side was not fully seen
        return _changed(subject, comparable.registration(a), comparable.registration(b))
    arguments = a.arguments.keys() | b.arguments.keys()
    spaces = comparable.spaces(Specification.of(a)), comparable.spaces(Specification.of(b))
    lines = [
        *_changed(subject, *spaces),
        *_of_facts(subject, DECLARED, a, b),
        *_of_agents(subject, a, b),
        *_changed(subject, _settings(a, arguments), _settings(b, arguments)),
        *_of_facts(subject, MEASURED if "spec" not in (a.depth, b.depth) else (), a, b),
    ]
    lines.sort(key=lambda line: line.a is None)  # what is new comes last
    if _of_action(spaces[0]) == _of_action(spaces[1]) and _players(a) == _players(b):  # or the runs took other actions
        lines += _of_random_runs(subject, a, b, has_same_observations=spaces[0] == spaces[1])
    return lines


def _of_facts(subject: str, keys: Sequence[str], a: Env, b: Env) -> Iterator[Line]:
    """A line for each of these facts that differs. A measured "not seen" does not differ from a declared "no"."""
    for fact in env_facts.named(*keys):
        name = _NAMES.get(fact.key, fact.key.replace("_", " "))
        if fact.kind == "yes-no":
            old, new = wording.yes_no(fact.get(a)), wording.yes_no(fact.get(b))
            line = Line(subject, name, old, new, words=(fact.text(a), fact.text(b)))
        else:
            line = Line(subject, name, fact.in_comparison(a), fact.in_comparison(b))
        if line.a != line.b:
            yield line


def _of_agents(subject: str, a: Env, b: Env) -> Iterator[Line]:
    """Only where both sides know: one may be from an older catalog, or may never have been paid."""
    one, other = (agents.label(env.agents.names) if env.agents else None for env in (a, b))
    lines = list(_of_facts(subject, env_facts.OF_AGENTS, a, b))
    if agents.count(a) == agents.count(b) and one != other:
        lines.append(Line(subject, "names of the agents", one, other))
    return (line for line in lines if line.a and line.b)


def _settings(env: Env, arguments: Container[str]) -> dict[str, str]:
    """`arguments` are those of either side, so that a setting has one name where only one side takes it as one."""
    settings = comparable.settings(env)
    return {f"argument {name}" if name in arguments else name: value for name, value in settings.items()}


def _players(env: Env) -> object:
    """How many agents a step's action is for, where the spaces do not say."""
    return (len(env.agents.names), env.agents.step) if env.agents and env.spec.has_spaces_by_agent else None


def _of_action(spaces: dict[str, str]) -> dict[str, str]:
    return {name: text for name, text in spaces.items() if name.startswith("action")}


def _of_random_runs(subject: str, a: Env, b: Env, has_same_observations: bool) -> Iterator[Line]:
    """The earliest difference in each of dynamics, reward and endings, as far as both sides ran."""
    earliest = earliest_in_each_part(differences_by_run(a.fingerprints, b.fingerprints, OF_RANDOM_RUNS))
    earliest = [(run, found) for run, found in earliest if has_same_observations or found.part != "observation"]
    has_same_dynamics = all(found.part != "observation" for _, found in earliest)
    for run, found in earliest:
        name, noun = _PARTS[found.part]
        where = f"{noun} at step {found.step} of seed {run.seed}"
        summary = replayed.sentence(a, b, run, found, has_same_dynamics)
        yield Line(subject, f"{name} ({where})", f"{found.was:g}", f"{found.now:g}", summary=summary)


def datasets(a: Dataset, b: Dataset) -> list[Line]:
    subject = _subject(a.name, b.name)
    lines = _changed(subject, comparable.of_dataset(a), comparable.of_dataset(b))
    stated = {f"{line.fact} in the frames" for line in lines}
    of_frames = _changed(subject, comparable.of_frames(a), comparable.of_frames(b))
    return lines + [line for line in of_frames if line.a and line.b and line.fact not in stated]


def catalogs(a: Catalog, b: Catalog) -> list[Line]:
    sides = [[variant for env in side.envs for variant in env.with_variants] for side in (a, b)]
    # A suite may be renamed between releases, so ids are matched alone where they are unique.
    is_unique = all(len({env.name for env in side}) == len(side) for side in sides)
    old, new = ({env.name if is_unique else ":".join(env.key): env for env in side} for side in sides)
    return _by_name(old, new, "id", envs) + dataset_lists(a.datasets, b.datasets)


def dataset_lists(a: list[Dataset], b: list[Dataset]) -> list[Line]:
    old, new = ({dataset.name: dataset for dataset in side} for side in (a, b))
    return _by_name(old, new, "dataset", datasets)


def _by_name(
    old: dict[str, Side], new: dict[str, Side], noun: str, compare: Callable[[Side, Side], list[Line]]
) -> list[Line]:
    """The differences of each name that both have, and a line for each name that only one has."""
    lines = []
    for name in old | new:
        if name not in new:
            lines.append(Line(name, noun, "present", None))
        elif name not in old:
            lines.append(Line(name, noun, None, "present"))
        else:
            lines += compare(old[name], new[name])
    return lines


def _subject(a: str, b: str) -> str:
    return a if a == b else f"{a} → {b}"
