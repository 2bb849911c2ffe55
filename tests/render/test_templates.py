"""Users' templates: every block and record that the manual names keeps working."""

import re
from types import SimpleNamespace

import pytest
from helpers import REPOSITORY
from page_records import catalog_of, failing, site_of, working

from envdoc.errors import EnvdocError
from envdoc.model.datasets import Dataset
from envdoc.render import site, templating
from envdoc.render.templating import GLOBALS

MANUAL = (REPOSITORY / "site/docs/manual/templates.md").read_text("utf-8")
ENV_PAGE = "envs/pond/Pond-v1/index.md"


def documented_blocks(row):
    return re.findall(r"`(\w+)`", re.search(rf"^\| {row} \|(.*?)\|", MANUAL, re.MULTILINE)[1])


@pytest.mark.parametrize(
    ("template", "path", "record", "value"),
    [
        ("env.md", ENV_PAGE, "env.id", "Pond-v1"),
        ("env.md", "envs/pond/Pond-v0/index.md", "env.status", "missing-dependency"),
        ("family.md", "envs/pond/family/Pond/index.md", "family.name ~ family.members | length", "Pond2"),
        ("dataset.md", "datasets/arm/index.md", "dataset.name", "arm"),
        ("overview.md", "envs/index.md", "envs | length", "3"),
    ],
)
def test_every_block_can_be_added_to_and_has_its_record(tmp_path, template, path, record, value):
    own, common = documented_blocks(f"`{template}`"), documented_blocks("Every page")
    assert min(len(own), len(common)) >= 2
    added = "{{ super() }}[NAME: {{ RECORD }} of {{ catalog.envs | length }}]".replace("RECORD", record)
    blocks = (f"{{% block {name} %}}{added.replace('NAME', name)}{{% endblock %}}" for name in own + common)
    (tmp_path / template).write_text(f'{{% extends "default/{template}" %}}' + "".join(blocks), "utf-8")

    envs = [working(id, env_class="pond.Pond") for id in ("Pond-v1", "Pond-v2")]
    arm = Dataset(name="arm", formats=["OpenVLA"])
    catalog = catalog_of(failing("Pond-v0"), *envs).model_copy(update={"datasets": [arm]})
    page = site.render(catalog, [], templating.create(tmp_path), has_attr_list=True)[path].decode()
    body = page.split("---\n", 2)[2]
    assert [name for name in own + common if body.count(f"[{name}: {value} of 3]") != 1] == []


def test_one_fragment_can_be_replaced(tmp_path):
    (tmp_path / "env").mkdir()
    (tmp_path / "env/make.md").write_text("Ask us for {{ env.id }}.", "utf-8")
    page = site_of(working(), overrides=tmp_path)[ENV_PAGE]
    assert ("Ask us for Pond-v1." in page, "gym.make" in page) == (True, False)


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        ("\n{% if %}", r"Template env\.md, line 2"),
        ("{{ nothing }}", r"Template env\.md: .* 'nothing' is undefined"),
    ],
)
def test_a_mistake_in_a_template_names_its_place(tmp_path, mistake, message):
    (tmp_path / "env.md").write_text(mistake, "utf-8")
    with pytest.raises(EnvdocError, match=message):
        site_of(working(), overrides=tmp_path)


def test_templates_call_only_functions_that_they_are_given():
    """A line that few envs reach would otherwise fail first in a user's build."""
    given = {name: vars(value) for name, value in GLOBALS.items() if isinstance(value, SimpleNamespace)}
    text = "\n".join(file.read_text("utf-8") for file in (REPOSITORY / "templates").rglob("*.md"))
    called = set(re.findall(rf"(?<![\w.])({'|'.join(given)})\.(\w+)\(", text))
    assert called
    assert [(module, function) for module, function in called if function not in given[module]] == []
