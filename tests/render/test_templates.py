"""Users' templates: every documented block, value and macro keeps working."""

import re

import pytest
from helpers import REPOSITORY
from page_records import failing, site_of, text, working

from envdoc.errors import EnvdocError

RELEASED_BLOCKS = {
    "byline", "overview", "spaces", "rewards", "transitions", "simulator", "variants", "docs", "arguments", "versions",
    "challenges", "research", "title", "navigation", "scripts",
}  # fmt: skip
RELEASED_NAMES = """\
{% extends "default/env.md" %}
{% block research %}
{{ m.heading(2, "Mine") }} {{ m.env_link(env) }} {{ m.link("Tags", "envs/tags/") }} {{ m.code(program(env)) }}
{{ proof(none) }} {{ dimensions.table(env.features[0], folded=true) }} {{ dimensions.legend() }} {{ m.sortable() }}
{{ plot.range({"min": 0, "max": 1}, 0, 1) }} {{ paths.envs[env.key] }} {{ catalog.envs | length }}
{{ profile.of_env(env)[0].value }} {{ profile.rewards_seen(env) }} {{ profile.spread(env.sample.returns) }}
{{ profile.answer("random_step", false, "measured") }} {{ profile.RANDOMNESS.reproducible }} {{ TAGS["6"].rule }}
{{ profile.side_by_side(env, env) }} {{ wording.time_limit(env) }} {{ wording.declared_reward(env) }} {{ root }}
{{ findings }} {{ false_statements }} {{ versions }} {{ previous }} {{ changes }} {{ family }} {{ datasets }}
{% for text, chapters in texts %}Mine: {{ chapters[0].depth }} {{ chapters[0].blocks[0].html }}{% endfor %}
{% endblock %}
"""


def page_with(folder, template, env):
    (folder / "env.md").write_text(template, "utf-8")
    return site_of(env, overrides=folder)["envs/pond/Pond-v1/index.md"]


@pytest.mark.parametrize("env", [working(), failing("Pond-v1")])
def test_every_block_can_be_added_to(tmp_path, env):
    manual = (REPOSITORY / "site/docs/manual/templates.md").read_text("utf-8")
    documented = re.findall(r"`(\w+)`", re.search(r"^\| `env.md` \|(.*?)\|", manual, re.MULTILINE)[1])
    blocks = sorted(RELEASED_BLOCKS.union(documented))
    overrides = (f"{{% block {name} %}}{{{{ super() }}}}[{name} block]{{% endblock %}}" for name in blocks)
    page = page_with(tmp_path, '{% extends "default/env.md" %}' + "".join(overrides), env)
    assert [name for name in blocks if page.split("---\n", 2)[2].count(f"[{name} block]") != 1] == []


def test_what_a_released_template_could_call_is_still_there(tmp_path):
    assert "Mine: 0 <p>A duck.</p>" in page_with(tmp_path, RELEASED_NAMES, working(docstring=text("A duck.")))


def test_one_fragment_can_be_replaced(tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/make.md").write_text("Ask us for {{ env.id }}.", "utf-8")
    page = site_of(working(), overrides=tmp_path)["envs/pond/Pond-v1/index.md"]
    assert ("Ask us for Pond-v1." in page, "gym.make" in page) == (True, False)


def test_a_mistake_in_a_template_names_its_place(tmp_path):
    with pytest.raises(EnvdocError, match=r"Template env\.md, line 2"):
        page_with(tmp_path, "\n{% if %}", working())
