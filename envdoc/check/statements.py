"""Holds every claim of a text against the ids that share the text."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.rule import ClaimRule
from envdoc.model.base import Text
from envdoc.model.behaviour import Limit
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env, Registration
from envdoc.model.findings import Finding
from envdoc.plumbing.globs import matches
from envdoc.written.docstring import texts


@dataclass(frozen=True)
class Judged:
    """A claim, and the verdict for each id that it is about."""

    rule: ClaimRule
    claim: Claim
    text: Text
    envs: list[Env]  # the chosen envs that have the text
    verdicts: dict[str, Verdict | None]  # by name, also for ids that share the text and were not made

    @property
    def outcome(self) -> Literal["true", "false", "unsure"]:
        """A claim is false only if it is false for every id that it is about."""
        sure = [verdict.holds for verdict in self.verdicts.values() if verdict]
        if any(sure):
            return "true"
        return "false" if sure and len(sure) == len(self.verdicts) else "unsure"

    @property
    def says(self) -> str:
        return self.rule.wording[self.claim.about].format(part=self.claim.part, stated=self.claim.stated)

    def findings(self) -> Iterator[Finding]:
        for env in self.envs if self.outcome == "false" else []:
            if verdict := self.verdicts.get(env.name):
                writer = "docstring" if self.text == env.docstring else "note"
                stop = "" if verdict.truth.endswith("?") else "."
                yield Finding(
                    rule=self.rule.name,
                    subject=env.name,
                    suite=env.suite,
                    message=f"The {writer} says that {self.says}, but {verdict.truth}{stop}",
                    location=self.text.locate(self.claim.line),
                    key=self.claim.key,
                )


def judge(catalog: Catalog, rules: Sequence[ClaimRule]) -> Iterator[Judged]:
    for text, envs, unprobed in _shared_texts(catalog):
        claims = [(rule, claim) for rule in rules for claim in rule.read(text.markdown)]
        sharers = envs + [_stand_in(envs[0], spec) for spec in unprobed] if claims else []
        for rule, claim in claims:
            verdicts = {env.name: rule.judge(claim, env, catalog) for env in sharers if _is_about(claim, env)}
            yield Judged(rule, claim, text, envs, verdicts)


def _shared_texts(catalog: Catalog) -> Iterator[tuple[Text, list[Env], list[Registration]]]:
    """Each text, the envs that have it, and the other registered ids that it also serves."""
    groups: dict[tuple[str, str, str], tuple[Text, list[Env]]] = {}
    for env in catalog.envs:
        for text in texts(env) if env.observation_space else []:
            owner = env.env_class if text is env.docstring else text.location
            groups.setdefault((env.suite, str(owner), text.markdown), (text, []))[1].append(env)
    probed = {env.key for env in catalog.envs if env.observation_space}
    unprobed: dict[str, dict[str | None, list[Registration]]] = defaultdict(lambda: defaultdict(list))
    for suite in catalog.suites:
        for spec in suite.registered:
            if (suite.name, spec.id) not in probed:
                unprobed[suite.name][spec.entry_point].append(spec)
    for (name, _, _), (text, envs) in groups.items():
        if note := next((note for note in envs[0].notes if note.text is text), None):
            others = [spec for specs in unprobed[name].values() for spec in specs if matches(note.ids, spec.id, name)]
        else:
            others = [spec for entry in {env.spec.entry_point for env in envs} for spec in unprobed[name][entry]]
        yield text, envs, others


def _stand_in(sibling: Env, spec: Registration) -> Env:
    """What can be known of an id that was not made, from its registration and a sibling that was."""
    update: dict[str, object] = {"spec": spec}
    if (spec.entry_point, spec.kwargs) != (sibling.spec.entry_point, sibling.spec.kwargs):
        update |= {"features": [], "observation_space": None, "action_space": None, "dt": None, "limit": None}
    if spec.entry_point != sibling.spec.entry_point:
        update |= {"defaults": {}, "sample": None}
    if spec.max_episode_steps:
        update["limit"] = Limit(steps=spec.max_episode_steps, origin="declared", source="spec.max_episode_steps")
    elif sibling.spec.max_episode_steps:
        update["limit"] = None
    return sibling.model_copy(update=update)


def _is_about(claim: Claim, env: Env) -> bool:
    bare_id, bare_name = (name.rpartition("/")[2] for name in (env.id, env.spec.name))
    names = {env.id, env.spec.name, bare_id, bare_name, f"v{env.spec.version}"}
    return claim.scope in (None, "total", *names) and names.isdisjoint(claim.exceptions)
