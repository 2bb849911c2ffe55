from envdoc.model.base import Location, Text
from envdoc.plumbing.memory import Compressed, Shared


def test_equal_fields_are_held_once_and_records_stay_as_they_were():
    shared = Shared()
    texts = [Text(markdown=words, location=Location(path="a.py"), lines=[1]) for words in ("one", "two")]
    first, second = map(shared, texts)
    assert [first, second] == texts and first.model_fields_set == texts[0].model_fields_set
    assert first.location is second.location and first.lines is second.lines


def test_compressed_files_read_as_they_were_written():
    files = {"index.md": "é".encode() * 1000, "empty": b""}
    assert dict(Compressed(files.items())) == files
