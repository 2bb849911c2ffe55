"""Compacting changes what records cost, and nothing that they say."""

from helpers import REPOSITORY

from envdoc.collect import saved
from envdoc.model.base import Location
from envdoc.model.compacting import compact


def test_a_catalog_is_written_as_before():
    plain, compacted = (saved.read(REPOSITORY / "tests/formats/v2/catalog.json") for _ in range(2))
    compact(compacted)
    assert compacted.model_dump_json(exclude_unset=True) == plain.model_dump_json(exclude_unset=True)


def test_records_share_a_set_that_a_copy_leaves_alone():
    first, second = Location(path="a"), Location(path="b")
    compact({"first": first, "more": [second]})
    assert first.model_fields_set is second.model_fields_set
    assert first.model_copy(update={"line": 1}).model_fields_set == {"path", "line"}
    assert second.model_fields_set == {"path"}
