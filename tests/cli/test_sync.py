"""`sync`, and the gate's `stale-region`."""

import codecs

import pytest
from click.testing import CliRunner

from envdoc import config
from envdoc.cli import sync
from envdoc.collect import saved
from envdoc.collect.gather import Collection
from envdoc.errors import EnvdocError

LIMITS = "list --include doc/Tank-v0 --columns id,max_steps"
ROW = "| doc/Tank-v0 | 40 |"


def region(command, body=""):
    return f"<!-- envdoc: {command} -->\n{body}<!-- /envdoc -->\n"


@pytest.fixture
def project(folder, catalog_file, catalog, monkeypatch):
    """A project whose envs come from a catalog that is already read."""
    folder.write("envdoc.toml", f"catalogs = '{catalog_file}'\ndocuments = ['README.md']")
    monkeypatch.chdir(folder.path)
    monkeypatch.setattr(saved, "read", lambda _: catalog)
    return folder


def run_sync():
    return CliRunner().invoke(sync.sync, catch_exceptions=False).stderr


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
    assert "Wrote 1 region of README.md" in run_sync()
    assert printed in project.read("README.md").partition("\n")[2]
    assert "Old." not in project.read("README.md")
    assert "up to date" in run_sync()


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
    run_sync()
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
    with pytest.raises(EnvdocError, match=f"^README.md:3: .*{cause}"):
        run_sync()
    assert project.tree(".") == before


def test_regions_are_not_judged_by_envs_that_flags_chose(project, catalog, capsys):
    project.write("README.md", region(LIMITS))
    (stale,) = sync.stale_regions(config.load(project.path, jobs=1), Collection(catalog))
    assert (stale.key, str(stale.location)) == (LIMITS, "README.md:1")
    assert sync.stale_regions(config.load(project.path, depth="spec"), Collection(catalog)) == []
    assert "Regions were not checked" in capsys.readouterr().err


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
