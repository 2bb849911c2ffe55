"""What an env's page needs beyond its record: its relatives, prose and snippets."""

from collections import defaultdict
from functools import partial
from typing import Any

from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render import prose, snippets
from envdoc.views import diff
from envdoc.written import docstring

MAX_RELATIVES = 40  # or a large family would make its pages grow with its square


class EnvPages:
    def __init__(self, catalog: Catalog, findings: list[Finding]) -> None:
        self._targets = {suite.name: suite.target for suite in catalog.suites}
        self._findings, self._versions, self._families, self._datasets = (
            defaultdict[Any, list[Any]](list) for _ in range(4)
        )
        for finding in findings:
            self._findings[finding.suite, finding.subject].append(finding)
        for env in catalog.envs:
            self._versions[env.suite, env.spec.name].append(env)
            if env.family:
                self._families[env.suite, env.family].append(env)
        for dataset in catalog.datasets:
            if dataset.env and (paired := catalog.find(dataset.env)):
                self._datasets[paired.key].append(dataset)

    def context(self, env: Env) -> dict[str, Any]:
        findings = [finding for finding in self._findings[env.key] if finding.rule != "cannot-make"]
        statements = [finding for finding in findings if finding.rule.startswith(("wrong-", "unknown-"))]
        texts = [(text, prose.chapters(text, statements)) for text in docstring.texts(env)]
        placed = [
            finding
            for _, chapters in texts
            for chapter in chapters
            for block in chapter.blocks
            for finding in block.findings
        ]
        versions = self._versions[env.suite, env.spec.name]
        previous = next(
            (other for other in reversed(versions) if (other.spec.version or 0) < (env.spec.version or 0)), None
        )
        return {
            "env": env,
            "texts": texts,
            "findings": [finding for finding in findings if finding not in placed],
            "false_statements": len(placed),
            "versions": [other for other in versions if other is not env][-MAX_RELATIVES:],
            "previous": previous,
            "changes": diff.envs(previous, env) if previous else [],
            "family": self._families[env.suite, env.family][:MAX_RELATIVES],
            "datasets": self._datasets[env.key],
            "program": partial(snippets.program, target=self._targets[env.suite]),
        }
