"""Pages that the config ties to ids."""

import pytest
from helpers import as_people_save

from envdoc.config import Project
from envdoc.errors import EnvdocError
from envdoc.model.catalog import Suite
from envdoc.model.envs import Registration
from envdoc.written.docstring import sections
from envdoc.written.documents import Documents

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
