"""The rules that keep a project's notes, config and baseline in step with its envs."""

from collections.abc import Callable, Iterator

from envdoc.check.baseline import FindingId
from envdoc.check.rule import Breach, EnvRule, ProjectRule, Rule
from envdoc.config import Project
from envdoc.model.base import Location
from envdoc.model.findings import Finding
from envdoc.plumbing.ids import matches

UNMATCHED_NOTE = ProjectRule(
    name="unmatched-note", explanation="A glob of a note or a document matches no registered id", severity="warning"
)
UNFIT_NOTE = EnvRule(
    name="unfit-note",
    explanation="A note names a dimension that the env lacks, or its variant or policy fails",
    severity="warning",
    find=lambda env, _: (Breach(remark.text, remark.key) for remark in env.remarks),
)


def ignores(rule: str, globs: list[str], finding: Finding) -> bool:
    """Whether an ignore of the config covers a finding. A glob that covers an id covers its variants."""
    id = finding.subject.partition("@")[0] if finding.suite else finding.subject
    return finding.rule == rule and any(matches(globs, name, finding.suite) for name in (finding.subject, id))


def unused_ignores(
    found: list[Finding], project: Project, was_applied: Callable[[str, str], bool]
) -> Iterator[Finding]:
    """`was_applied` tells whether this run applied a rule to all that a glob matches."""
    for ignore in project.ignore:
        for glob in ignore.ids:
            if not any(ignores(ignore.rule, [glob], finding) for finding in found) and was_applied(ignore.rule, glob):
                breach = Breach(f"The ignore of {ignore.rule} for '{glob}' matches nothing. Remove it.")
                yield UNUSED_IGNORE.finding(breach, glob, None, Location(path=str(project.config_file)))


UNUSED_IGNORE = Rule(name="unused-ignore", explanation="An ignore in the config matches nothing", severity="warning")


def stale_entry(entry: FindingId, project: Project) -> Finding:
    what = f"{entry.rule} ({entry.key})" if entry.key else entry.rule
    breach = Breach(f"The baseline lists {what}, which no longer fires. Run `envdoc check --write-baseline`.")
    return STALE_BASELINE.finding(breach, entry.subject, entry.suite, Location(path=project.baseline.as_posix()))


STALE_BASELINE = Rule(name="stale-baseline", explanation="An entry of the baseline no longer fires", severity="warning")
STALE_REGION = ProjectRule(name="stale-region", explanation="A region of a document is not what `envdoc sync` writes")
