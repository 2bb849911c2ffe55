"""The one rule of the cache: any change among a folder's own files."""

import os

import pytest

from envdoc.workers.runner import trees


@pytest.fixture
def generations(folder, tmp_path_factory):
    """Looks at the folder as a new run does. Gives the generation without edits to Python files, and with them."""
    stored = tmp_path_factory.mktemp("cache") / "tree"
    for name in ("env.py", "assets/arm.xml", "assets/parts/hand.xml"):
        folder.write(name, "first")

    def look(written=frozenset()):
        tree = trees.Tree(str(folder.path), {str(folder / "site")}, stored)
        tree.look(written)
        tree.save()
        return tree.generation(with_python=False), tree.generation(with_python=True)

    look.stored = stored
    return look


@pytest.mark.parametrize(
    "name", ["assets/parts/hand.xml", "assets/new.stl", "new.py", "my.pycode/level.txt", ".env", ".levels/first.txt"]
)
def test_an_edited_or_new_file_is_a_change(folder, generations, name):
    before = generations()
    folder.write(name, "other")
    assert not set(before) & set(generations())


def test_an_edit_that_keeps_size_and_time_is_a_change(folder, generations):
    before, status = generations(), (folder / "assets/arm.xml").stat()
    os.utime(folder.write("assets/arm.xml", "other"), ns=(status.st_atime_ns, status.st_mtime_ns))
    os.utime(folder / "env.py")
    assert generations() != before


def test_a_removed_file_is_a_change(folder, generations):
    before = generations()
    (folder / "assets/arm.xml").unlink()
    assert generations() != before


def test_an_edit_to_python_changes_only_one_generation(folder, generations):
    before = generations()
    folder.write("env.py", "other")
    assert [old == new for old, new in zip(before, generations(), strict=True)] == [True, False]


@pytest.mark.parametrize(
    "name",
    [
        *("README", "a/b.md", "x.ipynb", "site/a.js", "a/.html.envdoc-new/a.js", ".0f.envdoc-partial"),
        *("a/b.md~", "a/.b.md.swp", "a/.#b.md", ".vscode/settings.json", ".DS_Store"),
        *("venv/pyvenv.cfg", "__pycache__/e", ".gitignore", ".github/workflows/a.yml", ".ruff_cache/a", ".coverage"),
    ],
)
def test_documents_and_the_files_of_tools_are_no_change(folder, generations, name):
    before = generations()
    folder.write(name, "other")
    assert generations() == before


def test_a_fresh_checkout_of_the_same_content_is_no_change(folder, generations):
    before = generations()
    (folder / "assets/arm.xml").unlink()
    folder.write("assets/arm.xml", "first")
    assert generations() == before


def test_what_a_worker_wrote_is_no_change_until_someone_edits_it(folder, generations):
    before = generations()
    assert generations({str(folder.write("made.txt", "by the env"))}) == before
    folder.write("made.txt", "by a person")
    assert generations() != before


def test_linked_folders_are_followed_once(folder, generations, tmp_path_factory):
    outside = tmp_path_factory.mktemp("outside")
    (folder / "meshes").symlink_to(outside)
    (outside / "loop").symlink_to(folder.path)
    before = generations()
    (outside / "cube.stl").write_text("solid")
    assert generations() != before


def test_a_damaged_list_hides_no_change(folder, generations):
    before = generations()
    generations.stored.write_bytes(generations.stored.read_bytes()[:-9])
    assert generations() == before
    generations.stored.write_bytes(generations.stored.read_bytes()[:-9])
    folder.write("new.txt", "")
    assert set(generations()).isdisjoint(before)


def test_the_look_stops_at_the_limit(folder, generations, monkeypatch):
    monkeypatch.setattr(trees, "MAX_FILES", 2)
    tree = trees.Tree(str(folder.path), set(), generations.stored)
    tree.look(set())
    assert tree.is_too_big
