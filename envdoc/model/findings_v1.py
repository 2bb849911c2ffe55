"""Gives keys to the findings of version 1 baselines and catalogs, which know a finding by an English statement.

It is used only while such a file is read.
"""

import re

_ROLE = r"the (?P<part>observation|action)"
# By rule: a statement's pattern, and its key. The first that fits is used.
_KEYS = {
    "wrong-space": [
        (rf"{_ROLE} is of shape (?P<value>.*)", "shape:{part}={value}"),
        (rf"{_ROLE} is one of (?P<value>\w+) actions", "count:{part}={value}"),
        (rf"{_ROLE} is a \w+ (?:of|with) (?P<value>\w+) \w+", "size:{part}={value}"),
        (rf"{_ROLE} is a (?P<value>\w+?)(?i:[- ]dimensional|[- ]element|-?D) .*", "size:{part}={value}"),
        (rf"{_ROLE} is (?P<value>discrete|continuous)", "kind:{part}={value}"),
        (rf"{_ROLE} is (?P<value>.*)", "space:{part}={value}"),
    ],
    "wrong-bound": [
        (r"the (?P<side>min|max)imum of (?P<part>\w+) (?P<row>\S+) is (?P<value>.*)", "{side}:{part}[{row}]={value}")
    ],
    "wrong-default": [(r"(?P<part>.*?) defaults to (?P<value>.*)", "default:{part}={value}")],
    "wrong-limit": [(r"the time limit is (?P<value>.*) steps", "limit={value}")],
    "wrong-threshold": [(r"the reward threshold is (?P<value>.*)", "threshold={value}")],
    "wrong-dt": [(r"a step lasts (?P<value>.*) s", "dt={value}")],
    "unknown-info-key": [(r"info has the key '(?P<value>.*)'", "info={value}")],
    "unknown-id": [(r"gym\.make takes '(?P<value>.*)'", "id={value}")],
    "implausible-stats": [
        (r"(?P<part>.*): (?P<lower>\w+) is above (?P<upper>\w+)", "{part}:{lower}>{upper}"),
        (r"(?P<part>.*): (?P<value>\w+) is not finite", "{part}:{value}"),
        (r"(?P<part>.*): std is negative", "{part}:std<0"),
        (r"(?P<part>.*): std is too small .*", "{part}:flat"),
    ],
    "unfit-note": [
        (r"the note names '(?P<part>.*?)', but .*", "names:{part}"),
        (r"the note names index (?P<row>\S+) of (?P<part>.*?), which is .*", "names:{part}[{row}]"),
        (r"it cannot be made: .*", "variant"),
        (r"it failed: .*", "policy"),
    ],
}


def key_of(rule: str, statement: str) -> str:
    """The key for a statement. One that is only a name is its own key."""
    for pattern, key in _KEYS.get(rule, []):
        if found := re.fullmatch(pattern, statement, re.DOTALL):
            words = found.groupdict()
            return key.format(**words | {"value": "".join(words.get("value", "").split())})
    return statement
