"""An author's text keeps its content, and loses what could run or load from elsewhere."""

import pytest
from page_records import text

from envdoc.render import author_text

TARGETS = {"a.png": "previews/0a.png", "rules.py": "https://example.org/rules.py", "b.png": "../../secret.png"}


def html_of(markdown):
    chapters = author_text.chapters(text(markdown, targets=TARGETS), [])
    return "".join(block.illustrated("../") for chapter in chapters for block in chapter.blocks)


@pytest.mark.parametrize(
    ("markdown", "present", "absent"),
    [
        ("Text\n| a | b |\n|---|---|\n| 1 | 2 |", "<td>2</td>", "|"),
        ("A cost of $x^2$.", "<msup>", "$"),
        ("$\\frac{1}$ and $\\left( $", "frac", "Traceback"),
        ("$\\href{javascript:alert(1)}{x}$", "<math", "javascript:"),
        ("$a\\text{<script>x</script>}$", "<math", "<script"),
        (r"$\\{0, 1\\}$", '<mo stretchy="false">{</mo>', "mspace"),
        ("> [!CAUTION]\n> Hot.", "<strong>Caution:</strong>", "[!"),
        ("It costs $5 and $10.", "$5 and $10", "<math"),
        ("It pays $5, or $ 2.", "$5, or $ 2", "<math"),
        ("Pass <seed> here.", "&lt;seed&gt;", "<seed>"),
        ("While a<b and c>d, <i>go</i>.", "a&lt;b and c&gt;d, <i>go</i>", "<b"),
        ("So a<b>c.", "a&lt;b&gt;c", "<b>"),
        ("![A pond](a.png)", '<img src="../previews/0a.png" alt="A pond"', '"a.png'),
        ('<img src="a.png" width="90" onerror="x()">', 'width="90"', "onerror"),
        ("```{figure} a.png\n:alt: A pond\n\nIts caption.\n```", 'alt="A pond"', ":alt:"),
        ("```{figure} /_static/c.png\n:width: 2\n```\nAfter.", "After.", "<img"),
        ("![b](b.png) After.", "After.", "secret"),
        ("![a](https://example.org/a.png) [b](../b.md)", "b</a>", "href"),
        ("[The rules](rules.py)", 'href="https://example.org/rules.py"', '"rules.py'),
        ("See [above](#action-space).\n\n## Action Space\n\nGo.", 'href="#action"', "#action-space"),
        ('Write `<img src="previews/0a.png">`.', "&lt;img", "<img"),
    ],
)
def test_content_stays_and_danger_goes(markdown, present, absent):
    assert present in html_of(markdown)
    assert absent not in html_of(markdown)
