"""What `show` prints."""

import json
from collections.abc import Sequence

import click

from envdoc.cli import output
from envdoc.model.datasets import Dataset
from envdoc.model.envs import Env
from envdoc.model.tags import TAGS
from envdoc.plumbing import wording
from envdoc.views import profile, table
from envdoc.views.datasets import dataset_dimension_rows, dataset_entries, dataset_row
from envdoc.views.profile import Entry

Subject = Env | Dataset


def print_dimensions(subjects: Sequence[Subject], format: str) -> None:
    rows = []
    for subject in subjects:
        rows += (
            table.dimension_rows(subject.id, subject.features)
            if isinstance(subject, Env)
            else dataset_dimension_rows(subject)
        )
    columns = list(rows[0]) if rows else ["subject", "feature", "index"]
    if format in ("table", "markdown"):
        columns = [name for name in columns if any(row[name] not in (None, []) for row in rows)] or columns
    output.print_rows(rows, columns, format)
    _say_faults(subjects)


def print_facts(subjects: Sequence[Subject], format: str) -> None:
    """JSON has the row of `list`, and the whole record under `record`."""
    rows = [table.env_rows([subject])[0] if isinstance(subject, Env) else dataset_row(subject) for subject in subjects]
    if format in ("json", "csv"):
        whole = [
            row | {"record": json.loads(subject.model_dump_json())} for row, subject in zip(rows, subjects, strict=True)
        ]
        output.print_rows(whole, list(rows[0]), format)
    for index, subject in enumerate(subjects) if format in ("table", "markdown") else []:
        entries = _env_entries(subject) if isinstance(subject, Env) else dataset_entries(subject)
        if index:
            click.echo()
        output.print_rows(
            [entry._asdict() for entry in entries],
            Entry._fields if isinstance(subject, Env) else Entry._fields[:2],
            format,
        )
    _say_faults(subjects)


def _say_faults(subjects: Sequence[Subject]) -> None:
    for subject in subjects:
        if isinstance(subject, Dataset):
            faults = [file.cause for file in subject.unreadable]
        else:
            faults = [
                *([f"{subject.id}: {subject.status}: {subject.failure}"] if subject.failure else []),
                *map(str, subject.remarks),
            ]
        for fault in faults:
            output.say(f"Warning: {fault}")


def _env_entries(env: Env) -> list[Entry]:
    found = [Entry("Id", env.id), Entry("Suite", env.suite), Entry("Status", env.status, str(env.failure or ""))]
    reasons = {profile.RANDOMNESS[name]: f"{fact.origin}: {fact.reason}" for name, fact in env.randomness}
    found += [entry._replace(source=reasons.get(entry.fact, entry.source)) for entry in profile.of_env(env)]
    found += [
        Entry(f"Tag {tag}", TAGS[tag].title, f"{env.tags[tag].origin}: {env.tags[tag].reason}")
        for tag in env.tag_list
        if tag in TAGS
    ]
    found += [
        Entry(name.capitalize(), known.value, known.fact.origin)
        for name, known in env.properties.items()
        if known.value
    ]
    found += [Entry(name, value, "declared") for name, value in env.simulator.items()]
    for sample in filter(None, [env.sample, env.policy_sample]):
        endings = f"{sample.terminated} terminated, {sample.truncated} truncated"
        basis = f"measured in {profile.whole_episodes(sample)}: {endings}"
        found.append(Entry(f"Episode length ({sample.policy})", profile.spread(sample.lengths), basis))
    if env.policy_sample:
        found.append(
            Entry(f"Return ({env.policy_sample.policy})", profile.spread(env.policy_sample.returns), "measured")
        )
    if env.sample:
        found.append(Entry("Info keys", wording.listed(list(env.sample.info_keys)) or "none seen", "measured"))
    for name, variant in env.variants.items():
        found.append(
            Entry(f"Variant {name}", " ".join(variant.tag_list), ", ".join(map("=".join, variant.made_with.items())))
        )
    found += [Entry("Research", link.title, link.url) for note in env.notes for link in note.research]
    return [*found, Entry("Source", str(env.source or "unknown"), ", ".join(map(" ".join, env.packages.items())))]
