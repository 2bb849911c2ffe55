"""The rules that ask every env to work and to be documented."""

import re
from collections.abc import Iterator

from envdoc.check.rule import Breach, EnvRule
from envdoc.check.rules.behaviour import faults
from envdoc.config import Project
from envdoc.model.behaviour import ENOUGH_STEPS
from envdoc.model.envs import Env
from envdoc.views import episodes
from envdoc.written.docstring import sections, texts
from envdoc.written.styles.headings import TOPICS, topic_of


def _undocumented(env: Env, _: Project) -> Iterator[Breach]:
    if env.env_class and not texts(env):  # with no class to look at, nothing is known
        held = "its note holds" if env.notes else "its document holds"
        note = f"{held} only placeholders" if env.notes or env.documents else "no note covers the id"
        yield Breach(f"{env.env_class} has no docstring of its own, and {note}.")


UNDOCUMENTED = EnvRule(
    name="undocumented",
    explanation="The env's class has no docstring of its own, and no document or note with text covers the id. "
    "Headings, `TODO` lines and comments are not text",
    find=_undocumented,
)


def _cannot_make(env: Env, _: Project) -> Iterator[Breach]:
    if env.status != "ok" and not env.variant:  # a variant that can't be made is its note's fault
        yield Breach(f"{env.status}: {env.failure}", env.status, env.failure.place if env.failure else None)
    yield from faults(env, "raises", key="raises")


CANNOT_MAKE = EnvRule(
    name="cannot-make",
    explanation="Its status is not `ok`, even for a missing dependency; or a legal action made `step` raise",
    needs="run",
    find=_cannot_make,
)


def _too_few_steps(env: Env, _: Project) -> Iterator[Breach]:
    if env.held_back:
        yield Breach(f"Its behaviour is not checked: it was {episodes.held_back(env.held_back)}", "held-back")
    elif env.cut_short and env.sample and (env.sample.steps < ENOUGH_STEPS or any(_too_few(env))):
        advice = "Raise `budget` in the config to play more, and then run `envdoc lock` if there is a lock."
        yield Breach(f"It is too slow to be judged: there was time for {episodes.steps_played(env)}. {advice}", "slow")


def _too_few(env: Env) -> Iterator[bool]:
    return (answer.too_few_steps for _, answer in env.randomness)


TOO_FEW_STEPS = EnvRule(
    name="too-few-steps",
    explanation="It is so slow that the time `budget` left too few steps to judge it. Or it opens a device or a "
    "network connection and no `depth` was chosen, so it was not played",
    severity="warning",
    needs="run",
    find=_too_few_steps,
)


def _missing_sections(env: Env, project: Project) -> Iterator[Breach]:
    if not (written := texts(env)):
        return
    present: set[str | None] = set()
    for section in (section for text in written for section in sections(text.markdown) if section.has_content):
        halves = re.split(" and | & ", section.title)  # "Observations and actions" is a heading for both
        present |= {section.topic, section.title.lower(), *map(topic_of, halves)}
    present.discard(None)
    for name in project.sections:
        under_another_name = name not in TOPICS and topic_of(name) in present
        if name.lower() not in present and not under_another_name:
            yield Breach(f"Its docs have no {name} section.", name, written[0].location)


MISSING_SECTION = EnvRule(
    name="missing-section",
    explanation="It is documented, but has no description, observation, action, rewards or episode-end section. "
    "Text before the first heading is a description",
    find=_missing_sections,
)
