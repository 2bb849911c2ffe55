"""What an env's page needs beyond its record: its relatives, its author's text, its findings and its snippets."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import partial
from typing import Any

from envdoc.check.rule import ClaimRule
from envdoc.check.rules import RULES, coverage
from envdoc.model.base import Text
from envdoc.model.behaviour import Answer
from envdoc.model.catalog import Catalog
from envdoc.model.code import ResultCode
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env, Registration
from envdoc.model.findings import Finding
from envdoc.model.tags import TAGS
from envdoc.plumbing import escaping, wording
from envdoc.render import author_text, glance, placement, search, snippets
from envdoc.render.relatives import Relatives, short_name
from envdoc.views import comparable, diff, effects, env_facts
from envdoc.views.fit import env_of
from envdoc.written import docstring

QUESTIONS = ("reproducible", "history_dependent", "random_start", "random_step", "can_be_copied")  # under "Randomness"
MAX_RELATIVES = 40  # or a large family would make its pages grow with its square


class EnvPages:
    """Gives the values for the template of each env in a catalog."""

    def __init__(self, catalog: Catalog, findings: Iterable[Finding]) -> None:
        self.relatives = Relatives(catalog.envs)
        self._suites = {suite.name: suite for suite in catalog.suites}
        self._newest: dict[tuple[str, str], Registration] = {
            (suite.name, spec.name): spec
            for suite in catalog.suites
            for spec in sorted(suite.registered, key=lambda spec: spec.version or 0)
        }
        self._findings: dict[tuple[str | None, str], list[Finding]] = defaultdict(list)
        failing = {variant.key for env in catalog.envs for variant in env.with_variants if variant.failure}
        for finding in findings:
            # The page gives a failure in its own words.
            if finding.rule not in coverage.FAILURES or (finding.suite, finding.subject) not in failing:
                self._findings[finding.suite, finding.subject].append(finding)
        self._datasets: dict[tuple[str, str], list[Dataset]] = defaultdict(list)
        for dataset in catalog.datasets:
            if paired := env_of(dataset, catalog):
                self._datasets[paired.key].append(dataset)

    def context(self, env: Env) -> dict[str, Any]:
        target = self._target(env)
        return {
            "env": env,
            **self._written(env),
            **self._related(env),
            **_questions(env),
            "undecided_tags": [tag for tag in TAGS if tag in env.tags and env.tags[tag].value is None],
            "arguments": effects.arguments(env),
            "variants": [(variant, self._findings[variant.key]) for variant in env.variants.values()],
            "differences": partial(comparable.differences, env),
            "datasets": self._datasets[env.key],
            "can_be_made": snippets.can_be_made(env),
            "usage": snippets.usage(env, target),
            "program": partial(snippets.program, target=target),
            "learned_program": partial(snippets.learned, env, target),
            "runs_program": partial(snippets.runs, env, target),
            "listing": _listing,
            "search_words": search.words_of_env(env),
        }

    def false_statements(self, *envs: Env) -> list[Finding]:
        """The findings on what the envs' docs state. A statement that is false for several of them is given once."""
        found: dict[object, Finding] = {}
        for finding in (finding for env in envs for finding in self._findings[env.key]):
            if isinstance(RULES.get(finding.rule), ClaimRule):
                found.setdefault((finding.rule, finding.location, finding.key), finding)
        return list(found.values())

    def _target(self, env: Env) -> str:
        return self._suites[env.suite].target if env.suite in self._suites else "gymnasium"

    def _written(self, env: Env) -> dict[str, Any]:
        """The author's text. A false statement is marked where it stands, and other findings are listed."""
        findings = self._findings[env.key]
        statements = self.false_statements(env)
        texts = [(text, author_text.chapters(text, statements, text in env.documents)) for text in docstring.texts(env)]
        blocks = (block for _, chapters in texts for chapter in chapters for block in chapter.blocks)
        marked = [finding for block in blocks for finding in block.findings]
        documents = {text.location.path for text in env.documents if text.location}
        left_out = [found for found in statements if found.location and found.location.path in documents]
        explainers = [Text(markdown=env.explainer)] if env.explainer else []
        explained = [(text, author_text.chapters(text, [], is_document=True)) for text in explainers]
        placed = placement.of_env(env, [*explained, *texts])
        return {
            "texts": texts,
            "placed": placed,
            "lead": glance.lead(env, placed),
            "glance": glance.lines(env, placed),
            "findings": [finding for finding in findings if finding not in marked + left_out],
            "false_statements": len(marked),
        }

    def _related(self, env: Env) -> dict[str, Any]:
        previous, family = self.relatives.previous(env), self.relatives.family(env)
        newest = self._newest.get((env.suite, env.spec.name))
        is_elsewhere = newest and all(newest.id != other.id for other in self.relatives.versions(env))
        return {
            "newest": newest.id if newest and is_elsewhere else None,  # a version that this catalog leaves out
            "versions": [other for other in self.relatives.versions(env) if other is not env][-MAX_RELATIVES:],
            "previous": previous,
            "changes": diff.envs(previous, env) if previous else [],
            "successor": self.relatives.successor(env),
            "is_current": self.relatives.is_current(env),
            "search_name": short_name(env) if self.relatives.leads_search(env) else None,
            "own_family": family,
        }


def _questions(env: Env) -> dict[str, Any]:
    """The questions about chance: each that is answered with its answer, and the others by why they are open."""
    answered, unanswered = [], defaultdict(list)
    for fact in env_facts.named(*QUESTIONS):
        answer: Answer = fact.getter(env)
        if answer.value is None:
            unanswered[answer.reason].append(fact.title)
        else:
            answered.append((fact, answer))
    return {"answered": answered, "unanswered": unanswered}


def _listing(code: ResultCode) -> str:
    """Source lines with their numbers, under a comment that names each function and its file."""
    if _only_hands_on(code):
        return ""
    parts = []
    for excerpt in code.excerpts:
        written = [(number, line.expandtabs(4).rstrip()) for number, line in excerpt.lines if line.strip()]
        indent = min((len(line) - len(line.lstrip()) for _, line in written), default=0)
        width = len(str(max((number for number, _ in written), default=0)))
        lines = [f"# {excerpt.function}, in {excerpt.location.path}"]
        lines += [f"{number:>{width}}  {line[indent:]}" for number, line in written]
        parts.append("\n".join(map(escaping.terminal, lines)))
    if parts and code.settings:
        lines = [
            "# For this id:",
            *(f"# {name} = {wording.denoised_text(value)}" for name, value in code.settings.items()),
        ]
        parts.append("\n".join(map(escaping.terminal, lines)))
    return "\n\n".join(parts)


def _only_hands_on(code: ResultCode) -> bool:
    """Whether the lines only return what a call into native code gives, or its sum over the frames of a step."""
    text = "\n".join(line.strip() for excerpt in code.excerpts for _, line in excerpt.lines)
    call = code.native and re.search(rf"^(\w+) \+?= {re.escape(code.native)}\([^()]*\)$", text, re.MULTILINE)
    if not call:
        return False
    uses = re.findall(rf"^.*\b{call[1]}\b.*$", text.replace(call[0], ""), re.MULTILINE)
    return all(re.fullmatch(rf"{call[1]} = 0(\.0)?|return [\w\s,.()]*", line) for line in uses)
