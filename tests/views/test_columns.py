from helpers import REPOSITORY

from envdoc.views.env_columns import ENV_COLUMNS


def test_the_reference_says_what_the_columns_say():
    page = (REPOSITORY / "site/docs/reference/columns.md").read_text("utf-8")
    rows = [
        f"| `{column.key}`{'' if column.listed else ' †'} | {column.heading} | {column.kind} | {column.meaning} |"
        for column in ENV_COLUMNS.values()
    ]
    table = "\n".join(["|---|---|---|---|", *rows, "", ""])
    assert table in page, f"The page's table should be:\n{table}"
