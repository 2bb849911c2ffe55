"""Joins what was measured with what people wrote: names, notes, tags and published scores.

A docstring describes the env inside any wrappers, so its names are carried to the dimensions that the agent has.
"""

import re
from collections import Counter
from collections.abc import Sequence

from envdoc.collect import tags
from envdoc.model.base import Text
from envdoc.model.envs import Env, Link, Note
from envdoc.model.features import MATCH, Counterpart, Feature, Label
from envdoc.model.findings import Remark
from envdoc.plumbing import wording
from envdoc.views import agents
from envdoc.written import names
from envdoc.written.notes import Names, NoteFile


def annotate(env: Env, notes: list[NoteFile], documents: Sequence[Text] = ()) -> Env:
    """The env with what its docs and notes add. Later notes override earlier ones."""
    features, remarks = _described(env), list(env.remarks)
    shipped, notes = [note for note in notes if note.is_shipped], [note for note in notes if not note.is_shipped]
    has_kwargs = bool(env.spec.kwargs or env.made_with)
    if env.docstring:
        features = _with_names(env, features, env.docstring.markdown, "docstring", has_kwargs)
    for note in shipped:
        features = _with_shipped_names(env, features, note)
    if not env.wrapped_with:  # documents and notes describe the id as it is registered, with its wrappers
        features = _seen_by_agent(env, features)
    for text in documents:
        features = _with_names(env, features, text.markdown, "document", has_kwargs)
    added: dict[str, str] = {}
    removed: dict[str, str] = {}
    properties: dict[str, str] = {}
    for note in notes:
        features = _with_names(env, features, note.body.markdown, "note", has_kwargs=False)
        features, misfits = with_noted_names(features, note.front.names)
        remarks += [Remark(key=key, text=f"{note.location}: {words}") for key, words in misfits.items()]
        added = {tag: why for tag, why in added.items() if tag not in note.front.tags.remove} | note.front.tags.add
        removed |= note.front.tags.remove
        properties |= note.front.properties
    if env.wrapped_with:
        features = _seen_by_agent(env, features)
    held = tags.with_noted(tags.derive(env), added, removed)
    records = [
        Note(
            ids=note.ids,
            suite=note.front.suite,
            text=note.body,
            research=[Link(**dict(link)) for link in note.front.research],
        )
        for note in notes
    ]
    update = {"features": features, "notes": records, "documents": list(documents), "tags": held, "remarks": remarks}
    scores = [score for note in notes for score in note.scores_of(env.suite, env.id)]
    if not (env.made_with or env.wrapped_with):  # or it is no longer the env that they were published for
        scores += [score for note in shipped for score in note.scores_of(env.suite, env.id) if score not in scores]
    update["scores"] = [*env.scores, *scores]
    return env.model_copy(update=update | {"properties": tags.properties(held, env.several_agents, properties)})


def _with_shipped_names(env: Env, features: list[Feature], note: NoteFile) -> list[Feature]:
    """Names the features that the docstring doesn't. A variant's names hold for any env that has its kwargs."""
    given = dict(note.front.names)
    for variant in note.front.variants.values():
        if all(env.arguments.get(name) == repr(value) for name, value in variant.kwargs.items()):
            given |= variant.names
    for feature in features:
        if any(label.source in names.WRITTEN for label in feature.labels.values()):
            given.pop(feature.key, None)
    return with_noted_names(features, given, source=note.body.markdown.strip())[0]


def _with_names(env: Env, features: list[Feature], markdown: str, source: str, has_kwargs: bool) -> list[Feature]:
    """A table may be about one agent's part. It names each part that it covers whole."""
    named = {feature.key: feature for feature in names.with_written_names(features, markdown, source, has_kwargs)}
    for group in env.agents.groups if env.agents else []:
        for part in [group.part] if env.spec.has_spaces_by_agent else group.members:
            keys = agents.keys_of(part)
            own = agents.renamed(list(named.values()), keys)
            own = names.with_written_names(own, markdown, source, has_kwargs=True)
            named |= {one.key: one for one in agents.renamed(own, {role: key for key, role in keys.items()})}
    return list(named.values())


def with_documented_names(env: Env) -> Env:
    """The env with only those names from its code that its own texts mention. Rules ask for no other."""
    if not (env.code_strings or env.code.names or env.code.settings or env.variants):
        return env
    texts = [env.docstring, *env.documents, *(note.text for note in env.notes)]
    written = "\n".join(text.markdown for text in texts if text).replace("\\", "")

    def mentioned(found: list[str]) -> list[str]:
        return [name for name in found if name in written and re.search(_as_word(name), written)]

    settings = {name: env.code.settings[name] for name in mentioned(list(env.code.settings))}
    update = {
        "code_strings": mentioned(env.code_strings),
        "code": env.code.model_copy(update={"names": mentioned(env.code.names), "settings": settings}),
        "variants": {name: with_documented_names(variant) for name, variant in env.variants.items()},
    }
    return env.model_copy(update=update)


def _as_word(name: str) -> str:
    """A pattern for the name. One such as `reward_` starts an f-string, and so may go on."""
    text = re.escape(name)  # it comes first, since a search for a literal is many times quicker
    return rf"{text}(?<![^\W_]{text})" + ("" if name.endswith(("_", "/")) else r"(?![^\W_])")


def with_noted_names(
    features: list[Feature], noted: dict[str, Names], source: str = "note"
) -> tuple[list[Feature], dict[str, str]]:
    """The features with their names, and what did not fit, by its key."""
    by_key, misfits = {feature.key: feature for feature in features}, {}
    for key, given in noted.items() if features else []:
        labels = {at: Label(name=name.name, unit=name.unit, source=source) for at, name in given.items()}
        numbered = {at: label for at, label in labels.items() if at is not None}
        if not (feature := by_key.get(key)):
            misfits[f"names:{key}"] = f"the note names '{key}', but the features are {', '.join(by_key)}."
        elif feature.cells and feature.rows <= max(numbered, default=0) < feature.cells.rows:  # it names each cell
            by_key[key] = feature.model_copy(update={"cells": names.renamed(feature.cells, numbered)})
        elif beyond := [index for index in numbered if index not in (feature.values or range(feature.rows))]:
            index = beyond[0]
            misfits[f"names:{key}[{index}]"] = f"the note names index {index} of {key}, which is {feature.text}."
        elif None not in labels:
            by_key[key] = names.renamed(feature, numbered)
        elif feature.rows == 1:
            by_key[key] = feature.model_copy(update={"labels": {0: labels[None]}})
        else:
            misfits[f"names:{key}"] = (
                f"the note gives one name to {key}, which is {feature.text}. List a name for each."
            )
    return list(by_key.values()), misfits


def _described(env: Env) -> list[Feature]:
    """The features that the env's own docstring is about: those inside its wrappers."""
    return env.inner.features if env.inner else env.features


def _seen_by_agent(env: Env, named: list[Feature]) -> list[Feature]:
    """The agent's features, with the names that `named`, the `_described` ones, were given."""
    if not env.inner:
        return named
    inside = {feature.key: feature for feature in named}
    features = []
    for feature in env.features:
        if feature.role in env.inner.changed:
            features.append(_followed(feature, env.inner.counterparts.get(feature.key, {}), inside))
        else:
            same = inside.get(feature.key, feature)
            update = {"labels": feature.labels | same.labels, "meanings": feature.meanings | same.meanings}
            features.append(feature.model_copy(update=update))
    return features


def _followed(feature: Feature, counterparts: dict[int, Counterpart], inside: dict[str, Feature]) -> Feature:
    """A feature with the names of its counterparts. Of its own, only matches stay."""
    labels: dict[int, Label] = {}
    meanings: dict[int, Label] = {}
    if feature.key == "action" and feature.values:
        known = inside["action"].meanings if counterparts else {}
        meanings = {value: known[found.index] for value, found in counterparts.items() if found.index in known}
    elif feature.values:
        if (found := counterparts.get(0)) and not found.transformed:
            meanings = inside[found.key].meanings
    else:
        is_stack = len({found.age for found in counterparts.values()}) > 1
        named = {row: _label(feature, found, inside[found.key], is_stack) for row, found in counterparts.items()}
        labels = _distinct({row: label for row, label in sorted(named.items()) if label})
    matches = {row: label for row, label in feature.labels.items() if label.source == MATCH}
    return feature.model_copy(update={"labels": dict(sorted((matches | labels).items())), "meanings": meanings})


def _label(feature: Feature, found: Counterpart, source: Feature, is_stack: bool) -> Label | None:
    label = source.labels.get(found.index)
    part = source.key.partition(".")[2]
    part = f"part {part}" if part.isdigit() else part
    if part and source.key != feature.key and source.finest.layout == "each":  # flattening loses a Dict's keys
        place = part if source.rows == 1 else part + source.subscript(found.index)
        label = (
            label.model_copy(update={"name": f"{part}: {label.name}"}) if label else Label(name=place, source="space")
        )
    if not label:
        return None
    remarks = ["transformed"] if found.transformed else []
    if found.age:
        remarks.append(f"{wording.count(found.age, 'step')} ago")
    elif is_stack:
        remarks.append("now")
    name = f"{label.name} ({', '.join(remarks)})" if remarks else label.name
    return label.model_copy(update={"name": name} | (dict.fromkeys(("unit", "gear")) if found.transformed else {}))


def _distinct(labels: dict[int, Label]) -> dict[int, Label]:
    """Numbers the names that recur, as when a wrapper joins all the frames of one repeated action."""
    totals, seen = Counter(label.name for label in labels.values()), Counter[str]()
    distinct = {}
    for row, label in labels.items():
        seen[label.name] += 1
        name = f"{label.name} #{seen[label.name]}" if totals[label.name] > 1 else label.name
        distinct[row] = label.model_copy(update={"name": name})
    return distinct
