"""Notes: what they add, and how a wrong one is reported."""

import subprocess
from types import SimpleNamespace

import pytest
from gymnasium.spaces import Box
from helpers import as_people_save

from envdoc.collect.annotate import with_noted_names
from envdoc.errors import EnvdocError
from envdoc.study.play.spaces import leaves
from envdoc.written import notes

NOTE = """---
ids: ["doc/*"]
tags:
  add: {3B: "Two valves in one.", 6: ""}
  remove: [4A]
properties: {agency: single-agent}
names:
  observation: {0: {name: Höhe, unit: m}}
  action: [close, open]
variants:
  fast: {kwargs: {inflow: 5e-1}}
policy: valve:keep_closed
research:
  - {title: Tanks, url: "https://example.org/tanks"}
---
The time limit is 40.
"""


def read(folder):
    return notes.read_folders([folder / "site/notes"], folder.path)


def test_a_note_adds_what_introspection_cannot_know(played_tank):
    played_tank.write("site/notes/tank.md", NOTE)
    played_tank.write("site/notes/valve.py", "def keep_closed(observation): return 0")
    (row,) = played_tank.json("show", "doc/Tank-v0")
    record = row["record"]

    assert row["tags"] == ["1B", "2A", "3B", "6"]
    assert "Contrary to the note, as measured: not seen" in record["tags"]["6"]["reason"]
    assert row["random_step"] is False
    assert record["properties"]["agency"]["value"] == "single-agent"
    assert record["features"][0]["labels"]["0"].items() >= {"name": "Höhe", "unit": "m", "source": "note"}.items()
    assert record["variants"]["fast"]["made_with"] == {"inflow": "0.5"}
    assert record["policy_sample"]["rewards"]["stats"]["max"] == [pytest.approx(-0.3)]

    played_tank.run("build", "--no-html")
    page = played_tank.read("site/docs/envs/tank/doc-Tank-v0/index.md")
    assert all(words in page for words in ("Variant: fast", "inflow=0.5", "https://example.org/tanks", "keep_closed"))


def test_a_note_gives_the_kwargs_that_an_env_needs(folder):
    folder.write("site/notes/awk/NeedsArgument-v0.md", "---\nkwargs: {layout: small}\n---\n")
    (row,) = folder.json("show", "awk/NeedsArgument-v0", "--suite", "awkward_envs", "--depth", "spec")
    assert row["status"] == "ok"


def test_the_gate_reads_notes_too(tank):
    tank.write("site/notes/a.md", "---\nids: doc/Tank-v0\nnames: {observation: {7: x}}\n---\n\nThe time limit is 41.")
    tank.write("site/notes/b.md", "---\nsuite: tank\nids: doc/Tnak-v0\n---\n")
    tank.write("site/notes/c.md", "---\nsuite: another\nids: Other-v0\n---\n")
    found = {row["rule"]: (row["file"], row["line"]) for row in tank.json("check", status=1)}
    assert found.keys() == {"wrong-limit", "unfit-note", "unmatched-note"}
    assert (found["wrong-limit"], found["unmatched-note"]) == (("site/notes/a.md", 6), ("site/notes/b.md", 3))


@pytest.mark.parametrize(
    ("front_matter", "message"),
    [
        ("ids: A\ntag: [7]", r"a.md:3: unknown key 'tag'. Did you mean tags\?"),
        ("tags: [12]", "a.md:2: .*'12' is not a tag"),
        ("properties: {agency: many}", "a.md:2: .*single-agent or multi-agent"),
        ("ids: *-v4", "a.md:2: .*needs quotes"),
        ("names:\n  action: [on, off]", "a.md:3: .*in quotes"),
        ("research: [{title: A, url: 'javascript:x'}]", "a.md:2: research.0.url"),
        ("ids: A\nsuite: \x1b[32mgreen", r"a.md:3: .*control character U\+001B"),
        ("version: 2", "from a newer envdoc"),
        ("kwargs: !!python/object/apply:os.getcwd []", "not valid YAML"),
        ("kwargs: " + "[" * 500, "nested deeper"),
        ("kwargs:\n  a0: &a0 [1]\n" + "".join(f"  a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)), "nested deeper"),
    ],
)
def test_a_wrong_note_is_reported_with_its_place(folder, front_matter, message):
    folder.write("site/notes/a.md", f"---\n{front_matter}\n---\n")
    with pytest.raises(EnvdocError, match=message):
        read(folder)


@pytest.mark.parametrize("form", as_people_save(""))
def test_a_note_as_people_save_it(folder, form):
    file = folder.write("site/notes/a.md", NOTE)
    clean = read(folder)
    file.write_bytes(as_people_save(NOTE)[form])
    assert read(folder) == clean


def test_hidden_folders_are_skipped(folder):
    for name in ("a.md", ".ipynb_checkpoints/a-checkpoint.md", "sub/.trash/b.md", ".c.md"):
        folder.write(f".project/notes/{name}", "Words.")
    assert [note.ids for note in notes.read_folders([folder / ".project/notes"], folder.path)] == [["a"]]


def test_front_matter_pasted_from_a_web_page(folder):
    folder.write("site/notes/a.md", "---\ntags:\n  add: {7: The goal moves.}\n---\n".replace(" ", "\xa0"))
    assert read(folder)[0].front.tags.add == {"7": "The goal moves."}


def test_notes_never_live_where_mkdocs_empties(tank):
    tank.write("mkdocs.yml", "site_name: Mine")
    tank.run("note", "doc/Tank-v0")
    assert (tank / "envdoc-notes/doc-Tank-v0.md").exists()
    tank.write("site/notes/precious.md", "Keep me.")
    assert "inside site_dir" in tank.refuse("build")
    assert tank.read("site/notes/precious.md") == "Keep me."


@pytest.mark.parametrize("is_repository", [True, False])
def test_a_new_note_goes_where_git_keeps_it(tank, is_repository):
    if is_repository:
        subprocess.run(["git", "init", "-q"], cwd=tank.path, check=True)
    tank.write(".gitignore", "/site\n")
    tank.write("site/notes/old.md", "---\nids: ['*']\ntags: [10]\n---\n")
    assert "Wrote envdoc-notes/doc-Tank-v0.md" in tank.run("note", "doc/Tank-v0").stderr
    tank.write("envdoc-notes/doc-Tank-v0.md", "---\nids: [doc/Tank-v0]\ntags: [11]\n---\n")
    assert tank.rows()["doc/Tank-v0"]["tags"][-2:] == ["10", "11"]
    assert "Git ignores site/notes/old.md, so CI will not see it" in tank.run("check").stderr

    tank.write(".gitignore", "*notes/\n")
    assert "would never reach CI" in tank.refuse("note", "doc/Tank-v0")


def test_a_note_may_name_the_columns_of_a_window_or_each_of_its_cells():
    (leaf,) = leaves(Box(0, 1, (30, 2)), "observation")
    for index, part in ((1, lambda feature: feature), (59, lambda feature: feature.cells)):
        (named,), misfits = with_noted_names(
            [leaf.feature], {"observation": {index: SimpleNamespace(name="Price", unit=None)}}
        )
        assert part(named).labels[index].name == "Price" and not misfits
