"""Holds every claim of a docstring or a note against the ids that share the text."""

import re
from collections import defaultdict
from collections.abc import Iterator

from envdoc.check import stated_bound, stated_default, stated_ids, stated_info, stated_numbers, stated_space
from envdoc.check.claim import Claim
from envdoc.model.base import Text
from envdoc.model.behaviour import Limit
from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env, Registration
from envdoc.model.findings import Finding
from envdoc.plumbing.globs import matches
from envdoc.written.docstring import texts

READERS = (stated_space.claims, stated_bound.claims, stated_default.claims, stated_numbers.claims, stated_info.claims)


def check(catalog: Catalog) -> tuple[list[Finding], int]:
    """The findings, and how many claims could be judged."""
    findings, checked = [], 0
    all_ids = [id for suite in catalog.suites for id in (*(spec.id for spec in suite.registered), *suite.other_ids)]
    known = frozenset(all_ids) | {re.sub(r"-v\d+$", "", id) for id in all_ids}
    for text, envs, unprobed in _shared_texts(catalog):
        claims = [claim for read in READERS for claim in read(text.markdown)]
        claims += stated_ids.claims(text.markdown, known)
        sharers = envs + [_stand_in(envs[0], spec) for spec in unprobed] if claims else []
        for claim in claims:
            verdicts = {env.id: claim.judge(env) for env in sharers if _is_about(claim, env)}
            checked += any(verdicts.values())
            if all(verdict and not verdict.holds for verdict in verdicts.values()):
                findings += [
                    _finding(claim, env, verdict.truth, text) for env in envs if (verdict := verdicts.get(env.id))
                ]
    return findings, checked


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


def _finding(claim: Claim, env: Env, truth: str, text: Text) -> Finding:
    writer = "docstring" if text == env.docstring else "note"
    message = f"The {writer} says that {claim.says}, but {truth}{'' if truth.endswith('?') else '.'}"
    return Finding(
        rule=claim.rule,
        subject=env.id,
        suite=env.suite,
        message=message,
        location=text.locate(claim.line),
        statement=claim.says,
    )
