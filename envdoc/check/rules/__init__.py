"""Every rule, by family.

To add a rule, write its function in the module of its subject, and an `EnvRule`, `DatasetRule` or `ClaimRule` after it.
That is all: the gate applies it, the config may name it, and `pytest --snapshot-update` adds it to the reference. Only
a new module has to be listed here.
"""

from envdoc.check.rule import DatasetRule, EnvRule, Rule
from envdoc.check.rules import (
    actions,
    agents,
    behaviour,
    bounds,
    coverage,
    dataset_features,
    dataset_files,
    dataset_statistics,
    defaults,
    design,
    endings,
    examples,
    names,
    numbers,
    rewards,
    spaces,
    starts,
    upkeep,
)

_MODULES = {
    "Coverage": [coverage],
    "Statements": [spaces, agents, actions, bounds, defaults, numbers, rewards, endings, starts, names, examples],
    "Behaviour": [behaviour],
    "Design": [design],
    "Datasets": [dataset_features, dataset_statistics, dataset_files],
    "Upkeep": [upkeep],
}
FAMILIES = {
    family: [rule for module in modules for rule in vars(module).values() if isinstance(rule, Rule)]
    for family, modules in _MODULES.items()
}
RULES = {rule.name: rule for family in FAMILIES.values() for rule in family}
FOR_DATASETS = [
    *((rule, rule.find) for rule in RULES.values() if isinstance(rule, DatasetRule)),
    *((rule, rule.find_in_dataset) for rule in RULES.values() if isinstance(rule, EnvRule) and rule.find_in_dataset),
]
