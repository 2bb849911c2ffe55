"""Groups envs by the text that documents them: one docstring often serves several ids."""

from collections.abc import Iterator
from dataclasses import dataclass, field

from envdoc.config import Project
from envdoc.model.base import Text
from envdoc.model.behaviour import Limit
from envdoc.model.catalog import Catalog
from envdoc.model.code import Code
from envdoc.model.envs import Env, Registration
from envdoc.plumbing.ids import matches
from envdoc.written import documents
from envdoc.written.docstring import texts


@dataclass
class Shared:
    """A text, and all the ids that it serves."""

    text: Text
    writer: str  # docstring, document or note
    globs: list[str]  # of a document or a note
    versions: dict[str, list[Env]] = field(default_factory=dict)  # the envs, by the Markdown that they have of it
    stand_ins: list[Env] = field(default_factory=list)  # for the ids that were not made

    @property
    def envs(self) -> list[Env]:
        return [env for envs in self.versions.values() for env in envs]


def shared_texts(catalog: Catalog, project: Project) -> list[Shared]:
    groups: dict[tuple[str, str, str], Shared] = {}
    tied = documents.tied_ids(project)
    for env in catalog.envs:
        for owner, shared in _texts_of(env, tied) if env.observation_space else []:
            group = groups.setdefault((env.suite, shared.writer, owner), shared)
            group.versions.setdefault(shared.text.markdown, []).append(env)

    made = {(env.suite, env.id) for env in catalog.envs if env.observation_space}
    unmade = {s.name: [spec for spec in s.registered if (s.name, spec.id) not in made] for s in catalog.suites}
    for (name, writer, _), group in groups.items():
        by_entry_point = {env.spec.entry_point: env for env in group.envs}
        for spec in unmade.get(name, []):
            if spec.entry_point in by_entry_point if writer == "docstring" else matches(group.globs, spec.id, name):
                group.stand_ins.append(_stand_in(by_entry_point.get(spec.entry_point, group.envs[0]), spec))
    return list(groups.values())


def _texts_of(env: Env, tied: dict[str, list[str]]) -> Iterator[tuple[str, Shared]]:
    """The texts that speak for the env, each with what tells it from other texts."""
    written = texts(env)
    is_changed_by_flags = bool(env.wrapped_with)
    if env.docstring in written and env.docstring and not env.own_wrappers:  # or it is that of the env inside
        yield f"{env.env_class} {env.docstring.markdown}", Shared(env.docstring, "docstring", [])
    for text in env.documents if not is_changed_by_flags else []:
        path = text.location.path if text.location else ""
        yield path, Shared(text, "document", tied.get(path, []))
    for note in env.notes if not is_changed_by_flags else []:
        yield str(note.text.location), Shared(note.text, "note", note.ids)


def _stand_in(sibling: Env, spec: Registration) -> Env:
    """What can be known of an id that was not made, from its registration and a sibling that was."""
    update: dict[str, object] = {"spec": spec, "made_with": {}}
    if (spec.entry_point, spec.kwargs) != (sibling.spec.entry_point, sibling.spec.kwargs):
        update |= {"features": [], "observation_space": None, "action_space": None, "dt": None, "limit": None}
        update |= {"reward_range": [], "reached": None, "starts": None}
    if spec.entry_point != sibling.spec.entry_point:
        update |= {"defaults": {}, "sample": None, "code": Code()}
    if spec.max_episode_steps:
        update["limit"] = Limit(steps=spec.max_episode_steps, origin="declared", source="spec.max_episode_steps")
    elif sibling.spec.max_episode_steps:
        update["limit"] = None
    return sibling.model_copy(update=update)
