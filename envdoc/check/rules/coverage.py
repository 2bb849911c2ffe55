"""The rules that ask every env to work and to be documented."""

from collections.abc import Iterator

from envdoc.check.rule import Breach, EnvRule
from envdoc.check.rules.behaviour import faults
from envdoc.config import Project
from envdoc.model.base import MAX_DOCSTRING
from envdoc.model.behaviour import ENOUGH_STEPS
from envdoc.model.envs import Env
from envdoc.views import episodes
from envdoc.written.docstring import sections, texts
from envdoc.written.styles.headings import TOPICS, topic_of


def _undocumented(env: Env, _: Project) -> Iterator[Breach]:
    if env.env_class and not texts(env):  # with no class to look at, nothing is known
        held = "its note holds" if env.notes else "its document holds"
        note = (
            f"{held} only placeholders, or a draft with its TODO"
            if env.notes or env.documents
            else "no note covers the id"
        )
        yield Breach(f"{env.env_class} has no docstring of its own, and {note}.")


UNDOCUMENTED = EnvRule(
    name="undocumented",
    explanation="The env's class has no docstring of its own, and no document or note with text covers the id. "
    "A subclass that only sets parameters has its parent's. Headings, `TODO` lines and comments are not text, "
    "and a draft from `envdoc note` counts once its `TODO` is gone",
    find=_undocumented,
)


def _cannot_make(env: Env, _: Project) -> Iterator[Breach]:
    if env.status != "ok" and not env.variant and not _fails_in_play(env):  # a variant's failure is its note's fault
        yield Breach(f"{env.status}: {env.failure}", env.status, env.failure.place if env.failure else None)


def _fails_in_play(env: Env) -> bool:
    return bool(env.failure and env.failure.during in ("reset", "step"))


CANNOT_MAKE = EnvRule(
    name="cannot-make",
    explanation="It cannot be made, even if only a dependency is missing",
    needs="run",
    find=_cannot_make,
)


def _cannot_play(env: Env, _: Project) -> Iterator[Breach]:
    if env.failure and _fails_in_play(env) and not env.variant:
        message = f"It can be made, but `{env.failure.during}` failed: {env.failure.cause}"
        yield Breach(message, env.status, env.failure.place)
    yield from faults(env, "raises", key="raises")


CANNOT_PLAY = EnvRule(
    name="cannot-play",
    explanation="It can be made, but `reset` or `step` raises, crashes or hangs, though the action is legal",
    needs="run",
    find=_cannot_play,
)
FAILURES = (CANNOT_MAKE.name, CANNOT_PLAY.name)


def _too_few_steps(env: Env, _: Project) -> Iterator[Breach]:
    if env.held_back:
        yield Breach(f"Its behaviour is not checked: it was {episodes.held_back(env.held_back)}", "held-back")
    elif env.is_slow and env.sample and (env.sample.steps < ENOUGH_STEPS or any(_too_few(env))):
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
    present: set[str] = set()
    for section in (section for text in written for section in sections(text.markdown) if section.has_content):
        present |= {section.title.lower(), *section.covers}
    for name in project.sections:
        under_another_name = name not in TOPICS and topic_of(name) in present
        if name.lower() not in present and not under_another_name:
            yield Breach(f"Its docs have no {name} section.", name, written[0].location)


MISSING_SECTION = EnvRule(
    name="missing-section",
    explanation="It is documented, but has no description, observation, action, rewards or episode-end section. "
    "Text before the first heading is a description",
    severity="warning",  # the page has the measured facts anyway
    find=_missing_sections,
)


def _cut_docstring(env: Env, _: Project) -> Iterator[Breach]:
    if env.docstring and env.docstring.cut:
        end = env.docstring.locate(env.docstring.markdown.count("\n"))
        message = f"Its docstring is over the limit of {MAX_DOCSTRING:,} characters. The rest is not shown or checked."
        yield Breach(message, location=end)


CUT_DOCSTRING = EnvRule(
    name="cut-docstring",
    explanation=f"Its docstring has more than {MAX_DOCSTRING:,} characters",
    severity="warning",
    find=_cut_docstring,
)
