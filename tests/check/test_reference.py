"""The tables of the rules' reference are written from the rules. `pytest --snapshot-update` renews them."""

import re

from helpers import REPOSITORY

from envdoc.check.rules import FAMILIES

PAGE = REPOSITORY / "site/docs/reference/rules.md"


def row(rule):
    warning = "Warning. " if rule.severity == "warning" else ""
    return f'| <span id="{rule.name}"></span>`{rule.name}` | {warning}{rule.explanation} |\n'


def test_the_reference_is_what_the_rules_say(request):
    page = PAGE.read_text("utf-8")
    for family, rules in FAMILIES.items():
        start, end = re.compile(r"(^\|.*\n)+", re.MULTILINE).search(page, page.index(f"## {family}\n")).span()
        page = page[:start] + "| Rule | Fires when |\n|---|---|\n" + "".join(map(row, rules)) + page[end:]
    if request.config.getoption("--snapshot-update"):
        PAGE.write_text(page, "utf-8")
    assert PAGE.read_text("utf-8") == page
