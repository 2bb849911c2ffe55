"""Applies every rule, then the project's severities, ignores and baseline."""

from collections.abc import Sequence
from dataclasses import dataclass

from envdoc.check import baseline, lock, statements
from envdoc.check.baseline import FindingId
from envdoc.check.rule import OF_FRAMES, EnvRule, ProjectRule
from envdoc.check.rules import FOR_DATASETS, RULES, coverage, upkeep
from envdoc.check.statements import Judged
from envdoc.config import Project
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.plumbing.ids import matches, natural
from envdoc.written import documents
from envdoc.written.docstring import texts


@dataclass(frozen=True)
class Report:
    """What `check` prints."""

    findings: list[Finding]
    claims: list[Judged]
    documented: int
    envs: int
    datasets: int
    unread: list[str]  # the documented envs of which no claim was confirmed or refuted
    advice: list[str]
    ignored: int = 0
    baselined: int = 0

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)


class Scope:
    """What a run looked at. Only there can it say that an ignore or a baseline entry is not needed."""

    def __init__(self, catalog: Catalog, project: Project) -> None:
        self._project = project
        self._envs = {each.key: each for env in catalog.envs for each in env.with_variants}
        self._registered = {suite.name: {spec.id for spec in suite.registered} for suite in catalog.suites}
        self._datasets = {dataset.name: dataset for dataset in catalog.datasets}

    def was_checked(self, entry: FindingId) -> bool:
        """Whether the entry's finding would have come up in this run, if it were still true."""
        if entry.suite is None:
            is_of_project = isinstance(RULES.get(entry.rule), ProjectRule) and not self._project.other_sources
            dataset = self._datasets.get(entry.subject)
            return is_of_project or bool(dataset and (dataset.all_frames or not entry.key.startswith(OF_FRAMES)))
        id = entry.subject.partition("@")[0]
        if env := self._envs.get((entry.suite, entry.subject)) or self._envs.get((entry.suite, id)):
            if env.status != "ok":
                return entry.rule in coverage.FAILURES
            needs_run = entry.rule in RULES and RULES[entry.rule].needs == "run"
            return env.depth != "spec" or not needs_run
        is_gone = entry.suite in self._registered and id not in self._registered[entry.suite]
        return is_gone and self._project.selects(id, entry.suite)

    def covers(self, rule: str, glob: str) -> bool:
        """Whether the rule was applied to all that the glob matches."""
        id_glob = glob.partition("@")[0]
        ids = [(suite, id) for suite, ids in self._registered.items() for id in ids if matches([id_glob], id, suite)]
        datasets = [dataset for name, dataset in self._datasets.items() if matches([glob], name)]
        if not ids and not datasets:
            return not self._project.other_sources and not self._project.shard
        if rule in RULES and RULES[rule].needs == "run" and not all(dataset.all_frames for dataset in datasets):
            return False
        return all(self.was_checked(FindingId(rule, id, suite)) for suite, id in ids)


def for_pages(catalog: Catalog, project: Project) -> list[Finding]:
    """The findings that pages show. A baseline excuses a false statement in CI, but readers are still told."""
    claims = statements.judge(catalog, project)
    caveats = [caveat for judged in claims for caveat in judged.caveats()]
    return _configured([*_apply_env_rules(catalog, project, claims), *caveats, *_apply_dataset_rules(catalog)], project)


def run(
    catalog: Catalog,
    project: Project,
    write_baseline: bool = False,
    extra: Sequence[Finding] = (),
    others: Sequence[Env] = (),
) -> Report:
    """The whole gate. `extra` are findings that take more than the catalog to make, such as stale regions.

    `others` are envs of other shards. They get no finding, but a text that they share may be meant for them.
    """
    of_datasets = _apply_dataset_rules(catalog)
    catalog = _without_borrowed_envs(catalog, project)
    claims = statements.judge(catalog, project, others)
    found = [*_apply_env_rules(catalog, project, claims), *of_datasets, *extra]
    locked = lock.read(project.root / project.lock)
    if not project.has_only_datasets:
        lock.require_guard(locked, catalog, project)
    if locked:
        found += lock.check(locked, catalog, project)
    scope, kept = Scope(catalog, project), _configured(found, project)
    if write_baseline:
        baseline.write(project.root / project.baseline, kept, scope.was_checked)
    accepted = dict.fromkeys(baseline.read(project.root / project.baseline))
    new = [finding for finding in kept if FindingId.of(finding) not in accepted]
    fired = set(map(FindingId.of, found))
    stale = [
        upkeep.stale_entry(entry, project) for entry in accepted if entry not in fired and scope.was_checked(entry)
    ]
    documented = [env for env in catalog.envs if texts(env)]
    judged = {env.key for each in claims for env in each.envs if each.outcome_for(env) != "unsure"}
    return Report(
        findings=new + _configured([*upkeep.unused_ignores(found, project, scope.covers), *stale], project),
        claims=claims,
        documented=len(documented),
        unread=[env.name for env in documented if env.key not in judged],
        advice=list(lock.advice(locked, catalog)) if locked else [],
        envs=len(catalog.envs),
        datasets=len(catalog.datasets),
        ignored=len(found) - len(kept),
        baselined=len(kept) - len(new),
    )


def _without_borrowed_envs(catalog: Catalog, project: Project) -> Catalog:
    """The catalog less the envs that are there only because a dataset's files name them. Their docs aren't gated."""
    if not project.has_only_datasets:
        return catalog
    paired = {env.key for dataset in catalog.datasets if dataset.env and (env := catalog.find(dataset.env))}
    return catalog.model_copy(update={"envs": [env for env in catalog.envs if env.key in paired]})


def _apply_env_rules(catalog: Catalog, project: Project, claims: list[Judged]) -> list[Finding]:
    found = [finding for judged in claims for finding in judged.findings()]
    variants = [each for env in catalog.envs for each in env.with_variants]
    for rule in RULES.values():
        if isinstance(rule, EnvRule):
            for env in variants if rule.needs == "run" else catalog.envs:
                found += [rule.finding(breach, env.name, env.suite, env.source) for breach in rule.find(env, project)]
    fired = {(one.suite, one.subject, one.rule) for one in found}
    found = [
        one
        for one in found
        if not any((one.suite, one.subject, rule) in fired for rule in RULES[one.rule].gives_way_to)
    ]
    return list(dict.fromkeys([*found, *catalog.unmatched_notes, *documents.unmatched(project, catalog.suites)]))


def _apply_dataset_rules(catalog: Catalog) -> list[Finding]:
    found = []
    for rule, find in FOR_DATASETS:
        for dataset in catalog.datasets:
            place = next(iter(dataset.files.values()), None)
            found += [rule.finding(breach, dataset.name, None, place) for breach in find(dataset, catalog)]
    return list(dict.fromkeys(found))


def _configured(findings: list[Finding], project: Project) -> list[Finding]:
    """The findings that the project wants, each with its severity, in order."""
    kept = []
    for finding in findings:
        usual = RULES[finding.rule].severity if finding.rule in RULES else "warning"
        severity = project.rules.get(finding.rule, usual)
        is_ignored = any(upkeep.ignores(ignore.rule, ignore.ids, finding) for ignore in project.ignore)
        if severity != "off" and not is_ignored:
            is_guess = finding.severity == "warning"  # no setting lets one fail the gate
            kept.append(finding if is_guess else finding.model_copy(update={"severity": severity}))
    return sorted(kept, key=lambda finding: (natural(finding.subject), finding.rule))
