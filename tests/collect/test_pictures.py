"""The local pictures and links of a docstring."""

from xml.etree import ElementTree

import pytest
from page_records import working
from PIL import Image

from envdoc.collect import pictures
from envdoc.model.base import Location, Text

SOURCE = Location(path="pond/envs.py", line=1)
SVG = """\
<svg xmlns="http://www.w3.org/2000/svg" xmlns:xlink="http://www.w3.org/1999/xlink" viewBox="0 0 9 9" onload="x()">
<script>x()</script><foreignObject><iframe xmlns="http://www.w3.org/1999/xhtml" src="javascript:x()"/></foreignObject>
<a xlink:href="javascript:x()"><text>pond</text></a><set attributeName="href" to="javascript:x()"/>
<g><circle id="c" r="2" onclick="x()"/><use xlink:href="#c"/><use href="https://example.org/x()"/></g></svg>"""


@pytest.fixture
def root(tmp_path):
    (tmp_path / "project/pond").mkdir(parents=True)
    for name in ("project/pond/envs.py", "project/RULES.md", "project/pond/fake.png"):
        (tmp_path / name).write_text("", "utf-8")
    for name in ("project/pond/near by.png", "project/top.jpg", "outside.png"):
        Image.new("RGB", (2, 2)).save(tmp_path / name)
    (tmp_path / "project/pond/link.png").symlink_to(tmp_path / "outside.png")
    return tmp_path / "project"


def attach(root, markdown, location=SOURCE):
    url = f"https://example.org/blob/v1/{location.path}#L1"
    env, filed = working(docstring=Text(markdown=markdown, location=location), source=location, source_url=url), {}
    return pictures.attached(env, root, filed), filed


@pytest.mark.parametrize(
    "markdown", ["![a](<near by.png>)", "![a](../top.jpg)", '<img src="/top.jpg?raw=true">', "```{image} top.jpg\n```"]
)
def test_a_picture_is_found_beside_its_text_or_from_the_projects_top(root, markdown):
    env, filed = attach(root, markdown)
    assert list(env.docstring.targets.values()) == list(filed) != []


@pytest.mark.parametrize("address", ["../../outside.png", "link.png", "fake.png", "none.png", "%00", "x" * 5000])
def test_what_is_no_picture_of_the_project_is_left_out(root, address):
    env, filed = attach(root, f"![a]({address})")
    assert (env.docstring.targets, filed) == ({}, {})


def test_an_installed_env_reads_only_its_own_package(root):
    env, _ = attach(root, "![a](near%20by.png) ![b](../top.jpg)", SOURCE.model_copy(update={"base": "package"}))
    assert list(env.docstring.targets) == ["near%20by.png"]


def test_a_picture_past_the_limit_is_left_out(root, monkeypatch):
    monkeypatch.setattr(pictures, "MAX_BYTES", 10)
    assert attach(root, "![a](top.jpg)")[1] == {}


def test_an_svg_keeps_its_drawing_and_cannot_run(root):
    (root / "pond/pond.svg").write_text(SVG, "utf-8")
    (content,) = attach(root, "![a](pond.svg)")[1].values()
    assert b"x()" not in content
    drawing = ElementTree.fromstring(content)
    assert [element.tag.partition("}")[2] for element in drawing.iter()] == [
        "svg",
        "g",
        "text",
        "g",
        "circle",
        "use",
        "use",
    ]
    assert drawing.get("viewBox") == "0 0 9 9"


def test_a_link_to_a_file_leads_to_its_repository(root):
    env, _ = attach(root, "[a](../RULES.md#top) [b](pond/envs.py) [c](none.md)")
    assert list(env.docstring.targets.values()) == [
        "https://example.org/blob/v1/RULES.md#top",
        "https://example.org/blob/v1/pond/envs.py",
    ]


def test_pictures_travel_with_a_saved_catalog(root, tmp_path):
    (root / "pond/pond.svg").write_text(SVG, "utf-8")
    env, filed = attach(root, "![a](top.jpg) ![b](pond.svg) [c](envs.py)")
    (tmp_path / "saved/previews").mkdir(parents=True)
    for name, content in filed.items():
        (tmp_path / "saved" / name).write_bytes(content)
    again = {}
    assert (pictures.restored(env, tmp_path / "saved", again), again) == (env, filed)
    assert list(pictures.restored(env, tmp_path / "elsewhere", {}).docstring.targets) == ["envs.py"]
