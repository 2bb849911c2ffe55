"""Holds every claim of a text against the ids that share the text.

One docstring often serves several ids, and a figure in it may be meant for any one of them. So a claim is false only if
it is false for all. An id that this run did not make still counts: a stand-in says what its registration tells. That is
why choosing fewer ids never turns a true claim into a finding.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Literal

from envdoc.check.claims import Claim, Verdict
from envdoc.check.rule import ClaimRule, Ids
from envdoc.check.rules import RULES
from envdoc.check.rules.defaults import agrees
from envdoc.config import Project
from envdoc.model.base import Text
from envdoc.model.behaviour import Limit
from envdoc.model.catalog import Catalog
from envdoc.model.code import Code
from envdoc.model.envs import Env, Registration
from envdoc.model.findings import Finding
from envdoc.plumbing.ids import matches
from envdoc.written import documents
from envdoc.written.docstring import texts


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


@dataclass
class _SharedText:
    """A text, and all the ids that it serves."""

    text: Text
    writer: str  # docstring, document or note
    globs: list[str]  # of a document or a note
    versions: dict[str, list[Env]] = field(default_factory=dict)  # the envs, by the Markdown that they have of it
    stand_ins: list[Env] = field(default_factory=list)  # for the ids that were not made

    @property
    def envs(self) -> list[Env]:
        return [env for envs in self.versions.values() for env in envs]


def judge(catalog: Catalog, project: Project) -> list[Judged]:
    """Each claim that a rule reads in the docs of the catalog's envs."""
    rules = [rule for rule in RULES.values() if isinstance(rule, ClaimRule)]
    ids, judged = Ids(catalog), []
    for shared in _shared_texts(catalog, project):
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
                judged.append(Judged(rule, claim, shared.text, shared.writer, envs, verdicts))
    return judged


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


def _shared_texts(catalog: Catalog, project: Project) -> list[_SharedText]:
    groups: dict[tuple[str, str, str], _SharedText] = {}
    tied = documents.tied_ids(project)
    for env in catalog.envs:
        for owner, shared in _texts_of(env, tied) if env.observation_space else []:
            group = groups.setdefault((env.suite, shared.writer, owner), shared)
            group.versions.setdefault(shared.text.markdown, []).append(env)

    made = {(env.suite, env.id) for env in catalog.envs if env.observation_space}
    unmade = {s.name: [spec for spec in s.registered if (s.name, spec.id) not in made] for s in catalog.suites}
    for (name, writer, _), group in groups.items():
        by_entry_point = {env.spec.entry_point: env for env in group.envs}
        for spec in unmade.get(name, []):
            if spec.entry_point in by_entry_point if writer == "docstring" else matches(group.globs, spec.id, name):
                group.stand_ins.append(_stand_in(by_entry_point.get(spec.entry_point, group.envs[0]), spec))
    return list(groups.values())


def _texts_of(env: Env, tied: dict[str, list[str]]) -> Iterator[tuple[str, _SharedText]]:
    """The texts that speak for the env, each with what tells it from other texts."""
    written = texts(env)
    is_changed_by_flags = bool(env.wrapped_with)
    if env.docstring in written and env.docstring and not env.own_wrappers:  # or it is that of the env inside
        yield f"{env.env_class} {env.docstring.markdown}", _SharedText(env.docstring, "docstring", [])
    for text in env.documents if not is_changed_by_flags else []:
        path = text.location.path if text.location else ""
        yield path, _SharedText(text, "document", tied.get(path, []))
    for note in env.notes if not is_changed_by_flags else []:
        yield str(note.text.location), _SharedText(note.text, "note", note.ids)


def _stand_in(sibling: Env, spec: Registration) -> Env:
    """What can be known of an id that was not made, from its registration and a sibling that was."""
    update: dict[str, object] = {"spec": spec, "made_with": {}}
    if (spec.entry_point, spec.kwargs) != (sibling.spec.entry_point, sibling.spec.kwargs):
        update |= {"features": [], "observation_space": None, "action_space": None, "dt": None, "limit": None}
        update |= {"reward_range": [], "reached": None, "starts": None}
    if spec.entry_point != sibling.spec.entry_point:
        update |= {"defaults": {}, "sample": None, "code": Code()}
    if spec.max_episode_steps:
        update["limit"] = Limit(steps=spec.max_episode_steps, origin="declared", source="spec.max_episode_steps")
    elif sibling.spec.max_episode_steps:
        update["limit"] = None
    return sibling.model_copy(update=update)
