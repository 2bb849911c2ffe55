"""Whatever text an env holds, its pages have the same elements as with a harmless word, and show that text."""

from html.parser import HTMLParser

from hypothesis import example, given, settings
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from page_records import SEEN, as_html, catalog_of, failing, site_of, text, words, working

from envdoc.model.behaviour import Answer, Randomness
from envdoc.model.envs import Link, Note, Registration
from envdoc.model.features import Label
from envdoc.model.findings import Finding
from envdoc.model.runs import Ending, Reached
from envdoc.plumbing import escaping
from envdoc.render import standalone

MARKS = [
    "<script>", "</table>", "</details>", "<img src=x onerror=x>", "`", "```", "\n", "\n\n", "|", "\\", "**", "_", "# ",
    "[a](b)", "![a](b)", "<a href='javascript:x'>", "{{ 1 }}", "{: onclick=x }", "&amp;", "<!--", '"', "$", "---", " ",
]  # fmt: skip
ANY_TEXT = st.lists(st.sampled_from(MARKS) | st.text(max_size=3), max_size=6).map("".join)


class Elements(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.found = []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.found.append((tag, dict(attributes)))


def outline(markup):
    """Each element with the names of its attributes. A cell's class depends on the length of its text."""
    return [(tag, sorted(attributes.keys() - {"class"})) for tag, attributes in Elements(markup).found]


def pages_with(word):
    """Pages on which `word` fills the fields that an env's author controls."""
    label, usual = Label(name=word, unit=word, detail=word, source=word), working()
    observation, action = usual.features
    ending = Ending(terminated=True, truncated=False, info_flags=[word], fewest_steps=1, most_steps=1)
    env = working(
        spec=Registration(id=word, name=word, entry_point=word, kwargs={word: word}),
        env_class=word,
        observation_space=usual.observation_space.model_copy(update={"text": word}),
        features=[
            observation.model_copy(update={"labels": {0: label}}),
            action.model_copy(update={"meanings": {0: label}}),
        ],
        randomness=Randomness(reproducible=SEEN.model_copy(update={"reason": word}), random_step=Answer(reason=word)),
        tags={"8": SEEN.model_copy(update={"reason": word})},
        reached=Reached(terms={word: 1}, info_keys=[word], endings=[ending]),
        simulator={word: word},
        notes=[Note(ids=[], text=text(""), research=[Link(title=word, url="https://example.org")])],
    )
    dead = failing("Dead-v0", cause=word, install=word).model_copy(update={"env_class": word})
    findings = [Finding(rule="outside-space", subject=word, suite="pond", message=word)]
    site = site_of(env, dead, findings=findings, summary=word)
    pages = [as_html(page) for path, page in site.items() if path.endswith(".md") and "rules" not in path]
    return [*pages, *(standalone.html(catalog_of(env, dead), one, findings) for one in (env, dead))]


@settings(max_examples=8)
@given(ANY_TEXT)
@example("".join(MARKS))
def test_any_text_in_a_record_stays_text(anything):
    word = f"x{anything}x"
    pages, harmless = pages_with(word), pages_with("xx")
    assert list(map(outline, pages)) == list(map(outline, harmless))
    shown = " ".join(escaping.terminal(word).split())
    assert all(shown in words(page) for page, usual in zip(pages, harmless, strict=True) if "xx" in words(usual))


@given(ANY_TEXT)
@example("".join(MARKS))
def test_no_docstring_runs_or_loads_anything(anything):
    env = working(docstring=text(f"A {anything}\n\n## Rewards {anything}\n\n{anything}\n\n```python\n{anything}\n```"))
    on_site = as_html(site_of(env)["envs/pond/Pond-v1/index.md"])
    in_readme = MarkdownIt("commonmark").enable("table").render(standalone.markdown(catalog_of(env), env))
    for page in (on_site, in_readme, standalone.html(catalog_of(env), env)):
        for tag, attributes in Elements(page).found:
            assert tag not in ("img", "iframe")
            assert tag != "script" or attributes["src"].startswith("../../../envs/assets/")
            assert not any(name.startswith("on") for name in attributes)
            assert not attributes.get("href", "").startswith("javascript")
        assert "Same seed, same episode" in words(page)
