"""What the coverage page shows: which ids are documented, and which are false or failing."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from envdoc.model.base import Text
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render.relatives import short_name
from envdoc.written import docstring


class SharedText(NamedTuple):
    """A text that is all the documentation of several envs."""

    text: Text
    envs: list[Env]

    @property
    def words(self) -> int:
        return len(self.text.markdown.split())


def context(envs: Sequence[Env], findings: Sequence[Finding]) -> dict[str, Any]:
    """Failures and missing docs come from the records, so an ignore does not hide them from readers."""
    by_key = {variant.key: env for env in envs for variant in env.with_variants}
    flagged = [
        (by_key[key], finding)
        for finding in findings
        if (key := (finding.suite or "", finding.subject)) in by_key
        and finding.rule != "undocumented"
        and not (finding.rule == "cannot-make" and by_key[key].failure)
    ]
    texts = {env.key: docstring.texts(env) for env in envs}
    shared = _shared(envs, texts)
    groups = {
        "all": list(envs),
        "documented": [env for env in envs if texts[env.key]],
        "sharing": [env for group in shared for env in group.envs],
        "undocumented": [env for env in envs if env.env_class and not texts[env.key]],
        "failing": [env for env in envs if env.status != "ok"],
        "flagged": [env for env, _ in flagged],
    }
    counts = {name: Counter(env.suite for env in group) for name, group in groups.items()}
    return groups | {"flagged": flagged, "shared": shared, "counts": counts}


def _shared(envs: Sequence[Env], texts: dict[tuple[str, str], list[Text]]) -> list[SharedText]:
    """The texts that stand alone for envs of several names, the most used first. Versions of one env don't count."""
    names: dict[str, set[str]] = defaultdict(set)
    for env in envs:
        for text in texts[env.key]:
            names[text.markdown].add(short_name(env))
    groups: dict[tuple[str, str], SharedText] = {}
    for env in envs:
        if (own := texts[env.key]) and all(len(names[text.markdown]) > 1 for text in own):
            groups.setdefault((env.suite, own[0].markdown), SharedText(own[0], [])).envs.append(env)
    return sorted(groups.values(), key=lambda group: -len(group.envs))
