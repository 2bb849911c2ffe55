"""Any text stays text in each output."""

import csv
import html
import io
import re
import unicodedata

import markdown
import pytest
from hypothesis import example, given
from hypothesis import strategies as st
from markdown_it import MarkdownIt

from envdoc.cli import output
from envdoc.plumbing import escaping

SIGNS = [*"\\`*_{}[]()<>#+-=!|~^$&%@:;,.'\" \t\r\n\x1b\x9b\u202e", "a", "1", "é", "≥", "http://a.b", "&amp;", "<b>"]
texts = st.one_of(st.text(), st.lists(st.sampled_from(SIGNS), max_size=12).map("".join))
MARKDOWN_READERS = {
    "GitHub and MyST": MarkdownIt("commonmark").enable(["table", "strikethrough"]).render,
    "MkDocs": lambda source: markdown.markdown(source, extensions=["tables", "attr_list", "md_in_html"]),
}


@given(texts)
@example("\x1b]0;title\x07\r\n\u202eevil")
def test_a_terminal_gets_one_line_and_no_codes(text):
    shown = escaping.terminal(text)
    assert len(shown.splitlines()) <= 1
    assert not any(unicodedata.category(sign) == "Cc" or sign == "\u202e" for sign in shown)
    assert shown == text or not text.isprintable()


@pytest.mark.parametrize("reader", MARKDOWN_READERS)
@given(text=texts)
@example(text="[1](2) | <script> **a** _b_ `c` {: .d}")
def test_a_markdown_cell_reads_back_as_written(reader, text):
    page = MARKDOWN_READERS[reader](output.markdown_table([["a", "b"], [text, "next"]]))
    cell, following = re.findall(r"<td>(.*?)</td>", page, re.DOTALL)
    assert "<" not in cell and following == "next"
    assert html.unescape(cell).strip() == escaping.terminal(text).strip()


@given(texts)
@example(' =HYPERLINK("a","b")')
def test_a_csv_cell_reads_back_and_is_no_formula(text):
    file = io.StringIO()
    csv.writer(file).writerow([escaping.spreadsheet(text), "next"])
    ((cell, following),) = csv.reader(io.StringIO(file.getvalue()))
    assert following == "next" and not cell.lstrip().startswith(tuple("=+-@"))
    assert escaping.terminal(text) in (cell, cell[1:])


@given(texts)
@example(r"\input{/etc/passwd} 100% a_b & $x^2$ ~ #1 [a] --b θ")
def test_latex_holds_only_commands_that_print_a_sign(text):
    signs = r"\\[#$%&_{}]|\{[][*]\}|\\(text[a-z]+|ldots)\{\}|\\texttt\{\\char34\}|\$(-|\\[A-Za-z]+)\$"
    printed = re.sub(signs, "?", escaping.latex(text))
    assert "--" not in printed
    printed = printed.replace("{}", "")
    assert not set(printed) & set("\\#$%&_{}~^<>|[]*`'\"")
    assert len(printed) == len(escaping.terminal(text))
