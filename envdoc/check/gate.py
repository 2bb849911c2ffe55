"""Runs every rule, then applies the project's severities, ignores and baseline."""

from collections.abc import Iterator
from dataclasses import dataclass

from envdoc.check import baseline, datasets, envs, lock, statements
from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest
from envdoc.model.base import Location
from envdoc.model.catalog import Catalog
from envdoc.model.findings import Finding, Severity
from envdoc.plumbing.globs import matches
from envdoc.plumbing.ordering import natural
from envdoc.written.docstring import texts

_ERRORS = """
    undocumented cannot-make missing-section wrong-space wrong-bound wrong-default wrong-limit wrong-threshold wrong-dt
    unknown-info-key unknown-id outside-space not-reproducible history-dependent changed
    names-mismatch stats-mismatch implausible-stats bad-slice wrong-total unreadable outside-env
"""
_WARNINGS = "constant-dimension unmatched-note unfit-note unused-ignore stale-baseline"
RULES: dict[str, Severity] = {**dict.fromkeys(_ERRORS.split(), "error"), **dict.fromkeys(_WARNINGS.split(), "warning")}
_NEEDS_A_RUN = {
    "cannot-make", "wrong-limit", "unknown-info-key", "outside-space", "not-reproducible", "history-dependent",
    "changed",
}  # fmt: skip


@dataclass(frozen=True)
class Report:
    findings: list[Finding]
    claims: int
    documented: int
    envs: int
    datasets: int
    ignored: int = 0
    baselined: int = 0

    @property
    def errors(self) -> int:
        return sum(finding.severity == "error" for finding in self.findings)


def require_known_rules(project: Project) -> None:
    for rule in (*project.rules, *(ignore.rule for ignore in project.ignore)):
        if rule not in RULES:
            raise EnvdocError(f"{project.config_file}: '{rule}' is not a rule.{suggest(rule, RULES)}")


def for_pages(catalog: Catalog, project: Project) -> list[Finding]:
    """A baseline excuses a false statement in CI, but readers are still told."""
    return _configured(_all_findings(catalog, project)[0], project)


def run(catalog: Catalog, project: Project, write_baseline: bool = False) -> Report:
    found, claims = _all_findings(catalog, project)
    if locked := lock.read(project.root / project.lock):
        found += lock.check(locked, catalog, project)
    scope, kept = _Scope(catalog, project), _configured(found, project)
    if write_baseline:
        baseline.write(project.root / project.baseline, kept, scope.was_checked)
    accepted = dict.fromkeys(baseline.read(project.root / project.baseline))
    new = [finding for finding in kept if baseline.Entry.of(finding) not in accepted]
    fired = set(map(baseline.Entry.of, found))
    stale = [_stale(entry, project) for entry in accepted if entry not in fired and scope.was_checked(entry)]
    return Report(
        findings=new + _configured([*_unused_ignores(found, scope, project), *stale], project),
        claims=claims,
        documented=sum(bool(texts(env)) for env in catalog.envs),
        envs=len(catalog.envs),
        datasets=len(catalog.datasets),
        ignored=len(found) - len(kept),
        baselined=len(kept) - len(new),
    )


def _all_findings(catalog: Catalog, project: Project) -> tuple[list[Finding], int]:
    found, claims = statements.check(catalog)
    found += [finding for env in catalog.envs for finding in envs.check(env, project.sections)]
    found += [finding for dataset in catalog.datasets for finding in datasets.check(dataset, catalog)]
    return list(dict.fromkeys(found + catalog.unmatched_notes)), claims


def _configured(findings: list[Finding], project: Project) -> list[Finding]:
    kept = []
    for finding in findings:
        severity = project.rules.get(finding.rule) or RULES.get(finding.rule, "warning")
        ignored = any(i.rule == finding.rule and matches(i.ids, finding.subject, finding.suite) for i in project.ignore)
        if severity != "off" and not ignored:
            kept.append(finding.model_copy(update={"severity": severity}))
    return sorted(kept, key=lambda finding: (natural(finding.subject), finding.rule))


class _Scope:
    """What this run looked at. Only there can it say that an ignore or a baseline entry is not needed."""

    def __init__(self, catalog: Catalog, project: Project) -> None:
        self._project = project
        self._envs = {env.key: env for env in catalog.envs}
        self._registered = {suite.name: {spec.id for spec in suite.registered} for suite in catalog.suites}
        self._others = {dataset.name for dataset in catalog.datasets}

    def was_checked(self, entry: baseline.Entry) -> bool:
        if entry.suite is None:
            return entry.subject in self._others or (entry.rule == "unmatched-note" and not self._project.other_sources)
        if env := self._envs.get((entry.suite, entry.subject)):
            if env.status != "ok":
                return entry.rule == "cannot-make"
            return env.depth == "full" or entry.rule not in _NEEDS_A_RUN
        is_gone = entry.suite in self._registered and entry.subject not in self._registered[entry.suite]
        return is_gone and self._project.selects(entry.subject, entry.suite)

    def covers(self, rule: str, glob: str) -> bool:
        ids = [(suite, id) for suite, ids in self._registered.items() for id in ids if matches([glob], id, suite)]
        if not ids and not any(matches([glob], name) for name in self._others):
            return not self._project.other_sources
        return all(self.was_checked(baseline.Entry(rule=rule, subject=id, suite=suite)) for suite, id in ids)


def _unused_ignores(found: list[Finding], scope: _Scope, project: Project) -> Iterator[Finding]:
    for ignore in project.ignore:
        of_rule = [finding for finding in found if finding.rule == ignore.rule]
        for glob in ignore.ids:
            if not any(matches([glob], finding.subject, finding.suite) for finding in of_rule) and scope.covers(
                ignore.rule, glob
            ):
                message = f"The ignore of {ignore.rule} for '{glob}' matches nothing. Remove it."
                yield Finding(
                    rule="unused-ignore",
                    subject=glob,
                    message=message,
                    location=Location(path=str(project.config_file)),
                )


def _stale(entry: baseline.Entry, project: Project) -> Finding:
    what = f"{entry.rule} ({entry.statement})" if entry.statement else entry.rule
    message = f"The baseline lists {what}, which no longer fires. Run `envdoc check --write-baseline`."
    return Finding(
        rule="stale-baseline",
        subject=entry.subject,
        suite=entry.suite,
        message=message,
        location=Location(path=project.baseline.as_posix()),
    )
