"""`init` and `note`."""

import tomllib

import pytest
import yaml
from helpers import TANK, Folder

from envdoc import config
from envdoc.model.envs import Registration
from envdoc.publish import scaffold


@pytest.mark.parametrize(
    ("file", "suite"), [("tank.py", "tank"), ("src/tanks/__init__.py", "tanks"), ("lab/envs.py", "lab.envs")]
)
def test_init_finds_the_suite_and_never_overwrites(folder, file, suite):
    folder.write(file, TANK)
    folder.write(".github/workflows/envdoc-pages.yml", "mine")
    folder.run("init", "--source", "git+https://example.org/envdoc", "--depth", "spec")

    assert f'suites = ["{suite}"]' in folder.read("envdoc.toml")
    assert folder.read(".github/workflows/envdoc-pages.yml") == "mine"
    assert yaml.safe_load(folder.read(".github/workflows/envdoc.yml"))["jobs"]["check"]["steps"][-1]["run"].startswith(
        "envdoc check"
    )
    before = {name: content for name, content in folder.tree(".").items() if not name.startswith(".envdoc-cache")}
    folder.run("init")
    assert before.items() <= folder.tree(".").items()


def test_init_in_a_subfolder_and_with_nothing_to_lock(folder):
    (folder / ".git").mkdir()
    folder.write("my lab/tank.py", TANK)
    assert "No lock yet" in Folder(folder / "my lab").run("init", "--suite", "tank", "--exclude", "*").stderr

    job = yaml.safe_load(folder.read(".github/workflows/envdoc-pages.yml"))["jobs"]["build"]
    assert job["defaults"] == {"run": {"working-directory": "my lab"}}
    assert job["steps"][-1]["with"] == {"path": "my lab/site/html"}
    assert (folder / "my lab/envdoc.toml").exists()


@pytest.mark.parametrize(
    ("text", "classes", "tied"),
    [
        ("# gym-tank", ["A", "A"], {"ids": ["lab/Tank-v0", "lab/Tank-v1"]}),
        ("# gym-tank", ["A", "B"], {}),
        ("# My thesis", ["A", "A"], {}),
    ],
)
def test_the_readme_is_a_document_and_is_tied_to_ids_that_it_can_describe(folder, text, classes, tied):
    folder.write("Readme.md", text)
    specs = [Registration(id=f"lab/Tank-v{at}", name="lab/Tank", entry_point=name) for at, name in enumerate(classes)]
    (written,) = scaffold.config_file(config.load(folder.path), ["lab"], specs).values()
    assert tomllib.loads(written)["documents"] == [{"path": "Readme.md"} | tied]


def test_a_note_of_placeholders_is_still_undocumented(folder):
    folder.write("envdoc.toml", 'suites = ["documented_envs"]\ninclude = ["doc/Inherits-v0"]\ndepth = "spec"')
    folder.run("note")
    assert folder.findings() == [("undocumented", "doc/Inherits-v0")]
    folder.edit("site/notes/doc-Inherits-v0.md", "TODO:", "Words on")
    assert folder.findings(status=0) == []
