"""What experiments showed, in words and small tables: the effects of actions, of arguments and of chance."""

import re
from collections.abc import Iterator
from fractions import Fraction

from envdoc.model.code import CODE_VARIABLES
from envdoc.model.envs import Env
from envdoc.model.experiments import ActionEffect, ArgumentEffect, Changed, Dimension, Effect, Move
from envdoc.model.features import MATCH, Label
from envdoc.plumbing import wording
from envdoc.views.cells import Grid, Row, Verbatim, grid

ACTION_KEYS = ("index", "name", "moves", "same_as", "feature", "states")
ARGUMENT_KEYS = ("name", "value", "changes", "tried", "needs")
MAX_MOVES = 3
MAX_NAME = 48  # characters
WEAK = 0.1  # of the strongest move; a weaker one is only counted
CHANGES: dict[Changed, str] = {
    "observation-space": "observation space",
    "action-space": "action space",
    "start": "first observation",
    "dynamics": "dynamics",
    "reward": "reward",
    "ending": "ending",
}


def dimension_name(env: Env, dimension: Dimension) -> str:
    """Its name and its index, or else its place in the observation."""
    feature = next((leaf.finest for leaf in env.features if leaf.key == dimension.feature), None)
    is_single = feature and (dimension.row is not None or feature.size == 1)
    label = feature.labels.get(dimension.row or 0) if feature and is_single else None
    place = re.sub(r"^observation\.(?!\d)", "", str(dimension))  # a Dict's key speaks for itself
    if not label or label.source == MATCH or (dimension.row is None and not place.startswith("observation")):
        return "the observation" if place == "observation" else place
    index = place.removeprefix("observation") if dimension.feature == "observation" else f"({place})"
    return f"{_brief(label)} {index}".strip()


def _brief(label: Label) -> str:
    """An amount would read as a part of a formula, so `20 * speed / FPS` stands as `scaled speed`."""
    terms = re.split(r"[-+*/() ]+", label.name) if label.source == CODE_VARIABLES and " " in label.name else []
    variables = [term for term in terms if re.search("[a-z]", term)]
    is_linear = len(variables) == 1 and "**" not in label.name and "/" not in label.name.partition(variables[0])[0]
    return f"scaled {variables[0]}" if is_linear else wording.shorten(label.name, MAX_NAME)


def action_label(env: Env, effect: ActionEffect) -> Label | None:
    feature = next((leaf.finest for leaf in env.features if leaf.key == effect.feature), None)
    return (feature.meanings if effect.is_value else feature.labels).get(effect.index) if feature else None


def is_discrete(env: Env) -> bool:
    """Whether the effects are those of values, and not of dimensions."""
    return bool(env.action_space and env.action_space.kind == "Discrete")


def actions(env: Env) -> Grid:
    """What each value or dimension of the action does."""
    rows, is_compound = [], len(env.leaves("action")) > 1
    for effect in env.experiments.actions:
        label = action_label(env, effect) or Label(name="", source="")
        also = [word for word, holds in (("reward", effect.changes_reward), ("ending", effect.changes_ending)) if holds]
        rows.append(
            {
                "Part": Verbatim(effect.feature.partition(".")[2]) if is_compound else None,
                "Value" if is_discrete(env) else "Index": str(effect.index),
                "Name": label.name,
                "Other name": label.detail if is_discrete(env) else None,
                "1 stands for": label.gear,
                "What it moves": _of_action(env, effect),
                "Also changed": ", ".join(also),
                "Acted like": ", ".join(map(str, effect.same_as)),
            }
        )
    return grid(rows)


def how_actions_were_tried(env: Env) -> str:
    found = env.experiments.actions
    states = wording.count(max(effect.states for effect in found), "state")
    if is_discrete(env):
        tried, basis = f"Each action was tried from the same {states}.", "against the average action"
    else:
        tried, basis = f"Each dimension was set to both ends of its range, in {states}.", "per unit"
    has_amounts = any(move.change is not None and not move.usual for effect in found for move in effect.moves)
    amounts = f" An amount is its mean effect on the next observation, {basis}." if has_amounts else ""
    return f"{tried}{_whose_action(env)}{amounts} An action may do more in other states."


def _whose_action(env: Env) -> str:
    if not (env.agents and env.several_agents.value):
        return ""
    if env.agents.step == "move":
        return " The next observation is that of the agent who moves next."
    return " Only one agent's action was varied, the first that is named above, and the observation is that agent's."


def _of_action(env: Env, effect: ActionEffect) -> str:
    if not effect.states:
        return "not tried: it was never legal"
    if effect.is_idle:
        return "nothing"
    return _moves(env, effect, is_signed=True) or ("nothing that stands out" if is_discrete(env) else "nothing at once")


def _moves(env: Env, effect: Effect, is_signed: bool) -> str:
    strongest = max((abs(move.change or 0) for move in effect.moves), default=0)
    notable = [move for move in effect.moves if move.usual or not 0 < abs(move.change or 0) < WEAK * strongest]
    shown = [
        f"{dimension_name(env, move.dimension)}{_amount(move, is_signed)}{_how_often(move, effect)}"
        for move in notable[:MAX_MOVES]
    ]
    rest = len(effect.moves) + effect.further_moves - len(shown)
    return "; ".join(shown) + (f"; {rest:,} more" if rest else "")


def _how_often(move: Move, effect: Effect) -> str:
    """For what has no amount, this tells an action that needs its moment from one that always acts."""
    return (
        f", in {move.states} of {effect.states} states"
        if move.states and move.change is None and not move.usual
        else ""
    )


def _amount(move: Move, is_signed: bool) -> str:
    if move.usual:
        return f" mostly {move.usual:+}"
    if move.change is None:
        return ""
    if not is_signed:
        return f" by about {wording.number(move.change, 2)}"
    return " either way" if move.either_way else f" {move.change:+.3g}"


def action_rows(env: Env) -> list[Row]:
    """The rows of `show --actions`."""
    return [
        {
            "index": effect.index,
            "name": label.name if (label := action_label(env, effect)) else None,
            "moves": [{"dimension": str(move.dimension), "change": move.change} for move in effect.moves],
            "same_as": effect.same_as,
            "feature": effect.feature,
            "states": effect.states,
        }
        for effect in env.experiments.actions
    ]


def clipping(env: Env) -> Iterator[str]:
    for clip in env.experiments.clips:
        rows = f"Dimensions {wording.spans(clip.rows)} are" if clip.rows[1:] else f"Dimension {clip.rows[0]} is"
        yield f"{rows} clipped to ±{wording.number(clip.limit)}."


def argument_rows(env: Env) -> list[Row]:
    """The rows of `show --arguments`. A config stands as its fields."""
    return [
        {key: getattr(effect, key) for key in ARGUMENT_KEYS} for effect in _arguments(env) if not _fields(env, effect)
    ]


def arguments(env: Env) -> Grid:
    """What the id is made with, who says so, and what another value changes."""
    rows, has_changes = [], any(effect.changes is not None for effect in env.experiments.arguments)
    for effect in _arguments(env):
        name, is_field = effect.name, effect.name not in env.arguments
        if is_field and effect.changes is None:  # its config's row shows it
            continue
        default = env.defaults.get(name, env.code.passed_on.get(name))
        rows.append(
            {
                "Argument": Verbatim(name),
                "Value": Verbatim(effect.value) if effect.value else "required",
                "Changes": _of_argument(effect) if has_changes else None,
                "Tried with": Verbatim(wording.shorten(", ".join(effect.tried), MAX_NAME)),
                "From": None if is_field else _set_by(env, name),
                "Default": Verbatim(default) if default and default != effect.value else None,
            }
        )
    return grid(rows)


def _arguments(env: Env) -> Iterator[ArgumentEffect]:
    """Each argument, its own class's first, and after it its fields."""
    tried = {effect.name: effect for effect in env.experiments.arguments}
    for name, value in sorted(env.arguments.items(), key=lambda argument: argument[0] not in env.defaults):
        effect = tried.get(name, ArgumentEffect(name=name, value="")).model_copy(update={"value": value})
        yield from (effect, *_fields(env, effect))


def _fields(env: Env, config: ArgumentEffect) -> list[ArgumentEffect]:
    return [effect for effect in env.experiments.arguments if effect.name.startswith(f"{config.name}.")]


def _of_argument(effect: ArgumentEffect) -> str | None:
    if effect.changes is None:
        return None
    if not effect.changes:
        return "nothing: the code never reads it" if effect.is_unread else "none seen"
    return ", ".join(CHANGES[kind] for kind in effect.changes) + (f", with {effect.needs}" if effect.needs else "")


def _set_by(env: Env, name: str) -> str:
    if name in env.made_with:
        return "a note or a flag"
    if name in env.spec.kwargs:
        return "the registration"
    is_factory = (
        env.env_class and env.spec.entry_point and not env.spec.entry_point.endswith(env.env_class.split(".")[-1])
    )
    if name in env.defaults:
        return "its factory" if is_factory else "its class"
    return "its class" if is_factory else "a base class"


def chance(env: Env) -> str | None:
    """In what way a step is random: by the transition table, or else as repeated steps showed."""
    if chances := env.transitions and env.transitions.chances:
        shares = list(map(_as_fraction, chances))
        each = f"{shares[0]} each" if len(set(shares)) == 1 else wording.listed(shares)
        return f"By its transition table, an action typically has {len(shares)} outcomes, with chances of {each}."
    if not (found := env.experiments.chance):
        return None
    tried = f"One action was taken {found.repeats} times from each of {wording.count(found.states, 'state')}"
    if found.outcomes == 1:
        return f"{tried}, with other random draws, and always had one outcome. So chance enters rarely, or elsewhere."
    is_continuous = found.outcomes == found.repeats
    if not is_continuous:
        found = found.model_copy(update={"moves": [Move(dimension=move.dimension) for move in found.moves]})
    reached = [f"moved {_moves(env, found, is_signed=False)}"] if found.moves else []
    reached += ["changed the reward"] * found.changes_reward + [
        "decided whether the episode ended"
    ] * found.changes_ending
    often = f" A step had up to {found.outcomes} outcomes; the commonest came {found.likeliest:.0%} of the time."
    size = " An amount is a standard deviation." if any(move.change for move in found.moves) else ""
    return f"{tried}. Chance {'. It '.join(reached)}.{size if is_continuous else often}"


def _as_fraction(chance: float) -> str:
    """A third as 1/3, and a tenth as 0.1."""
    fraction = Fraction(chance).limit_denominator(12)
    return str(fraction) if abs(fraction - chance) < 1e-4 and round(chance, 3) != chance else f"{chance:g}"
