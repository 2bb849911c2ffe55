"""`init` and `note`."""

import tomllib

import pytest
import yaml
from helpers import TANK, Folder, trolley

from envdoc import config
from envdoc.model.envs import Registration
from envdoc.publish import scaffold


@pytest.mark.parametrize(
    ("file", "suite"), [("tank.py", "tank"), ("src/tanks/__init__.py", "tanks"), ("lab/envs.py", "lab.envs")]
)
def test_init_finds_the_suite_and_never_overwrites(folder, file, suite):
    folder.write(file, TANK)
    folder.write(".github/workflows/envdoc-pages.yml", "mine")
    folder.run("init", "--source", "git+https://example.org/envdoc", "--depth", "spec")

    assert f'suites = ["{suite}"]' in folder.read("envdoc.toml")
    assert folder.read(".github/workflows/envdoc-pages.yml") == "mine"
    assert yaml.safe_load(folder.read(".github/workflows/envdoc.yml"))["jobs"]["check"]["steps"][-1]["run"].startswith(
        "envdoc check"
    )
    before = {name: content for name, content in folder.tree(".").items() if not name.startswith(".envdoc-cache")}
    folder.run("init")
    assert before.items() <= folder.tree(".").items()


def test_a_package_of_a_larger_repository_goes_by_its_installed_name(folder):
    folder.write("packages/tanks/pyproject.toml", "")
    folder.write("packages/tanks/tanks/__init__.py", TANK)
    folder.environment["PYTHONPATH"] = str(folder / "packages/tanks")
    folder.run_in_subprocess("init", "--depth", "spec")
    assert 'suites = ["tanks"]' in folder.read("envdoc.toml")


def test_init_in_a_subfolder_and_with_nothing_to_lock(folder):
    (folder / ".git").mkdir()
    folder.write("my lab/tank.py", TANK)
    assert "No lock yet" in Folder(folder / "my lab").run("init", "--suite", "tank", "--exclude", "*").stderr

    job = yaml.safe_load(folder.read(".github/workflows/envdoc-pages.yml"))["jobs"]["build"]
    assert job["defaults"] == {"run": {"working-directory": "my lab"}}
    assert job["steps"][-1]["with"] == {"path": "my lab/site/html"}
    assert (folder / "my lab/envdoc.toml").exists()


FACTS = "\n\n## Action Space\n\nTwo.\n"
BOTH = ["lab/Tank-v0", "lab/BigTank-v0"]


@pytest.mark.parametrize(
    ("pages", "tied"),
    [
        ({"Readme.md": "# My thesis\n\nWords."}, {}),
        ({"Readme.md": "# gym-tank\n\nWords."}, {}),  # it names both classes, and says nothing of either
        ({"Readme.md": "# big-tank\n\nWords."}, {"Readme.md": BOTH[1:]}),
        ({"Readme.md": "# Lab\n\nTry `lab/Tank-v0`."}, {"Readme.md": BOTH[:1]}),
        ({"Readme.md": "# Lab" + FACTS}, {"Readme.md": BOTH}),
        ({"Readme.md": "# Lab\n\n## Tank\n\nSmall.\n\n## Big tank\n\nLarge."}, {"Readme.md": BOTH}),
        (
            {"Readme.md": "# Lab" + FACTS, "docs/envs/big_tank.rst": "Big\n===\n\nRewards\n-------\n\nMany."},
            {"Readme.md": BOTH[:1], "docs/envs/big_tank.rst": BOTH[1:]},
        ),
        (
            {
                "docs/tank.md": "# Tank" + FACTS,
                "docs/tank_jax.md": "# Tank in JAX" + FACTS,
                "lab/big_tank/README.md": "Hi",
            },
            {"docs/tank.md": BOTH},
        ),
        (
            {
                "Readme.md": "# Lab\n\n## Big tank\n\nSee its page.",
                "lab/big/README.md": "# A big tank\n\nIt is large.",
            },
            {"lab/big/README.md": BOTH[1:]},
        ),
        ({"docs/parts/big.md": "# Big\n\nThe vessel's steel."}, {}),  # a word of its name makes no page an env's
        ({"docs/tank.rst": "Tank\n====\n\n.. automodule:: tank", "docs/install.md": "# Tank" + FACTS}, {}),
        (
            {
                ".venv/tank.md": FACTS,
                "site/docs/envs/tank.md": FACTS,
                "site/notes/tank.md": FACTS,
                "tank.md": "<!-- envdoc: list -->" + FACTS,
            },
            {},
        ),
    ],
)
def test_init_ties_each_id_to_the_page_that_documents_it(folder, pages, tied):
    for path, text in pages.items():
        folder.write(path, text)
    specs = [Registration(id=id, name=id[:-3], entry_point=f"lab:Env{at}") for at, id in enumerate(BOTH)]
    (written,) = scaffold.config_file(config.load(folder.path), ["lab"], specs).values()
    documents = {page["path"]: page.get("ids") for page in tomllib.loads(written).get("documents", [])}
    assert documents == ({"Readme.md": None} if "Readme.md" in pages else {}) | tied


def test_a_note_of_placeholders_is_still_undocumented(folder):
    folder.write("envdoc.toml", 'suites = ["behaviour_envs"]\ninclude = ["walk/Leaks-v0"]\ndepth = "spec"')
    folder.run("note")
    assert folder.findings() == [("undocumented", "walk/Leaks-v0")]
    folder.edit("site/notes/walk-Leaks-v0.md", "TODO:", "Words on")
    assert folder.findings(status=0) == [("missing-section", "walk/Leaks-v0")]  # with no run, no reward is known


def test_a_draft_has_one_todo_and_the_gate_keeps_the_rest_true(folder):
    trolley(folder).run("note")
    draft = folder.read("site/notes/Trolley-v0.md")
    assert draft.count("TODO") == 1 and "| 2 | AHEAD |" in draft and "`arrived`" in draft
    folder.edit("site/notes/Trolley-v0.md", "TODO:", "Words on")
    assert folder.findings(status=0) == []
    for old, new in [("prize: float = 5.0", "prize: float = 6.0"), (">= 30", ">= 31"), ("integers(3)", "integers(4)")]:
        folder.edit("trolley.py", old, new)
    assert {rule for rule, _ in folder.findings()} == {"wrong-reward", "wrong-limit", "wrong-start"}
