"""The gate: turns a catalog into findings.

A `Rule` (see `rule`) looks at an env, a dataset, or a claim that the docs make, and reports what is wrong. All rules
stand in `rules`. `gate` applies them, adds what differs from the `lock`, and takes away what the config ignores and
what the `baseline` accepts.

What must stay true:

- A rule reads records only. It runs no env, so a saved catalog gives the same findings as a fresh one.
- A rule reports only what the record shows. Where the record cannot tell, it is silent.
- A finding's key holds no prose, line number or sample, so a baseline outlives rewording and moved lines.
- A run on some of the ids neither drops nor reports the ignores and baseline entries of the others.
"""

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest


def require_known_rules(project: Project) -> None:
    """Refuse a config that names a rule which does not exist."""
    for name in (*project.rules, *(ignore.rule for ignore in project.ignore)):
        from envdoc.check.rules import RULES  # late: every command comes here, and the readers are slow to load

        if name not in RULES:
            raise EnvdocError(f"{project.config_file}: '{name}' is not a rule.{suggest(name, RULES)}")
