"""Finding regions in Markdown, filling them, and judging whether they are stale."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envdoc.errors import EnvdocError
from envdoc.written import regions

EMPTY = "<!-- envdoc: list -->\n<!-- /envdoc -->\n"


def fill(text, body):
    return regions.filled(text, dict.fromkeys(regions.find(text, "a.md"), body))


@pytest.mark.parametrize(
    "text",
    [
        f"```markdown\n{EMPTY}```",
        f"~~~\n```\n{EMPTY}~~~",
        f"````\n```\n```\n{EMPTY}````",
        f"```{{code-block}}\n{EMPTY}```",
        "- Write:\n\n  ```\n  <!-- envdoc: list -->\n  ```",
        "Write:\n\n    <!-- envdoc: list -->\n",
        "Write `<!-- envdoc: list -->`.\n`<!-- /envdoc -->` ends it.",
        "\ufeff```\r<!-- envdoc: list -->\r```",
        "<!-- envdoc writes the table below -->",
    ],
)
def test_a_marker_in_code_is_text(text):
    assert regions.find(text, "a.md") == []


@pytest.mark.parametrize(
    "text",
    [
        f"\ufeff{EMPTY}",
        f"<details>\n{EMPTY}</details>",
        f":::{{note}}\n{EMPTY}:::",
        f"A paragraph.\n{EMPTY}",
        "<!--envdoc:list-->\n<!--/envdoc-->",
        "<!--  Envdoc : list  --> \n<!-- / envdoc -->\t",
    ],
)
def test_markers_as_people_type_them(text):
    assert [region.command for region in regions.find(text, "a.md")] == ["list"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("Intro\n\n<!-- envdoc: list -->\nText", "a.md:3: this region is not closed"),
        (f"<!-- envdoc: show A -->\n{EMPTY}", "a.md:1: this region is not closed"),
        (f"{EMPTY}<!-- /envdoc -->", "a.md:3: this marker closes no region"),
        ("<!-- envdoc: list --><!-- /envdoc -->", "a.md:1: a marker has a line to itself"),
        ("<!-- envdoc: list\n-->\n<!-- /envdoc -->", "a.md:1: a marker has a line to itself"),
        ("<!-- envdoc: list -->\r\n<!-- /envdoc --> Text", "a.md:2: a marker has a line to itself"),
    ],
)
def test_a_faulty_marker_is_named_with_its_line(text, message):
    with pytest.raises(EnvdocError, match=message):
        regions.find(text, "a.md")


@pytest.mark.parametrize(("lead", "margin"), [("- An item\n\n", "  "), ("", "> ")])
def test_a_region_stays_inside_its_list_or_quotation(lead, margin):
    text = fill(f"{lead}{margin}<!-- envdoc: list -->\n{margin}<!-- /envdoc -->\n", "```\nx\n```\n")
    assert f"\n{margin}```\n{margin}x\n{margin}```\n" in text
    assert regions.find(text, "a.md")[0].holds("```\nx\n```")


PROSE = st.text("ab |*-\n\r\x0c\u2028é")


@given(PROSE, PROSE, st.sampled_from(["\n", "\r\n", "\r"]))
def test_filling_changes_nothing_outside_and_settles(before, after, ending):
    head, tail = f"{before}{ending}<!-- envdoc: list -->{ending}", f"<!-- /envdoc -->{ending}{after}"
    text = fill(f"{head}old{ending}{tail}", "one\ntwo\n")
    assert text == head + ending.join(["", "one", "two", "", ""]) + tail
    assert fill(text, "one\ntwo\n") == text
    assert regions.without_regions(text) == head + ending * 4 + tail


@pytest.mark.parametrize(
    ("own", "printed", "holds"),
    [
        ("| -0.4189 |", "| -0.4188 |", True),
        ("1", "0.9999", True),
        ("3.14159265", "3.14159271", True),
        ("0", "1.2e-17", True),
        ("| a   |   1 |\n| --- | --- |", "| a | 1 |\n|---|---|", True),
        ("1000", "1001", False),
        ("0.1", "0.2", False),
        ("0.995", "0.996", False),
        ("475", "475.5", False),
        ("0.5", "-0.5", False),
        ("1e-05", "2e-05", False),
        ("1e999", "1e998", False),
        ("1.4000.0", "1.4000.1", False),
        ("Vault-v0", "Vault-v1", False),
        ("| 1 |", "| 1 |\n| 2 |", False),
    ],
)
def test_only_layout_and_last_digits_may_differ(own, printed, holds):
    (region,) = regions.find(fill(EMPTY, own), "a.md")
    assert region.holds(printed) is holds
