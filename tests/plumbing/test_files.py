"""Reading within limits, and writing whole."""

import pytest

from envdoc.collect import saved
from envdoc.errors import EnvdocError, NewerFormat
from envdoc.plumbing import files

ENV = {"suite": "s", "spec": {"id": "A-v0", "name": "A"}}


@pytest.mark.parametrize(
    "newer", [{"version": 99}, {"worlds": []}, {"envs": [ENV | {"mood": 1}]}, {"envs": [ENV | {"status": "asleep"}]}]
)
def test_a_file_from_a_newer_envdoc_says_to_upgrade(folder, newer):
    file = folder.write("catalog.json", {"format": "envdoc-catalog", "version": 1} | newer)
    with pytest.raises(NewerFormat, match=r"(?i)upgrade envdoc"):
        saved.read(file)


def test_a_replaced_file_keeps_its_mode(folder):
    file = folder.write("envdoc.lock", "old")
    file.chmod(0o640)
    files.write_whole(file, "new")
    assert (file.read_text(), file.stat().st_mode & 0o777) == ("new", 0o640)


def test_nesting_is_measured_without_unfolding_shared_lists(tmp_path):
    value = []
    for _ in range(70):
        value = [value] * 9
    with pytest.raises(EnvdocError, match="deeper than the limit"):
        files.check_nesting(value, tmp_path)
