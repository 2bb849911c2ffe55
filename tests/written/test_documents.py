"""Pages that the config ties to ids."""

import pytest
from helpers import as_people_save

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Suite
from envdoc.model.envs import Registration
from envdoc.written.docstring import sections
from envdoc.written.documents import Documents, owners

SUITE = Suite(
    name="mine",
    target="mine",
    registered=[Registration(id=f"my/{name}-v0", name=f"my/{name}") for name in ("Vault", "Safe")],
)
README = """---
title: Locks
---
# Vault

Both are locks.

## Safe
### Rewards
A coin.

## `my/Vault-v0`
### Rewards
<!-- envdoc: show my/Vault-v0 --section rewards -->
The time limit is 7.
<!-- /envdoc -->
"""


def texts(folder, id, ids="my/*"):
    return Documents(Project(root=folder.path, documents=[{"path": "README.md", "ids": ids}])).of(SUITE, id)


def test_an_id_gets_what_people_wrote_of_it_at_the_same_lines(folder):
    folder.write("README.md", README)
    (vault,), (safe,) = texts(folder, "my/Vault-v0"), texts(folder, "my/Safe-v0")
    assert "Both are locks." in vault.markdown and "Both are locks." in safe.markdown
    assert not any(words in vault.markdown for words in ("title:", "A coin.", "time limit"))
    assert str(safe.locate(safe.markdown.split("\n").index("A coin."))) == "README.md:10"
    assert sections(vault.markdown)[-1].has_content  # its region counts as written
    assert texts(folder, "my/Safe-v0", ids="my/Vault-v0") == []


@pytest.mark.parametrize("form", as_people_save(""))
def test_a_document_as_people_save_it(folder, form):
    file = folder.write("README.md", README)
    clean = texts(folder, "my/Vault-v0")
    file.write_bytes(as_people_save(README)[form])
    assert texts(folder, "my/Vault-v0") == clean


def test_a_missing_document_is_named(folder):
    with pytest.raises(EnvdocError, match=r"README\.md does not exist"):
        texts(folder, "my/Vault-v0")


MAZES = [
    Registration(id=f"{name}-v0", name=name, entry_point=f"mazes:{cls}")
    for name, cls in [("Maze", "MazeEnv"), ("Maze-Grid", "Squares"), ("Endless-Maze", "Endless"), ("OldMaze", "Old")]
]


@pytest.mark.parametrize(
    ("headings", "expected"),
    [
        ("## Endless Maze", ["Endless-Maze"]),
        ("## The `Squares` class", ["Maze-Grid"]),
        ("## Old maze environment", ["OldMaze"]),
        ("## Maze-v0\n## Maze-Grid-v0", ["Maze", "Maze-Grid"]),
        ("## Maze\n## Endless Maze\n## OldMaze", ["Maze Maze-Grid", "Endless-Maze", "OldMaze"]),
        (
            "## Maze\n### Rewards\n## Endless Maze\n## Squares\n## Old",
            ["Maze", "Maze", "Endless-Maze", "Maze-Grid", "OldMaze"],
        ),
        ("## Mazes\n## Rewards", []),
    ],
)
def test_a_heading_names_ids_as_people_write_them(headings, expected):
    found = owners(f"# Games\n{headings}", MAZES).values()
    assert [" ".join(sorted(id.removesuffix("-v0") for id in ids)) for ids in found] == expected


def test_a_section_that_is_named_for_the_id_is_its_description_or_goes_on_with_its_topic(folder):
    folder.write("README.md", "# Locks\nTwo.\n\nVault\n-----\nDeep.\n\n## Actions\n### Safe\nOne.\n### Vault\nTwo.")
    (vault,) = texts(folder, "my/Vault-v0")
    found = [(part.topic, part.nested, [block.text for block in part.blocks]) for part in sections(vault.markdown)[2:]]
    assert found == [("description", False, ["Deep."]), ("action", False, ["Two."])]
