"""The rules that read an env's record alone: coverage, and the promises of Gymnasium's API."""

from collections.abc import Iterator, Sequence

from envdoc.model.base import Location
from envdoc.model.envs import Env
from envdoc.model.findings import Finding
from envdoc.written.docstring import TOPICS, sections, texts, topic_of


def check(env: Env, required_sections: Sequence[str]) -> Iterator[Finding]:
    yield from _cannot_make(env)
    yield from _undocumented(env)
    yield from _missing_sections(env, required_sections)
    yield from _broken_promises(env)
    yield from (_finding("unfit-note", env, remark, remark.partition(": ")[2]) for remark in env.remarks)


def _finding(rule: str, env: Env, message: str, statement: str = "", location: Location | None = None) -> Finding:
    return Finding(
        rule=rule,
        subject=env.id,
        suite=env.suite,
        message=message,
        statement=statement,
        location=location or env.source,
    )


def _cannot_make(env: Env) -> Iterator[Finding]:
    if env.status != "ok":
        yield _finding(
            "cannot-make", env, f"{env.status}: {env.failure}", env.status, env.failure.place if env.failure else None
        )


def _undocumented(env: Env) -> Iterator[Finding]:
    if env.env_class and not texts(env):  # with no class to look at, nothing is known
        note = "its note holds only placeholders" if env.notes else "no note covers the id"
        yield _finding("undocumented", env, f"{env.env_class} has no docstring of its own, and {note}.")


def _missing_sections(env: Env, required: Sequence[str]) -> Iterator[Finding]:
    if not (written := texts(env)):
        return
    present = set()
    for section in (section for text in written for section in sections(text.markdown) if section.has_content):
        # "Observations and actions" is a heading for both.
        present |= {
            section.topic,
            section.title.lower(),
            *map(topic_of, section.title.replace("&", "and").split(" and ")),
        }
    for name in required:
        if name.lower() not in present and (name in TOPICS or topic_of(name) not in present - {None}):
            yield _finding("missing-section", env, f"Its docs have no {name} section.", name, written[0].location)


def _broken_promises(env: Env) -> Iterator[Finding]:
    if env.sample and (outside := env.sample.outside).value and outside.witness:
        where = f"step {outside.witness.step} from seed {outside.witness.seed}"
        yield _finding("outside-space", env, f"At {where}, {outside.reason}.")
    if env.spec.nondeterministic:
        return
    if (fact := env.randomness.reproducible).value is False:
        yield _finding("not-reproducible", env, f"It does not follow its seed: {fact.reason}.")
    if (fact := env.randomness.history_dependent).value:
        yield _finding("history-dependent", env, f"reset does not clear all state: {fact.reason}.")
