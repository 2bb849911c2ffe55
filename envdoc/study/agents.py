"""Writes down who an env's agents are, as far as its API and its spaces tell. `AgentWatch` adds what play shows."""

from envdoc.model.agents import Agents, Group
from envdoc.model.behaviour import Answer
from envdoc.model.features import Inner, Space
from envdoc.plumbing import wording
from envdoc.study.play import spaces
from envdoc.study.play.subject import Subject
from envdoc.study.play.teams import Like, Team

BY_AGENT = "by agent"  # the kind of a space that differs between them


def describe(subject: Subject) -> None:
    if team := subject.team:
        _describe_team(subject, team)
    elif subject.seats:
        subject.draft.several_agents = Answer(reason="both spaces have the same parts, so only a reward can tell")
    else:
        reason = "its spaces have no part for each of several agents"
        subject.draft.several_agents = Answer(value=False, origin="declared", reason=reason)


def of_seats(subject: Subject) -> Agents:
    """The agents, with all else as it is behind Gymnasium's API."""
    groups = [
        Group(
            members=[str(seat.agent) for seat in like.seats],
            part=like.part,
            observation_space=_space(subject, like, "observation"),
            action_space=_space(subject, like, "action"),
        )
        for like in subject.groups
    ]
    return Agents(names=[str(seat.agent) for seat in subject.seats], groups=groups)


def _describe_team(subject: Subject, team: Team) -> None:
    draft, found = subject.draft, of_seats(subject)
    state = [leaf.feature for leaf in spaces.leaves(team.state_space, "state")] if team.state_space is not None else []
    update = {
        "are_listed": team.is_listed,
        "turns": "turn-based" if team.is_turn_based else "simultaneous",
        "step": "move" if team.by_move else "cycle",
        "state_space": None if team.state_space is None else spaces.summary(team.state_space, state),
    }
    draft.agents, draft.features = found.model_copy(update=update), [*draft.features, *state]
    count = wording.count(len(found.names), "agent")
    reason = f"it lists {count}" if team.is_listed else f"a reset gave {count}, and it may add more"
    draft.several_agents = Answer(value=len(found.names) > 1 or not team.is_listed, origin="declared", reason=reason)
    draft.observation_space = _of_all([group.observation_space for group in found.groups])
    draft.action_space = _of_all([group.action_space for group in found.groups])

    draft.wrappers, draft.own_wrappers = list(team.wrappers), [name for name, is_own in team.wrappers.items() if is_own]
    if draft.own_wrappers:  # the docs are of the env inside, and what these make of its spaces is not followed
        draft.inner = Inner(features=[], changed=changed) if (changed := _changed_roles(subject)) else None


def _space(subject: Subject, like: Like, role: str) -> Space:
    features = [leaf.feature for leaf in subject.leaves if leaf.feature.is_under(like.key(role))]
    return spaces.summary(getattr(like.seats[0], f"{role}_space"), features)


def _of_all(each: list[Space]) -> Space:
    """The space that every agent has. Where they differ, its size is that of the largest."""
    texts = list(dict.fromkeys(space.text for space in each))
    if len(texts) == 1:
        return each[0]
    kinds = {space.kind for space in each}
    largest = max(each, key=lambda space: (space.size is None, space.size))
    text = wording.shorten(" or ".join(texts), spaces.MAX_TEXT)
    return largest.model_copy(update={"kind": largest.kind if len(kinds) == 1 else BY_AGENT, "text": text})


def _changed_roles(subject: Subject) -> list[str]:
    inner = subject.env.unwrapped

    def is_changed(space: str) -> bool:
        try:
            return any(getattr(inner, space)(seat.agent) != getattr(seat, space) for seat in subject.seats)
        except Exception:  # a wrapper may have renamed the agents
            return True

    return [role for role in ("observation", "action") if is_changed(f"{role}_space")]
