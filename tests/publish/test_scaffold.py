"""`init` and `note`."""

import pytest
import yaml
from helpers import TANK


@pytest.mark.parametrize(
    ("file", "suite"), [("tank.py", "tank"), ("src/tanks/__init__.py", "tanks"), ("lab/envs.py", "lab.envs")]
)
def test_init_finds_the_suite_and_never_overwrites(folder, file, suite):
    folder.write(file, TANK)
    folder.write(".github/workflows/envdoc-pages.yml", "mine")
    folder.run("init", "--source", "git+https://example.org/envdoc")

    assert f'suites = ["{suite}"]' in folder.read("envdoc.toml")
    assert folder.read(".github/workflows/envdoc-pages.yml") == "mine"
    assert yaml.safe_load(folder.read(".github/workflows/envdoc.yml"))["jobs"]["check"]["steps"][-1]["run"].startswith(
        "envdoc check"
    )
    before = folder.tree(".")
    folder.run("init")
    assert folder.tree(".") == before


def test_a_note_of_placeholders_is_still_undocumented(folder):
    folder.write("envdoc.toml", 'suites = ["documented_envs"]\ninclude = ["doc/Inherits-v0"]')
    folder.run("note")
    assert folder.findings() == [("undocumented", "doc/Inherits-v0")]
    folder.edit("site/notes/doc-Inherits-v0.md", "TODO:", "Words on")
    assert folder.findings(status=0) == []
