"""Holds every claim of a text against the ids that share the text.

One docstring often serves several ids, and a figure in it may be meant for any one of them. So a claim is false only if
it is false for all. An id that this run did not choose still counts: a stand-in says what its registration tells.
That is why choosing fewer ids never turns a true claim into a finding.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal

from envdoc.check.claims import Claim, Verdict
from envdoc.check.rule import ClaimRule, Ids
from envdoc.check.rules import RULES
from envdoc.check.rules.defaults import WRONG_DEFAULT, agrees
from envdoc.check.rules.spaces import WRONG_SPACE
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

Outcome = Literal["true", "false", "unsure"]


class Caveat(Finding):
    """A statement that is false for one id, and may be meant for another that shares the text. Only pages show it."""


@dataclass(frozen=True)
class Judged:
    """A claim, and the verdict for each id that it is about."""

    rule: ClaimRule
    claim: Claim
    text: Text
    writer: str  # docstring, document or note
    envs: list[Env]  # the chosen envs that it is about
    verdicts: dict[str, Verdict | None]  # by name, also for ids that share the text and were not made
    may_be_for_another: bool = False  # such as an id that failed, or a parent class that is not made

    @property
    def outcome(self) -> Outcome:
        """A claim is false only if it is false for every id that it is about."""
        held = {verdict.holds if verdict else None for verdict in self.verdicts.values()}
        return "true" if True in held else "false" if held == {False} else "unsure"

    def outcome_for(self, env: Env) -> Outcome:
        """What is false for this env may be meant for another that shares the text. A preset is judged by itself."""
        verdict = self.verdicts[env.name]
        if not verdict or verdict.holds is None:
            return "unsure"
        if verdict.holds:
            return "true"
        return "false" if self.outcome == "false" or self._is_inherited(env) else "unsure"

    @property
    def says(self) -> str:
        return self.rule.wording[self.claim.about].format(part=self.claim.part, stated=self.claim.stated)

    @property
    def is_refuted(self) -> bool:
        """Whether it is false for one of the chosen envs."""
        return any(self._refuting())

    @property
    def undecided(self) -> list[str]:
        """The names of the ids for which it is neither true nor false."""
        return [name for name, verdict in self.verdicts.items() if not verdict or verdict.holds is None]

    def findings(self) -> Iterator[Finding]:
        for env, verdict in self._refuting():
            if self.outcome_for(env) != "false":
                continue
            is_guess = self.claim.is_guess or verdict.is_guess
            is_certain = self.outcome == "false" and not (is_guess or self.may_be_for_another)
            writer = "parent's docstring" if self._is_inherited(env) else self.writer
            message = f"The {writer} {'seems to say' if is_guess else 'says'} that {self.says}, but {verdict.truth}"
            yield Finding(**self._about(env, message), severity="error" if is_certain else "warning")

    def caveats(self) -> Iterator[Caveat]:
        for env, verdict in self._refuting():
            if self.outcome_for(env) == "unsure" and not (self.claim.is_guess or verdict.is_guess):
                message = f"This text serves several ids. It says that {self.says}, but for this one {verdict.truth}"
                yield Caveat(**self._about(env, message), severity="warning")

    def _is_inherited(self, env: Env) -> bool:
        return self.writer == "docstring" and bool(env.documented_by)

    def _refuting(self) -> Iterator[tuple[Env, Verdict]]:
        return ((env, verdict) for env in self.envs if (verdict := self.verdicts[env.name]) and verdict.holds is False)

    def _about(self, env: Env, message: str) -> dict[str, Any]:
        return {
            "rule": self.rule.name,
            "subject": env.name,
            "suite": env.suite,
            "message": message if message.endswith("?") else f"{message}.",
            "location": self.text.locate(self.claim.line),
            "key": self.claim.key,
        }


@dataclass
class _SharedText:
    """A text, and all the ids that it serves."""

    text: Text
    writer: str  # docstring, document or note
    globs: list[str]  # of a document or a note
    versions: dict[str, list[Env]] = field(default_factory=dict)  # the envs, by the Markdown that they have of it
    stand_ins: list[Env] = field(default_factory=list)  # for the ids that were not chosen
    failed: list[tuple[Env, Text]] = field(default_factory=list)  # each with the version that it has
    suite_is_whole: bool = True

    @property
    def envs(self) -> list[Env]:
        return [env for envs in self.versions.values() for env in envs]

    def may_be_for_another(self, claim: Claim, ids: Ids) -> bool:
        """Whether the claim may be meant for an id that failed, or for a parent or a preset that was not made."""
        only_presets = self.writer == "docstring" and all(env.documented_by for env in self.envs)
        if only_presets and (claim.about == "default" or not self.suite_is_whole):
            return True
        lines = ((env, text.markdown.split("\n")[claim.line :]) for env, text in self.failed)
        return any(rest and rest[0] and _is_about(claim, env, ids) for env, rest in lines)


def judge(catalog: Catalog, project: Project, others: Sequence[Env] = ()) -> list[Judged]:
    """Each claim that a rule reads in the docs of the catalog's envs. The `others` count towards its outcome."""
    own = {env.key for base in catalog.envs for env in base.with_variants}
    catalog = catalog.model_copy(update={"envs": [*catalog.envs, *others]})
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
            envs = [env for holder in holders.values() for env in _meant(claim, holder, ids)]
            stand_ins = [env for env in shared.stand_ins if _is_about(claim, env, ids)]
            verdicts = {env.name: _verdict(rule, claim, env, ids, shared.writer) for env in (*envs, *stand_ins)}
            envs = [env for env in envs if env.key in own]
            if envs and (any(verdicts.values()) or not claim.tentative):
                in_doubt = shared.may_be_for_another(claim, ids)
                judged.append(Judged(rule, claim, shared.text, shared.writer, envs, verdicts, in_doubt))
    return judged


def _verdict(rule: ClaimRule, claim: Claim, env: Env, ids: Ids, writer: str) -> Verdict | None:
    """Under wrappers a docstring is that of the env inside, so it is refuted only in what they leave alone."""
    verdict = rule.judge(claim, env, ids)
    if not (verdict and verdict.holds is False and writer == "docstring" and env.own_wrappers):
        return verdict
    is_changed = env.inner and claim.part.partition(".")[0] in env.inner.changed
    return verdict if rule is WRONG_DEFAULT or (rule is WRONG_SPACE and not is_changed) else None


def _meant(claim: Claim, env: Env, ids: Ids) -> list[Env]:
    """The env if the claim is about it. A claim for one setting may be about its variants."""
    candidates = [each for each in env.with_variants if each.status == "ok"] if claim.setting else [env]
    return [each for each in candidates if _is_about(claim, each, ids)]


def _is_about(claim: Claim, env: Env, ids: Ids) -> bool:
    def names_it(name: str) -> bool:
        return name in (env.id, f"v{env.spec.version}") or env.id in ids.meant_by(name)

    if claim.setting:
        argument, value = claim.setting
        given = env.code.passed_on | env.arguments
        if not any(agrees(value, actual) for name, actual in given.items() if argument in ("", name)):
            return False
    is_in_scope = claim.scope in (None, "total", "this") or names_it(claim.scope or "")
    return is_in_scope and not any(map(names_it, claim.exceptions))


def _shared_texts(catalog: Catalog, project: Project) -> list[_SharedText]:
    groups: dict[tuple[str, str, str], _SharedText] = {}
    tied = documents.tied_ids(project)
    for env in catalog.envs:
        for owner, shared in _texts_of(env, tied):
            group = groups.setdefault((env.suite, shared.writer, owner), shared)
            if env.observation_space:
                group.versions.setdefault(shared.text.markdown, []).append(env)
            else:
                group.failed.append((env, shared.text))
    groups = {key: group for key, group in groups.items() if group.versions}

    chosen = {(env.suite, env.id) for env in catalog.envs}
    left_out = {s.name: [spec for spec in s.registered if (s.name, spec.id) not in chosen] for s in catalog.suites}
    for (name, writer, _), group in groups.items():
        group.suite_is_whole = not left_out.get(name)
        by_entry_point = {env.spec.entry_point: env for env in group.envs}
        for spec in left_out.get(name, []):
            if spec.entry_point in by_entry_point if writer == "docstring" else matches(group.globs, spec.id, name):
                group.stand_ins.append(_stand_in(by_entry_point.get(spec.entry_point, group.envs[0]), spec))
    return list(groups.values())


def _texts_of(env: Env, tied: dict[str, list[str]]) -> Iterator[tuple[str, _SharedText]]:
    """The texts that speak for the env, each with what tells it from other texts."""
    written = texts(env)
    if env.wrapped_with:  # flags have changed it
        return
    if env.docstring in written and env.docstring:
        owner = env.documented_by or env.env_class
        yield f"{owner} {env.docstring.markdown}", _SharedText(env.docstring, "docstring", [])
    for text in env.documents:
        path = text.location.path if text.location else ""
        yield path, _SharedText(text, "document", tied.get(path, []))
    for note in env.notes:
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
