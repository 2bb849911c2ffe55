"""MkDocs is skipped only where it would write the same site."""

import pytest

from envdoc import config
from envdoc.collect import layout
from envdoc.publish import mkdocs_runner
from envdoc.publish.mkdocs_runner import Stamp

SETTINGS = "site_name: Mine\nsite_dir: public\ntheme: {name: readthedocs, custom_dir: look}\n"


@pytest.fixture
def site(folder):
    folder.write("mkdocs.yml", SETTINGS)
    folder.write("docs/index.md", "Old.")
    folder.write("look/extra.css", "")
    return folder


def stamp(folder):
    return Stamp(layout.find(config.load(folder.path)), folder / "stamp")


def build(folder):
    return mkdocs_runner.build(layout.find(config.load(folder.path)), False, stamp(folder))


def test_an_unchanged_site_is_left_as_it_is(site):
    build(site)
    first = (site / "public/index.html").stat()
    build(site)
    assert (site / "public/index.html").stat().st_mtime_ns == first.st_mtime_ns


@pytest.mark.parametrize("name", ["docs/index.md", "docs/new.md", "mkdocs.yml", "look/extra.css", "public/index.html"])
def test_a_change_to_an_input_or_to_the_site_is_seen(site, name):
    build(site)
    site.write(name, f"{SETTINGS}# New.")
    assert not stamp(site).is_current()


@pytest.mark.parametrize(
    "setting",
    ["hooks: [hook.py]", "markdown_extensions: [pymdownx.snippets]", "copyright: !ENV YEAR", "nav: [warns.md]"],
)
def test_a_site_that_reads_other_things_or_warns_is_always_built(site, setting):
    site.write("hook.py", "")
    site.write("mkdocs.yml", SETTINGS + setting)
    build(site)
    assert not stamp(site).is_current()
