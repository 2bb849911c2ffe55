"""Words that findings and warnings share with pages."""

from envdoc.model.behaviour import Limit
from envdoc.model.envs import CONTACTS, HeldBack


def limit_steps(limit: Limit) -> str:
    return f"{limit.shortest} to {limit.steps}" if limit.shortest else str(limit.steps)


def held_back(kind: HeldBack, contact: str | None = None) -> str:
    """Why an env was not played, and how to allow it. It completes "It was"; `contact` is just what it opened."""
    if kind == "file":
        advice = "To measure it, pass a function that makes one with files of its own."
        return f"held back, since a copy might have changed {contact or CONTACTS[kind]}. {advice}"
    advice = "If random and extreme actions are safe there, use --depth full, or set depth in the config or a note."
    return f"held back for opening {contact or CONTACTS[kind]}. {advice}"
