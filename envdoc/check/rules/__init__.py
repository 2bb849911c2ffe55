"""Every rule. To add one, write its file and list it here; the reference page is written from this list."""

from envdoc.check import datasets
from envdoc.check.rule import Rule
from envdoc.check.rules import (
    behaviour,
    coverage,
    unknown_argument,
    unknown_id,
    unknown_info_key,
    upkeep,
    wrong_bound,
    wrong_default,
    wrong_ending,
    wrong_number,
    wrong_reward,
    wrong_space,
    wrong_start,
)

FAMILIES: dict[str, tuple[Rule, ...]] = {
    "Coverage": (
        coverage.UNDOCUMENTED,
        coverage.CANNOT_MAKE,
        coverage.TOO_FEW_STEPS,
        coverage.MISSING_SECTION,
    ),
    "Statements": (
        wrong_space.RULE,
        wrong_bound.RULE,
        wrong_default.RULE,
        wrong_number.LIMIT,
        wrong_number.THRESHOLD,
        wrong_number.DT,
        wrong_reward.RULE,
        wrong_ending.RULE,
        wrong_start.RULE,
        unknown_argument.RULE,
        unknown_info_key.RULE,
        unknown_id.RULE,
    ),
    "Behaviour": (
        behaviour.OUTSIDE_SPACE,
        behaviour.NOT_FINITE,
        behaviour.ALIASED_OUTPUT,
        behaviour.CANNOT_RENDER,
        behaviour.NOT_REPRODUCIBLE,
        behaviour.HISTORY_DEPENDENT,
        behaviour.CHANGED,
    ),
    "Datasets": datasets.RULES,
    "Upkeep": (
        upkeep.UNMATCHED_NOTE,
        upkeep.UNFIT_NOTE,
        upkeep.UNUSED_IGNORE,
        upkeep.STALE_BASELINE,
        upkeep.STALE_REGION,
    ),
}
RULES = {rule.name: rule for family in FAMILIES.values() for rule in family}
