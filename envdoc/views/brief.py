"""An env on one screen: what it is, then its leading facts."""

import textwrap

from envdoc.model.catalog import Catalog
from envdoc.model.envs import Env
from envdoc.plumbing import escaping, wording
from envdoc.views import episodes, key_facts
from envdoc.views.summary import summary

MAX_LINES = 2  # for one fact
MAX_NAMES = 8
MAX_NAME = 32  # characters
_SHORT_LABELS = {"Reward per step": "Reward", key_facts.QUESTIONS["reproducible"]: "Reproducible"}
_NAMES_UNDER = {"Observation": "  names", "Action": "  meanings"}


def as_text(env: Env, catalog: Catalog, width: int = 80) -> str:
    """`catalog` holds the env's suite, and for a variant its id."""
    of_id = next((other for other in catalog.envs if other.key == (env.suite, env.id)), env)
    version = next((suite.version for suite in catalog.suites if suite.name == env.suite), None)
    title = f"{env.name} ({' '.join(filter(None, [env.suite, version]))})"
    lines = [escaping.terminal(title), *_wrapped(summary(of_id) or "", width, 3), ""]
    facts = {label: text for label, text in _facts(env).items() if text and text.strip()}
    indent = max(map(len, facts), default=0) + 2
    for label, text in facts.items():
        most = None if label == "Failed" else MAX_LINES
        first, *rest = _wrapped(text, max(width - indent, 20), most)
        lines += [label.ljust(indent) + first, *(" " * indent + line for line in rest)]
    return "\n".join(lines).rstrip()


def _facts(env: Env) -> dict[str, str | None]:
    """Each label with its text, if there is one."""
    wrappers = [wrapper.partition(":")[2] for wrapper in env.wrapped_with] or env.own_wrappers
    found = {
        "Failed": f"{env.status}: {env.failure}" if env.failure else None,
        "Install": env.failure.install if env.failure else None,
        "Made with": ", ".join(map("=".join, env.made_with.items())),
        "Wrapped in": ", ".join(wrappers),
    }
    for fact in key_facts.of_env(env):
        label = _SHORT_LABELS.get(fact.heading, fact.heading)
        found[label] = f"{fact.value}; {fact.detail}" if fact.detail else fact.value
        if label in _NAMES_UNDER:
            found[_NAMES_UNDER[label]] = _names(env, label.lower())
    return found | {
        "Reward terms": episodes.weighted_sum(env),
        "Return": _returns(env),
        "Step": f"{wording.number(env.dt)} s" if env.dt else None,
        "Info keys": wording.listed(episodes.info_keys(env), MAX_NAMES),
        "Tags": " ".join(env.tag_list),
        "Variants": ", ".join(f"@{name}" for name in env.variants),
        "Played": episodes.effort(env) if env.sample else None,
        "Source": str(env.source or ""),
    }


def _names(env: Env, role: str) -> str:
    """What the first dimensions, or the values, of a space are called."""
    leaves = env.leaves(role)
    names = [label.name for leaf in leaves for _, label in sorted(leaf.labels.items())]
    if len(leaves) == 1 and leaves[0].meanings:
        names = [f"{value} {label.name}" for value, label in sorted(leaves[0].meanings.items())]
    return wording.listed([wording.shorten(name, MAX_NAME) for name in names], MAX_NAMES)


def _returns(env: Env) -> str:
    samples = (sample for sample in (env.sample, env.policy_sample) if sample and sample.returns)
    found = [f"{sample.policy} {episodes.spread(sample.returns)}" for sample in samples]
    if env.reached and env.reached.best_return is not None:
        found.append(f"best found {wording.number(env.reached.best_return)}")
    if env.spec.reward_threshold is not None:
        found.append(f"threshold {wording.number(env.spec.reward_threshold, 6)}")
    return "; ".join(found)


def _wrapped(text: str, width: int, most: int | None) -> list[str]:
    return textwrap.wrap(escaping.terminal(text), width, max_lines=most, placeholder=" …", break_on_hyphens=False)
