import pytest
from hypothesis import given
from hypothesis import strategies as st
from views.records import env

from envdoc.model.base import Text
from envdoc.model.envs import Note
from envdoc.views.summary import summary


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("A **rod** swings\nover a [pond](http://a.b). It is wet.", "A rod swings over a pond."),
        (
            "## Description\nIt is based on [work](a) by J. Doe et al. in 1990.\nA cart rolls left.",
            "A cart rolls left.",
        ),
        ("A ticket costs $5 and a boat $10.", "A ticket costs $5 and a boat $10."),
        ("Args:\n    size: The side of the grid.", None),
        ("Based on a paper.", "Based on a paper."),
        ("Moves at 0.5 m/s, e.g. North. Then stops.", "Moves at 0.5 m/s, e.g. North."),
        ("# Pond\n\n[![badge](a.svg)](b)\n\nA boat sails, while depth<limit", "A boat sails, while depth<limit"),
        ("There are two versions:\n\n- Easy.\n\nA robot walks far.", "A robot walks far."),
        ("小车保持平衡。然后结束。", "小车保持平衡。"),
        ("## Rewards\n\nOne for each step.", None),
        ("TODO: describe it", None),
    ],
)
def test_the_summary_is_the_first_sentence_that_says_what_it_is(docstring, expected):
    assert summary(env("A-v0", about=docstring)) == expected


def test_a_note_speaks_where_the_docstring_does_not():
    notes = [Note(ids=["A-v0"], text=Text(markdown="## Description\n\nFrom a note."))]
    assert summary(env("A-v0", notes=notes)) == "From a note."
    assert summary(env("A-v0", notes=notes, about="From the author.")) == "From the author."


@pytest.mark.parametrize(
    ("docstring", "expected"),
    [
        ("A duck swims" + " far" * 99, "A duck swims" + " far" * 46 + "…"),
        ("鸭" * 300, "鸭" * 199 + "…"),
    ],
)
def test_a_long_sentence_is_cut_after_a_word_where_it_has_spaces(docstring, expected):
    assert summary(env("A-v0", about=docstring)) == expected


# These signs could make a heading or a table of the opening words, and then there would rightly be no summary.
@given(st.text(st.characters(codec="utf-8", exclude_characters="=-|"), min_size=1), st.integers(1, 300))
def test_whatever_follows_the_opening_words_there_is_a_summary_of_one_short_line(text, times):
    found = summary(env("A-v0", about="A duck swims " + text * times))
    assert 0 < len(found) <= 200
    assert "\n" not in found
