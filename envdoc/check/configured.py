"""Refuses a config that names a rule which does not exist."""

from envdoc.config import Project
from envdoc.errors import EnvdocError, suggest


def require_known_rules(project: Project) -> None:
    for name in (*project.rules, *(ignore.rule for ignore in project.ignore)):
        from envdoc.check.rules import RULES  # late: every command comes here, and the readers are slow to load

        if name not in RULES:
            raise EnvdocError(f"{project.config_file}: '{name}' is not a rule.{suggest(name, RULES)}")
