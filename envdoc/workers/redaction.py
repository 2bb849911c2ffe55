"""Takes secrets and this machine's folders out of the few fields of a record that carry a user's values.

A worker does this before it saves anything, so no later code meets a secret. A stored catalog gets the same as it is
opened, since an older envdoc may have written it. Ids, names and an author's prose are in none of these fields.
"""

import hashlib
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar

from envdoc import paths
from envdoc.model.base import Failure, Record
from envdoc.model.catalog import Catalog, Suite
from envdoc.model.code import Code, Excerpt, ResultCode
from envdoc.model.envs import Env, Preview, Registration
from envdoc.model.experiments import ArgumentEffect, Experiments
from envdoc.model.findings import Remark
from envdoc.model.fingerprints import Checkpoint, Replays
from envdoc.model.runs import Reached
from envdoc.plumbing import harmless, literals, wording
from envdoc.plumbing.secrets import MASK, Secrets

MAX_VALUE = 400  # characters
MAX_FAILURE = 500
MAX_STEP_ERROR = 200

Part = TypeVar("Part", bound=Record)


class Redaction:
    """Gives each record as it may be published."""

    def __init__(self, root: Path) -> None:
        self._root = root
        self.secrets = Secrets()

    def catalog(self, catalog: Catalog) -> Catalog:
        datasets = [_with(one, recorded_kwargs=self._values(one.recorded_kwargs)) for one in catalog.datasets]
        envs = [Redaction(self._root).env(env) for env in catalog.envs]  # one env's secret means nothing in another
        return _with(catalog, suites=list(map(self.suite, catalog.suites)), envs=envs, datasets=datasets)

    def suite(self, suite: Suite) -> Suite:
        return _with(suite, registered=list(map(self._registration, suite.registered)))

    def env(self, env: Env) -> Env:
        """Values come first, since an error or a drawing may repeat what they hid."""
        return _with(
            env,
            spec=self._registration(env.spec),
            made_with=self._values(env.made_with),
            wrapped_with=list(map(self.wrapper, env.wrapped_with)),
            defaults=self._values(env.defaults),
            simulator=self._values(env.simulator),
            code=self._code(env.code),
            code_strings=self._names(env.code_strings),
            failure=env.failure and self.failure(env.failure),
            reached=env.reached and self._reached(env.reached),
            experiments=self._experiments(env.experiments),
            replays=env.replays and self._replays(env.replays),
            preview=env.preview and self._preview(env.preview),
            remarks=list(map(self._remark, env.remarks)),
            variants={name: self.env(variant) for name, variant in env.variants.items()},
        )

    def failure(self, failure: Failure) -> Failure:
        install = failure.install and self.secrets.hide_text(failure.install)
        return _with(failure, cause=self._error(failure.cause, MAX_FAILURE), install=install)

    def wrapper(self, text: str, parameters: list[str] | None = None) -> str:
        """`MODULE:Class(ARGS)`. The class's `parameters` give names to the arguments that are passed by position."""
        try:
            call = literals.Call.parse(text)
        except ValueError:  # a stored catalog may hold anything
            return self.secrets.hide_code(text)
        names = dict(enumerate(parameters or []))
        arguments = [self._whole_value(names.get(at, ""), source) for at, source in enumerate(call.arguments)]
        keywords = {name: self._whole_value(name, source) for name, source in call.keywords.items()}
        return str(literals.Call(call.name, arguments, keywords))

    def _registration(self, spec: Registration) -> Registration:
        return _with(spec, kwargs=self._values(spec.kwargs))

    def _code(self, code: Code) -> Code:
        results = {name: self._result_code(lines) for name, lines in code if isinstance(lines, ResultCode)}
        settings = self._values({name: code.settings[name] for name in self._names(list(code.settings))})
        passed_on = self._values(code.passed_on)
        return _with(code, **results, passed_on=passed_on, settings=settings, names=self._names(code.names))

    def _result_code(self, code: ResultCode) -> ResultCode:
        return _with(
            code,
            excerpts=list(map(self._excerpt, code.excerpts)),
            settings={self.secrets.hide_code(name): text for name, text in self._values(code.settings).items()},
            native=code.native and self.secrets.hide_code(code.native),
        )

    def _excerpt(self, excerpt: Excerpt) -> Excerpt:
        code = paths.without_folders("\n".join(line.replace("\n", " ") for _, line in excerpt.lines), self._root)
        lines = zip((number for number, _ in excerpt.lines), self.secrets.hide_code(code).split("\n"), strict=False)
        return _with(excerpt, lines=list(lines))

    def _reached(self, reached: Reached) -> Reached:
        faults = [
            _with(fault, reason=self._error(fault.reason, MAX_STEP_ERROR)) if fault.kind == "raises" else fault
            for fault in reached.faults
        ]
        endings = [_with(ending, causes=list(map(self.secrets.hide_code, ending.causes))) for ending in reached.endings]
        return _with(reached, faults=faults, endings=endings)

    def _experiments(self, found: Experiments) -> Experiments:
        arguments = [self._argument(one) for one in found.arguments if self._names(one.name.split(".")[-1:])]
        return _with(found, arguments=arguments, refused=found.refused and self._error(found.refused, MAX_FAILURE))

    def _argument(self, argument: ArgumentEffect) -> ArgumentEffect:
        """A field is judged under the name of what holds it too, as in `credentials.user`."""

        def shown(source: str) -> str:
            for name in argument.name.split("."):
                source = self._whole_value(name, source)
            return _shortened(source)

        return _with(argument, value=shown(argument.value), tried=list(map(shown, argument.tried)))

    def _replays(self, replays: Replays) -> Replays:
        def hidden(checkpoint: Checkpoint) -> Checkpoint:
            return replace(checkpoint, error=checkpoint.error and self._error(checkpoint.error, MAX_STEP_ERROR))

        runs = [_with(run, checkpoints=list(map(hidden, run.checkpoints))) for run in replays.kept.fingerprints]
        keys = list(map(self.secrets.hide_known, replays.kept.info_keys))
        return _with(replays, kept=_with(replays.kept, fingerprints=runs, info_keys=keys))

    def _values(self, by_name: Mapping[str, str | None]) -> dict[str, Any]:
        shown = {name: source and self._whole_value(name, source) for name, source in by_name.items()}
        if any(MASK in source for source in shown.values() if source):  # an earlier value may repeat a later secret
            shown = {name: source and self._whole_value(name, source) for name, source in by_name.items()}
        return {name: source and _shortened(source) for name, source in shown.items()}

    def _whole_value(self, name: str, source: str) -> str:
        return self.secrets.hide_value(name, paths.portable(source, self._root))

    def _names(self, names: list[str]) -> list[str]:
        return [name for name in names if harmless.is_harmless(name) and not self.secrets.knows(name)]

    def _error(self, text: str, length: int) -> str:
        """It is cut last, since a secret that is cut in two would no longer be known."""
        hidden = self.secrets.hide_text(paths.portable(text[: 100 * length], self._root))
        return wording.shorten(" ".join(hidden.split()), length)

    def _preview(self, preview: Preview) -> Preview:
        drawing = preview.text and self.secrets.hide_known(paths.without_folders(preview.text, self._root))
        return _with(preview, text=drawing, problem=preview.problem and self.secrets.hide_text(preview.problem))

    def _remark(self, remark: Remark) -> Remark:
        """Those on a variant or a policy quote its error. The others quote only names."""
        return remark if remark.key.startswith("names:") else _with(remark, text=self.secrets.hide_text(remark.text))


def _shortened(source: str) -> str:
    """A long value ends in a digest of all that may be shown of it, so that a change still shows.

    A second digest is of the value with its dicts sorted, where that differs.
    """
    if len(source) <= MAX_VALUE:
        return source
    start = source[: MAX_VALUE - 100]
    hides = f"… {MASK} " if MASK in source and MASK not in start else ""  # the lock must know, to compare it
    digests = (hashlib.sha256(text.encode()).hexdigest()[:8] for text in (source, literals.in_order(source)))
    return f"{start}{hides}… (digest {', sorted '.join(dict.fromkeys(digests))})"


def _with(record: Part, **fields: Any) -> Part:
    """The record with these fields. Most are as they were, and then it is not copied."""
    changed = {name: value for name, value in fields.items() if value != getattr(record, name)}
    return record.model_copy(update=changed) if changed else record
