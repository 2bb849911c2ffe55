"""Holds every claim of a text against the ids that share the text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Literal

from envdoc.check.claims.claim import Claim, Verdict
from envdoc.check.ids import Ids
from envdoc.check.rule import ClaimRule
from envdoc.check.rules.wrong_default import agrees
from envdoc.check.sharing import shared_texts
from envdoc.config import Project
from envdoc.model.base import Text
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.model.findings import Finding


@dataclass(frozen=True)
class Judged:
    """A claim, and the verdict for each id that it is about."""

    rule: ClaimRule
    claim: Claim
    text: Text
    writer: str  # docstring, document or note
    envs: list[Env]  # the chosen envs that it is about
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
            if verdict := self.verdicts[env.name]:
                stop = "" if verdict.truth.endswith("?") else "."
                yield Finding(
                    rule=self.rule.name,
                    subject=env.name,
                    suite=env.suite,
                    message=f"The {self.writer} says that {self.says}, but {verdict.truth}{stop}",
                    location=self.text.locate(self.claim.line),
                    key=self.claim.key,
                )


def judge(catalog: Catalog, project: Project, rules: Sequence[ClaimRule]) -> Iterator[Judged]:
    ids = Ids(catalog)
    for shared in shared_texts(catalog, project):
        # Each id has its own version of a document, so a claim is shared by those whose version makes it.
        made: dict[tuple[object, ...], tuple[ClaimRule, Claim, dict[str, Env]]] = {}
        for markdown, envs in shared.versions.items():
            for rule in rules:
                for claim in rule.read(markdown):
                    identity = (rule.name, claim.line, claim.key, claim.scope)
                    *_, holders = made.setdefault(identity, (rule, claim, {}))
                    holders |= {env.name: env for env in envs}
        for rule, claim, holders in made.values():
            envs = [env for holder in holders.values() for env in _meant(claim, holder)]
            others = [env for env in shared.stand_ins if _is_about(claim, env)]
            verdicts = {env.name: rule.judge(claim, env, ids) for env in (*envs, *others)}
            if any(verdicts.values()) or not claim.tentative:
                yield Judged(rule, claim, shared.text, shared.writer, envs, verdicts)


def _meant(claim: Claim, env: Env) -> list[Env]:
    """The env if the claim is about it. A claim for one setting may be about its variants."""
    candidates = [each for each in env.with_variants if each.status == "ok"] if claim.setting else [env]
    return [each for each in candidates if _is_about(claim, each)]


def _is_about(claim: Claim, env: Env) -> bool:
    if claim.setting and not agrees(claim.setting[1], env.arguments.get(claim.setting[0])):
        return False
    if claim.scope is None and not claim.exceptions:
        return True
    bare_id, bare_name = (name.rpartition("/")[2] for name in (env.id, env.spec.name))
    names = {env.id, env.spec.name, bare_id, bare_name, f"v{env.spec.version}"}
    return claim.scope in (None, "total", "this", *names) and names.isdisjoint(claim.exceptions)
