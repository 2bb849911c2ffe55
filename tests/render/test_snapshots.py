"""The catalog and pages of a few fixed envs and a dataset. `pytest --snapshot-update` renews them."""

import json
import re

import pytest
from helpers import SUITES, Folder
from samples import ARM
from syrupy.extensions.single_file import SingleFileSnapshotExtension, WriteMode

from envdoc.collect import saved
from envdoc.render import standalone

PAGES = {
    "home": "index.md",
    "env": "envs/snapshot_envs/Ladder-v1/index.md",
    "failing-env": "envs/snapshot_envs/Ladder-v0/index.md",
    "family": "envs/snapshot_envs/family/Ladder/index.md",
    "coverage": "envs/coverage/index.md",
    "dataset": "datasets/arm/index.md",
}


class TextFile(SingleFileSnapshotExtension):
    file_extension = "txt"
    _write_mode = WriteMode.TEXT


@pytest.fixture(scope="module")
def docs(tmp_path_factory):
    folder = Folder(tmp_path_factory.mktemp("snapshots"))
    folder.write("snapshot_envs.py", (SUITES / "snapshot_envs.py").read_text("utf-8"))
    folder.write("envdoc.toml", 'suites = ["snapshot_envs"]\ndatasets = ["arm"]\nsteps = 200\nsearch = 2000')
    for name, content in ARM.items():
        folder.write(f"arm/meta/{name}", content)
    folder.run("build", "--no-html", "--no-previews")
    return folder / "site/docs"


def without_versions(text):
    return re.sub(r'\b(gymnasium|numpy)(": "| )\d[\w.+]*', r"\1\2VERSION", text)


def test_catalog(docs, snapshot):
    catalog = json.loads((docs / "envs/catalog.json").read_bytes())
    assert "CartPole-v1" in catalog["suites"][0].pop("other_ids")  # they depend on Gymnasium's version
    indented = json.dumps(catalog, indent=1)
    lists_on_one_line = re.sub(r"\[[^][{}]*\]", lambda found: " ".join(found[0].split()), indented)
    assert without_versions(lists_on_one_line) == snapshot(extension_class=TextFile)


@pytest.mark.parametrize("name", PAGES)
def test_page(docs, name, snapshot):
    assert without_versions((docs / PAGES[name]).read_text("utf-8")) == snapshot(extension_class=TextFile)


def test_page_that_stands_alone(docs, snapshot):
    catalog = saved.read(docs / "envs/catalog.json")
    assert standalone.markdown(catalog, catalog.find("TallLadder-v1")) == snapshot(extension_class=TextFile)
