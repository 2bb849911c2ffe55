"""Puts a catalog's values into words and tables, for the terminal, for pages and for programs.

The unit is the `Fact` (`fact.py`): one thing that can be said of an env or a dataset, with its getter and all its
words. `env_facts.py` and `datasets.py` hold the records. Each place that shows facts only names their keys:

    list, the overview, CSV, LaTeX    every record of ENV_COLUMNS or DATASET_COLUMNS
    show, describe                    LINES in brief.py
    diff, a page's versions           DECLARED and MEASURED in diff.py
    a page                            its fragment, such as templates/env/facts.md

`spaces`, `rewards`, `episodes`, `runs` and `summary` work out the values, and a page's small tables, by topic.

What must stay true:
- A getter returns a value, and words come last. Nothing is looked up, sorted or filtered by its words.
- Words claim no more than was measured. Runs can show that something happens, never that it cannot.
- Keys and values are what programs read, in JSON, CSV and the site's addresses, so they don't change.
- Text is returned as it is. Whoever prints it escapes it.
"""
