"""What a rule is, and what its function has at hand: the catalog's ids, and words for the run that shows a finding."""

import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from functools import cache
from typing import Literal, NamedTuple

from envdoc.check.claims import Claim, Verdict
from envdoc.config import Project
from envdoc.model.base import Location
from envdoc.model.catalog import Catalog
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.findings import Finding, Severity
from envdoc.model.runs import Run
from envdoc.views import agents
from envdoc.written import naming

MAX_ACTIONS_TEXT = 80  # characters
OF_FRAMES = "frames:"  # begins the key of a finding that only a dataset's frames can show


class Breach(NamedTuple):
    """What a rule's function reports. The gate adds the rule, the subject and the severity to make a finding."""

    message: str
    key: str = ""  # see `Finding.key`
    location: Location | None = None  # the subject's own place if none is given
    is_warning: bool = False  # whatever the rule's severity


class Ids:
    """A catalog's ids, indexed once: a search of them for each claim would take minutes in a large suite."""

    def __init__(self, catalog: Catalog) -> None:
        specs = [spec for suite in catalog.suites for spec in suite.registered]
        self.registered = {spec.id for spec in specs}.union(*(suite.other_ids for suite in catalog.suites))
        unversioned = {re.sub(r"-v\d+$", "", id) for id in self.registered}  # each means the latest version
        self.makeable = self.registered | unversioned
        self.namespaces = {id.rpartition("/")[0] for id in self.registered}
        self.envs = catalog.by_name()
        self.apis = {spec.id: spec.apis for spec in specs if spec.in_registry}
        self.by_class = {
            env.env_class.rpartition(".")[2]: env for env in catalog.envs if env.env_class and not env.failure
        }
        self.meant_by = cache(lambda name: naming.exactly(name, specs) or naming.family(name, specs))

        self._entry_points: dict[str, set[str | None]] = defaultdict(set)
        for spec in specs:
            self._entry_points[spec.id].add(spec.entry_point)
            self._entry_points[spec.name].add(spec.entry_point)

    def shares_entry_point(self, id: str, env: Env) -> bool:
        """Whether the id, with or without its version, is registered with the env's class or factory."""
        return env.spec.entry_point in self._entry_points.get(id, ())


FindInDataset = Callable[[Dataset, Catalog], Iterable[Breach]]
Judge = Callable[[Claim, Env, Ids], Verdict | None]  # None where the record can't tell


@dataclass(frozen=True, kw_only=True)
class Rule:
    """What every rule has. The gate applies each `EnvRule`, `DatasetRule` and `ClaimRule`; others need a caller."""

    name: str
    explanation: str  # Markdown that completes "Fires when", without a full stop
    severity: Severity = "error"
    needs: Literal["spec", "run"] = "spec"  # without a run, the silence of a rule that needs one means nothing
    gives_way_to: tuple[str, ...] = ()  # where one of these fires for the subject, that is the cause

    def finding(self, breach: Breach, subject: str, suite: str | None, place: Location | None) -> Finding:
        """A breach of this rule by a subject, which is defined at `place`."""
        location = breach.location or place
        severity: Severity = "warning" if breach.is_warning else "error"
        return Finding(
            rule=self.name,
            subject=subject,
            suite=suite,
            message=breach.message,
            key=breach.key,
            location=location,
            severity=severity,
        )


@dataclass(frozen=True, kw_only=True)
class EnvRule(Rule):
    """A rule that reads one env's record. If it needs a run it reads each variant too, since each is played apart."""

    find: Callable[[Env, Project], Iterable[Breach]]
    find_in_dataset: FindInDataset | None = None  # where a dataset can have the same fault


@dataclass(frozen=True, kw_only=True)
class DatasetRule(Rule):
    """A rule that reads one dataset's record."""

    find: FindInDataset


class ProjectRule(Rule):
    """A rule whose subject is a glob or a file of the project. It is applied where those are read."""


@dataclass(frozen=True, kw_only=True)
class ClaimRule(Rule):
    """A rule that holds what the docs state against the env."""

    read: Callable[[str], Iterable[Claim]]  # from Markdown
    judge: Judge
    wording: Mapping[str, str]  # by `Claim.about`: completes "It says that", with {part} and {stated}


def for_some_agent(judge: Judge) -> Judge:
    """A judge of what is said of a space, for an env with several agents too.

    The text may mean the whole env, any one group of like agents, or an observation apart from its mask.
    So a claim is false only if it is false for every group.
    """

    def of_agents(claim: Claim, env: Env, ids: Ids) -> Verdict | None:
        if not env.agents:
            return judge(claim, env, ids)
        if claim.about == "container":  # a tuple or a dict may be what holds all agents' parts
            return None
        whole = None if env.spec.has_spaces_by_agent else judge(claim, env, ids)
        each = {
            view.label: _most_telling([judge(claim, one, ids) for one in (agents.without_mask(view.env), view.env)])
            for view in agents.groups(env)
        }
        found = _most_telling([whole, *each.values()])
        if not found or found.holds is not False or found is whole:
            return found
        if not all(each.values()):
            return None
        truths = [f"for {who} {verdict.truth}" for who, verdict in each.items() if verdict]
        return found._replace(truth="; ".join(truths)) if truths[1:] else found

    return of_agents


def _most_telling(verdicts: list[Verdict | None]) -> Verdict | None:
    """One that confirms, or else one that does not refute, or else the first."""
    return min(filter(None, verdicts), key=lambda one: (True, None, False).index(one.holds), default=None)


def run_at(env: Env, index: int | None) -> Run | None:
    """The kept run that a record points to, if it points to one."""
    return env.reached.runs[index] if env.reached and index is not None else None


def shown_by(env: Env, run: Run | None) -> str:
    """How to repeat a run, as a clause to follow what its last step showed. It is empty where no run was kept."""
    if run is None:
        return ""
    if not run.steps:
        return f" (at the reset with seed {run.seed})"
    held = (json.dumps(action) + (f" ×{times}" if times > 1 else "") for action, times in run.holds)
    actions = f"actions: {', '.join(held)}"
    option = "--runs" if env.reached and run in env.reached.runs else "--format json"
    how = actions if len(actions) <= MAX_ACTIONS_TEXT else f"`envdoc show {env.name} {option}` gives the actions"
    return f" (step {run.steps} from seed {run.seed}; {how})"
