"""What a lock cannot see: rewards and endings that no locked step shows, and code that no run reaches."""

import math
from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence

from envdoc.check.lock.records import LockedEnv
from envdoc.model.base import Location
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.model.fingerprints import Site
from envdoc.model.runs import Ending, Reached
from envdoc.plumbing import wording
from envdoc.plumbing.secrets import MASK
from envdoc.views import agents

NEAR_AN_EXTREME = 0.1  # of the reward's range
_ADVICE = "If it is right, run `envdoc lock`. A note's policy can lead a run there."


def sentences(envs: Sequence[Env]) -> Iterator[str]:
    """What `lock` says. A line of code that several ids share is named once, and only if none of them reaches it."""
    unnamed = _unreached_by_all(envs)
    for env in envs:
        own = [site for site in _sites(env) if _key(site) in unnamed]
        unnamed -= set(map(_key, own))
        yield from (f"{env.name}: {one}" for one in (*_of_kwargs(env), *_of_behaviour(env), *_of_code(own)))


def unverified_edits(locked: Sequence[tuple[LockedEnv, Env]], changed: Container[tuple[str, str]]) -> Iterator[Finding]:
    """A finding for each line that is new since the lock, and that no run reaches. `changed` has keys of envs."""
    unreached = _unreached_by_all([env for _, env in locked])
    named_lines, named_removals = set[Location](), set[str]()
    for entry, env in locked:
        sites, before = _sites(env), Counter(entry.kept.unreached.split())
        new = Counter(site.digest for site in sites if not site.is_reached) - before
        gone = before - Counter(site.digest for site in sites)
        if env.key in changed and not gone:
            continue  # its runs go elsewhere now, and leave out lines that no one has edited
        for site in sites:
            if site.digest in new and _key(site) in unreached and site.place not in named_lines:
                named_lines.add(site.place)
                what = "takes every branch in it" if site.is_branch else "reaches it"
                message = f"This line, or a constant in it, was edited. No run of the lock {what}, to tell the effect."
                yield _finding(env, message, site.digest, site.place)
        if sites and gone.total() > new.total() and not named_removals.issuperset(gone):
            named_removals.update(gone)
            yield _finding(env, "Code that the lock's runs do not reach was removed.", min(gone), env.source)


def _finding(env: Env, message: str, key: str, place: Location | None) -> Finding:
    said = f"{message} {_ADVICE}"
    return Finding(rule="unverified-edit", subject=env.name, suite=env.suite, message=said, key=key, location=place)


def _sites(env: Env) -> list[Site]:
    return env.replays.sites if env.replays else []


def _key(site: Site) -> tuple[Location, str]:
    return site.place, site.digest


def _unreached_by_all(envs: Iterable[Env]) -> set[tuple[Location, str]]:
    sites = [site for env in envs for site in _sites(env)]
    return set(map(_key, sites)) - {_key(site) for site in sites if site.is_reached}


def _of_kwargs(env: Env) -> Iterator[str]:
    if hidden := [name for name, text in env.spec.kwargs.items() if MASK in text]:
        yield f"what may be a secret in {wording.listed(hidden)} is hidden, so only its effect on the runs is locked."


def _of_code(sites: list[Site]) -> Iterator[str]:
    for path in sorted({site.place.path for site in sites}):
        here = [site for site in sites if site.place.path == path]
        if lines := _spans(site for site in here if not site.is_branch):
            yield f"no run reached {path}:{lines}."
        if lines := _spans(site for site in here if site.is_branch):
            yield f"a condition came out one way in every run at {path}:{lines}."


def _spans(sites: Iterable[Site]) -> str:
    """Their lines, such as `4-6, 9`."""
    return wording.spans((site.place.line or 0 for site in sites), to="-")


def _of_behaviour(env: Env) -> Iterator[str]:
    if env.held_back:
        yield "it was held back, so only its spec is locked (too-few-steps)."
    elif not env.randomness.can_replay:
        yield "it is not reproducible, so only its spec is locked."
    elif env.replays and env.replays.failure:
        yield f"its runs could not be replayed, so they are not locked: {env.replays.failure}."
    elif env.replays and env.reached:
        guarded = env.replays.guarded
        endings = [ending for ending in env.reached.endings if not _is_guarded(ending, guarded, env)]
        if missed := [*map(_ending, endings), *_unguarded_rewards(env, env.reached, guarded)]:
            yield f"unguarded, as no run in the lock is sure to get there: {'; '.join(missed)}."
        if keys := [repr(key.removesuffix("[:]")) for key in env.replays.left_out_info]:
            yield f"unguarded in info, as they may not repeat: {wording.listed(keys)}."


def _is_guarded(ending: Ending, guarded: Reached, env: Env) -> bool:
    """A truncation at the time limit is locked with the limit."""
    if env.limit and ending.fewest_steps >= env.limit.earliest:
        sooner = ending.model_copy(update={"truncated": False})
        return not ending.terminated or any(_kind(one) in (_kind(ending), _kind(sooner)) for one in guarded.endings)
    return _kind(ending) in map(_kind, guarded.endings)


def _kind(ending: Ending) -> tuple[object, ...]:
    paid = sum(ending.reward_min) + sum(ending.reward_max) if ending.terminated else 0
    return ending.terminated, ending.truncated, ending.info_flags, (paid > 0) - (paid < 0)


def _ending(ending: Ending) -> str:
    flags = f" with {wording.listed(ending.info_flags)} in info" if ending.info_flags else ""
    paid = "; ".join(map(wording.interval, ending.reward_min, ending.reward_max))
    return f"the {'termination' if ending.terminated else 'truncation'}{flags} that pays {paid}"


def _unguarded_rewards(env: Env, seen: Reached, guarded: Reached) -> Iterator[str]:
    """Each of a few distinct rewards, or else the ends of their range."""
    if seen.values and (guarded.values or not guarded.reward_min):
        missed = (one.value for one in seen.values if one.value not in (other.value for other in guarded.values))
        yield from (f"the reward {', '.join(map(wording.number, value))}" for value in missed)
        return
    for at, (low, high) in enumerate(zip(seen.reward_min, seen.reward_max, strict=False)):
        least = guarded.reward_min[at] if at < len(guarded.reward_min) else math.inf
        most = guarded.reward_max[at] if at < len(guarded.reward_max) else -math.inf
        of_component = f" of {agents.reward_part(env, at) or f'component {at}'}" if len(seen.reward_min) > 1 else ""
        if least > low + NEAR_AN_EXTREME * (high - low):
            yield f"rewards{of_component} near the least, {wording.number(low)}"
        if most < high - NEAR_AN_EXTREME * (high - low):
            yield f"rewards{of_component} near the greatest, {wording.number(high)}"
