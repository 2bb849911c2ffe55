"""`build --sphinx`: pages that Sphinx builds without a warning, whose links hold and whose tables sort."""

import os
import re
import subprocess
import sys
from urllib.parse import unquote, urlsplit

import pytest
from playwright.sync_api import expect

from envdoc import config
from envdoc.errors import EnvdocError
from envdoc.publish import build

TOCTREE = "# Mine\n\n```{toctree}\nreference/envs/index\n```\n"


def build_pages(folder, **flags):
    project = config.load(folder.path, **flags)
    return build.for_sphinx(project, lambda *_: None, folder / "docs/reference", previews=True)


def run_sphinx(folder):
    """Build, and return the files that the pages link to."""
    folder.write("docs/index.md", TOCTREE)
    command = [sys.executable, "-m", "sphinx", "-W", "-q", "docs", "out"]
    done = subprocess.run(command, cwd=folder.path, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return {
        folder / os.path.normpath(page.parent / unquote(url.path))
        for page in (folder / "out/reference").rglob("*.html")
        for url in map(urlsplit, re.findall(r'<\w+ [^>]*?(?:href|src)="([^"]+)"', page.read_text("utf-8")))
        if url.path and not url.scheme
    }


def test_a_sphinx_project_builds_the_pages_and_their_tables_sort(folder, catalog_file, request):
    folder.write("docs/conf.py", 'extensions = ["myst_parser"]\n')
    chosen = ["sub/Camera-v0", "sub/Teletype-v0", "sub/Counter-v*", "doc/Tank-v0", "doc/WrongLimit-v0", "awk/Markup-v0"]
    (advice,) = build_pages(folder, catalogs=[catalog_file], include=chosen).warnings
    folder.write("docs/conf.py", folder.read("docs/conf.py") + re.search("`(.*)`", advice)[1])
    assert sorted(path.name for path in folder.path.glob("[!.]*")) == ["docs"]

    linked = run_sphinx(folder)
    assert [path for path in linked if not (path.is_file() or (path / "index.html").is_file())] == []
    assert {".webp", ".css", ".json"} <= {path.suffix for path in linked}

    page = request.getfixturevalue("chromium").new_page()  # only now, so that the rest is tested without a browser
    page.goto((folder / "out/reference/envs/index.html").as_uri())
    for first in ("awk/Markup-v0", "sub/Teletype-v0"):
        page.locator("th button").first.click()
        expect(page.locator("tbody tr").first).to_contain_text(first)


def test_datasets_alone_still_have_a_first_page(folder):
    folder.write("docs/conf.py", 'extensions = ["myst_parser"]\nhtml_extra_path = ["reference/envs/_extra"]')
    folder.write("stats.json", {"walk": {"action": {"min": [0], "max": [3], "mean": [1], "std": [1]}}})
    assert build_pages(folder, datasets=["stats.json"]).warnings == []
    assert folder / "out/reference/datasets/walk/index.html" in run_sphinx(folder)


def test_the_folder_above_the_sources_is_refused(folder):
    folder.write("docs/reference/source/conf.py", "")
    with pytest.raises(EnvdocError, match=r"sources are in .*docs/reference/source"):
        build_pages(folder)
