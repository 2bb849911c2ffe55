"""`sync`, and the gate's `stale-region`."""

import codecs
import re

import pytest
from helpers import LITTLE_PLAY, TANK

from envdoc import config
from envdoc.cli import sync
from envdoc.collect import saved
from envdoc.collect.gather import Collection

LIMITS = "list --include doc/Tank-v0 --columns id,max_steps"
ROW = "| doc/Tank-v0 | 40 |"


def region(command, body=""):
    return f"<!-- envdoc: {command} -->\n{body}<!-- /envdoc -->\n"


@pytest.fixture
def project(folder, catalog_file, catalog, monkeypatch):
    """A project whose envs come from a catalog that is already read."""
    folder.write("envdoc.toml", f"catalogs = '{catalog_file}'\ndocuments = ['README.md']")
    monkeypatch.setattr(saved, "read", lambda *_: catalog)
    return folder


@pytest.mark.parametrize(
    ("command", "printed"),
    [
        (LIMITS, ROW),
        (f"envdoc {LIMITS} --format markdown", ROW),
        ("show doc/Tank-v0 --section ending", "40 steps"),
        ("show 'doc/Tank-v0' --dims", "| observation |"),
        ("diff sub/Counter-v2 sub/Counter-v10", "sub/Counter-v10"),
    ],
)
def test_a_region_gets_what_its_command_prints(project, command, printed):
    project.write("README.md", region(command, "Old.\n"))
    assert "Wrote 1 region of README.md" in project.run("sync").stderr
    assert printed in project.read("README.md").partition("\n")[2]
    assert "Old." not in project.read("README.md")
    assert "up to date" in project.run("sync").stderr


@pytest.mark.parametrize(
    ("mark", "encoding", "ending"),
    [
        (b"", "utf-8", "\r\n"),
        (codecs.BOM_UTF8, "utf-8", "\n"),
        (codecs.BOM_UTF16_LE, "utf-16-le", "\r\n"),
        (codecs.BOM_UTF16_BE, "utf-16-be", "\r"),
    ],
)
def test_every_other_byte_stays(project, mark, encoding, ending):
    head = mark + f"Mixed\nendings, é  \r\n<!-- envdoc: {LIMITS} -->{ending}".encode(encoding)
    tail = f"<!-- /envdoc -->{ending}No last newline.".encode(encoding)
    (project / "README.md").write_bytes(head + tail)
    project.run("sync")
    content = (project / "README.md").read_bytes()
    assert content.startswith(head)
    assert content.endswith(f"{ROW}{ending}{ending}".encode(encoding) + tail)


@pytest.mark.parametrize(
    ("command", "cause"),
    [
        ("", "is list, show or diff"),
        ("export doc/Tank-v0", "not 'export'"),
        ("list; touch ran", "not 'list;'"),
        ("list > ran", "unexpected extra argument"),
        ("list --include '$(touch ran)'", "matches no id"),
        ("list --include 'doc/*", "no closing quotation"),
        ("list --help", "No such option"),
        ("list --suite other", "cannot choose --suite"),
        ("list --no-cache", "cannot choose --no-cache"),
        ("list --format csv", "cannot choose --format"),
        ("show doc/Tank-v0 --wrapper os:mkdir", "cannot choose --wrapper"),
        ("show draft.py:Draft", "draft.py:Draft"),
        ("show doc/Tnak-v0", "Did you mean doc/Tank-v0"),
    ],
)
def test_a_bad_command_is_named_with_its_line_and_changes_nothing(project, command, cause):
    project.write("draft.py", f"open({str(project / 'ran')!r}, 'w')")
    project.write("README.md", region(LIMITS) + region(command))
    before = project.tree(".")
    assert re.match(f"Error: README.md:3: .*{cause}", project.refuse("sync"))
    assert project.tree(".") == before


def test_regions_are_not_judged_by_envs_that_flags_chose(project, catalog):
    project.write("README.md", region(LIMITS))
    (stale,), _ = sync.stale_regions(config.load(project.path, jobs=1), Collection(catalog))
    assert (stale.key, str(stale.location)) == (LIMITS, "README.md:1")
    for flags in ({"episodes": 3}, {"depth": "spec"}):
        found, (reason,) = sync.stale_regions(config.load(project.path, **flags), Collection(catalog))
        assert not found and "Regions were not checked" in reason


def test_the_gate_fails_until_a_readme_that_documents_its_env_is_synced(tank):
    tank.write(
        "envdoc.toml", 'suites = ["tank"]\ndepth = "spec"\ndocuments = [{path = "README.md", ids = "doc/Tank-v0"}]'
    )
    regions = region("show doc/Tank-v0") + region("show doc/Tank-v0 --dims")
    tank.write("README.md", f"# Tank\n\n## Notes\n\nBy hand.\n\n{regions}")
    tank.run("sync")
    assert tank.read("README.md").count("By hand.") == 1
    assert tank.findings(status=0) == []
    tank.edit("tank.py", "max_episode_steps=40", "max_episode_steps=41")
    assert ("stale-region", "README.md") in tank.findings()


OTHER = """
class Other(Tank):
    def __init__(self):
        if __import__("os").environ.get("LACKS_A_PACKAGE"):
            import not_installed_here
        super().__init__()

gym.register("doc/Other-v0", Other, max_episode_steps=7)
"""
REGIONS = {
    "all": "list --columns id,action_space,reward_max",
    "pivot": "list --pivot status",
    "page": "show doc/Other-v0 --section action",
    "limits": "list --columns id,max_steps",
    "tank": "show doc/Tank-v0 --section action",
}


@pytest.fixture
def unsynced(folder):
    """Two envs, and a document for each of the regions, which are still empty."""
    folder.write("tank.py", TANK + OTHER)
    folder.write("envdoc.toml", f"suites = ['tank']\ndocuments = {[f'{name}.md' for name in REGIONS]}\n{LITTLE_PLAY}")
    for name, command in REGIONS.items():
        folder.write(f"{name}.md", region(command))
    return folder


@pytest.fixture
def synced(unsynced):
    unsynced.run("sync")
    return unsynced


def kept_by(folder, *flags):
    """The documents that `sync` refuses to make worse. It must leave them as they are."""
    before = {name: folder.read(f"{name}.md") for name in REGIONS}
    said = folder.run("sync", *flags, status=1).stderr
    kept = {name for name in REGIONS if f"{name}.md:1: the region stays as it is" in said}
    assert all(folder.read(f"{name}.md") == before[name] for name in kept)
    return kept


def test_a_missing_dependency_keeps_just_the_regions_that_it_would_spoil(synced):
    synced.environment["LACKS_A_PACKAGE"] = "1"
    synced.edit("tank.py", "max_episode_steps=40", "max_episode_steps=41")
    assert kept_by(synced) == {"all", "pivot", "page"}
    assert "| doc/Tank-v0 | 41 |" in synced.read("limits.md")
    assert "stale-region" not in [rule for rule, _ in synced.findings()]


def test_an_env_that_never_worked_does_not_stop_a_sync(unsynced):
    unsynced.environment["LACKS_A_PACKAGE"] = "1"
    unsynced.run("sync")
    unsynced.run("lock")
    unsynced.write("tank.py", TANK + OTHER + "gym.register('doc/New-v0', Tank)")
    unsynced.run("sync")
    assert "doc/New-v0" in unsynced.read("all.md")


def test_flags_that_measure_less_keep_the_regions(synced):
    assert kept_by(synced, "--include", "doc/Tank-v0") == {"all", "pivot", "page", "limits"}
    assert kept_by(synced, "--depth", "spec") == {"all", "page", "tank"}
    assert kept_by(synced, "--suite", "gymnasium", "--include", "CartPole-v1", "--depth", "spec") == set(REGIONS)


def test_a_document_that_is_saved_while_envs_are_probed_keeps_the_edit(tank):
    readme = tank.write("README.md", region(LIMITS))
    tank.write("envdoc.toml", tank.read("envdoc.toml") + "documents = ['README.md']")
    edited = f"A new first line.\n\n{region(LIMITS)}"
    tank.write("tank.py", f"open({str(readme)!r}, 'w').write({edited!r})\n{TANK}")
    tank.run("sync")
    assert tank.read("README.md").startswith("A new first line.")
    assert ROW in tank.read("README.md")


def test_the_row_of_an_id_that_the_lock_has_and_the_suite_lacks_stays(synced):
    synced.run("lock")
    synced.write("page.md", "")
    synced.write("tank.py", TANK)
    assert kept_by(synced) == {"all", "limits"}
    synced.run("lock")
    synced.run("sync")
    assert "Other" not in synced.read("all.md")
