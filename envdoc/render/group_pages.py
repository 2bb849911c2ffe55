"""The values for the pages about several envs: a family's, the gallery, coverage and the summary."""

import itertools
from collections import Counter, defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple

from envdoc.check.rules import coverage
from envdoc.check.statements import Caveat
from envdoc.model.base import Text
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.render import author_text, placement
from envdoc.render.relatives import Family, Relatives, short_name
from envdoc.views import comparable, env_facts, table
from envdoc.views.cells import Verbatim
from envdoc.views.summary import summary
from envdoc.written import docstring

FAMILY_FACTS = ("observation_space", "action_space", "max_steps", "reward_threshold", "reward_range", "determinism")
MAX_PREVIEWS = 12
MAX_FEATURED = 12
PIVOT = ("obs_continuous", "act_continuous", "random_start", "random_step")
_ACTION_TAGS = ("2A 3A 4A", "2A 3A 4B", "2A 3B 4B", "2B 3A", "2B 3B", "2A 2B 3B 4A", "2A 2B 3B 4B")
_CHALLENGES = ("5", "6", "7", "8", "9", "10", "11")


def family_page(family: Family, statements: Sequence[Finding]) -> dict[str, Any]:
    """The text that the ids share, and what differs between them. `statements` are false for one of them or more."""
    members = family.members
    working = [env for env in members if env.observation_space]
    traits = {env.key: _traits(env) for env in members}
    names = list(dict.fromkeys(name for own in traits.values() for name in own))
    # An id that was not made has no spaces, and that is no difference between spaces.
    values = {name: {traits[env.key].get(name) for env in working or members} for name in names}
    differing = [name for name in names if len(values[name]) > 1]
    uses = Counter(text.markdown for env in members for text in docstring.texts(env))
    shared = [text for text in docstring.texts(members[0]) if uses[text.markdown] >= len(members)]
    pictured = {env.preview.animation: env for env in reversed(members) if env.preview and env.preview.animation}
    return {
        "family": family,
        "placed": placement.arrange(
            author_text.chapters(text, statements, text in members[0].documents) for text in shared
        ),
        "differing": differing,
        "rows": [(env, [traits[env.key].get(name) for name in differing]) for env in members],
        "common": {name: value for name in names if name not in differing for value in values[name] if value},
        "pictured": list(reversed(pictured.values()))[:MAX_PREVIEWS],
    }


def _traits(env: Env) -> dict[str, str]:
    """What may set one id of a family apart, by heading."""
    found: dict[str, str] = {
        Verbatim(name): Verbatim(value) for name, value in env.arguments.items() if value is not None
    }
    if not env.observation_space or not env.action_space:
        return found
    for fact in env_facts.named(*FAMILY_FACTS):
        if isinstance(comparable.value(env, fact.key), comparable.Sampled):  # it would differ by chance
            continue
        if text := fact.known(env):
            found[fact.title] = Verbatim(text) if fact.key in ("observation_space", "action_space") else text
    return found


class Gallery(NamedTuple):
    """One suite's envs, sorted by whether they have a preview."""

    pictured: list[Env]
    missing: dict[str, list[Env]]  # by the reason
    families: list[Family]
    featured: list[tuple[Env, str | None]]  # for the home page, each with a sentence


def gallery(envs: Sequence[Env], relatives: Relatives) -> Gallery:
    """Which previews the gallery and the home page show of a suite, and why the others have none."""
    pictured: list[Env] = []
    missing: dict[str, list[Env]] = {}
    for env in envs:
        if env.preview and (env.preview.animation or env.preview.text):
            pictured.append(env)
        else:
            missing.setdefault(_why_no_preview(env), []).append(env)
    families = [family for family in relatives.families if family.suite == envs[0].suite]
    return Gallery(pictured, missing, families, _featured(pictured, relatives))


def _why_no_preview(env: Env) -> str:
    if env.failure:
        return "It could not be run."
    if env.preview and env.preview.problem:
        return env.preview.problem
    if not {"rgb_array", "ansi"} & set(env.render_modes):
        return "It renders neither pictures nor text."
    return "The site was built without previews."


def _featured(pictured: Sequence[Env], relatives: Relatives) -> list[tuple[Env, str | None]]:
    """Current ids from across the suite, the plainest of each family."""
    by_family: dict[tuple[str, str], list[Env]] = {}
    for env in filter(relatives.is_current, pictured):
        by_family.setdefault((relatives.family(env) or env).key, []).append(env)
    envs = [min(members, key=lambda env: len(env.id)) for members in by_family.values()]
    count = min(len(envs), MAX_FEATURED)
    chosen = [envs[place * len(envs) // count] for place in range(count)]
    uses = Counter(map(summary, chosen))  # a sentence that fits several says nothing of one
    return [(env, summary(env) if uses[summary(env)] == 1 else None) for env in chosen]


class SharedText(NamedTuple):
    """A text that is all the documentation of several envs."""

    text: Text
    envs: list[Env]

    @property
    def words(self) -> int:
        return len(self.text.markdown.split())


def coverage_page(envs: Sequence[Env], findings: Sequence[Finding]) -> dict[str, Any]:
    """Which ids are documented, and which are false or failing.

    Failures and missing docs come from the records, so an ignore does not hide them from readers.
    """
    by_key = {variant.key: env for env in envs for variant in env.with_variants}
    flagged = [
        (by_key[key], finding)
        for finding in findings
        if (key := (finding.suite or "", finding.subject)) in by_key
        and finding.rule != "undocumented"
        and not isinstance(finding, Caveat)
        and not (finding.rule in coverage.FAILURES and by_key[key].failure)
    ]
    texts = {env.key: docstring.texts(env) for env in envs}
    shared = _shared_texts(envs, texts)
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


def _shared_texts(envs: Sequence[Env], texts: dict[tuple[str, str], list[Text]]) -> list[SharedText]:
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


def summary_page(envs: list[Env]) -> dict[str, Any]:
    """How many working envs there are of each kind, and with each set of tags."""
    working = [env for env in envs if env.status == "ok"]
    tag_sets = [set(env.tag_list) for env in working]
    by = env_facts.named(*PIVOT)
    grid = []
    for spaces in (f"{observation} {action}" for observation, action in itertools.product(("1A", "1B"), _ACTION_TAGS)):
        fitting = [tags for tags in tag_sets if tags - set(_CHALLENGES) == set(spaces.split())]
        grid.append((spaces, len(fitting), [sum(tag in tags for tags in fitting) for tag in _CHALLENGES]))
    return {
        "groups": table.grouped(working, by),
        "columns": table.pivot_columns(by),
        "grid": grid,
        "challenges": _CHALLENGES,
        "working": len(working),
    }
