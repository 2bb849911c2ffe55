"""Finding and reading the config."""

from pathlib import Path

import pytest
from helpers import as_people_save

from envdoc import EnvdocError, config


@pytest.mark.parametrize("form", as_people_save(""))
def test_config_as_people_save_it(folder, form):
    (folder / "pyproject.toml").write_bytes(as_people_save("[tool.envdoc]\nsuite = 'größe'\njobs = 3\n")[form])
    project = config.load(folder.path, jobs=1)
    assert (project.suites, project.jobs) == (["größe"], 1)


def test_the_config_is_found_from_a_subfolder_past_a_pyproject_that_has_none(folder):
    folder.write("envdoc.toml", "suites = ['tank']")
    folder.write("a/pyproject.toml", "[tool.ruff]")
    project = config.load(folder.write("a/b/x", "").parent)
    assert (project.root, project.suites) == (folder.path, ["tank"])


def test_the_search_ends_at_the_top_of_the_repository(folder):
    folder.write("envdoc.toml", "suites = ['tank']")
    folder.write("clone/.git", "gitdir: elsewhere")
    below = folder.write("clone/src/x", "").parent
    assert (config.load(below).root, config.load(below).suites) == (below, [])


def test_paths_in_flags_are_relative_to_the_working_folder(folder):
    folder.write("envdoc.toml", "datasets = [{ path = 'data/walks', env = 'Walk-v0' }]")
    project = config.load(folder.write("data/x", "").parent, datasets=["walks", "runs"], catalogs="../saved.json")
    assert [(source.path, source.env) for source in project.datasets] == [
        (Path("data/walks"), "Walk-v0"),
        (Path("data/runs"), None),
    ]
    assert project.catalogs == [Path("saved.json")]


@pytest.mark.parametrize("form", ["{} = 1", "[{}]", "[[{}]]", "x = {{ y = 1, {} = 1 }}"])
@pytest.mark.parametrize("part", ["a", ' "a.b" '])
def test_a_dotted_key_past_the_limit_is_refused_before_it_is_parsed(folder, form, part):
    folder.write("pyproject.toml", form.format(".".join([part] * 200_000)))
    with pytest.raises(EnvdocError, match="deeper than the limit of 64"):
        config.load(folder.path)
