"""Reading within limits, and writing whole."""

import codecs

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


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be", "utf-32-le", "utf-32-be"])
@pytest.mark.parametrize("text", ["", "é 😀\r\nlast"])
def test_a_byte_order_mark_names_the_encoding_and_the_same_bytes_can_be_written_back(tmp_path, encoding, text):
    file = tmp_path / "note.md"
    file.write_bytes(f"\ufeff{text}".encode(encoding))
    assert files.read_text(file, files.MB) == text.replace("\r\n", "\n")
    with files.open_text(file, files.MB, newline="") as opened:
        assert opened.read().encode(opened.encoding) == file.read_bytes()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("café".encode("cp1252"), "byte 0xe9"),
        ("text".encode("utf-16-le"), "UTF-16 without a byte order mark"),
        (codecs.BOM_UTF16_LE + b"t\0e", "truncated data"),
    ],
)
def test_what_is_not_text_is_refused_with_the_cause(tmp_path, content, cause):
    (tmp_path / "note.md").write_bytes(content)
    with pytest.raises(EnvdocError, match=f"note.md is not UTF-8 text.*{cause}"):
        files.read_text(tmp_path / "note.md", files.MB)


@pytest.mark.parametrize("half", ["\ud83d", "\ud83d and", "\ude00"])
def test_half_a_surrogate_pair_is_refused_with_its_line(folder, half):
    file = folder.write("catalog.json", {"format": "envdoc-catalog", "version": 1, "envs": [ENV | {"suite": half}]})
    with pytest.raises(EnvdocError, match=r"catalog.json.*half of a surrogate pair at line \d"):
        saved.read(file)
