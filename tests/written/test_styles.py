"""Google, NumPy and reST docstrings give the sections that Markdown gives, and every block knows its line."""

import textwrap

import pytest
from hypothesis import given
from hypothesis import strategies as st

from envdoc.written.docstring import Prose, Table, plain, sections

ARGUMENTS = {
    "google": """
        Heat an oven.

        Args:
            target (float): The temperature
                to reach. Defaults to 180.
            fan (bool, default: True): Whether it blows.

        Returns:
            Nothing.
        """,
    "numpy": """
        Heat an oven.

        Parameters
        ----------
        target : float
            The temperature
            to reach. Defaults to 180.
        fan : bool, default=True
            Whether it blows.

        Returns
        -------
        Nothing.
        """,
    "rest": """
        Heat an oven.

        :param target: The temperature
            to reach. Defaults to 180.
        :type target: float
        :param bool fan: Whether it blows.
        :returns: Nothing.
        """,
    "google among headings": """
        ## Description
        Heat an oven.

        Args:
          target (float): The temperature
            to reach. Defaults to 180.
          fan: Whether it blows.
        """,
}
TABLES = {
    "simple": """
        ===== =========== ===
        Index Name        Max
        ===== =========== ===
        0     Temperature 300

        1     ``fan``     1
        ===== =========== ===
        """,
    "grid": """
        +-------+-------------+-----+
        | Index | Name        | Max |
        +=======+=============+=====+
        | 0     | Temperature | 300 |
        +-------+-------------+-----+
        | 1     | ``fan``     | 1   |
        +-------+-------------+-----+
        """,
    "list": """
        .. list-table:: Dimensions
           :header-rows: 1

           * - Index
             - Name
             - Max
           * - 0
             - Temperature
             - 300
           * - 1
             - ``fan``
             - 1
        """,
    "csv": """
        .. csv-table::

           Index, Name, Max
           0, Temperature, 300
           1, ``fan``, 1
        """,
    "columns": """
        Index  Name         Max
        0      Temperature  300
        1      fan          1
        """,
}


def text_of(indented):
    return textwrap.dedent(indented).strip("\n")


def blocks(text, topic):
    return [block for section in sections(text) if section.topic == topic for block in section.blocks]


@pytest.mark.parametrize("style", ARGUMENTS)
def test_arguments_become_a_list(style):
    text = text_of(ARGUMENTS[style])
    target, fan = blocks(text, "arguments")
    assert plain(target.text) == "target (float): The temperature to reach. Defaults to 180."
    assert plain(fan.text).endswith("Whether it blows.") and fan.opens_item
    lines = text.split("\n")
    assert "target" in lines[target.line] and "fan" in lines[fan.line]
    assert "180" in lines[target.line + target.text.count("\n")]
    assert [block.text for block in blocks(text, "description")] == ["Heat an oven."]


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("heading", ["Observations\n~~~~~~~~~~~~\n\n{}", "Observations:\n{}"])
def test_tables_keep_their_cells_and_lines(kind, heading):
    table = textwrap.indent(text_of(TABLES[kind]), "    " if ":" in heading else "")
    text = heading.format(table) + "\n\nAfter it."
    found, after = blocks(text, "observation")
    assert found.header == ["Index", "Name", "Max"]
    assert [list(map(plain, cells)) for _, cells in found.rows] == [["0", "Temperature", "300"], ["1", "fan", "1"]]
    assert all(cells[0] in text.split("\n")[line] for line, cells in found.rows)
    assert after == Prose(text.count("\n"), "After it.", 0)


def test_rest_markup_becomes_markdowns():
    text = text_of("""
        =====
        Title
        =====

        .. _target:

        It pays :math:`x^2`; see :class:`.Oven` and `the paper <https://example.org>`_. Like this::

          make()

        .. code-block:: python
           :linenos:

           step()

        .. note:: Hot.

        >>> reset()
        """)
    _, titled = sections(text)
    assert (titled.title, titled.line) == ("Title", 1)
    assert titled.blocks[0].text == "It pays $x^2$; see `Oven` and [the paper](https://example.org). Like this:"
    fences = [(node.info, node.content.strip()) for node in titled.nodes if node.type == "fence"]
    assert fences == [("", "make()"), ("python", "step()"), ("{note}", "Hot."), ("python", ">>> reset()")]


def test_a_drawing_is_no_table_and_a_table_reads_no_file(tmp_path):
    (tmp_path / "secret.csv").write_text("Name, Value\nkey, hunter")
    for text in ("+--+--+\n|S |  |\n+--+--+\n|  | G|\n+--+--+", f".. csv-table::\n   :file: {tmp_path}/secret.csv"):
        assert not any(isinstance(block, Table) for block in blocks(text, "description"))


def test_a_readmes_title_opens_its_description():
    found = sections("# Reward machines\nWords.\n## Quick start\nInstall.\n## Rewards\n### Sparse\nOne.")
    assert [section.topic for section in found[1:]] == ["description", "usage", "rewards", "rewards"]


FRAGMENTS = sorted({line for text in (*ARGUMENTS.values(), *TABLES.values()) for line in text_of(text).split("\n")})


@given(st.lists(st.sampled_from([*FRAGMENTS, "```", ">>> a", "a::", "..", ".. note::", "    b", "~~~~"]), max_size=25))
def test_any_mixture_is_read_and_keeps_its_lines(lines):
    places = [block.line for section in sections("\n".join(lines)) for block in section.blocks]
    assert places == sorted(places) and all(lines[at].strip() for at in places)


@pytest.mark.parametrize("gap", ["\n", "\n\n"])
def test_a_list_that_is_indented_under_a_paragraph_is_a_list(gap):
    found = sections(
        f"The oven is made of these:{gap}    - a door\n      that opens\n    - a fan\n\n1. Heat\n    - slowly"
    )[0].blocks
    assert [(block.text, block.depth) for block in found][1:] == [
        ("a door\nthat opens", 1), ("a fan", 1), ("Heat", 1), ("slowly", 2),
    ]  # fmt: skip


def test_rests_line_blocks_references_and_capital_directives_keep_their_words():
    rule = "+-----+----------+\n"
    table = f"{rule}| Num | Name     |\n{rule.replace('-', '=')}| 0   || Heat of |\n|     || the fan |\n{rule}"
    (found,) = sections(f"See `Han 2020`_ and :doc:`the guide <a/b>`.\n\n{table}\n.. Note::\n    Hot.")
    assert found.blocks[0].text == "See Han 2020 and `the guide`."
    assert found.tables[0].rows[0][1] == ["0", "Heat of the fan"] and found.code[0].language == "{note}"


def test_a_doctest_that_is_indented_under_a_line_stays_code():
    (section,) = sections(text_of("Say:\nfor one\n    >>> a = x*(8*73)\n    6\n\nAfter."))
    assert [node.content for node in section.nodes if node.type == "fence"] == [">>> a = x*(8*73)\n6\n"]
