"""A build refuses to empty a site_dir that holds one of its inputs."""

import pytest
from helpers import TANK

from envdoc import config
from envdoc.errors import EnvdocError
from envdoc.publish import build


def refusal(folder, **flags):
    before = folder.tree("public")
    with pytest.raises(EnvdocError, match="lies inside site_dir") as caught:
        build.for_mkdocs(config.load(folder.path, **flags), lambda *_: None, previews=False)
    assert folder.tree("public") == before
    return str(caught.value)


@pytest.fixture
def site(folder):
    folder.write("mkdocs.yml", "site_name: Mine\nsite_dir: public\n")
    folder.write("public/kept/file", "Mine.")
    return folder


@pytest.mark.parametrize("setting", ["catalogs", "datasets", "documents", "templates", "lock", "baseline"])
def test_a_file_that_the_config_names(site, setting):
    site.write("envdoc.toml", f'{setting} = "public/kept"')
    assert "public/kept" in refusal(site)


def test_a_dataset_that_flags_have_set_aside(site):
    site.write("envdoc.toml", 'datasets = "public/kept"')
    assert "public/kept" in refusal(site, suites=["gymnasium"])


def test_a_catalog_behind_a_link(site):
    (site / "link.json").symlink_to(site / "public/kept/file")
    assert "link.json" in refusal(site, catalogs=["link.json"])


def test_the_themes_overrides(site):
    site.write("mkdocs.yml", "site_name: Mine\nsite_dir: public\ntheme: {name: material, custom_dir: public/kept}\n")
    assert "public/kept" in refusal(site)


def test_the_code_of_an_env(site, monkeypatch):
    monkeypatch.setenv("PYTHONDONTWRITEBYTECODE", "1")
    site.write("public/tank.py", TANK)
    assert "public/tank.py" in refusal(site, suites=["public.tank"], depth="spec")
