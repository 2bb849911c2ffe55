"""The pages that a build writes, and the files that it must leave alone."""

import json
import re
from urllib.parse import unquote, urlsplit

import jsonschema
import pytest
from helpers import REPOSITORY, Folder, not_strict
from page_records import SEEN, catalog_of, text, working
from PIL import Image

from envdoc.model.envs import Link, Note
from envdoc.render.folders import Folders


def saved_pond(id):
    links = [Link(title="Ducks", url="https://example.org/ducks")]
    env = working(id, tags={"6": SEEN}, notes=[Note(ids=[id], text=text("A duck swims."), research=links)])
    return catalog_of(env).to_json()


@pytest.fixture
def pond(folder):
    """A project with one env in a saved catalog, so that a build starts no worker."""
    folder.write("pond.json", saved_pond("doc/Pond-v0"))
    folder.write("envdoc.toml", 'catalogs = ["pond.json"]\n')
    return folder


def page(built, catalog, id):
    return built.read(f"site/html/{Folders(catalog).envs[catalog.find(id).key]}index.html")


def test_every_id_has_a_row_and_a_page_of_its_own(built, catalog):
    folders = list(Folders(catalog).envs.values())
    assert len({folder.lower() for folder in folders}) == len(catalog.envs) > 50
    assert all(f"{folder}index.md)" in built.read("site/docs/envs/index.md") for folder in folders)
    assert all((built / "site/html" / folder / "index.html").exists() for folder in folders)


def test_the_catalog_is_strict_json_that_fits_its_schema(built):
    written = built.read("site/docs/envs/catalog.json")
    jsonschema.validate(
        json.loads(written, parse_constant=not_strict), json.loads(built.read("site/docs/envs/catalog.schema.json"))
    )
    assert str(built.path) not in written
    assert str(REPOSITORY) not in written


def test_pages_render_from_the_catalog_alone(built, folder, catalog_file):
    del folder.environment["PYTHONPATH"]
    folder.run_in_subprocess("build", "--no-html", "--catalog", catalog_file)
    assert folder.tree("site/docs") == built.tree("site/docs")


def test_the_same_input_gives_the_same_bytes(tmp_path):
    trees = []
    for jobs in (1, 2):
        folder = Folder(tmp_path / f"with-{jobs}")
        folder.write("envdoc.toml", 'suites = ["subtle_envs"]\ninclude = ["sub/[CG]*"]\nsteps = 100\nsearch = 1000')
        folder.environment["PYTHONHASHSEED"] = str(jobs)
        folder.run_in_subprocess("build", "--no-html", "--jobs", jobs)
        trees.append(folder.tree("site/docs"))
    assert trees[0] == trees[1]


def test_no_internal_link_is_broken(built):
    links = {
        (file.parent / unquote(url.path)).resolve()
        for file in (built / "site/html").rglob("index.html")
        for url in map(urlsplit, re.findall(r'<\w+ [^>]*?(?:href|src|srcset)="([^"]+)"', file.read_text("utf-8")))
        if not url.scheme
    }
    assert len(links) > 80
    assert [link for link in links if not (link.is_file() or (link / "index.html").is_file())] == []


def test_a_page_marks_a_false_statement_and_what_changed(built, catalog):
    html = page(built, catalog, "doc/WrongLimit-v0")
    assert re.search(r'after 60 steps\.</p></div>\s*<div class="envdoc-callout[^>]*><strong><a[^>]*>wrong-limit', html)
    assert 'id="wrong-limit"' in built.read("site/html/envs/coverage/rules/index.html")
    assert "legal actions change from step to step" in page(built, catalog, "sub/Masked-v0")
    assert re.search(r"time limit</td>\s*<td>10</td>\s*<td>9</td>", page(built, catalog, "sub/Counter-v10"))


def test_previews(built, catalog):
    with Image.open(built / "site/html/envs" / catalog.find("sub/Camera-v0").preview.animation) as animation:
        animation.load()
        assert (animation.n_frames > 30, animation.info["duration"]) == (True, 250)
    assert catalog.find("sub/Teletype-v0").preview.text == "<b>S</b>..\n..G"
    assert "blank" in catalog.find("sub/BlankCamera-v0").preview.problem
    assert catalog.find("sub/BrokenCamera-v0").status == "ok"
    assert built.read(".build.log").count("no display") == 1


def test_a_name_never_becomes_a_path_outside_the_output(built):
    assert [path.parent.name for path in built.path.glob("site/docs/datasets/*/*.md")] == [
        "img-src-x-onerror-window-ran-1"
    ]


def test_a_rebuild_removes_only_its_own_stale_pages(pond):
    pond.run("build", "--no-html")
    pond.write("site/docs/envs/pond/mine.md", "Mine.")
    pond.write("site/docs/index.md", "My home.")
    pond.write("pond.json", saved_pond("doc/Pond-v1"))
    pond.run("build", "--no-html")
    assert sorted(pond.tree("site/docs/envs/pond")) == ["doc-Pond-v1/index.md", "index.md", "mine.md"]
    assert pond.read("site/docs/index.md") == "My home."


def test_a_users_file_in_the_way_stops_the_build(pond):
    pond.write("site/docs/envs/index.md", "Mine.")
    assert "was not written by envdoc" in pond.refuse("build")
    assert pond.read("site/docs/envs/index.md") == "Mine."


def test_an_existing_mkdocs_site_is_kept(pond):
    settings = "site_name: Mine\ndocs_dir: manual\nsite_dir: public\nnav: [index.md]\n"
    pond.write("mkdocs.yml", settings)
    pond.write("manual/index.md", "# My home")
    assert "Add `- Environments: envs/index.md`" in pond.run("build").stderr
    assert pond.read("mkdocs.yml") == settings
    assert "My home" in pond.read("public/index.html")
    assert "doc/Pond-v0" in pond.read("public/envs/index.html")


def test_one_template_block_can_be_overridden(pond):
    pond.write("envdoc.toml", pond.read("envdoc.toml") + 'templates = "look"')
    pond.write("look/env.md", '{% extends "default/env.md" %}{% block research %}Cite {{ env.id }}.{% endblock %}')
    pond.run("build", "--no-html")
    written = pond.read("site/docs/envs/pond/doc-Pond-v0/index.md")
    assert ("Cite doc/Pond-v0." in written, "## Challenges" in written, "## Research" in written) == (True, True, False)


def test_catalogs_merge_with_their_previews(folder, catalog_file):
    folder.write("own.json", saved_pond("doc/Tank-v0"))
    folder.run("build", "--no-html", "--catalog", "own.json", "--catalog", catalog_file)
    assert folder.read("site/docs/envs/index.md").count("[doc/Tank-v0]") == 2
    assert folder.tree("site/docs/envs/previews")
