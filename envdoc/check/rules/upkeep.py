"""The rules that keep a project's notes, config and baseline in step with its envs."""

from envdoc.check.rule import Breach, EnvRule, ProjectRule, Rule

UNMATCHED_NOTE = ProjectRule(
    name="unmatched-note", explanation="A glob of a note or a document matches no registered id", severity="warning"
)
UNFIT_NOTE = EnvRule(
    name="unfit-note",
    explanation="A note names a dimension that the env lacks, or its variant or policy fails",
    severity="warning",
    find=lambda env, _: (Breach(remark.text, remark.key) for remark in env.remarks),
)
UNUSED_IGNORE = Rule(name="unused-ignore", explanation="An ignore in the config matches nothing", severity="warning")
STALE_BASELINE = Rule(name="stale-baseline", explanation="An entry of the baseline no longer fires", severity="warning")
STALE_REGION = ProjectRule(name="stale-region", explanation="A region of a document is not what `envdoc sync` writes")
