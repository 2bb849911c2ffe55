"""Every rule, by family.

To add a rule, write its function in the module of its subject, and a `Rule` after it. Nothing lists it: each `Rule` at
the top level of a module below is applied, may be named in the config, and gets a row in the reference.
"""

from envdoc.check.rule import Rule
from envdoc.check.rules import (
    behaviour,
    bounds,
    coverage,
    dataset_features,
    dataset_files,
    defaults,
    endings,
    names,
    numbers,
    rewards,
    spaces,
    starts,
    upkeep,
)

_MODULES = {
    "Coverage": [coverage],
    "Statements": [spaces, bounds, defaults, numbers, rewards, endings, starts, names],
    "Behaviour": [behaviour],
    "Datasets": [dataset_features, dataset_files],
    "Upkeep": [upkeep],
}
FAMILIES = {
    family: [rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)]
    for family, modules in _MODULES.items()
}
RULES = {rule.name: rule for family in FAMILIES.values() for rule in family}
