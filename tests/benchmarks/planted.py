"""How many planted falsehoods the gate catches: `python tests/benchmarks/planted.py [--missed] LIST FOLDER`.

FOLDER holds a clone of each repository that LIST names, at its commit, after `envdoc init` and `envdoc build`. Each
row of LIST changes one true statement of their docs into a false one. The change is made in the built catalog, so no
env is played again, and a statement on a page that `init` did not find is missed.
"""

import argparse
import csv
from collections import Counter
from functools import cache
from pathlib import Path

from envdoc import config
from envdoc.check import statements
from envdoc.collect import layout, saved


@cache
def built(repository):
    project = config.load(repository)
    return project, saved.read(layout.find(project).docs / "envs/catalog.json")


def findings(project, catalog):
    found = (finding for judged in statements.judge(catalog, project) for finding in judged.findings())
    return {(finding.subject, str(finding.location), finding.key): finding.severity for finding in found}


def with_falsehood(text, row):
    if not text or not text.location or not row["file"].endswith(text.location.path):
        return text
    lines = [
        line.replace(row["true"], row["false"], 1) if text.locate(at).line == int(row["line"]) else line
        for at, line in enumerate(text.markdown.split("\n"))
    ]
    return text.model_copy(update={"markdown": "\n".join(lines)})


def outcome(row, folder):
    """`error`, `warning` or `missed`."""
    project, catalog = built(folder / row["repository"].partition("/")[2])
    envs = [
        env.model_copy(
            update={
                "docstring": with_falsehood(env.docstring, row),
                "documents": [with_falsehood(text, row) for text in env.documents],
            }
        )
        for env in catalog.envs
    ]
    before, after = findings(project, catalog), findings(project, catalog.model_copy(update={"envs": envs}))
    return min((after[key] for key in after.keys() - before.keys()), default="missed")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("list", type=Path)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--missed", action="store_true", help="list the falsehoods that were missed")
    arguments = parser.parse_args()
    counts = Counter()
    with arguments.list.open(encoding="utf-8") as file:
        for row in csv.DictReader(file, delimiter="\t", quoting=csv.QUOTE_NONE):
            result = outcome(row, arguments.folder.resolve())
            counts.update((group, result) for group in (row["about"], row["repository"], "all"))
            if arguments.missed and result != "error":
                print(result, row["repository"], f"{row['file']}:{row['line']}", row["true"], "->", row["false"])
    for group in sorted({group for group, _ in counts}, key=lambda group: (group == "all", "/" in group, group)):
        errors, warnings, missed = (counts[group, result] for result in ("error", "warning", "missed"))
        print(f"{group:40} {errors:3} errors and {warnings:3} warnings of {errors + warnings + missed:3}")


if __name__ == "__main__":
    main()
