"""What package metadata says of a module."""

import pytest

from envdoc.workers import installed


@pytest.fixture
def site(folder, monkeypatch):
    """A site-packages of the test's own."""
    monkeypatch.setattr("sys.path", [str(folder.path)])
    installed.forget()
    yield folder
    installed.forget()


def test_a_setuptools_editable_install_has_its_version(site):
    site.write("my_suite-1.2.dist-info/METADATA", "Name: my-suite\nVersion: 1.2\n")
    site.write("my_suite-1.2.dist-info/RECORD", "__editable___my_suite_1_2_finder.py,,\n")
    site.write("my_suite-1.2.dist-info/top_level.txt", "ovens\n")
    assert installed.versions(["ovens"]) == {"my-suite": "1.2"}
