"""Every fact of an env. To add one, write its record here, and name its key where it should appear.

A record in `ENV_COLUMNS` is at once a column of `list`, of the overview and of the reference. The records come last,
after the longer of their wordings.
"""

from collections.abc import Callable

from envdoc.model.envs import Env
from envdoc.model.scores import CONSTANT, LEARNED, OPTIMAL, RANDOM, Score
from envdoc.plumbing import wording
from envdoc.views import agents, episodes, rewards, scores, spaces
from envdoc.views.cells import Verbatim
from envdoc.views.fact import Fact, Phrase, Replies, by_key
from envdoc.views.summary import summary

OF_AGENTS = ("agents", "turns", "reward_sharing")  # readers get these only where some env has several
FEW_STEPS = 500
MAX_NAMES = 8
MAX_NAME = 32  # characters
MAX_RANGE = 80  # characters
_BASES = {
    "declared": "declared by the env",
    "exact": "exact, from its transition table",
    "reached": "reached in runs{}; it may go further",
}


def named(*keys: str) -> list[Fact[Env]]:
    return [ENV_FACTS[key] for key in keys]


def stated(env: Env, *keys: str) -> list[tuple[Fact[Env], Phrase]]:
    """These facts, each in full. One with nothing to say is left out."""
    return [(fact, phrase) for fact in named(*keys) if (phrase := fact.in_full(env))]


def _failure(env: Env) -> Phrase | None:
    return Phrase(f"{env.status}: {env.failure}") if env.failure else None


def _space(env: Env, role: str) -> Phrase | None:
    if not env.space(role):
        return None
    if not agents.several(env):
        return Phrase(spaces.in_words(env, role), spaces.brief(env, role))
    each = [agents.without_mask(group.env) for group in agents.groups(env)]
    kinds = list(dict.fromkeys(spaces.in_words(one, role) for one in each))
    spelt = " or ".join(dict.fromkeys(spaces.brief(one, role) for one in each))
    has_mask = role == "observation" and any(map(agents.is_mask, env.leaves(role)))
    whose = "depending on the agent" if kinds[1:] else "for each agent"
    return Phrase(
        f"{' or '.join(kinds)}{' and a mask' * has_mask}, {whose}", Verbatim(wording.shorten(spelt, MAX_RANGE))
    )


def _of_several(field: str) -> Callable[[Env], str | None]:
    """The cell is empty for one agent, to which the question does not apply."""
    return lambda env: "" if agents.count(env) == 1 else getattr(env.agents, field, None)


def _first_names(env: Env, role: str) -> str:
    return wording.listed([wording.shorten(name, MAX_NAME) for name in spaces.names(env, role)], MAX_NAMES)


def _termination(env: Env) -> str | None:
    if episodes.terminated(env):
        return Replies().yes
    return Replies().not_seen if env.sample else None


def _episode(env: Env) -> Phrase | None:
    if not env.observation_space:
        return None
    limit = episodes.stated_limit(env)
    about = "about " if env.sample and episodes.limit_is_untested(env) else ""
    length = f"up to {about}{wording.count(limit, episodes.unit(env))}" if limit else "no time limit found"
    if episodes.terminated(env) and episodes.ends_only_at_the_limit(env):
        return Phrase(length, "every run ended at the limit")
    if episodes.can_terminate(env):
        return Phrase(length, "it can terminate sooner" if limit else "it can terminate")
    return Phrase(length, f"no run terminated{_in_few_steps(env)}" if env.sample else "")


def _in_few_steps(env: Env) -> str:
    """A warning that goes with what was reached, where there was little time."""
    steps = (env.sample.steps if env.sample else 0) + (env.reached.steps if env.reached else 0)
    return f", in only {wording.count(steps, 'step')}" if env.cut_short and steps < FEW_STEPS else ""


def _six_digits(value: float | None) -> str | None:
    return None if value is None else wording.number(value, 6)


def _range_and_basis(env: Env) -> str | None:
    best = rewards.best_range(env)
    return f"{best.text} ({best.basis})" if best else None


def _reward_per_step(env: Env) -> Phrase | None:
    best = rewards.best_range(env)
    if not best:
        return None
    is_one_value = best.basis == "reached" and all(low == high for low, high in best.ends)
    basis = "the only value seen in runs{}; there may be others" if is_one_value else _BASES[best.basis]
    return Phrase(wording.shorten(best.text, MAX_RANGE) + rewards.paid_to(env), basis.format(_in_few_steps(env)))


def _declared_reward(env: Env) -> str | None:
    return (rewards.intervals(env.reward_range) or "undeclared") if env.observation_space else None


def _declared_reward_exactly(env: Env) -> str | None:
    return "; ".join(f"{_six_digits(low)} to {_six_digits(high)}" for low, high in env.reward_range) or None


def _formula(env: Env) -> Phrase | None:
    return Phrase(formula) if (formula := rewards.weighted_sum(env)) else None


def _score_columns(key: str, heading: str, meaning: str, policy: Callable[[Env], str]) -> list[Fact[Env]]:
    """A policy's mean return, whose words have its error, and that error as a number."""

    def score(env: Env) -> Score | None:
        return scores.of(env, policy(env))

    def error(env: Env) -> float | None:
        return scores.one_number(env, found.stderr) if (found := score(env)) else None

    def value(env: Env) -> float | None:
        return scores.one_number(env, found.mean) if (found := score(env)) else None

    mean: Fact[Env] = Fact(
        f"{key}_return", f"{heading} return", meaning, "number", value,
        words=lambda env: scores.cell(score(env), env), beside=f"{key}_stderr", width=11,
    )  # fmt: skip
    about = f"The standard error of `{mean.key}`; 0 where that is exact"
    return [mean, Fact(f"{key}_stderr", f"{heading}, standard error", about, "number", error)]


def _step(env: Env) -> Phrase | None:
    return Phrase(f"{wording.number(env.dt)} s") if env.dt else None


def _chance(env: Env) -> Phrase | None:
    start, step = env.randomness.random_start.value, env.randomness.random_step.value
    if env.starts and env.starts.varies_with_history:
        return Phrase("in the steps" if step else "not from the seed", "the start depends on earlier episodes")
    if start and step:
        return Phrase("in the start and the steps")
    if start:
        return Phrase("in the start", "" if step is None else "none seen in the steps")
    if step:
        return Phrase("in the steps", "" if start is None else "none seen in the start")
    return None if start is None or step is None else Phrase("none seen")


def _same_seed(env: Env) -> Phrase | None:
    reproducible = env.randomness.reproducible
    if reproducible.value is None:
        return None
    if not reproducible.value:
        return Phrase("no")
    if env.randomness.history_dependent.value:
        return Phrase("only in a fresh env", "earlier episodes leave a trace")
    basis = "in every replay" if reproducible.origin == "measured" else reproducible.origin
    return Phrase("yes, up to rounding" if env.rounding else "yes", basis)


def _assignments(kwargs: dict[str, str]) -> str:
    return ", ".join(map("=".join, kwargs.items()))


def _added_wrappers(env: Env) -> str:
    return ", ".join([wrapper.partition(":")[2] for wrapper in env.wrapped_with] or env.own_wrappers)


def _render_modes(env: Env) -> str | None:
    return (", ".join(env.render_modes) or "none") if env.observation_space else None


def _rendering(env: Env) -> Phrase | None:
    fps = f", at {wording.number(env.render_fps)} frames a second" if env.render_fps else ""
    return Phrase(", ".join(env.render_modes) + fps) if env.render_modes else None


def _sampled_info_keys(env: Env) -> str | None:
    """Those that only a search finds are rare, and would differ by chance."""
    return (", ".join(env.sample.info_keys) or "none") if env.sample else None


def _played(env: Env) -> str | None:
    return f"{episodes.steps_played(env)}, from seed {env.sample.seed}" if env.sample else None


# fmt: off
ENV_COLUMNS: dict[str, Fact[Env]] = by_key(
    Fact("id", "Id", "The id that its `make` takes; `ID@variant` for a variant", "text",
         lambda env: env.name, width=17),
    Fact("suite", "Suite", "The suite that registers the id", "text", lambda env: env.suite, width=8.5),
    Fact("status", "Status", "`ok`, `missing-dependency`, `error`, `crashed` or `timeout`", "text",
         lambda env: env.status, phrase=_failure, show_heading="Failed", width=8),
    Fact("error", "Error", "The exception's type, message and place", "text",
         lambda env: env.failure and str(env.failure), words=lambda env: str(env.failure or ""), width=24),
    Fact("summary", "Summary", "One sentence from the env's own description, of at most 200 characters", "text",
         summary, words=lambda env: summary(env) or "", width=25),

    Fact("agents", "Agents", "How many; 1 for an ordinary env. Where it does not list them, the most seen at once",
         "number", agents.count, words=agents.count_in_words, phrase=agents.in_brief, width=6),
    Fact("turns", "Turns", "`turn-based` or `simultaneous`; unknown for one agent", "text",
         lambda env: (found := agents.several(env)) and found.turns, words=_of_several("turns"), width=8.5),
    Fact("reward_sharing", "Reward sharing",
         "`zero-sum`, `shared` or `general`, over every step seen; unknown for one agent, or where nothing was paid",
         "text", lambda env: (found := agents.several(env)) and found.sharing, words=_of_several("sharing")),

    Fact("observation_space", "Observation", "The space, with its declared bounds", "text",
         lambda env: env.observation_space and env.observation_space.text,
         phrase=lambda env: _space(env, "observation"), order=lambda env: spaces.size_order(env, "observation"),
         width=15),
    Fact("action_space", "Action", "The space, with its declared bounds", "text",
         lambda env: env.action_space and env.action_space.text,
         phrase=lambda env: _space(env, "action"), order=lambda env: spaces.size_order(env, "action"), width=11),
    Fact("obs_kinds", "Observation kinds", "Of `discrete`, `vector`, `image`, `text` and `other`, over its parts",
         "list", lambda env: spaces.kinds(env, "observation"), width=8.5),
    Fact("act_kinds", "Action kinds", "The same kinds, over the action's parts", "list",
         lambda env: spaces.kinds(env, "action")),
    Fact("obs_size", "Observation size",
         "The scalars in its numeric parts. `Discrete(16)` is one; a size that varies is unknown", "number",
         lambda env: spaces.size(env, "observation"), width=8.5),
    Fact("act_size", "Action size", "The same for an action", "number", lambda env: spaces.size(env, "action")),
    Fact("obs_bytes", "Observation bytes", "The bytes in its numeric parts", "number",
         lambda env: spaces.size(env, "observation", "bytes"), width=8.5),
    Fact("act_bytes", "Action bytes", "The same for an action", "number",
         lambda env: spaces.size(env, "action", "bytes")),
    Fact("obs_continuous", "Continuous or very large observation",
         "Tag 1B: a part holds floats, or whole numbers with over a million states, as an image does", "yes-no",
         lambda env: env.tag("1B").value, width=8.5),
    Fact("act_continuous", "Continuous action", "Tag 2B: a part of the action is continuous", "yes-no",
         lambda env: env.tag("2B").value, width=8.5),

    Fact("max_steps", "Time limit",
         "In agent steps, or in cycles if the env counts those; the largest, where it varies. Unknown is not unlimited",
         "number", episodes.stated_limit, words=episodes.time_limit, beside="min_steps", width=6),
    Fact("min_steps", "Shortest time limit", "The least that the time limit can be; the limit itself, if it is fixed",
         "number", lambda env: (env.limit and env.limit.shortest) or episodes.stated_limit(env), listed=False),
    Fact("terminates", "Terminates", "True where a run terminated, and otherwise unknown", "yes-no",
         episodes.terminated, words=_termination, phrase=_episode, page_heading="Episode", width=8.5),

    Fact("reward_threshold", "Threshold", "The return at which the registry calls the task solved", "number",
         lambda env: env.spec.reward_threshold, words=lambda env: _six_digits(env.spec.reward_threshold) or "none",
         compared=lambda env: _six_digits(env.spec.reward_threshold), page_heading="Reward threshold", width=7.5),
    Fact("reward_range", "Reward range", "Of one step: exact, declared, or else reached, which is no bound", "range",
         lambda env: (best := rewards.best_range(env)) and rewards.span(best.ends),
         words=_range_and_basis, phrase=_reward_per_step, page_heading="Reward per step", show_heading="Reward",
         beside="reward_basis", width=9.5, listed=False),
    Fact("reward_basis", "Basis of the range", "`exact` (from a transition table), `declared` or `reached`", "text",
         lambda env: (best := rewards.best_range(env)) and best.basis, listed=False),
    Fact("declared_reward", "Declared reward", "The range of one step's reward that the env declares", "range",
         lambda env: rewards.span(env.reward_range), words=_declared_reward, compared=_declared_reward_exactly,
         width=8, listed=False),
    Fact("reward", "Reward seen", "The range of one step's reward over every run. It is no bound", "range",
         lambda env: rewards.span(rewards.seen_ranges(env)),
         words=lambda env: rewards.intervals(rewards.of_one_agent(env, rewards.seen_ranges(env))) or None,
         width=8, listed=False),
    Fact("reward_min", "Least reward seen", "Of one step, over every run and component. It is no bound", "number",
         lambda env: min(rewards.span(rewards.seen_ranges(env)) or [], default=None)),
    Fact("reward_max", "Most reward seen", "Of one step, over every run and component. It is no bound", "number",
         lambda env: max(rewards.span(rewards.seen_ranges(env)) or [], default=None)),
    Fact("reward_terms", "Reward terms",
         "Weights by `info` key, where the reward was their weighted sum on every step", "weights",
         lambda env: env.reached and env.reached.terms, phrase=_formula, compared=rewards.weighted_sum, width=18),
    *_score_columns("random", "Random", "The mean return of random play, within the mask if the env gives one",
                    scores.random_policy),
    Fact("random_policy", "Random policy", "Which that is: `random`, or `random-legal` within a mask", "text",
         lambda env: env.sample and scores.random_policy(env), width=8),
    *_score_columns("uniform", "Uniform", "The mean return of random play that ignores any mask", lambda _: RANDOM),
    *_score_columns("constant", "Constant", "The mean return of the best single action", lambda _: CONSTANT),
    *_score_columns("learned", "Learned", "The mean return of a small linear policy: a floor, not the state of the art",
                    lambda _: LEARNED),
    *_score_columns("optimal", "Optimal", "The best mean return that a transition table allows", lambda _: OPTIMAL),
    Fact("varied_returns", "Varied returns", "The share of random episodes whose return is not the commonest one",
         "number", scores.varied_share, words=scores.varied_in_words, width=8),
    Fact("best_return", "Best return seen", "Of one episode, over every run. It is no benchmark score", "number",
         scores.best_return),
    Fact("dt", "Step (s)", "The seconds that one of the agent's steps simulates", "number",
         lambda env: env.dt, phrase=_step, compared=lambda env: _six_digits(env.dt), show_heading="Step"),

    Fact("determinism", "Determinism", "Where chance enters an episode: the start, the steps, or past the seed", "text",
         episodes.determinism, phrase=_chance, page_heading="Randomness", width=9, listed=False),
    Fact("reproducible", "Reproducible",
         "Two fresh envs, in two Python processes, given one seed and the same actions, give the same trajectory",
         "yes-no", lambda env: env.randomness.reproducible,
         replies=Replies(not_seen="no"),  # here a measured no is a difference that was seen
         phrase=_same_seed, page_heading="Same seed, same episode", show_heading="Reproducible", width=9.5),
    Fact("random_start", "Random start", "The first observation differs between seeds", "yes-no",
         lambda env: env.randomness.random_start, page_heading="The start is random"),
    Fact("random_step", "Random step", "From one state, the same actions can give different outcomes", "yes-no",
         lambda env: env.randomness.random_step, page_heading="An action's effect is random"),
    Fact("history_dependent", "History dependent",
         "A reused env, reset with a seed, differs from a fresh one given that seed", "yes-no",
         lambda env: env.randomness.history_dependent, page_heading="Earlier episodes affect a seeded one", width=8),

    Fact("tags", "Tags", "The challenge tags that the env has", "list", lambda env: env.tag_list, width=9),
    Fact("steps_sampled", "Steps sampled", "Steps of random play", "number",
         lambda env: env.sample and env.sample.steps),
    Fact("episodes_sampled", "Episodes sampled", "Whole episodes of random play", "number",
         lambda env: env.sample and env.sample.terminated + env.sample.truncated),
    Fact("cut_short", "Cut short", "The time budget cut a stage of the study", "yes-no", lambda env: env.cut_short),
)

# With those that are no column.
ENV_FACTS: dict[str, Fact[Env]] = ENV_COLUMNS | by_key(
    Fact("install", "Install", "The command that installs what the env lacks", "text",
         lambda env: env.failure and env.failure.install),
    Fact("source", "Source", "The file and line of its class", "text", lambda env: env.source and str(env.source)),
    Fact("entry_point", "Entry point", "What the registry calls to make it", "text",
         lambda env: env.spec.entry_point, words=lambda env: Verbatim(env.spec.entry_point or "")),
    Fact("registered_with", "Registered with", "The kwargs of its registration", "text",
         lambda env: env.spec.kwargs, words=lambda env: _assignments(env.spec.kwargs)),
    Fact("registered_limit", "Registered time limit", "The `max_episode_steps` of its registration", "number",
         lambda env: env.spec.max_episode_steps or None),
    Fact("nondeterministic", "Declared nondeterministic", "The flag of its registration", "yes-no",
         lambda env: env.spec.nondeterministic),
    Fact("made_with", "Made with", "The kwargs from notes and flags", "text",
         lambda env: env.made_with, words=lambda env: _assignments(env.made_with)),
    Fact("wrappers", "Wrappers", "Every wrapper around it", "list",
         lambda env: env.wrappers, words=lambda env: ", ".join(env.wrappers)),
    Fact("wrapped_with", "Wrapped in", "The wrappers from flags; in words, or else those that it brings", "list",
         lambda env: env.wrapped_with, words=_added_wrappers, compared=lambda env: ", ".join(env.wrapped_with) or None),
    Fact("variants", "Variants", "The variants that its notes name", "list",
         lambda env: list(env.variants), words=lambda env: ", ".join(f"@{name}" for name in env.variants)),

    Fact("obs_names", "names", "What the observation's dimensions or values are called", "list",
         lambda env: spaces.names(env, "observation"), words=lambda env: _first_names(env, "observation")),
    Fact("act_names", "meanings", "What the action's dimensions or values are called", "list",
         lambda env: spaces.names(env, "action"), words=lambda env: _first_names(env, "action")),
    Fact("scores", "Return", "Each policy's mean return, beside the best episode and the threshold", "text",
         scores.in_brief),
    Fact("good_score", "Good score", "What a return is to be held against", "text",
         scores.in_brief, phrase=scores.yardstick),
    Fact("info_keys", "Info keys", "The keys of `info` that any reset or step gave", "list", episodes.info_keys,
         words=lambda env: wording.listed(episodes.info_keys(env), MAX_NAMES), compared=_sampled_info_keys),
    Fact("render_modes", "Render modes", "The modes that it declares", "list",
         lambda env: env.render_modes, words=_render_modes, phrase=_rendering),
    Fact("no_preview", "Why there is no preview", "What went wrong in rendering", "text",
         lambda env: env.preview and env.preview.problem),

    Fact("can_be_copied", "Deep copy", "`copy.deepcopy` within an episode gives an env that goes on as the original",
         "yes-no", lambda env: env.experiments.can_be_copied, replies=Replies(not_seen="no"),
         page_heading="copy.deepcopy saves its state"),
    Fact("rounding", "Rounding", "The largest difference between replays, where all were mere rounding", "number",
         lambda env: env.rounding,
         words=lambda env: f"replays differ by up to {wording.number(env.rounding, 2)}" if env.rounding else None),
    Fact("played", "Played", "The steps of random play, of the search and of the best policy", "text", _played),
    Fact("packages", "Measured with", "The versions of the packages that it ran on", "text",
         lambda env: env.packages, words=lambda env: ", ".join(map(" ".join, env.packages.items()))),
)
# fmt: on
